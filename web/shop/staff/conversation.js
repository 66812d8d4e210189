// One conversation as it happens, with each turn's trace.

import { path } from "../../shared/client.js";
import { h } from "../../shared/dom.js";
import { time } from "../../shared/format.js";
import { t } from "../../shared/language.js";
import { pastReply, shopperMessage, Transcript, turnKey } from "../../shared/transcript.js";
import { action, empty } from "../../shared/widgets.js";
import { api } from "../../staff/account.js";
import { go, link } from "../../staff/address.js";
import { itemHead } from "../../staff/layout.js";
import { live } from "../../staff/live.js";
import { replyCards } from "../shared/cards.js";
import { traceDetails, traceSummary } from "../shared/trace.js";

/** @import { TracedConversation, TurnTrace } from "api" */

/** @param {{ customerId: string, sessionId: string }} conversation */
export function conversationLink({ customerId, sessionId }) {
  return h("a", { href: link("conversations", [customerId, sessionId]) }, t("Open the conversation"));
}

/** @type {import("../../staff/types.js").View} */
export function conversation(route) {
  const [customerId = "", sessionId = ""] = route.parts;
  const address = path`/v1/staff/conversations/${customerId}/${sessionId}`;
  const transcript = new Transcript();
  const silence = empty("chat", t("Nothing has been said yet"), t("Messages appear here as they are sent."));
  const body = h("div", { class: "conversation", hidden: true }, silence, transcript.element);
  /** @type {TurnTrace[]} From the pages before the latest. */
  let older = [];
  /** @type {string | undefined} */
  let olderCursor;

  /** @returns {Promise<TracedConversation>} */
  const load = async () => {
    const { turns, earlier } = await api.get(address).catch((error) => {
      if (error.status !== 404) throw error;
      return { turns: [], earlier: "" };
    });
    return { turns: [...older, ...turns], earlier: olderCursor ?? earlier };
  };
  const takeOver = async () => go("queue", [(await api.post("/v1/staff/cases", { customerId, sessionId })).id]);

  /**
   * @param {TracedConversation} loaded
   * @param {() => Promise<void>} refresh
   */
  const draw = ({ turns, earlier }, refresh) => {
    const loadEarlier = async () => {
      const page = await api.get(address, { before: earlier });
      [older, olderCursor] = [[...page.turns, ...older], page.earlier];
      await refresh();
    };
    body.hidden = false;
    silence.hidden = turns.length > 0;
    transcript.element.hidden = turns.length === 0;
    transcript.merge(
      turns,
      ({ request }) => turnKey(request?.messageId ?? ""),
      (turn) => tracedTurn(turn, turns[turns.indexOf(turn) - 1]),
    );
    const tools = [
      earlier && action(t("Earlier turns"), loadEarlier),
      turns.length > 0 && action(t("Take over"), takeOver, "primary"),
    ];
    return itemHead(route, customerId, h("span", { class: "muted clipped" }, sessionId), tools);
  };
  return [live(load, draw, { pollUntil: route.signal, look: "" }), body];
}

/**
 * @param {TurnTrace} turn
 * @param {TurnTrace | undefined} before Its reply has the label of a tapped choice.
 */
function tracedTurn(turn, before) {
  const { text = "", attachments = [], choiceId, confirm, decline } = turn.request ?? {};
  const chosen = before?.reply?.choices.find(({ id }) => id === choiceId)?.label;
  const tap = (confirm && "confirm") || (decline && "decline") || "";
  return h(
    "div",
    { class: "exchange" },
    shopperMessage({ text: text || chosen || choiceId || "", tap, attachments }),
    pastReply(turn.reply, replyCards),
    h("details", { class: "turn-trace" }, h("summary", {}, time(turn.at), traceSummary(turn)), traceDetails(turn)),
  );
}
