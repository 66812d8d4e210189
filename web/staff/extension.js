// The parts that an application may replace, and what the workbench does without them.

import { loadExtension } from "../shared/extension.js";
import { COMMON_HANDOFF_REASONS } from "./codes.js";

/** @type {import("./types.js").Extension} */
export const extension = {
  sections: {},
  handoffReasons: COMMON_HANDOFF_REASONS,
  replyCards: () => ({}),
  subjectsOf: () => [],
  subjectCard: () => null,
  conversationLink: () => null,
  ...(await loadExtension("staff")),
};
