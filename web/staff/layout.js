// The parts that sections are made of.

import { h } from "../shared/dom.js";
import { icon } from "../shared/icons.js";
import { t } from "../shared/language.js";
import { link } from "./address.js";

/** @import { Child } from "../shared/dom.js" */
/** @import { Address } from "./address.js" */

/**
 * @param {string} title
 * @param {string} purpose
 * @param {Child[]} tools
 */
export function pageHead(title, purpose, ...tools) {
  return h(
    "header",
    { class: "page-head" },
    h("div", {}, h("h1", {}, title), h("p", { class: "muted" }, purpose)),
    h("div", { class: "row wrap" }, ...tools),
  );
}

/**
 * @param {string} title
 * @param {Child[]} rest
 */
export function listHead(title, ...rest) {
  return h("header", { class: "list-head" }, h("h1", {}, title), ...rest);
}

/**
 * The head of a list's chosen item. On a narrow screen it leads back to the list.
 * @param {Address} address
 * @param {Child} title
 * @param {Child} tags
 * @param {Child} tools
 */
export function itemHead({ section, query }, title, tags, tools) {
  return h(
    "header",
    { class: "item-head" },
    h(
      "a",
      { class: "button quiet square back", href: link(section, [], query), "aria-label": t("Back") },
      icon("back"),
    ),
    h("div", { class: "names" }, h("h2", { class: "clipped" }, title), h("div", { class: "row wrap" }, tags)),
    h("div", { class: "row wrap" }, tools),
  );
}

/**
 * @param {string} href
 * @param {{ title: string, aside: Child, text: Child, tags: Child }} parts
 */
export function listItem(href, { title, aside, text, tags }) {
  return h(
    "a",
    { class: "item", href },
    h("div", { class: "row" }, h("strong", { class: "clipped" }, title), h("span", { class: "amount muted" }, aside)),
    text && h("p", { class: "clipped muted" }, text),
    h("div", { class: "row wrap" }, tags),
  );
}

/**
 * Links that set the filter `show`. The first is the default.
 * @param {Address} address
 * @param {Record<string, string>} labels
 */
export function tabs({ section, query }, labels) {
  const tab = (/** @type {[string, string]} */ [name, label], /** @type {number} */ index) => {
    const show = index === 0 ? undefined : name;
    return h("a", { href: link(section, [], { show }), "aria-current": query.show === show && "page" }, label);
  };
  return h("nav", { class: "tabs" }, Object.entries(labels).map(tab));
}

/**
 * @param {string} title
 * @param {Child[]} content
 */
export function card(title, ...content) {
  return h("section", { class: "card stack tight" }, h("h3", {}, title), ...content);
}

/**
 * On a narrow screen each row becomes a card, with the headings as labels.
 * @param {string[]} headings
 * @param {Child[][]} rows
 */
export function table(headings, rows) {
  const row = (/** @type {Child[]} */ cells) =>
    h(
      "tr",
      {},
      cells.map((cell, index) => h("td", { "data-label": headings[index] }, cell)),
    );
  const head = h(
    "tr",
    {},
    headings.map((heading) => h("th", { scope: "col" }, heading)),
  );
  return h(
    "div",
    { class: "card scrolls records" },
    h("table", {}, h("thead", {}, head), h("tbody", {}, rows.map(row))),
  );
}

/** @param {Child[]} buttons */
export function rowActions(...buttons) {
  return h("div", { class: "row wrap end" }, ...buttons);
}
