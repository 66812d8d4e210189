// Codes that more than one of the shop's sections shows.

import { t } from "../../shared/language.js";
import { COMMON_HANDOFF_REASONS } from "../../staff/codes.js";

/** @import { Codes } from "../../shared/codes.js" */

/** @type {Codes} */
export const HANDOFF_REASONS = { ...COMMON_HANDOFF_REASONS, large_refund: [t("Large refund"), "warn"] };

/** @type {Codes} */
export const TICKET_REASONS = {
  defect: [t("Faulty")],
  damaged: [t("Arrived damaged")],
  wrong_item: [t("Wrong item")],
  missing: [t("Something is missing")],
  not_as_described: [t("Not as described")],
  size: [t("Does not fit")],
  changed_mind: [t("Changed their mind")],
};
