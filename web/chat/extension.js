// The parts that an application may replace, and what the chat page does without them.

import { h } from "../shared/dom.js";
import { loadExtension } from "../shared/extension.js";
import { demoBar } from "./demo-bar.js";

/** @type {import("./types.js").Extension} */
export const extension = {
  replyCards: () => ({}),
  demoFrame: (chat) => ({ element: h("div", { class: "demo" }, demoBar().element, chat) }),
  ...(await loadExtension("chat")),
};
