// The steps that a ticket can take. The server says which are open to the caller.

import { path } from "../../shared/client.js";
import { ask, checkbox, field } from "../../shared/dialog.js";
import { h } from "../../shared/dom.js";
import { money } from "../../shared/format.js";
import { t } from "../../shared/language.js";
import { api } from "../account.js";

/** @import { Ticket } from "api" */

/** @type {Record<string, { label: string, look?: string }>} */
const STEPS = {
  review: { label: t("Start review", "开始审核") },
  reject: { label: t("Reject", "驳回"), look: "danger" },
  close: { label: t("Close", "关闭工单") },
  approve: { label: t("Approve", "批准"), look: "primary" },
  receive: { label: t("Goods received", "确认收货"), look: "primary" },
};

const GOODS_COME_BACK = ["return", "exchange", "repair"];

/**
 * @param {Ticket} ticket
 * @param {() => Promise<void>} refresh
 */
export function stepButtons(ticket, refresh) {
  const open = Object.entries(STEPS).filter(([step]) => ticket.actions.includes(step));
  return open.map(([step, { label, look }]) => {
    /** @param {Record<string, string>} values */
    const take = ({ why, refundInstead, collected }) => {
      const decision = {
        why,
        refundInstead: Boolean(refundInstead),
        refundMinorUnits: (refundInstead ? ticket.refundInstead : ticket.refund)?.minorUnits,
        collectedMinorUnits: collected && ticket.surcharge?.minorUnits,
      };
      return api.post(path`/v1/staff/tickets/${ticket.id}/${step}`, decision).finally(refresh);
    };
    const question = () => ({
      title: `${label} · ${ticket.id}`,
      confirm: label,
      danger: look === "danger",
      fields: fields(ticket, step),
    });
    return h("button", { class: look, onclick: () => ask(question(), take) }, label);
  });
}

/**
 * @param {Ticket} ticket
 * @param {string} step
 */
function fields({ kind, refund, refundInstead, surcharge }, step) {
  const [amount, instead, extra] = [money(refund), money(refundInstead), money(surcharge)];
  const paysAt = GOODS_COME_BACK.includes(kind) ? "receive" : "approve";
  const why = h("textarea", { name: "why", rows: 3, required: step === "reject" });
  return [
    refund &&
      step === paysAt &&
      h(
        "p",
        { class: "callout warn" },
        t(`This pays ${amount} back to the shopper.`, `此操作将向顾客退款 ${amount}。`),
      ),
    refund &&
      step === "approve" &&
      paysAt === "receive" &&
      h("p", {}, t(`${amount} is refunded once the goods are back.`, `收到退货后退款 ${amount}。`)),
    field(
      step === "reject" ? t("Why", "驳回原因") : t("Note (optional)", "备注（选填）"),
      why,
      t("The shopper is told this.", "顾客会看到这段话。"),
    ),
    step === "approve" &&
      refundInstead &&
      checkbox(t(`Refund the items instead, for ${instead}`, `改为直接退款 ${instead}`), { name: "refundInstead" }),
    step === "close" &&
      surcharge &&
      checkbox(t(`I have collected ${extra}`, `已收取差价 ${extra}`), { name: "collected", required: true }),
  ];
}
