// Talks to the launcher on the shop's page, when there is one.

import { t } from "../shared/language.js";
import { site } from "../shared/site.js";

const ANSWER_TIMEOUT_MS = 20_000;

export const embedded = window.parent !== window;

const hostOrigin = site.origins.find((origin) => origin === new URLSearchParams(location.search).get("host"));

/**
 * @param {"token" | "close" | "unread" | "read"} type
 * @param {MessagePort[]} ports For the answer.
 */
export function tellHost(type, ...ports) {
  if (embedded && hostOrigin) window.parent.postMessage({ floorwalker: type }, hostOrigin, ports);
}

/** @param {(type: "opened" | "closed" | "focused") => unknown} hear */
export function hearHost(hear) {
  window.addEventListener("message", ({ source, origin, data }) => {
    if (source === window.parent && origin === hostOrigin && data?.floorwalker) hear(data.floorwalker);
  });
}

/**
 * Gives no token when the shop says that there is no visitor, and fails when it cannot say.
 * @returns {Promise<string | undefined>}
 */
export function tokenFromHost() {
  const { port1, port2 } = new MessageChannel();
  return new Promise((resolve, reject) => {
    setTimeout(() => reject(notSignedIn()), ANSWER_TIMEOUT_MS);
    port1.onmessage = ({ data: { token, failed } }) =>
      failed ? reject(notSignedIn()) : resolve(typeof token === "string" && token ? token : undefined);
    tellHost("token", port2);
  }).finally(() => port1.close());
}

export function notSignedIn() {
  return new Error(t("The shop did not sign you in."));
}
