// The shopper's side of a conversation: its messages, buttons and composer.

import { composer } from "../shared/composer.js";
import { fill, h } from "../shared/dom.js";
import { t } from "../shared/language.js";
import { bubble, replyParts } from "../shared/reply.js";
import {
  assistantMessage,
  entryKey,
  eventKey,
  eventMessage,
  shopperMessage,
  Transcript,
  turnKey,
} from "../shared/transcript.js";
import { cause } from "../shared/widgets.js";
import { extension } from "./extension.js";
import { chip, offerButtons } from "./offers.js";
import { welcome } from "./welcome.js";

/** @import { History, History_Entry, Reply, SendRequest, SessionEvent } from "api" */
/** @import { Outgoing, Session } from "./session.js" */

const MAX_TEXT_CHARS = 8000;

/**
 * @typedef {object} Observer
 * @property {(reply: Reply, text: string) => void} replied Also hears the last reply from before a reload.
 * @property {(event: SessionEvent) => void} heard
 * @property {() => void} wantsToRate
 */

export class Conversation {
  #transcript = new Transcript();
  #offline = h("p", { class: "offline", role: "status" });
  /** The buttons of the latest reply. Earlier ones would be refused. */
  #offers = h("div", { class: "row wrap offers" });
  #session;
  #observer;
  #tray;
  #lastSent = "";
  /** The message whose reply was drawn last. A typed yes is consent only to what that reply proposes. */
  #lastSeen = "";
  #seenWhenTypingBegan = "";

  /**
   * @param {Session} session
   * @param {Observer} observer
   */
  constructor(session, observer) {
    this.#session = session;
    this.#observer = observer;
    this.#tray = extension.tray?.(session.client);
    const { element, input } = composer({
      label: t("Type a message"),
      maxLength: MAX_TEXT_CHARS,
      tools: this.#tray?.picker,
      send: (text) => this.#sendTyped(text),
      began: () => (this.#seenWhenTypingBegan = this.#lastSeen),
    });
    input.addEventListener("paste", (event) => this.#tray?.add(event.clipboardData?.files));
    const footer = h("div", { class: "dock" }, this.#offline, this.#tray?.element, element);
    this.element = h("div", { class: "conversation" }, this.#transcript.element, footer);
  }

  /**
   * @param {History} history
   * @param {Outgoing[]} unrecorded
   */
  resume({ entries, cursor }, unrecorded) {
    const { greeting, suggestions } = welcome;
    this.#transcript.add("greeting", assistantMessage(bubble(greeting), this.#offers));
    fill(
      this.#offers,
      suggestions.map((text) => chip(text, () => this.say(text))),
    );
    entries.forEach((entry) => this.#transcript.add(entryKey(entry), this.#pastEntry(entry)));
    const last = entries.findLast(({ turn }) => turn)?.turn;
    if (last?.reply) this.#observer.replied(last.reply, last.text);
    unrecorded.forEach((outgoing) => this.#show(outgoing));
    void this.#session.subscribe(
      cursor,
      (event) => this.#hear(event),
      (connected) => fill(this.#offline, !connected && t("Reconnecting…")),
    );
  }

  /** @param {string} text */
  say(text) {
    this.#tap({ text }, text);
  }

  /** @param {History_Entry} entry */
  #pastEntry({ turn, event }) {
    if (event) return this.#eventMessage(event);
    this.#offers.remove();
    return h("div", { class: "exchange" }, turn && shopperMessage(turn), turn?.reply && this.#reply(turn.reply, true));
  }

  /** @param {SessionEvent} event */
  #hear(event) {
    if (this.#transcript.has(eventKey(event))) return;
    this.#transcript.add(eventKey(event), this.#eventMessage(event));
    this.#transcript.showEnd();
    this.#observer.heard(event);
  }

  /** @param {SessionEvent} event */
  #eventMessage(event) {
    if (event.kind === "joined") this.#offers.remove();
    if (event.kind !== "closed") return eventMessage(event);
    fill(this.#offers, chip(t("Rate this conversation"), this.#observer.wantsToRate));
    return h("div", { class: "exchange" }, eventMessage(event), this.#offers);
  }

  /** @param {string} text */
  async #sendTyped(text) {
    const lastSeen = this.#seenWhenTypingBegan;
    const attachments = (await this.#tray?.take()) ?? [];
    if (!text && attachments.length === 0) return false;
    this.#show(this.#session.prepare({ text, attachments, lastSeen }, { text, attachments, tap: "" }));
    return true;
  }

  /**
   * @param {Partial<SendRequest>} content
   * @param {string} label
   */
  #tap(content, label) {
    // The button is about to go. Focus on the composer would raise a phone's keyboard.
    this.#transcript.element.focus({ preventScroll: true });
    const request = { ...content, lastSeen: this.#lastSeen };
    this.#show(this.#session.prepare(request, { text: label, attachments: [], tap: "" }));
  }

  /** @param {Outgoing} outgoing */
  #show(outgoing) {
    const answer = h("div", { class: "answer" });
    this.#lastSent = outgoing.request.messageId;
    this.#offers.remove();
    this.#transcript.add(
      turnKey(this.#lastSent),
      h("div", { class: "exchange" }, shopperMessage(outgoing.said), answer),
    );
    this.#transcript.showEnd();
    void this.#deliver(outgoing, answer);
  }

  /**
   * @param {Outgoing} outgoing
   * @param {HTMLElement} answer
   */
  async #deliver(outgoing, answer) {
    /** @param {Node | null} content */
    const draw = (content) => this.#transcript.following(() => fill(answer, content));
    // A screen reader waits for the whole reply.
    answer.setAttribute("aria-busy", "true");
    draw(assistantMessage(h("p", { class: "bubble typing" }, h("i"), h("i"), h("i"))));
    try {
      const reply = await this.#session.send(outgoing, (text) => draw(assistantMessage(bubble(text))));
      draw(this.#reply(reply, reply.messageId === this.#lastSent));
      if (reply.text && !reply.proposal && reply.choices.length === 0) this.#transcript.showStartOf(answer);
      this.#observer.replied(reply, outgoing.said.text);
    } catch (error) {
      const again = h("button", { class: "small", onclick: () => this.#deliver(outgoing, answer) }, t("Send again"));
      const fate = outgoing.mayHaveArrived
        ? t("No answer came, so this may have gone through. Sending it again will not do it twice. ")
        : t("Not sent. ");
      draw(h("p", { class: "unsent", role: "alert" }, fate, cause(error), again));
    } finally {
      answer.removeAttribute("aria-busy");
    }
  }

  /**
   * @param {Reply} reply
   * @param {boolean} latest
   */
  #reply(reply, latest) {
    this.#lastSeen = reply.messageId;
    if (reply.withStaff) return null;
    if (latest) fill(this.#offers, offerButtons(reply, this.#tap.bind(this)));
    return assistantMessage(
      replyParts(
        reply,
        extension.replyCards(reply, (text) => this.say(text)),
      ),
      latest && this.#offers,
    );
  }
}
