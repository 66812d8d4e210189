// Shows the section that the address names: #/SECTION/PART/PART?FILTER=VALUE.

import { fill, h } from "../shared/dom.js";
import { t } from "../shared/language.js";
import { empty } from "../shared/widgets.js";
import { may } from "./account.js";
import { currentRoute, link, markCurrentLinks } from "./address.js";
import { SECTIONS } from "./sections.js";

/** @import { Child } from "../shared/dom.js" */

/** One half of the page. It is drawn again only when what it shows has changed. */
class Pane {
  #key = "";
  #leaving = new AbortController();

  /** @param {string} look */
  constructor(look) {
    this.element = h("div", { class: look, tabindex: -1 });
  }

  /**
   * @param {string} key
   * @param {(signal: AbortSignal) => Child} draw
   */
  show(key, draw) {
    if (key === this.#key) return;
    this.#key = key;
    this.#leaving.abort();
    this.#leaving = new AbortController();
    fill(this.element, draw(this.#leaving.signal));
    this.element.scrollTo(0, 0);
  }
}

export function router() {
  const [list, view] = [new Pane("list-pane"), new Pane("view-pane")];
  const element = h("main", {}, list.element, view.element);
  const show = () => {
    const address = currentRoute();
    const section = SECTIONS[address.section];
    if (!section?.role || !may(section.role)) return location.replace(link("queue"));
    const chosen = !section.list || address.parts.length > 0;
    element.className = section.list ? `split ${chosen ? "chosen" : ""}` : "whole";
    view.show(location.hash, (signal) =>
      chosen ? section.view({ ...address, signal }) : empty(section.icon, t("Choose one from the list")),
    );
    list.show(link(address.section, [], address.query), (signal) => section.list?.({ ...address, signal }));
    (chosen ? view : list).element.focus();
    markCurrentLinks();
  };
  window.addEventListener("hashchange", show);
  queueMicrotask(show);
  return element;
}
