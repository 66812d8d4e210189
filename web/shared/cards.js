// What a reply shows beside its text.

import { ORDER_STATES, PARCEL_STATES, status } from "./codes.js";
import { h } from "./dom.js";
import { day, money, NONE, time } from "./format.js";
import { t } from "./language.js";
import { badge, facts } from "./widgets.js";

/** @import { Cart, Citation, LineCard, OrderCard, ParcelCard, ProductCard, Table } from "api" */
/** @import { Child } from "./dom.js" */

/**
 * Numbered, because the text and the shopper speak of "the second one".
 * @param {ProductCard[]} products
 * @param {(text: string) => void} [say] Sends a message as the shopper.
 */
export function productList(products, say) {
  /** @param {ProductCard} product */
  const card = ({ title, price, reason, inStock }) => {
    const request = t(`Add ${title} to my cart`, `把${title}加入购物车`);
    const add =
      say &&
      h(
        "button",
        { class: "small", "aria-label": request, onclick: () => say(request) },
        t("Add to cart", "加入购物车"),
      );
    return h(
      "li",
      { class: "product" },
      h("div", {}, h("strong", {}, title), reason && h("p", { class: "muted" }, reason)),
      h("div", { class: "buy" }, h("b", {}, money(price)), inStock ? add : badge(t("Sold out", "已售罄"))),
    );
  };
  return h("ol", { class: "card products" }, products.map(card));
}

/**
 * @param {OrderCard} order
 * @param {Child[]} more
 */
export function orderCard({ id, status: state, lines, total, parcels }, ...more) {
  return h(
    "div",
    { class: "card parts" },
    h("div", { class: "row between" }, h("strong", {}, t(`Order ${id}`, `订单 ${id}`)), status(ORDER_STATES, state)),
    h("div", {}, lineList(lines), facts([[t("Total", "合计"), h("b", {}, money(total))]])),
    parcels.map(parcelTimeline),
    ...more,
  );
}

/** @param {Cart} cart */
export function cartCard({ lines, discount, shipping, total, tax }) {
  const sums = facts([
    [t("Coupons", "优惠"), Number(discount?.minorUnits) > 0 && `−${money(discount)}`],
    [t("Delivery", "运费"), Number(shipping?.minorUnits) > 0 ? money(shipping) : t("Free", "包邮")],
    [t("Total", "合计"), h("b", {}, money(total))],
    [t("Of which tax", "其中税额"), tax && money(tax)],
  ]);
  return h("div", { class: "card parts" }, h("strong", {}, t("Cart", "购物车")), lineList(lines), sums);
}

/** @param {LineCard[]} lines */
export function lineList(lines) {
  /** @param {LineCard} line */
  const item = ({ title, options, quantity, price }) =>
    h(
      "li",
      {},
      h("span", {}, title, options && h("small", {}, options)),
      h("span", { class: "amount" }, price && money(price), ` × ${quantity}`),
    );
  return h("ul", { class: "lines" }, lines.map(item));
}

/** @param {ParcelCard} parcel */
function parcelTimeline({ carrier, trackingNumber, status: state, events, earliest, latest }) {
  const days = [...new Set([earliest, latest].filter(Boolean))].map(day).join(" – ");
  return h(
    "div",
    { class: "stack tight" },
    h(
      "div",
      { class: "row between" },
      h("span", { class: "muted" }, `${carrier} ${trackingNumber}`),
      status(PARCEL_STATES, state),
    ),
    days && h("strong", {}, t(`Expected ${days}`, `预计 ${days} 送达`)),
    timeline(events.map(({ at, description }) => ({ at, what: description }))),
  );
}

/**
 * Newest on top.
 * @param {{ at: string, what: Child }[]} events Oldest first.
 */
export function timeline(events) {
  const items = events.map(({ at, what }) => h("li", {}, h("div", {}, what), time(at)));
  return h("ol", { class: "timeline" }, items.reverse());
}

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
    "aria-label": t("Comparison", "对比"),
  };
  return h("div", region, h("table", {}, h("thead", {}, head), h("tbody", {}, body)));
}

/** @param {Citation} citation */
export function citation({ source, heading, page, text }) {
  const place = [source, heading, page && t(`page ${page}`, `第 ${page} 页`)].filter(Boolean).join(" · ");
  return h(
    "details",
    { class: "citation" },
    h("summary", {}, t("Source: ", "来源："), place),
    h("blockquote", {}, text),
  );
}
