// Keeps the chat from outliving its visitor, who may sign out or change account while the page stays open.

import { h } from "../shared/dom.js";
import { discard, Kept } from "../shared/storage.js";
import { failure } from "../shared/widgets.js";
import { hearHost, notSignedIn, tellHost, tokenFromHost } from "./host.js";

/** @import { Credentials } from "../shared/client.js" */

const AREAS = /** @type {const} */ (["localStorage", "sessionStorage"]);
const GUEST_PREFIX = "guest:";

/**
 * Clears what anybody else's conversation has left in storage. Tabs share only one area, so each names its own owner.
 * @param {string | undefined} visitor
 */
export function keepStorageFor(visitor) {
  for (const area of AREAS) {
    /** @type {Kept<string>} */
    const owner = new Kept(area, "visitor");
    if (!visitor || (owner.value && owner.value !== visitor)) discard(area, "session", "latest");
    owner.value = visitor;
  }
}

/**
 * The id that a token names. Only the server can tell whether it is true.
 * @param {string} token
 */
export function holder(token) {
  try {
    return atob((token.split(".")[1] ?? token).replaceAll("-", "+").replaceAll("_", "/"));
  } catch {
    return token;
  }
}

/**
 * Whoever the embedding shop says it is. One page serves one visitor, and loads afresh for the next.
 * @implements {Credentials}
 */
export class ShopVisitor {
  /** @type {{ id: string | undefined } | undefined} Whose page this is, once the shop has said. */
  #owner;
  /** @type {string | undefined} */
  #token;
  /** @type {Promise<string> | undefined} */
  #answer;
  /** @type {Promise<string> | undefined} */
  #nextAnswer;
  #open = true;
  #doubt = h("div", { class: "doubt" });
  /** @type {Element | null} */
  #focused = null;

  constructor() {
    const address = new URL(location.href);
    if (address.searchParams.has("reset")) {
      keepStorageFor(undefined);
      address.searchParams.delete("reset");
      history.replaceState(null, "", address);
    }
    document.body.append(this.#doubt);
    const check = () => this.#check().catch(() => {});
    hearHost((type) => {
      if (type !== "focused") this.#open = type === "opened";
      return this.#open ? check() : this.#veil(true);
    });
    document.addEventListener("visibilitychange", () => (document.hidden ? this.#veil(true) : this.#open && check()));
    window.addEventListener("focus", check);
    // The chat in another tab has met another visitor.
    window.addEventListener("storage", ({ key }) => {
      if (key?.endsWith(".visitor") && !this.#owner?.id?.startsWith(GUEST_PREFIX)) void check();
    });
  }

  /** @param {boolean} [acts] Whatever acts in the visitor's name asks afresh, since not every sign-out moves the focus. */
  token(acts) {
    return acts || !this.#answer ? this.#check() : this.#answer.catch(() => this.#check());
  }

  /** @param {string} token */
  async refused(token) {
    if (token === this.#token) this.#token = this.#answer = undefined;
    return true;
  }

  /** One question at a time. An answer on its way may be older than the reason to ask, so it does not count. */
  #check() {
    const ask = () => {
      this.#nextAnswer = undefined;
      return this.#ask();
    };
    return (this.#answer = this.#nextAnswer ??= Promise.resolve(this.#answer).then(ask, ask));
  }

  /** @returns {Promise<string>} */
  async #ask() {
    const token = await tokenFromHost().catch((error) => {
      // Unless there is nothing on screen yet, it may be somebody else's.
      if (this.#owner?.id) {
        this.#veil(true);
        this.#doubt.replaceChildren(failure(error, () => this.#check().catch(() => {})));
      }
      throw error;
    });
    const id = token && holder(token);
    // A shop may make a new guest each time that it is asked. The first serves for as long as its token does.
    const sameGuest = this.#token && [id, this.#owner?.id].every((one) => one?.startsWith(GUEST_PREFIX));
    if (!sameGuest) {
      if (this.#owner && this.#owner.id !== id) return this.#startAgain(id);
      if (!this.#owner) keepStorageFor(id);
      [this.#owner, this.#token] = [{ id }, token];
    }
    this.#doubt.replaceChildren();
    if (!this.#nextAnswer) this.#veil(!this.#open || document.hidden);
    if (!this.#token) throw notSignedIn();
    return this.#token;
  }

  /**
   * Loading afresh also drops drafts, photos and calls in flight. What waits for a token never gets the next visitor's.
   * @param {string | undefined} next
   * @returns {Promise<never>}
   */
  #startAgain(next) {
    document.body.replaceChildren();
    keepStorageFor(next);
    tellHost("read");
    location.reload();
    return new Promise(() => {});
  }

  /** @param {boolean} veiled */
  #veil(veiled) {
    const { classList } = document.body;
    if (veiled === classList.contains("veiled")) return;
    if (veiled) this.#focused = document.activeElement;
    classList.toggle("veiled", veiled);
    if (!veiled && document.hasFocus() && this.#focused instanceof HTMLElement) this.#focused.focus();
  }
}
