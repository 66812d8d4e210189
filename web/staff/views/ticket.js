// One ticket, with all that a decision rests on: the evidence, the rule and the amount.

import { lineList, timeline } from "../../shared/cards.js";
import { path } from "../../shared/client.js";
import { status, TICKET_KINDS, TICKET_STATES, words } from "../../shared/codes.js";
import { h } from "../../shared/dom.js";
import { day, money } from "../../shared/format.js";
import { t } from "../../shared/language.js";
import { facts } from "../../shared/widgets.js";
import { api } from "../account.js";
import { link } from "../address.js";
import { TICKET_REASONS } from "../codes.js";
import { card, itemHead } from "../layout.js";
import { live } from "../live.js";
import { orderDetails } from "./order.js";
import { photoEvidence } from "./ticket-photos.js";
import { stepButtons } from "./ticket-steps.js";

/** @import { Ticket, Ticket_Step } from "api" */
/** @import { Codes } from "../../shared/codes.js" */

/** @type {Codes} */
const RIGHTS = {
  no_reason: [t("Return without a reason", "无理由退换")],
  defect: [t("Return for a fault", "质量问题退货")],
  defect_exchange: [t("Exchange for a fault", "质量问题换货")],
  warranty: [t("Warranty", "保修")],
  price_protection: [t("Price protection", "价格保护")],
};

/** @type {import("../router.js").View} */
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
          h(
            "p",
            { class: "callout bad" },
            t("The payout failed and will be retried: ", "退款支付失败，将自动重试："),
            one.payoutError,
          ),
        terms(one),
        evidence(one),
      ),
      h(
        "div",
        { class: "stack" },
        card(t("Steps", "处理记录"), timeline(one.steps.map(step))),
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
  const within = rule?.days ? t(`, within ${rule.days} days`, `，${rule.days} 天内`) : "";
  return card(
    refund ? t("Refund", "退款金额") : t("Terms", "处理方案"),
    refund && h("p", { class: "figure" }, money(refund)),
    facts([
      [t("Of which tax", "其中税额"), refundTax && money(refundTax)],
      [t("Already refunded elsewhere", "已在别处退款"), refundedElsewhere && money(refundedElsewhere)],
      [t("Rule", "适用规则"), rule && words(RIGHTS, rule.right) + within],
      [t("Last day", "截止日期"), rule?.lastDay && day(rule.lastDay)],
      [t("Delivery fee", "原运费"), rule?.refundsDeliveryFee && t("Refunded with the whole order", "整单退货时退还")],
      [
        t("Return postage", "退回运费"),
        { buyer: t("The shopper pays", "顾客承担"), seller: t("The shop pays", "商家承担") }[freight],
      ],
      [t("Surcharge", "需补差价"), surcharge && money(surcharge)],
      [t("Wished day", "期望日期"), wishedDay && day(wishedDay)],
      [t("Tracking number", "运单号"), trackingNumber],
      [t("Customer", "顾客"), h("a", { href: link("conversations", [], { customerId }) }, customerId)],
    ]),
  );
}

/** @param {Ticket} one */
function evidence({ lines, reason, note, photos }) {
  const items = lines.flatMap(({ item }) => item ?? []);
  const replacements = lines.flatMap(({ replacement }) => replacement ?? []);
  return card(
    t("Evidence", "申请内容"),
    items.length > 0 && lineList(items),
    replacements.length > 0 && [h("h3", {}, t("To be replaced by", "换为")), lineList(replacements)],
    facts([[t("Reason", "原因"), reason && words(TICKET_REASONS, reason)]]),
    note && h("blockquote", {}, note),
    photos.length > 0
      ? h("div", { class: "photos" }, photos.map(photoEvidence))
      : h("p", { class: "muted" }, t("No photos.", "没有照片。")),
  );
}

/** @param {Ticket_Step} taken */
function step({ state, by, why, at }) {
  return { at, what: [`${words(TICKET_STATES, state)} · ${by}`, why && h("p", { class: "muted" }, why)] };
}
