// Tickets by what they wait for, the oldest first.

import { status, words } from "../../shared/codes.js";
import { h } from "../../shared/dom.js";
import { money, time } from "../../shared/format.js";
import { t } from "../../shared/language.js";
import { empty } from "../../shared/widgets.js";
import { api } from "../../staff/account.js";
import { link } from "../../staff/address.js";
import { filterForm, searchBox } from "../../staff/filters.js";
import { listHead, listItem, tabs } from "../../staff/layout.js";
import { pageById, paged } from "../../staff/live.js";
import { TICKET_KINDS, TICKET_STATES } from "../shared/codes.js";

/** @import { Ticket, TicketList } from "api" */

const PAGE_SIZE = 50;
const TO_DECIDE = "pending_review,in_review";

/** @type {Record<string, string>} */
const STATES_OF_TAB = { open: "approved,awaiting_goods,goods_received", done: "refunded,closed,rejected,withdrawn" };

/** @param {number} limit */
export async function countToDecide(limit) {
  /** @type {TicketList} */
  const { tickets } = await api.get("/v1/staff/tickets", { state: TO_DECIDE, limit });
  return tickets.length;
}

/** @type {import("../../staff/types.js").View} */
export function approvalList(route) {
  const { show = "", orderId } = route.query;
  const state = orderId ? undefined : (STATES_OF_TAB[show] ?? TO_DECIDE);
  /** @param {string} after */
  const load = async (after) => {
    const { tickets } = await api.get("/v1/staff/tickets", { state, orderId, after, limit: PAGE_SIZE });
    return pageById(/** @type {Ticket[]} */ (tickets), PAGE_SIZE);
  };
  /** @param {Ticket} ticket */
  const item = ({ id, kind, state, refund, lines, note, openedAt }) =>
    listItem(link("approvals", [id], route.query), {
      title: `${words(TICKET_KINDS, kind)} ${id}`,
      aside: time(openedAt),
      text: lines.map(({ item }) => item?.title).join(t(", ")) || note,
      tags: [status(TICKET_STATES, state), refund && h("b", { class: "amount" }, money(refund))],
    });
  const none = () =>
    state === TO_DECIDE
      ? empty("check", t("Nothing to decide"), t("Returns and refunds wait here for approval."))
      : empty("stamp", t("No tickets here"));
  return [
    listHead(
      t("Approvals"),
      tabs(route, { decide: t("To decide"), open: t("Under way"), done: t("Finished") }),
      filterForm(route, searchBox("orderId", t("Order number"), orderId)),
    ),
    paged(load, (tickets) => (tickets.length > 0 ? tickets.map(item) : none()), {
      pollUntil: route.signal,
      look: "items",
    }),
  ];
}
