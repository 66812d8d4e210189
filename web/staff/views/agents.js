// Each agent's breaker, and the trial of a candidate in its place.

import { path } from "../../shared/client.js";
import { status } from "../../shared/codes.js";
import { field } from "../../shared/dialog.js";
import { h } from "../../shared/dom.js";
import { number, percent, time } from "../../shared/format.js";
import { t } from "../../shared/language.js";
import { action, facts } from "../../shared/widgets.js";
import { api } from "../account.js";
import { link } from "../address.js";
import { pageHead } from "../layout.js";
import { live } from "../live.js";
import { askingButton, shareField } from "../questions.js";
import { disagreements } from "./disagreements.js";

/** @import { AgentList, AgentStatus, Trial } from "api" */

/** @type {import("../../shared/codes.js").Codes} */
const BREAKERS = {
  closed: [t("Taking calls"), "good"],
  tripped: [t("Tripped by failures"), "bad"],
  held: [t("Held off"), "warn"],
};

/** @type {import("../types.js").View} */
export function agents({ parts: [chosen], signal }) {
  if (chosen) return disagreements(chosen);
  const purpose = t("A candidate shadows an agent first, and then takes a growing share of sessions.");
  /**
   * @param {AgentList} list
   * @param {() => Promise<void>} refresh
   */
  const draw = (list, refresh) =>
    h(
      "div",
      { class: "figures" },
      list.agents.map((agent) => agentCard(agent, refresh)),
    );
  return [pageHead(t("Bot agents"), purpose), live(() => api.get("/v1/staff/agents"), draw, { pollUntil: signal })];
}

/**
 * @param {AgentStatus} status
 * @param {() => Promise<void>} refresh
 */
function agentCard({ agent, breaker, holds, trial }, refresh) {
  const address = path`/v1/staff/agents/${agent}`;
  const hold = askingButton(
    { title: t("Hold off"), look: "small danger" },
    () =>
      field(
        t("Why"),
        h("input", { name: "why", required: true }),
        t("Shoppers get a fallback in place of {agent}.", { agent }),
      ),
    ({ why }) => api.post(`${address}/breaker`, { open: true, why }).then(refresh),
  );
  const release = action(t("Release"), () => api.post(`${address}/breaker`, { open: false }).then(refresh), "small");
  const setTrial = askingButton(
    { title: trial ? t("Change the share") : t("Start a trial"), look: "small" },
    () => [
      field(
        t("Candidate"),
        h("input", { name: "candidate", required: true, value: trial?.candidate, placeholder: `${agent}.v2` }),
      ),
      shareField(trial?.livePercent ?? 0, t("At 0 it only shadows, and changes no reply.")),
    ],
    (values) =>
      api.post(`${address}/trial`, { candidate: values.candidate, livePercent: Number(values.percent) }).then(refresh),
  );
  const endTrial = action(t("End the trial"), () => api.delete(`${address}/trial`).then(refresh), "small");
  return h(
    "section",
    { class: "card stack tight", "aria-label": agent },
    h("div", { class: "row between" }, h("h2", {}, agent), status(BREAKERS, breaker)),
    holds.map(({ by, why, since }) => h("p", { class: "callout warn" }, `${by}: ${why} `, time(since))),
    h(
      "div",
      { class: "grows" },
      trial ? trialFacts(agent, trial) : h("p", { class: "muted" }, t("No candidate on trial.")),
    ),
    h("div", { class: "row wrap" }, setTrial, trial && endTrial, holds.length > 0 ? release : hold),
  );
}

/**
 * @param {string} agent
 * @param {Trial} trial
 */
function trialFacts(agent, { candidate, livePercent, compared, disagreed, missed }) {
  const share = Number(compared) > 0 ? ` (${percent(Number(disagreed) / Number(compared))})` : "";
  return facts([
    [t("Candidate"), candidate],
    [t("Live sessions"), livePercent > 0 ? `${livePercent}%` : t("None: shadow only")],
    [t("Compared"), number(compared)],
    [t("Disagreed"), h("a", { href: link("agents", [agent]) }, number(disagreed) + share)],
    [t("Unanswered|calls"), number(missed)],
  ]);
}
