// What surrounds the chat in the demo: the shopper's orders, each turn's trace, and the way to the staff's side.

import { demoBar } from "../../chat/demo-bar.js";
import { demoCustomer } from "../../chat/identity.js";
import { path } from "../../shared/client.js";
import { fill, h } from "../../shared/dom.js";
import { t } from "../../shared/language.js";
import { OrdersPanel } from "./demo-orders.js";
import { TracesPanel } from "./demo-traces.js";

/** @import { Reply, SessionEvent } from "api" */
/** @import { Client } from "../../shared/client.js" */

export class DemoFrame {
  #orders;
  #traces;
  #bar = demoBar();
  /** On a narrow screen, one pane shows at a time. */
  #tabs = h("nav", { class: "tabs", "aria-label": t("Panes") });

  /**
   * @param {HTMLElement} chat
   * @param {Client} client
   */
  constructor(chat, client) {
    this.#orders = new OrdersPanel(client);
    this.#traces = new TracesPanel(client);
    this.element = h(
      "div",
      { class: "demo" },
      this.#bar.element,
      this.#tabs,
      chat,
      this.#orders.element,
      this.#traces.element,
    );
    const panes = { chat: t("Chat"), orders: t("Your orders"), traces: t("Inside") };
    fill(
      this.#tabs,
      Object.entries(panes).map(([pane, label]) =>
        h("button", { value: pane, onclick: () => this.#show(pane) }, label),
      ),
    );
    this.#show("chat");
  }

  /**
   * @param {string} sessionId
   * @param {(text: string) => void} say
   */
  start(sessionId, say) {
    /** @type {{ customerId?: string, orders?: Record<string, string> }} */
    const { customerId = "", orders = {} } = demoCustomer.value ?? {};
    this.#bar.staffLink.href = path`/staff#/conversations/${customerId}/${sessionId}`;
    this.#traces.start(sessionId);
    this.#orders.start(Object.values(orders), (text) => {
      this.#show("chat");
      say(text);
    });
  }

  /**
   * @param {Reply} reply
   * @param {string} text What it answers.
   */
  replied(reply, text) {
    this.#orders.refresh(reply.orders.map(({ id }) => id));
    void this.#traces.add(reply.messageId, text);
  }

  /** @param {SessionEvent} event */
  heard({ kind }) {
    if (kind === "news") this.#orders.refresh();
  }

  /** @param {string} pane */
  #show(pane) {
    this.element.dataset.pane = pane;
    for (const tab of this.#tabs.querySelectorAll("button"))
      tab.setAttribute("aria-pressed", String(tab.value === pane));
  }
}
