// Calls to the public API.

import { t } from "./language.js";

const CALL_TIMEOUT_MS = 70_000;
const FIRST_PAUSE_MS = 500;
const LONGEST_PAUSE_MS = 15_000;

export class ApiError extends Error {
  /**
   * @param {number} status 0 when no answer came.
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }

  /** Whether the same call may succeed later. */
  get passing() {
    return this.status === 0 || this.status === 429 || this.status >= 500;
  }
}

/**
 * @typedef {object} Credentials
 * @property {(acts?: boolean) => Promise<string>} token Hears whether the call does more than read.
 * @property {(token: string) => Promise<boolean>} refused Hears that a token is no good, and says if it has another.
 */

/** @typedef {Record<string, string | number | boolean | undefined>} Query */
/** @typedef {{ query?: Query, body?: object, signal?: AbortSignal }} Options */

export class Client {
  #credentials;

  /** @param {Credentials} [credentials] */
  constructor(credentials) {
    this.#credentials = credentials;
  }

  /**
   * @param {string} path
   * @param {Query} [query]
   */
  async get(path, query) {
    return (await this.call("GET", path, { query })).json();
  }

  /**
   * @param {string} path
   * @param {object} body JSON, or a file.
   * @param {Query} [query]
   */
  async post(path, body = {}, query) {
    return (await this.call("POST", path, { body, query })).json();
  }

  /**
   * @param {string} path
   * @param {Query} [query]
   */
  async delete(path, query) {
    return (await this.call("DELETE", path, { query })).json();
  }

  /**
   * Yields the JSON of each server-sent event. EventSource would do, if it could send a token.
   * @param {"GET" | "POST"} method
   * @param {string} path
   * @param {Options} options
   * @param {() => void} [opened]
   */
  async *events(method, path, options, opened) {
    const { body } = await this.call(method, path, options);
    opened?.();
    const reader = /** @type {NonNullable<typeof body>} */ (body).pipeThrough(new TextDecoderStream()).getReader();
    let unread = "";
    for (;;) {
      const { done, value } = await reader.read().catch(unreachable);
      if (done) return;
      const events = (unread + value).split("\n\n");
      unread = events.pop() ?? "";
      for (const event of events) {
        const data = event.match(/^data: ?([^\n]*)/m)?.[1];
        if (/^event: ?error$/m.test(event)) throw refused(503, JSON.parse(data ?? "{}").message);
        if (data) yield JSON.parse(data);
      }
    }
  }

  /**
   * @param {"GET" | "POST" | "DELETE"} method
   * @param {string} path
   * @param {Options} options
   */
  async call(method, path, options = {}) {
    const token = await this.#credentials?.token(method !== "GET");
    let response = await request(method, path, token, options);
    if (response.status === 401 && token && (await this.#credentials?.refused(token))) {
      response = await request(method, path, await this.#credentials?.token(), options);
    }
    if (response.ok) return response;
    // A proxy's refusal is not our JSON.
    const refusal = await response.json().catch(() => ({}));
    throw refused(response.status, refusal.message ?? `HTTP ${response.status}`);
  }
}

/**
 * A template tag that escapes each value as one segment of a path.
 * @param {TemplateStringsArray} parts
 * @param {(string | number)[]} values
 */
export function path(parts, ...values) {
  return String.raw(parts, ...values.map(encodeURIComponent));
}

/**
 * Waits longer after each failure, and unevenly, so that pages do not all come back at once.
 * @param {number} failures
 * @returns {Promise<void>}
 */
export function backOff(failures) {
  const pause = Math.min(FIRST_PAUSE_MS * 2 ** failures, LONGEST_PAUSE_MS);
  return new Promise((resolve) => setTimeout(resolve, pause * (0.5 + Math.random() / 2)));
}

/**
 * @param {string} method
 * @param {string} path
 * @param {string | undefined} token
 * @param {Options} options
 */
function request(method, path, token, { query = {}, body, signal = AbortSignal.timeout(CALL_TIMEOUT_MS) }) {
  const address = new URL(path, location.origin);
  for (const [name, value] of Object.entries(query)) {
    if (value !== undefined && value !== "") address.searchParams.set(name, String(value));
  }
  const headers = new Headers(token ? { authorization: `Bearer ${token}` } : {});
  const isJson = body && !(body instanceof Blob);
  if (isJson) headers.set("content-type", "application/json");
  return fetch(address, { method, headers, signal, body: isJson ? JSON.stringify(body) : body }).catch(unreachable);
}

/**
 * @param {number} status
 * @param {string} cause
 */
function refused(status, cause) {
  // The server gives its causes in English alone, so another language puts the kind of refusal before them.
  const message = {
    400: t("{cause}|bad input", { cause }),
    401: t("{cause}|not signed in", { cause }),
    403: t("{cause}|not allowed", { cause }),
    404: t("{cause}|not found", { cause }),
    409: t("{cause}|not in this state", { cause }),
    413: t("{cause}|too large", { cause }),
    429: t("{cause}|too often", { cause }),
  }[status];
  return new ApiError(status, message ?? t("{cause}|service unavailable", { cause }));
}

/** @returns {never} */
function unreachable() {
  throw new ApiError(0, t("The server is out of reach."));
}
