// One conversation's calls to the API.

import { ApiError, backOff, path } from "../shared/client.js";
import { newId } from "../shared/ids.js";
import { language, t } from "../shared/language.js";
import { Kept } from "../shared/storage.js";

/** @import { History, Reply, SendRequest, SessionEvent, Turn } from "api" */
/** @import { Client } from "../shared/client.js" */
/** @import { Said } from "../shared/transcript.js" */
/** @typedef {{ request: Partial<SendRequest> & { messageId: string }, said: Said, mayHaveArrived?: boolean }} Outgoing */

const SEND_ATTEMPTS = 3;
const SENDS_KEPT = 5;

export class Session {
  /** @type {Kept<string>} */
  #id = new Kept("localStorage", "session");
  /** @type {Kept<Outgoing[]>} */
  #latest = new Kept("sessionStorage", "latest");
  #connection = new AbortController();
  #ended = false;

  /** @param {Client} client */
  constructor(client) {
    this.client = client;
    this.id = this.#id.value ??= newId();
  }

  /** @returns {Promise<History>} */
  history() {
    return this.client.get(path`/v1/sessions/${this.id}/history`);
  }

  /**
   * Messages that reached the server just before a reload, and are not in the history yet.
   * @param {History} history
   */
  async unrecorded({ entries }) {
    const recorded = new Set(entries.map(({ turn }) => turn?.reply?.messageId));
    const missing = (this.#latest.value ?? []).filter(({ request }) => !recorded.has(request.messageId));
    /** @type {(Turn | undefined)[]} */
    const turns = await Promise.all(
      missing.map(({ request }) =>
        this.client.get(path`/v1/sessions/${this.id}/turns/${request.messageId}`).catch(() => undefined),
      ),
    );
    return missing.filter((_, index) => turns[index]).map((outgoing) => ({ ...outgoing, mayHaveArrived: true }));
  }

  /**
   * @param {Partial<SendRequest>} content
   * @param {Said} said
   * @returns {Outgoing}
   */
  prepare(content, said) {
    const outgoing = {
      request: { ...content, sessionId: this.id, messageId: newId(), channel: "WEB", language },
      said,
    };
    this.#latest.value = [...(this.#latest.value ?? []), outgoing].slice(-SENDS_KEPT);
    return outgoing;
  }

  /**
   * Every attempt carries the same messageId, so the server acts on the message once.
   * @param {Outgoing} outgoing
   * @param {(textSoFar: string) => void} preview
   * @returns {Promise<Reply>}
   */
  async send(outgoing, preview) {
    for (let attempt = 1; ; attempt++) {
      try {
        let text = "";
        for await (const event of this.client.events("POST", "/v1/chat/stream", { body: outgoing.request })) {
          if (event.reply) return event.reply;
          preview((text += event.text));
        }
        throw new ApiError(0, t("The reply was cut off."));
      } catch (error) {
        // Only the server's own refusal shows that nothing was done.
        outgoing.mayHaveArrived ||= !(error instanceof ApiError && error.status >= 400 && error.status < 500);
        if (attempt === SEND_ATTEMPTS || !(error instanceof ApiError && error.passing)) throw error;
        await backOff(attempt - 1);
      }
    }
  }

  /**
   * Hears the session's events until it ends, and takes up where it left off after a break.
   * @param {string} after A cursor.
   * @param {(event: SessionEvent) => void} hear
   * @param {(connected: boolean) => void} onConnection
   */
  async subscribe(after, hear, onConnection) {
    let failures = 0;
    const opened = () => {
      failures = 0;
      onConnection(true);
    };
    while (!this.#ended) {
      this.#connection = new AbortController();
      const { signal } = this.#connection;
      // A browser allows one server six connections over HTTP/1, so a hidden tab gives its own up.
      document.addEventListener("visibilitychange", () => this.#connection.abort(), { signal });
      try {
        const route = path`/v1/sessions/${this.id}/events`;
        for await (const event of this.client.events("GET", route, { query: { after }, signal }, opened)) {
          after = event.cursor;
          hear(event);
        }
      } catch {
        if (!signal.aborted && ++failures > 1) onConnection(false);
      }
      this.#connection.abort();
      await backOff(failures);
      if (document.hidden) await visibilityChange();
    }
  }

  /**
   * @param {number} stars
   * @param {string} comment
   */
  rate(stars, comment) {
    return this.client.post(path`/v1/sessions/${this.id}/rating`, { stars, comment });
  }

  async end() {
    await this.client.delete(path`/v1/sessions/${this.id}`).catch((error) => {
      // It has expired already.
      if (error.status !== 404) throw error;
    });
    this.#ended = true;
    this.#connection.abort();
    this.#id.value = this.#latest.value = undefined;
  }
}

function visibilityChange() {
  return new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));
}
