// Codes that more than one section shows.

import { t } from "../shared/language.js";

/** @import { Codes } from "../shared/codes.js" */

/** @type {Codes} */
export const ROLES = {
  agent: [t("Agent")],
  approver: [t("Approver")],
  admin: [t("Admin")],
};

/** @type {Codes} */
export const COMMON_HANDOFF_REASONS = {
  requested: [t("Asked for a person")],
  safety: [t("Safety report"), "bad"],
  legal: [t("Legal threat"), "bad"],
  anger: [t("Angry"), "warn"],
  fruitless: [t("Getting nowhere")],
  failures: [t("Repeated failures")],
  unsupported: [t("Beyond the assistant")],
  taken_over: [t("Taken over")],
};

/** @type {Codes} */
export const CASE_STATES = {
  waiting: [t("Waiting|case"), "warn"],
  claimed: [t("Claimed"), "info"],
  handed_back: [t("Handed back")],
  closed: [t("Closed|case")],
  expired: [t("Expired")],
};
