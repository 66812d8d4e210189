// Loading from the API, with the states that go with it.

import { fill, h } from "../shared/dom.js";
import { t } from "../shared/language.js";
import { action, cause, failure, loading } from "../shared/widgets.js";
import { markCurrentLinks } from "./address.js";

/** @import { Child } from "../shared/dom.js" */

export const POLL_MS = 2000;

/**
 * Runs `work` now and then again after each pause. A failure waits for the next round.
 * @param {number} pauseMs
 * @param {() => Promise<unknown>} work
 * @param {AbortSignal} [signal]
 */
export async function repeat(pauseMs, work, signal) {
  while (!signal?.aborted) {
    await work().catch(() => {});
    await new Promise((resolve) => setTimeout(resolve, pauseMs));
  }
}

/**
 * Draws what `load` gives, and again whenever a later load gives something else.
 * @template Data
 * @param {() => Promise<Data>} load
 * @param {(data: Data, refresh: () => Promise<void>) => Child} draw
 * @param {{ pollUntil?: AbortSignal, look?: string }} options
 */
export function live(load, draw, { pollUntil, look = "stack" } = {}) {
  const stale = h("p", { class: "callout warn stale", role: "status", hidden: true });
  const element = h("div", { class: look }, loading());
  let [drawn, latest] = ["", 0];
  const refresh = async () => {
    const mine = ++latest;
    try {
      const data = await load();
      if (mine !== latest) return;
      stale.hidden = true;
      if (JSON.stringify(data) === drawn) return;
      keepingPlace(element, () => fill(element, stale, draw(data, refresh)));
      drawn = JSON.stringify(data);
      markCurrentLinks();
    } catch (error) {
      if (!drawn) return fill(element, failure(error, refresh));
      fill(stale, t("This may be out of date. "), cause(error));
      stale.hidden = false;
    }
  };
  void (pollUntil ? repeat(POLL_MS, refresh, pollUntil) : refresh());
  return element;
}

/**
 * A list that grows a page at a time.
 * @template Item
 * @param {(cursor: string) => Promise<{ items: Item[], next: string | undefined }>} load
 * @param {(items: Item[], refresh: () => Promise<void>) => Child} draw
 * @param {Parameters<typeof live>[2]} [options]
 */
export function paged(load, draw, options) {
  let wanted = 1;
  // A refresh reads every page shown, as a change may have moved items between them.
  const loadAll = async () => {
    let { items, next } = await load("");
    for (let page = 1; page < wanted && next; page++) {
      const more = await load(next);
      [items, next] = [[...items, ...more.items], more.next];
    }
    return { items, next };
  };
  return live(
    loadAll,
    ({ items, next }, refresh) => {
      const more = () => {
        wanted++;
        return refresh();
      };
      return [draw(items, refresh), next && action(t("Show more"), more, "quiet")].flat();
    },
    options,
  );
}

/**
 * For a route that pages by the last id, and so ends with a page that is not full.
 * @template {{ id: string }} Item
 * @param {Item[]} items
 * @param {number} pageSize
 */
export function pageById(items, pageSize) {
  return { items, next: items.length === pageSize ? items.at(-1)?.id : undefined };
}

/**
 * Gives the keyboard's focus back to the same link. A button's goes to its pane: the next step may be in its place now.
 * @param {HTMLElement} element
 * @param {() => void} redraw
 */
function keepingPlace(element, redraw) {
  const focused = element.contains(document.activeElement) ? document.activeElement : null;
  redraw();
  if (!focused || focused === document.activeElement) return;
  const sameLink = [...element.querySelectorAll("a")].find(({ hash }) => hash === focused.getAttribute("href"));
  const pane = /** @type {HTMLElement | null} */ (element.closest("[tabindex]"));
  (sameLink ?? pane)?.focus({ preventScroll: true });
}
