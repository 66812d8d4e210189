// Changes that shoppers made here, and that staff must enter in the shop's own system.

import { path } from "../../shared/client.js";
import { status } from "../../shared/codes.js";
import { h } from "../../shared/dom.js";
import { time } from "../../shared/format.js";
import { t } from "../../shared/language.js";
import { action, empty, facts } from "../../shared/widgets.js";
import { api } from "../account.js";
import { go, link } from "../address.js";
import { card, itemHead, listHead, listItem } from "../layout.js";
import { live, paged } from "../live.js";
import { askingButton } from "../questions.js";
import { orderDetails } from "./order.js";

/** @import { Task, TaskList } from "api" */

const SHIPPED_ANYWAY = "order.shipped_anyway";

/** @type {import("../../shared/codes.js").Codes} */
const CHANGES = {
  "order.placed": [t("New order", "新订单"), "info"],
  "order.paid": [t("Paid", "已付款"), "good"],
  "order.address_changed": [t("New address or recipient", "地址或收货人变更"), "warn"],
  "order.note_changed": [t("New note", "备注变更"), "warn"],
  "order.items_changed": [t("Items changed", "商品变更"), "warn"],
  "order.payment_changed": [t("Payment changed", "支付方式变更"), "warn"],
  "order.changed": [t("Changed", "订单变更"), "warn"],
  "order.cancelled": [t("Cancelled", "已取消"), "bad"],
  "order.lapsed": [t("Not paid in time", "超时未付款"), "bad"],
  [SHIPPED_ANYWAY]: [t("Shipped though cancelled", "取消后仍已发货"), "bad"],
  "customer.address_changed": [t("New saved address", "默认地址变更")],
};

/** @type {import("../router.js").View} */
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
    empty(
      "check",
      t("Nothing to pass on", "没有待处理的变更"),
      t("Changes that your warehouse has not been told of appear here.", "仓库尚未收到的订单变更会出现在这里。"),
    );
  return [
    listHead(t("Tasks", "待办变更")),
    paged(load, (tasks) => (tasks.length > 0 ? tasks.map(item) : none()), { pollUntil: route.signal, look: "items" }),
  ];
}

/**
 * It does not refresh itself, so that "Done" covers only the changes that were read.
 * @type {import("../router.js").View}
 */
export function task(route) {
  /** @param {Task} one */
  const draw = (one) => [
    itemHead(route, title(one), badges(one), buttons(one)),
    h(
      "div",
      { class: "columns" },
      card(
        t("What to do", "需要处理"),
        h("p", {}, instruction(one)),
        facts([
          [t("Customer", "顾客"), one.customerId],
          [t("Saved address", "默认地址"), one.savedAddress],
          [t("Since", "提交时间"), time(one.at)],
          [t("Not delivered because", "未送达原因"), one.webhookError],
        ]),
      ),
      one.orderId && orderDetails(one.orderId),
    ),
  ];
  return live(() => api.get(path`/v1/staff/tasks/${route.parts[0] ?? ""}`), draw);
}

/** @param {Task} one */
function title({ orderId, customerId }) {
  return orderId ? t(`Order ${orderId}`, `订单 ${orderId}`) : customerId;
}

/** @param {Task} one */
function badges({ changes }) {
  return [...new Set(changes)].map((change) => status(CHANGES, change));
}

/** @param {Task} one */
function instruction({ orderId, changes }) {
  if (!orderId) return t("Enter this address in the customer's account.", "请把这个地址录入该顾客的账户。");
  if (changes.includes(SHIPPED_ANYWAY)) {
    return t(
      "An import or a carrier says that this order has shipped. Get the parcel back before its refund is approved.",
      "导入的数据或物流信息显示该订单已发货。请先追回包裹，再批准退款。",
    );
  }
  return t(
    "Make the order in your own system match this one, under the same number. Do not refund there: any refund is under Approvals.",
    "请在您的订单系统中按此处内容更新该订单，订单号保持不变。请勿在那里退款，退款在“工单审批”中处理。",
  );
}

/** @param {Task} one */
function buttons({ id, orderId, changes }) {
  /** @param {boolean} tooLate */
  const finish = (tooLate) => api.post(path`/v1/staff/tasks/${id}/done`, { tooLate }).then(() => go("tasks"));
  const tooLate = askingButton(
    { title: t("Too late", "已来不及"), look: "danger" },
    () => h("p", {}, t("The shopper is told that the order shipped as it was.", "将告知顾客：订单已按原样发出。")),
    () => finish(true),
  );
  return [
    orderId && !changes.includes(SHIPPED_ANYWAY) && tooLate,
    action(t("Mark as done", "标记为已处理"), () => finish(false), "primary"),
  ];
}
