// Changes that shoppers made here, and that staff must enter in the shop's own system.

import { path } from "../../shared/client.js";
import { status, words } from "../../shared/codes.js";
import { h } from "../../shared/dom.js";
import { time } from "../../shared/format.js";
import { t } from "../../shared/language.js";
import { action, empty, facts } from "../../shared/widgets.js";
import { api } from "../../staff/account.js";
import { go, link } from "../../staff/address.js";
import { card, itemHead, listHead, listItem } from "../../staff/layout.js";
import { live, paged } from "../../staff/live.js";
import { askingButton } from "../../staff/questions.js";
import { orderDetails } from "./order.js";

/** @import { Task, Task_Difference, TaskList } from "api" */

const SHIPPED_ANYWAY = "order.shipped_anyway";

/** @type {import("../../shared/codes.js").Codes} */
const CHANGES = {
  "order.placed": [t("New order"), "info"],
  "order.paid": [t("Paid"), "good"],
  "order.address_changed": [t("New address or recipient"), "warn"],
  "order.note_changed": [t("New note"), "warn"],
  "order.items_changed": [t("Items changed"), "warn"],
  "order.payment_changed": [t("Payment changed"), "warn"],
  "order.changed": [t("Changed"), "warn"],
  "order.cancelled": [t("Cancelled"), "bad"],
  "order.lapsed": [t("Not paid in time"), "bad"],
  [SHIPPED_ANYWAY]: [t("Shipped though cancelled"), "bad"],
  "customer.address_changed": [t("New saved address")],
};

/** @type {import("../../shared/codes.js").Codes} */
const PARTS = {
  recipient: [t("Recipient")],
  address: [t("Address")],
  note: [t("Note")],
  item: [t("Item")],
  total: [t("Total")],
};

export async function countTasks() {
  /** @type {TaskList} */
  const { waiting } = await api.get("/v1/staff/tasks");
  return waiting;
}

/** @type {import("../../staff/types.js").View} */
export function taskList(route) {
  /** @param {string} after */
  const load = async (after) => {
    /** @type {TaskList} */
    const { tasks, next } = await api.get("/v1/staff/tasks", { after });
    return { items: tasks, next };
  };
  /** @param {Task} one */
  const item = (one) =>
    listItem(link("tasks", [one.id]), { title: title(one), aside: time(one.at), text: "", tags: badges(one) });
  const none = () =>
    empty("check", t("Nothing to pass on"), t("Changes that your warehouse has not been told of appear here."));
  return [
    listHead(t("Tasks")),
    paged(load, (tasks) => (tasks.length > 0 ? tasks.map(item) : none()), { pollUntil: route.signal, look: "items" }),
  ];
}

/**
 * It does not refresh itself, so that "Done" covers only the changes that were read.
 * @type {import("../../staff/types.js").View}
 */
export function task(route) {
  /** @param {Task} one */
  const draw = (one) => [
    itemHead(route, title(one), badges(one), buttons(one)),
    h(
      "div",
      { class: "columns" },
      card(
        t("What to do"),
        h("p", {}, instruction(one)),
        one.differences.length > 0 && facts(one.differences.map(difference)),
        facts([
          [t("Customer"), one.customerId],
          [t("Saved address"), one.savedAddress],
          [t("Since"), time(one.at)],
          [t("Not delivered because"), one.webhookError],
        ]),
      ),
      one.orderId && orderDetails(one.orderId),
    ),
  ];
  return live(() => api.get(path`/v1/staff/tasks/${route.parts[0] ?? ""}`), draw);
}

/** @param {Task} one */
function title({ orderId, customerId }) {
  return orderId ? t("Order {id}", { id: orderId }) : customerId;
}

/** @param {Task} one */
function badges({ changes }) {
  return [...new Set(changes)].map((change) => status(CHANGES, change));
}

/**
 * @param {Task_Difference} changed
 * @returns {[string, string]}
 */
function difference({ part, before, after }) {
  return [words(PARTS, part), `${before || t("(none)")} → ${after || t("(removed)")}`];
}

/** @param {Task} one */
function instruction({ orderId, changes }) {
  if (!orderId) return t("Enter this address in the customer's account.");
  if (changes.includes(SHIPPED_ANYWAY)) {
    return t(
      "An import or a carrier says that this order has shipped. Get the parcel back before its refund is approved.",
    );
  }
  return t(
    "Make the order in your own system match this one, under the same number. Do not refund there: any refund is under Approvals.",
  );
}

/** @param {Task} one */
function buttons({ id, orderId, changes }) {
  /** @param {boolean} tooLate */
  const finish = (tooLate) => api.post(path`/v1/staff/tasks/${id}/done`, { tooLate }).then(() => go("tasks"));
  const tooLate = askingButton(
    { title: t("Too late"), look: "danger" },
    () =>
      h(
        "p",
        {},
        t(
          "The order is marked as shipped, its waiting changes are undone, and the shopper is told. This cannot be taken back.",
        ),
      ),
    () => finish(true),
  );
  return [
    orderId && !changes.includes(SHIPPED_ANYWAY) && tooLate,
    action(t("Mark as done"), () => finish(false), "primary"),
  ];
}
