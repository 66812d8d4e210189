// Closed tickets that did not follow the policy, or that stand out.

import { path } from "../../shared/client.js";
import { status } from "../../shared/codes.js";
import { h } from "../../shared/dom.js";
import { time } from "../../shared/format.js";
import { t } from "../../shared/language.js";
import { action, empty } from "../../shared/widgets.js";
import { api } from "../../staff/account.js";
import { link } from "../../staff/address.js";
import { pageHead, rowActions, table, tabs } from "../../staff/layout.js";
import { paged } from "../../staff/live.js";

/** @import { TicketFlagList, TicketFlags } from "api" */

/** @type {import("../../shared/codes.js").Codes} */
const KINDS = {
  outside_policy: [t("Outside the policy"), "bad"],
  over_refund: [t("Refunded too much"), "bad"],
  unapproved: [t("Not approved"), "bad"],
  goods_not_received: [t("Goods not received"), "bad"],
  rejected_within_policy: [t("Rejected within the policy"), "warn"],
  slow: [t("Slow"), "warn"],
  large_refund: [t("Unusually large"), "warn"],
  frequent_refunds: [t("Frequent refunds"), "warn"],
};

/** @type {import("../../staff/types.js").View} */
export function flags(route) {
  const cleared = route.query.show === "cleared";
  /** @param {string} after */
  const load = async (after) => {
    /** @type {TicketFlagList} */
    const { tickets, next } = await api.get("/v1/staff/ticket-flags", { cleared, after });
    return { items: tickets, next };
  };
  const headings = [t("Ticket"), t("What is odd"), t("Closed|when"), cleared ? t("Cleared by") : ""];
  return [
    pageHead(
      t("Flagged tickets"),
      t("Each closed ticket is checked against the policy."),
      tabs(route, { open: t("Flagged"), cleared: t("Cleared") }),
    ),
    paged(load, (tickets, refresh) =>
      tickets.length > 0
        ? table(
            headings,
            tickets.map((one) => row(one, refresh)),
          )
        : empty("flag", t("No flagged tickets")),
    ),
  ];
}

/**
 * @param {TicketFlags} ticket
 * @param {() => Promise<void>} refresh
 */
function row({ ticketId, flags: found, closedAt, clearedBy }, refresh) {
  const clear = () => api.post(path`/v1/staff/ticket-flags/${ticketId}/clear`).then(refresh);
  return [
    h("a", { href: link("approvals", [ticketId], { show: "done" }) }, ticketId),
    h(
      "div",
      { class: "stack tight" },
      found.map(({ kind, detail }) => h("p", {}, status(KINDS, kind), " ", detail)),
    ),
    time(closedAt),
    clearedBy || rowActions(action(t("Clear"), clear, "small")),
  ];
}
