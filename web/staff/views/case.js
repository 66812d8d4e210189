// One case: the conversation as it happens, and the way to take it over, answer and hand it back.

import { path } from "../../shared/client.js";
import { status } from "../../shared/codes.js";
import { fill, h } from "../../shared/dom.js";
import { t } from "../../shared/language.js";
import { entryKey, eventMessage, pastReply, shopperMessage, Transcript } from "../../shared/transcript.js";
import { action, badge } from "../../shared/widgets.js";
import { api, may, me } from "../account.js";
import { CASE_STATES } from "../codes.js";
import { extension } from "../extension.js";
import { itemHead } from "../layout.js";
import { live } from "../live.js";
import { briefing } from "./case-briefing.js";
import { ReplyBox } from "./case-reply.js";

/** @import { Case, History_Entry } from "api" */

/** @type {import("../types.js").View} */
export function caseView(route) {
  const address = path`/v1/staff/cases/${route.parts[0] ?? ""}`;
  // These outlive each load, so that a new message disturbs neither the scrolling nor a draft.
  const transcript = new Transcript();
  const replyBox = new ReplyBox(address);
  const aside = h("aside", { class: "briefing stack", "aria-label": t("Summary") });
  let lastBriefed = "";
  const body = h(
    "div",
    { class: "case", hidden: true },
    h("div", { class: "conversation" }, transcript.element, replyBox.element),
    aside,
  );

  /**
   * @param {Case} one
   * @param {() => Promise<void>} refresh
   */
  const draw = (one, refresh) => {
    const { state, staff, reason, customerId, history } = one;
    const mine = state === "claimed" && staff === me().name;
    const entries = history?.entries ?? [];
    const briefed = JSON.stringify([one.summary, extension.subjectsOf(one)]);
    if (briefed !== lastBriefed) fill(aside, briefing(one));
    lastBriefed = briefed;
    body.hidden = false;
    transcript.following(() => replyBox.update(mine, entries, refresh));
    transcript.merge(entries, entryKey, drawEntry);

    /** @param {string} step */
    const take = (step) => () => api.post(`${address}/${step}`).finally(refresh);
    const mayEnd = mine || (state === "claimed" && may("admin"));
    const tools = [
      state === "waiting" && action(t("Take over"), take("claim"), "primary"),
      mayEnd && action(t("Hand back"), take("hand-back")),
      mayEnd && action(t("Close the case"), take("close")),
    ];
    const tags = [status(CASE_STATES, state), staff && badge(staff), status(extension.handoffReasons, reason)];
    return itemHead(route, customerId, tags, tools);
  };
  return [live(() => api.get(address), draw, { pollUntil: route.signal, look: "" }), body];
}

/** @param {History_Entry} entry */
function drawEntry({ turn, event }) {
  return event
    ? eventMessage(event)
    : h("div", { class: "exchange" }, turn && shopperMessage(turn), pastReply(turn?.reply, extension.replyCards));
}
