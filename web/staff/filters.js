import { h } from "../shared/dom.js";
import { icon } from "../shared/icons.js";
import { t } from "../shared/language.js";
import { go } from "./address.js";

/** @import { Child } from "../shared/dom.js" */

/**
 * A form whose fields become the filters in the address.
 * @param {import("./address.js").Address} address
 * @param {Child[]} fields
 */
export function filterForm({ section, query }, ...fields) {
  const form = h("form", { class: "filters", role: "search" }, ...fields);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const given = [...new FormData(form)].map(([name, value]) => [name, String(value).trim()]);
    go(section, [], { show: query.show, ...Object.fromEntries(given) });
  });
  return form;
}

/**
 * @param {string} name
 * @param {string} label
 * @param {string} [value]
 */
export function searchBox(name, label, value) {
  return h(
    "div",
    { class: "row" },
    h("input", { class: "grows", type: "search", name, value, placeholder: label, "aria-label": label }),
    h("button", { class: "square", "aria-label": t("Search") }, icon("search")),
  );
}
