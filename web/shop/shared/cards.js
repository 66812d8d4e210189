// Products, carts, orders and parcels.

import { status } from "../../shared/codes.js";
import { h } from "../../shared/dom.js";
import { day, money, time } from "../../shared/format.js";
import { t } from "../../shared/language.js";
import { badge, facts } from "../../shared/widgets.js";
import { ORDER_STATES, PARCEL_STATES } from "./codes.js";

/** @import { Cart, LineCard, OrderCard, ParcelCard, ProductCard, Reply } from "api" */
/** @import { Child } from "../../shared/dom.js" */
/** @import { Cards, Insert } from "../../shared/reply.js" */

/**
 * @param {Reply} reply
 * @param {(text: string) => void} [say] Sends a message as the shopper.
 * @returns {Cards}
 */
export function replyCards({ products, cart, orders }, say) {
  /** @type {Insert[]} */
  const inserts = [];
  if (products.length > 0) {
    const openings = products.map(({ title }, index) => `${index + 1}. ${title}`);
    inserts.push({
      card: productList(products, say),
      repeats: (line) => openings.some((start) => line.startsWith(start)),
    });
  }
  if (cart?.lines.length) {
    inserts.push({
      card: cartCard(cart),
      repeats: (line) => cart.lines.some(({ title }) => line.startsWith(`- ${title}`)),
    });
  }
  return { inserts, subjects: orders.map((order) => orderCard(order)) };
}

/**
 * Numbered, because the text and the shopper speak of "the second one".
 * @param {ProductCard[]} products
 * @param {(text: string) => void} [say] Sends a message as the shopper.
 */
function productList(products, say) {
  /** @param {ProductCard} product */
  const card = ({ title, price, reason, inStock }) => {
    const request = t("Add {title} to my cart", { title });
    const add =
      say && h("button", { class: "small", "aria-label": request, onclick: () => say(request) }, t("Add to cart"));
    return h(
      "li",
      { class: "product" },
      h("div", {}, h("strong", {}, title), reason && h("p", { class: "muted" }, reason)),
      h("div", { class: "buy" }, h("b", {}, money(price)), inStock ? add : badge(t("Sold out"))),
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
    h("div", { class: "row between" }, h("strong", {}, t("Order {id}", { id })), status(ORDER_STATES, state)),
    h("div", {}, lineList(lines), facts([[t("Total"), h("b", {}, money(total))]])),
    parcels.map(parcelTimeline),
    ...more,
  );
}

/** @param {Cart} cart */
function cartCard({ lines, discount, shipping, total, tax }) {
  const sums = facts([
    [t("Coupons"), Number(discount?.minorUnits) > 0 && `−${money(discount)}`],
    [t("Delivery"), Number(shipping?.minorUnits) > 0 ? money(shipping) : t("Free")],
    [t("Total"), h("b", {}, money(total))],
    [t("Of which tax"), tax && money(tax)],
  ]);
  return h("div", { class: "card parts" }, h("strong", {}, t("Cart")), lineList(lines), sums);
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
    days && h("strong", {}, t("Expected {days}", { days })),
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
