// Small parts that both pages use.

import { h } from "./dom.js";
import { icon } from "./icons.js";
import { t } from "./language.js";

/** @import { Child } from "./dom.js" */
/** @import { IconName } from "./icons.js" */
/** @typedef {"plain" | "good" | "warn" | "bad" | "info"} Tone */

const TOAST_MS = 6000;
const toasts = document.body.appendChild(h("div", { class: "toasts", role: "status" }));

/**
 * @param {Child} text
 * @param {Tone} tone
 */
export function badge(text, tone = "plain") {
  return h("span", { class: `badge ${tone}` }, text);
}

/**
 * @param {IconName} name
 * @param {string} label
 * @param {() => unknown} onclick
 */
export function iconButton(name, label, onclick) {
  return h("button", { type: "button", class: "quiet square", "aria-label": label, title: label, onclick }, icon(name));
}

/**
 * A button that waits for its work, and reports a failure.
 * @param {Child} label
 * @param {() => Promise<unknown>} work
 * @param {string} look
 */
export function action(label, work, look = "") {
  const button = h("button", { type: "button", class: look }, label);
  button.addEventListener("click", (event) => {
    // The second half of a double click would land on whichever button has taken this one's place.
    if (event.detail < 2) whileBusy(button, work).catch(report);
  });
  return button;
}

/**
 * Ignores a second press. Disabling the control would take the keyboard's focus from it.
 * @param {Element} control
 * @param {() => Promise<unknown>} work
 */
export async function whileBusy(control, work) {
  if (control.hasAttribute("aria-busy")) return;
  control.setAttribute("aria-busy", "true");
  try {
    await work();
  } finally {
    control.removeAttribute("aria-busy");
  }
}

/**
 * @param {string} text
 * @param {Tone} tone
 */
export function toast(text, tone = "plain") {
  const note = toasts.appendChild(h("p", { class: `toast ${tone}` }, text));
  setTimeout(() => note.remove(), TOAST_MS);
}

/** @param {unknown} error */
export function report(error) {
  toast(cause(error), "bad");
}

/** @param {unknown} error */
export function cause(error) {
  return error instanceof Error ? error.message : String(error);
}

export function loading() {
  return h("div", { class: "loading", role: "status", "aria-label": t("Loading") }, h("i"), h("i"), h("i"));
}

/**
 * @param {IconName} name
 * @param {string} heading
 * @param {Child[]} rest
 */
export function empty(name, heading, ...rest) {
  const parts = rest.map((part) => (typeof part === "string" ? h("p", {}, part) : part));
  return h("div", { class: "empty" }, icon(name), h("strong", {}, heading), ...parts);
}

/**
 * @param {unknown} error
 * @param {() => unknown} retry
 */
export function failure(error, retry) {
  const again = h("button", { onclick: retry }, t("Try again"));
  return h("div", { role: "alert" }, empty("alert", t("That did not load"), cause(error), again));
}

/**
 * Names and their values. A pair with no value is left out.
 * @param {[string, Child][]} pairs
 */
export function facts(pairs) {
  const given = pairs.filter(([, value]) => value || value === 0);
  return h(
    "dl",
    { class: "facts" },
    given.map(([name, value]) => h("div", {}, h("dt", {}, name), h("dd", {}, value))),
  );
}

export function brand() {
  return h("span", { class: "brand grows" }, h("img", { src: "/web/shared/icon.svg", alt: "" }), "Floorwalker");
}
