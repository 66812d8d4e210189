// A conversation's messages, as the shopper and staff both see them.

import { h } from "./dom.js";
import { time } from "./format.js";
import { icon } from "./icons.js";
import { t } from "./language.js";
import { bubble, replyParts } from "./reply.js";

/** @import { History_Entry, History_Exchange, Reply, SessionEvent } from "api" */
/** @import { Child } from "./dom.js" */
/** @typedef {Pick<History_Exchange, "text" | "tap" | "attachments">} Said */

/** A reader who has scrolled further up than this is left where they are. */
const NEAR_THE_END_PX = 120;
const MARGIN_PX = 12;

export class Transcript {
  #list = h("div", { class: "messages" });
  element = h("div", { class: "transcript", role: "log", tabindex: 0, "aria-label": t("Conversation") }, this.#list);
  /** @type {Map<string, HTMLElement>} */
  #shown = new Map();
  #atEnd = true;

  constructor() {
    this.element.addEventListener("scroll", () => {
      const { scrollHeight, scrollTop, clientHeight } = this.element;
      this.#atEnd = scrollHeight - scrollTop - clientHeight < NEAR_THE_END_PX;
    });
    // It gets its size once it is on the page, and loses some to a phone's keyboard.
    new ResizeObserver(() => this.#atEnd && this.showEnd()).observe(this.element);
  }

  /** @param {string} key */
  has(key) {
    return this.#shown.has(key);
  }

  /**
   * @param {string} key
   * @param {HTMLElement} element
   */
  add(key, element) {
    if (this.has(key)) return;
    this.#shown.set(key, element);
    this.following(() => this.#list.append(element));
  }

  /**
   * Adds the entries that are not shown yet, each in its place. A turn may be recorded after a later event.
   * @template Entry
   * @param {Entry[]} entries Oldest first.
   * @param {(entry: Entry) => string} keyOf
   * @param {(entry: Entry) => HTMLElement} draw
   */
  merge(entries, keyOf, draw) {
    this.following(() => {
      /** @type {HTMLElement | null} */
      let later = null;
      for (const entry of [...entries].reverse()) {
        later = this.#shown.get(keyOf(entry)) ?? this.#list.insertBefore(draw(entry), later);
        this.#shown.set(keyOf(entry), later);
      }
    });
  }

  /**
   * Makes a change, and keeps the end in view if it was.
   * @param {() => void} change
   */
  following(change) {
    change();
    if (this.#atEnd) this.showEnd();
  }

  showEnd() {
    this.#atEnd = true;
    this.element.scrollTo(0, this.element.scrollHeight);
  }

  /**
   * Scrolls back to the start of a message that is too tall to fit.
   * @param {HTMLElement} message
   */
  showStartOf(message) {
    if (this.#atEnd) this.element.scrollTo(0, Math.min(this.element.scrollTop, message.offsetTop - MARGIN_PX));
  }
}

/** @param {History_Entry} entry */
export function entryKey({ turn, event }) {
  return event ? eventKey(event) : turnKey(turn?.reply?.messageId ?? "");
}

/** @param {SessionEvent} event */
export function eventKey({ cursor }) {
  return `event ${cursor}`;
}

/** @param {string} messageId */
export function turnKey(messageId) {
  return `turn ${messageId}`;
}

/** @param {Said} said */
export function shopperMessage({ text, tap, attachments }) {
  const tapped = { confirm: t("Confirm"), decline: t("Not now") }[tap];
  const count = attachments.length;
  const photos = count > 0 && h("p", { class: "bubble row" }, icon("photo"), t("{count} photos", { count }));
  return message("shopper", h("span", { class: "unseen" }, t("Shopper:")), bubble(tapped ?? text), photos);
}

/** @param {Child[]} parts */
export function assistantMessage(...parts) {
  return message("assistant", h("span", { class: "unseen" }, t("Assistant:")), ...parts);
}

/**
 * A reply as staff see it, with choices that cannot be tapped.
 * @param {Reply | undefined} reply
 * @param {(reply: Reply) => import("./reply.js").Cards} cardsOf
 */
export function pastReply(reply, cardsOf) {
  if (!reply || reply.withStaff) return null;
  const labels = reply.choices.map(({ label }) => label);
  if (reply.proposal && labels.length === 0) labels.push(t("Confirm"), t("Not now"));
  const offered = labels.map((label) => h("span", { class: "chip" }, label));
  return assistantMessage(
    replyParts(reply, cardsOf(reply)),
    offered.length > 0 && h("div", { class: "row wrap" }, offered),
  );
}

/** @param {SessionEvent} event */
export function eventMessage({ kind, text, staff, at }) {
  if (kind === "message") return message("staff", h("span", { class: "byline" }, staff, " · ", time(at)), bubble(text));
  if (kind === "news")
    return message("news", h("span", { class: "byline" }, t("Update"), " · ", time(at)), bubble(text));
  return h("p", { class: "notice" }, text);
}

/**
 * @param {string} from
 * @param {Child[]} parts
 */
function message(from, ...parts) {
  return h("div", { class: `message ${from}` }, ...parts);
}
