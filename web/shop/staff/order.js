import { path } from "../../shared/client.js";
import { status, words } from "../../shared/codes.js";
import { h } from "../../shared/dom.js";
import { language, t } from "../../shared/language.js";
import { facts } from "../../shared/widgets.js";
import { api } from "../../staff/account.js";
import { link } from "../../staff/address.js";
import { live } from "../../staff/live.js";
import { orderCard } from "../shared/cards.js";
import { TICKET_KINDS, TICKET_STATES } from "../shared/codes.js";
import { askForTicket } from "./new-ticket.js";

/** @import { Case, Order, OrderTicket } from "api" */

const ORDERS_SHOWN = 4;

/** @type {import("../../shared/codes.js").Codes} */
const WAREHOUSE = {
  sending: [t("Has not confirmed the change"), "warn"],
  with_staff: [t("Has not been told of the change"), "warn"],
  received: [t("Has the change"), "good"],
  too_late: [t("Shipped it before the change"), "bad"],
};

/**
 * The orders that have been spoken of, before the hand-off or since, the latest first.
 * @param {Case} one
 */
export function ordersOf({ summary, history }) {
  const since = history?.entries.flatMap(({ turn }) => turn?.reply?.orders.map(({ id }) => id) ?? []) ?? [];
  return [...new Set([...(summary?.orderIds ?? []), ...since].reverse())].slice(0, ORDERS_SHOWN);
}

/**
 * An order, with where it goes and its tickets.
 * @param {string} id
 */
export function orderDetails(id) {
  /**
   * @param {Order} order
   * @param {() => Promise<void>} refresh
   */
  const draw = (order, refresh) => {
    const open = h("button", { class: "small", onclick: () => askForTicket(order, refresh) }, t("Open a ticket"));
    const delivery = facts([
      [t("Recipient"), `${order.recipient} ${order.phone}`.trim()],
      [t("Address"), order.address],
      [t("Note"), order.note],
      [t("Warehouse"), order.warehouse && status(WAREHOUSE, order.warehouse)],
    ]);
    return orderCard(order, delivery, [...order.returns, ...order.refunds].map(ticketLine), h("div", {}, open));
  };
  return live(() => api.get(path`/v1/staff/orders/${id}`, { language }), draw);
}

/** @param {OrderTicket} ticket */
function ticketLine({ id, kind, status: state }) {
  const name = h("a", { href: link("approvals", [id]) }, `${words(TICKET_KINDS, kind)} ${id}`);
  return h("div", { class: "row between" }, name, status(TICKET_STATES, state));
}
