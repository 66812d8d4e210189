// Where the holder of a case writes, with a suggestion to start from.

import { composer } from "../../shared/composer.js";
import { fill, h } from "../../shared/dom.js";
import { newId } from "../../shared/ids.js";
import { t } from "../../shared/language.js";
import { entryKey } from "../../shared/transcript.js";
import { report } from "../../shared/widgets.js";
import { api } from "../account.js";

/** @import { History_Entry, SuggestedReply } from "api" */

const MAX_TEXT_CHARS = 8000;

export class ReplyBox {
  #suggestion = h("div", { class: "suggestion" });
  #composer = composer({
    label: t("Reply to the shopper"),
    maxLength: MAX_TEXT_CHARS,
    send: (text) => this.#send(text),
  });
  element = h("div", { class: "dock", hidden: true }, this.#suggestion, this.#composer.element);
  /** @type {string | undefined} The shopper's message that the suggestion is for. */
  #suggestedFor;
  /** Sent again as it is, a message that failed keeps its id, and so arrives once. */
  #unconfirmed = { text: "", messageId: "" };
  #refresh = async () => {};
  #address;

  /** @param {string} address The case's, in the API. */
  constructor(address) {
    this.#address = address;
  }

  /**
   * @param {boolean} mine
   * @param {History_Entry[]} entries
   * @param {() => Promise<void>} refresh
   */
  update(mine, entries, refresh) {
    this.element.hidden = !mine;
    this.#refresh = refresh;
    const latest = entries.findLast(({ turn }) => turn);
    const key = latest ? entryKey(latest) : "";
    if (mine && key !== this.#suggestedFor) void this.#suggest(key);
  }

  /** @param {string} key */
  async #suggest(key) {
    this.#suggestedFor = key;
    /** @type {SuggestedReply | undefined} Staff can answer without one. */
    const suggested = await api.get(`${this.#address}/suggestion`).catch(() => undefined);
    if (key !== this.#suggestedFor) return;
    if (!suggested?.text) return fill(this.#suggestion);
    const use = () => {
      this.#composer.write(suggested.text);
      this.#composer.input.focus();
      fill(this.#suggestion);
    };
    const sources = [...new Set(suggested.citations.map(({ source }) => source))];
    const heading = h("h3", {}, [t("Suggested reply"), ...sources].join(" · "));
    fill(
      this.#suggestion,
      h("div", { class: "grows" }, heading, h("p", {}, suggested.text)),
      h("button", { class: "small", onclick: use }, t("Use")),
    );
  }

  /** @param {string} text */
  async #send(text) {
    if (!text) return false;
    if (text !== this.#unconfirmed.text) this.#unconfirmed = { text, messageId: newId() };
    try {
      await api.post(`${this.#address}/messages`, this.#unconfirmed);
    } catch (error) {
      report(error);
      return false;
    }
    this.#unconfirmed = { text: "", messageId: "" };
    fill(this.#suggestion);
    await this.#refresh();
    return true;
  }
}
