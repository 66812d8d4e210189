// The demo shopper's orders, each with things to try.

import { becomeNewDemoCustomer } from "../../chat/identity.js";
import { path } from "../../shared/client.js";
import { status, words } from "../../shared/codes.js";
import { fill, h } from "../../shared/dom.js";
import { money } from "../../shared/format.js";
import { language, t } from "../../shared/language.js";
import { failure, loading } from "../../shared/widgets.js";
import { ORDER_STATES, TICKET_KINDS, TICKET_STATES } from "../shared/codes.js";

/** @import { Order } from "api" */
/** @import { Client } from "../../shared/client.js" */

/** @type {Record<string, (id: string) => [label: string, message: string][]>} */
const ERRANDS = {
  unpaid: (id) => [[t("Pay"), t("I want to pay for order {id}", { id })]],
  paid: (id) => [
    [t("Change address"), t("Change the address of order {id}", { id })],
    [t("Cancel"), t("Cancel order {id}", { id })],
  ],
  shipped: (id) => [[t("Track"), t("Where is order {id}?", { id })]],
  delivered: (id) => [
    [t("Return"), t("I want to return order {id}", { id })],
    [t("It's faulty"), t("The item in order {id} is broken", { id })],
  ],
};

export class OrdersPanel {
  #list = h("ul", { class: "stack tight" });
  element = h(
    "aside",
    { class: "panel orders", "aria-label": t("Your orders") },
    h("h2", {}, t("Your orders")),
    h("p", { class: "muted" }, t("You are a demo shopper. Nothing here is real.")),
    this.#list,
    h("button", { class: "quiet", onclick: becomeNewDemoCustomer }, t("Start again as a new shopper")),
  );
  /** @type {Map<string, HTMLElement>} */
  #items = new Map();
  /** @type {(text: string) => void} */
  #say = () => {};
  #client;

  /** @param {Client} client */
  constructor(client) {
    this.#client = client;
    // Paying happens in another tab.
    document.addEventListener("visibilitychange", () => document.hidden || this.refresh());
  }

  /**
   * @param {string[]} ids
   * @param {(text: string) => void} say
   */
  start(ids, say) {
    this.#say = say;
    this.refresh([...ids].reverse());
  }

  /** An order that is new to the panel goes on top. */
  refresh(ids = [...this.#items.keys()]) {
    for (const id of ids) {
      const item =
        this.#items.get(id) ?? this.#list.insertBefore(h("li", { class: "card" }, loading()), this.#list.firstChild);
      this.#items.set(id, item);
      this.#client.get(path`/v1/orders/${id}`, { language }).then(
        (order) => fill(item, this.#draw(order)),
        (error) =>
          fill(
            item,
            failure(error, () => this.refresh([id])),
          ),
      );
    }
  }

  /** @param {Order} order */
  #draw({ id, status: state, lines, total, returns, refunds }) {
    const errands = (ERRANDS[state]?.(id) ?? []).map(([label, message]) =>
      h("button", { class: "small", onclick: () => this.#say(message) }, label),
    );
    const tickets = [...returns, ...refunds].map((ticket) =>
      h(
        "div",
        { class: "row between" },
        `${words(TICKET_KINDS, ticket.kind)} ${ticket.id}`,
        status(TICKET_STATES, ticket.status),
      ),
    );
    return [
      h("div", { class: "row between" }, h("span", { class: "muted" }, id), status(ORDER_STATES, state)),
      h("strong", {}, lines.map(({ title }) => title).join(t(", "))),
      ...tickets,
      h("div", { class: "row" }, h("span", { class: "grows" }, money(total)), errands),
    ];
  }
}
