// Calls that a candidate answered otherwise than the live agent.

import { path } from "../../shared/client.js";
import { words } from "../../shared/codes.js";
import { h } from "../../shared/dom.js";
import { duration, time } from "../../shared/format.js";
import { t } from "../../shared/language.js";
import { badge, empty } from "../../shared/widgets.js";
import { api } from "../account.js";
import { link } from "../address.js";
import { extension } from "../extension.js";
import { pageHead } from "../layout.js";
import { pageById, paged } from "../live.js";

/** @import { Disagreement, Disagreement_Answer } from "api" */

const PAGE_SIZE = 30;

/** @type {import("../../shared/codes.js").Codes} */
const DIFFERENCES = {
  outcome: [t("Outcome")],
  text: [t("Text")],
  cards: [t("Cards")],
  question: [t("Question|part of an answer")],
  commands: [t("Commands")],
  slots: [t("Slots")],
  memory: [t("Memory")],
};

/** @param {string} agent */
export function disagreements(agent) {
  /** @param {string} before */
  const load = async (before) => {
    const page = await api.get(path`/v1/staff/agents/${agent}/disagreements`, { before, limit: PAGE_SIZE });
    return pageById(/** @type {Disagreement[]} */ (page.disagreements), PAGE_SIZE);
  };
  return [
    pageHead(
      t("Disagreements with {agent}", { agent }),
      t("The shopper saw only the live answer."),
      h("a", { class: "button", href: link("agents") }, t("All agents")),
    ),
    paged(load, (items) => (items.length > 0 ? items.map(pair) : empty("check", t("No disagreements")))),
  ];
}

/** @param {Disagreement} one */
function pair(one) {
  const differences = one.differences.map((part) => badge(words(DIFFERENCES, part), "warn"));
  return h(
    "article",
    { class: "card stack tight" },
    h(
      "div",
      { class: "row wrap" },
      one.flow && badge(one.flow, "info"),
      differences,
      time(one.at),
      h("span", { class: "amount" }, extension.conversationLink(one)),
    ),
    h("p", { class: "quoted" }, one.text),
    h(
      "div",
      { class: "halves" },
      one.live && answer(t("Live"), one.live),
      one.candidate && answer(t("Candidate|answer"), one.candidate),
    ),
  );
}

/**
 * @param {string} who
 * @param {Disagreement_Answer} given
 */
function answer(who, { outcome, text, json, micros }) {
  return h(
    "div",
    { class: "stack tight" },
    h("h3", {}, `${who} · ${outcome} · ${duration(micros)}`),
    text && h("blockquote", {}, text),
    h("details", {}, h("summary", { class: "muted" }, t("The whole answer")), h("pre", {}, json)),
  );
}
