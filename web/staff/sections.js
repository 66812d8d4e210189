// The workbench's sections, in the order of its menu. The address of one is #/NAME.

import { t } from "../shared/language.js";
import { site } from "../shared/site.js";
import { accounts } from "./views/accounts.js";
import { agents } from "./views/agents.js";
import { approvalList } from "./views/approvals.js";
import { audit } from "./views/audit.js";
import { caseView } from "./views/case.js";
import { conversation } from "./views/conversation.js";
import { dashboard } from "./views/dashboard.js";
import { flags } from "./views/flags.js";
import { knowledge } from "./views/knowledge.js";
import { queueList } from "./views/queue.js";
import { reviews } from "./views/reviews.js";
import { searchList } from "./views/search.js";
import { task, taskList } from "./views/tasks.js";
import { ticket } from "./views/ticket.js";

/**
 * @typedef {object} Section
 * @property {string} title
 * @property {import("../shared/icons.js").IconName} icon
 * @property {import("./account.js").Role} role The least that sees it.
 * @property {import("./router.js").View} view
 * @property {import("./router.js").View} [list] Stays beside the view, which shows the item chosen in it.
 */

/** @type {Record<string, Section>} */
const OF_A_SHOP = {
  approvals: { title: t("Approvals", "工单审批"), icon: "stamp", role: "agent", list: approvalList, view: ticket },
  tasks: { title: t("Tasks", "待办变更"), icon: "box", role: "agent", list: taskList, view: task },
  conversations: {
    title: t("Conversations", "会话记录"),
    icon: "chat",
    role: "agent",
    list: searchList,
    view: conversation,
  },
  dashboard: { title: t("Dashboard", "数据看板"), icon: "chart", role: "agent", view: dashboard },
  reviews: { title: t("Review list", "质检复核"), icon: "pen", role: "agent", view: reviews },
  flags: { title: t("Flagged tickets", "异常工单"), icon: "flag", role: "approver", view: flags },
  knowledge: { title: t("Knowledge", "知识库"), icon: "book", role: "agent", view: knowledge },
};

/** @type {Record<string, Section>} */
export const SECTIONS = {
  queue: { title: t("Queue", "人工队列"), icon: "inbox", role: "agent", list: queueList, view: caseView },
  ...(site.shop && OF_A_SHOP),
  agents: { title: t("Bot agents", "智能体"), icon: "agents", role: "admin", view: agents },
  accounts: { title: t("Staff", "员工账号"), icon: "people", role: "admin", view: accounts },
  audit: { title: t("Audit trail", "操作审计"), icon: "list", role: "admin", view: audit },
};
