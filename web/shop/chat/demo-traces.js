// Each turn's intents, agents, flow states, tool calls and timings, the latest on top.

import { ApiError, path } from "../../shared/client.js";
import { fill, h } from "../../shared/dom.js";
import { t } from "../../shared/language.js";
import { empty, failure, loading } from "../../shared/widgets.js";
import { traceDetails, traceSummary } from "../shared/trace.js";

/** @import { Client } from "../../shared/client.js" */

const TURNS_SHOWN = 30;
const TRACE_ATTEMPTS = 10;

export class TracesPanel {
  #list = h("div", { class: "stack tight" });
  element = h(
    "aside",
    { class: "panel traces", "aria-label": t("Inside each turn") },
    h("h2", {}, t("Inside each turn")),
    this.#list,
  );
  #sessionId = "";
  #client;

  /** @param {Client} client */
  constructor(client) {
    this.#client = client;
  }

  /** @param {string} sessionId */
  start(sessionId) {
    this.#sessionId = sessionId;
    const hint = t("Its intents, agents, flow states, tool calls and timings appear here.");
    fill(this.#list, empty("trace", t("Send a message"), hint));
  }

  /**
   * @param {string} messageId
   * @param {string} text
   */
  async add(messageId, text) {
    const tags = h("span", { class: "row wrap" });
    const details = h("div", {}, loading());
    const earlier = [...this.#list.querySelectorAll(":scope > details")].slice(0, TURNS_SHOWN - 1);
    earlier.forEach((turn) => turn.removeAttribute("open"));
    const summary = h(
      "summary",
      {},
      h("span", { class: "grows stack tight" }, h("span", { class: "clipped" }, text), tags),
    );
    fill(this.#list, h("details", { class: "card", open: true }, summary, details), earlier);
    const load = async () => {
      try {
        const trace = await this.#recorded(messageId);
        fill(tags, traceSummary(trace));
        fill(details, traceDetails(trace));
      } catch (error) {
        fill(details, failure(error, load));
      }
    };
    await load();
  }

  /**
   * Each call waits a few seconds for the turn to be recorded, which a busy machine may not manage.
   * @param {string} messageId
   */
  async #recorded(messageId) {
    for (let attempt = 1; ; attempt++) {
      try {
        return await this.#client.get(path`/v1/demo/sessions/${this.#sessionId}/turns/${messageId}/trace`);
      } catch (error) {
        if (attempt === TRACE_ATTEMPTS || !(error instanceof ApiError && error.status === 404)) throw error;
      }
    }
  }
}
