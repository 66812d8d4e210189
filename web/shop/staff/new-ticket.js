// Opens a ticket for a shopper, such as a refund that is too large for the assistant.

import { options, words } from "../../shared/codes.js";
import { ask, field, select } from "../../shared/dialog.js";
import { h } from "../../shared/dom.js";
import { newId } from "../../shared/ids.js";
import { t } from "../../shared/language.js";
import { api } from "../../staff/account.js";
import { TICKET_KINDS } from "../shared/codes.js";
import { TICKET_REASONS } from "./codes.js";

const KINDS = ["return", "exchange", "repair", "missing", "price_protection"];

/**
 * @param {import("api").Order} order
 * @param {() => Promise<void>} opened
 */
export function askForTicket({ id: orderId, lines: sold }, opened) {
  const requestId = newId();
  const quantities = sold.map(({ title, options: variant, quantity }, index) =>
    field(
      t("How many: {title} {variant}", { title, variant }),
      h("input", { name: `line${index}`, type: "number", min: 0, max: quantity, value: quantity, required: true }),
    ),
  );
  const fields = [
    h(
      "div",
      { class: "pairs" },
      field(
        t("Kind"),
        select(
          { name: "kind" },
          KINDS.map((kind) => [kind, words(TICKET_KINDS, kind)]),
        ),
      ),
      field(t("Reason"), select({ name: "reason" }, [["", t("None given")], ...options(TICKET_REASONS)])),
    ),
    ...quantities,
    field(
      t("The shopper's words"),
      h("textarea", { name: "note", rows: 2 }),
      t("The policy applies, and the ticket waits for approval."),
    ),
  ];
  ask({ title: t("A ticket for {id}", { id: orderId }), fields, confirm: t("Open the ticket") }, async (values) => {
    const { kind, reason, note } = values;
    const lines = sold
      .map((_, index) => ({ number: index + 1, quantity: Number(values[`line${index}`]) }))
      .filter(({ quantity }) => quantity > 0);
    if (lines.length === 0) throw new Error(t("Choose at least one item."));
    await api.post("/v1/staff/tickets", { requestId, orderId, kind, reason, note, lines });
    await opened();
  });
}
