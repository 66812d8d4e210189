// What a shop adds to the workbench.

import { t } from "../../shared/language.js";
import { replyCards } from "../shared/cards.js";
import { approvalList, countToDecide } from "./approvals.js";
import { HANDOFF_REASONS } from "./codes.js";
import { conversation, conversationLink } from "./conversation.js";
import { dashboard } from "./dashboard.js";
import { flags } from "./flags.js";
import { knowledge } from "./knowledge.js";
import { orderDetails, ordersOf } from "./order.js";
import { reviews } from "./reviews.js";
import { searchList } from "./search.js";
import { countTasks, task, taskList } from "./tasks.js";
import { ticket } from "./ticket.js";

/** @type {import("../../staff/types.js").Extension} */
export const parts = {
  sections: {
    approvals: {
      title: t("Approvals"),
      icon: "stamp",
      role: "agent",
      list: approvalList,
      view: ticket,
      count: countToDecide,
    },
    tasks: { title: t("Tasks"), icon: "box", role: "agent", list: taskList, view: task, count: countTasks },
    conversations: {
      title: t("Conversations"),
      icon: "chat",
      role: "agent",
      list: searchList,
      view: conversation,
    },
    dashboard: { title: t("Dashboard"), icon: "chart", role: "agent", view: dashboard },
    reviews: { title: t("Review list"), icon: "pen", role: "agent", view: reviews },
    flags: { title: t("Flagged tickets"), icon: "flag", role: "approver", view: flags },
    knowledge: { title: t("Knowledge"), icon: "book", role: "agent", view: knowledge },
  },
  handoffReasons: HANDOFF_REASONS,
  replyCards,
  subjectsOf: ordersOf,
  subjectCard: orderDetails,
  conversationLink,
};
