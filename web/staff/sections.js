// The workbench's sections, in the order of its menu. The address of one is #/NAME.

import { t } from "../shared/language.js";
import { extension } from "./extension.js";
import { accounts } from "./views/accounts.js";
import { agents } from "./views/agents.js";
import { audit } from "./views/audit.js";
import { caseView } from "./views/case.js";
import { countWaiting, queueList } from "./views/queue.js";

/** @type {Record<string, import("./types.js").Section>} */
export const SECTIONS = {
  queue: { title: t("Queue"), icon: "inbox", role: "agent", list: queueList, view: caseView, count: countWaiting },
  ...extension.sections,
  agents: { title: t("Bot agents"), icon: "agents", role: "admin", view: agents },
  accounts: { title: t("Staff"), icon: "people", role: "admin", view: accounts },
  audit: { title: t("Audit trail"), icon: "list", role: "admin", view: audit },
};
