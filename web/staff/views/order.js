import { orderCard } from "../../shared/cards.js";
import { path } from "../../shared/client.js";
import { status, TICKET_KINDS, TICKET_STATES, words } from "../../shared/codes.js";
import { h } from "../../shared/dom.js";
import { language, t } from "../../shared/language.js";
import { facts } from "../../shared/widgets.js";
import { api } from "../account.js";
import { link } from "../address.js";
import { live } from "../live.js";
import { askForTicket } from "./new-ticket.js";

/** @import { Order, OrderTicket } from "api" */

/** @type {import("../../shared/codes.js").Codes} */
const WAREHOUSE = {
  sending: [t("Has not confirmed the change", "尚未确认变更"), "warn"],
  with_staff: [t("Has not been told of the change", "尚未收到变更"), "warn"],
  received: [t("Has the change", "已收到变更"), "good"],
  too_late: [t("Shipped it before the change", "变更前已发货"), "bad"],
};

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
    const open = h(
      "button",
      { class: "small", onclick: () => askForTicket(order, refresh) },
      t("Open a ticket", "创建工单"),
    );
    const delivery = facts([
      [t("Recipient", "收货人"), `${order.recipient} ${order.phone}`.trim()],
      [t("Address", "地址"), order.address],
      [t("Note", "备注"), order.note],
      [t("Warehouse", "仓库"), order.warehouse && status(WAREHOUSE, order.warehouse)],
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
