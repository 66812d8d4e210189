// What any application's reply may show beside its text.

import { h } from "./dom.js";
import { NONE } from "./format.js";
import { t } from "./language.js";

/** @import { Citation, Table } from "api" */

/** @param {Table} table */
export function comparison({ columns, rows }) {
  const head = h(
    "tr",
    {},
    h("td"),
    columns.map((title) => h("th", { scope: "col" }, title)),
  );
  const body = rows.map(({ label, cells }) =>
    h(
      "tr",
      {},
      h("th", { scope: "row" }, label),
      cells.map((cell) => h("td", {}, cell || NONE)),
    ),
  );
  const region = {
    class: "card scrolls comparison",
    tabindex: 0,
    role: "region",
    "aria-label": t("Comparison"),
  };
  return h("div", region, h("table", {}, h("thead", {}, head), h("tbody", {}, body)));
}

/** @param {Citation} citation */
export function citation({ source, heading, page, text }) {
  const place = [source, heading, page && t("page {page}", { page })].filter(Boolean).join(" · ");
  return h("details", { class: "citation" }, h("summary", {}, t("Source: "), place), h("blockquote", {}, text));
}
