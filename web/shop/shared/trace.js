// What went on inside one turn.

import { h, svg } from "../../shared/dom.js";
import { duration, number } from "../../shared/format.js";
import { t } from "../../shared/language.js";
import { badge, facts } from "../../shared/widgets.js";

/** @import { Transition, TurnTrace, TurnTrace_AgentCall, TurnTrace_Tool } from "api" */

/** @param {TurnTrace} trace */
export function traceSummary({ reply, micros }) {
  return [
    ...(reply?.intents ?? []).map((intent) => badge(intent, "info")),
    reply?.handoff && badge(t("Hand-off"), "warn"),
    reply?.withStaff && badge(t("With staff"), "warn"),
    reply?.errorCode && badge(reply.errorCode, "bad"),
    h("span", { class: "muted amount" }, duration(micros)),
  ];
}

/** @param {TurnTrace} trace */
export function traceDetails({ calls, transitions, micros, traceId }) {
  return h(
    "div",
    { class: "trace" },
    calls.length > 0 && h("h3", {}, t("Agents and tools")),
    calls.map((call) => agentCall(call, micros)),
    transitions.length > 0 && h("h3", {}, t("Flow states")),
    transitions.map(transition),
    facts([[t("Trace"), traceId && h("code", {}, traceId)]]),
  );
}

/**
 * @param {TurnTrace_AgentCall} call
 * @param {number} turnMicros
 */
function agentCall({ agent, state, result, micros, tools, modelTokens }, turnMicros) {
  const tokens = modelTokens > 0 && t("{tokens} tokens", { tokens: number(modelTokens), count: modelTokens });
  const share = `${Math.min(100, (100 * micros) / turnMicros)}%`;
  return h(
    "div",
    { class: "call" },
    h(
      "div",
      { class: "row" },
      h("strong", {}, agent),
      h("span", { class: "muted" }, [state, result, tokens].filter(Boolean).join(" · ")),
      h("span", { class: "amount" }, duration(micros)),
    ),
    svg("svg", { class: "meter", "aria-hidden": "true" }, svg("rect", { width: share, height: "100%" })),
    tools.map(toolCall),
  );
}

/** @param {TurnTrace_Tool} tool */
function toolCall({ name, arguments: input, result, failed, micros }) {
  const heading = [
    h("code", {}, name),
    failed && badge(t("Failed"), "bad"),
    h("span", { class: "muted amount" }, duration(micros)),
  ];
  return h("details", {}, h("summary", {}, heading), h("pre", {}, `${input}\n→ ${result}`));
}

/** @param {Transition} step */
function transition({ flow, from, on, to }) {
  return h("p", {}, h("code", {}, flow), ": ", from && `${from} → `, to, h("span", { class: "muted" }, ` (${on})`));
}
