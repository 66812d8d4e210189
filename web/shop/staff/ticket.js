// One ticket, with all that a decision rests on: the evidence, the rule and the amount.

import { path } from "../../shared/client.js";
import { status, words } from "../../shared/codes.js";
import { h } from "../../shared/dom.js";
import { day, money } from "../../shared/format.js";
import { t } from "../../shared/language.js";
import { facts } from "../../shared/widgets.js";
import { api } from "../../staff/account.js";
import { link } from "../../staff/address.js";
import { card, itemHead } from "../../staff/layout.js";
import { live } from "../../staff/live.js";
import { lineList, timeline } from "../shared/cards.js";
import { TICKET_KINDS, TICKET_STATES } from "../shared/codes.js";
import { TICKET_REASONS } from "./codes.js";
import { orderDetails } from "./order.js";
import { photoEvidence } from "./ticket-photos.js";
import { stepButtons, tooLateWarning } from "./ticket-steps.js";

/** @import { Ticket, Ticket_Step } from "api" */
/** @import { Codes } from "../../shared/codes.js" */

/** @type {Codes} */
const RIGHTS = {
  no_reason: [t("Return without a reason")],
  defect: [t("Return for a fault")],
  defect_exchange: [t("Exchange for a fault")],
  warranty: [t("Warranty")],
  price_protection: [t("Price protection|right")],
};

/** @type {import("../../staff/types.js").View} */
export function ticket(route) {
  /**
   * @param {Ticket} one
   * @param {() => Promise<void>} refresh
   */
  const draw = (one, refresh) => [
    itemHead(
      route,
      `${words(TICKET_KINDS, one.kind)} ${one.id}`,
      status(TICKET_STATES, one.state),
      stepButtons(one, refresh),
    ),
    h(
      "div",
      { class: "columns" },
      h(
        "div",
        { class: "stack" },
        one.payoutError &&
          h("p", { class: "callout bad" }, t("The payout failed and will be retried: "), one.payoutError),
        tooLateWarning(one),
        terms(one),
        evidence(one),
      ),
      h(
        "div",
        { class: "stack" },
        card(t("Steps"), timeline(one.steps.map(step))),
        one.orderId && orderDetails(one.orderId),
      ),
    ),
  ];
  return live(() => api.get(path`/v1/staff/tickets/${route.parts[0] ?? ""}`), draw, {
    pollUntil: route.signal,
    look: "",
  });
}

/** @param {Ticket} one */
function terms(one) {
  const {
    refund,
    refundTax,
    refundedElsewhere,
    surcharge,
    freight,
    rule,
    day: wishedDay,
    trackingNumber,
    customerId,
  } = one;
  const within = rule?.days ? t(", within {count} days", { count: rule.days }) : "";
  return card(
    refund ? t("Refund") : t("Terms"),
    refund && h("p", { class: "figure" }, money(refund)),
    facts([
      [t("Of which tax"), refundTax && money(refundTax)],
      [t("Already refunded elsewhere"), refundedElsewhere && money(refundedElsewhere)],
      [t("Rule"), rule && words(RIGHTS, rule.right) + within],
      [t("Last day"), rule?.lastDay && day(rule.lastDay)],
      [t("Delivery fee"), rule?.refundsDeliveryFee && t("Refunded with the whole order")],
      [t("Return postage"), { buyer: t("The shopper pays"), seller: t("The shop pays") }[freight]],
      [t("Surcharge"), surcharge && money(surcharge)],
      [t("Wished day"), wishedDay && day(wishedDay)],
      [t("Tracking number"), trackingNumber],
      [t("Customer"), h("a", { href: link("conversations", [], { customerId }) }, customerId)],
    ]),
  );
}

/** @param {Ticket} one */
function evidence({ lines, reason, note, photos }) {
  const items = lines.flatMap(({ item }) => item ?? []);
  const replacements = lines.flatMap(({ replacement }) => replacement ?? []);
  return card(
    t("Evidence"),
    items.length > 0 && lineList(items),
    replacements.length > 0 && [h("h3", {}, t("To be replaced by")), lineList(replacements)],
    facts([[t("Reason"), reason && words(TICKET_REASONS, reason)]]),
    note && h("blockquote", {}, note),
    photos.length > 0
      ? h("div", { class: "photos" }, photos.map(photoEvidence))
      : h("p", { class: "muted" }, t("No photos.")),
  );
}

/** @param {Ticket_Step} taken */
function step({ state, by, why, at }) {
  return { at, what: [`${words(TICKET_STATES, state)} · ${by}`, why && h("p", { class: "muted" }, why)] };
}
