// The steps that a ticket can take. The server says which are open to the caller, and on what terms.

import { path } from "../../shared/client.js";
import { ask, checkbox, field } from "../../shared/dialog.js";
import { h } from "../../shared/dom.js";
import { money } from "../../shared/format.js";
import { t } from "../../shared/language.js";
import { api } from "../../staff/account.js";

/** @import { Ticket, Ticket_NextStep } from "api" */

/** @type {Record<string, { label: string, look?: string }>} */
const STEPS = {
  review: { label: t("Start review") },
  reject: { label: t("Reject"), look: "danger" },
  close: { label: t("Close|a ticket") },
  approve: { label: t("Approve"), look: "primary" },
  receive: { label: t("Goods received|button"), look: "primary" },
};

/**
 * @param {Ticket} ticket
 * @param {() => Promise<void>} refresh
 */
export function stepButtons(ticket, refresh) {
  const { id, refund, nextSteps } = ticket;
  return Object.entries(STEPS).map(([action, { label, look }]) => {
    const step = nextSteps.find((open) => open.action === action);
    if (!step) return null;
    /** @param {Record<string, string>} values */
    const take = ({ why, refundInstead, collected }) => {
      const decision = {
        why,
        refundInstead: Boolean(refundInstead),
        refundMinorUnits: (refundInstead ? step.refundInstead : refund)?.minorUnits,
        collectedMinorUnits: collected && step.collects?.minorUnits,
      };
      return api.post(path`/v1/staff/tickets/${id}/${action}`, decision).finally(refresh);
    };
    const question = () => ({
      title: `${label} · ${id}`,
      confirm: label,
      danger: look === "danger",
      fields: [step.pays && tooLateWarning(ticket), ...fields(step)],
    });
    return h("button", { class: look, onclick: () => ask(question(), take) }, label);
  });
}

/** @param {Ticket} ticket */
export function tooLateWarning({ tooLate, nextSteps }) {
  const canReject = nextSteps.some(({ action }) => action === "reject");
  return (
    tooLate &&
    h(
      "p",
      { class: "callout bad" },
      t("The goods had already shipped, so this refund is not owed."),
      canReject && [" ", t("You can reject it, or leave it until they are back.")],
    )
  );
}

/** @param {Ticket_NextStep} step */
function fields({ needsWhy, pays, paysOnReceipt, refundInstead, collects }) {
  const why = h("textarea", { name: "why", rows: 3, required: needsWhy });
  return [
    pays && h("p", { class: "callout warn" }, t("This pays {amount} back to the shopper.", { amount: money(pays) })),
    paysOnReceipt && h("p", {}, t("{amount} is refunded once the goods are back.", { amount: money(paysOnReceipt) })),
    field(needsWhy ? t("Why|rejection") : t("Note (optional)"), why, t("The shopper is told this.")),
    refundInstead &&
      checkbox(t("Refund the items instead, for {amount}", { amount: money(refundInstead) }), {
        name: "refundInstead",
      }),
    collects &&
      checkbox(t("I have collected {amount}", { amount: money(collects) }), { name: "collected", required: true }),
  ];
}
