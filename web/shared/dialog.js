// Forms, on the page or in a dialog.

import { fill, h } from "./dom.js";
import { t } from "./language.js";
import { cause, whileBusy } from "./widgets.js";

/** @import { Attributes, Child } from "./dom.js" */
/** @typedef {(values: Record<string, string>) => Promise<unknown>} Submit */

/**
 * @param {string} label
 * @param {HTMLElement} control
 * @param {string} [hint]
 */
export function field(label, control, hint) {
  return h("label", { class: "field" }, h("span", {}, label), control, hint && h("small", {}, hint));
}

/**
 * @param {string} label
 * @param {Attributes} attributes
 */
export function checkbox(label, attributes) {
  return h("label", { class: "checkbox" }, h("input", { type: "checkbox", ...attributes }), label);
}

/**
 * @param {Attributes} attributes
 * @param {[value: string, label: string][]} options
 * @param {string} [chosen]
 */
export function select(attributes, options, chosen) {
  return h(
    "select",
    attributes,
    options.map(([value, label]) => h("option", { value, selected: value === chosen }, label)),
  );
}

/**
 * Shows a refusal above its buttons, and keeps what was typed.
 * @param {Child} fields
 * @param {Child} buttons
 * @param {Submit} submit
 */
export function form(fields, buttons, submit) {
  const refusal = h("p", { class: "refusal", role: "alert" });
  const element = h("form", { class: "stack" }, fields, refusal, h("div", { class: "row end" }, buttons));
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    fill(refusal);
    const values = Object.fromEntries([...new FormData(element)].map(([name, value]) => [name, String(value)]));
    whileBusy(element, () => submit(values)).catch((error) => fill(refusal, cause(error)));
  });
  return element;
}

/**
 * Asks before doing something. The dialog closes once `submit` succeeds.
 * @param {{ title: string, fields?: Child, confirm?: string, danger?: boolean }} question
 * @param {Submit} submit
 */
export function ask({ title, fields, confirm = title, danger }, submit) {
  const buttons = [
    h("button", { type: "button", onclick: () => dialog.close() }, t("Cancel")),
    h("button", { class: danger ? "danger" : "primary" }, confirm),
  ];
  const body = form(fields, buttons, (values) => submit(values).then(() => dialog.close()));
  const dialog = h("dialog", { "aria-label": title }, h("h2", {}, title), body);
  dialog.addEventListener("close", () => dialog.remove());
  document.body.appendChild(dialog).showModal();
}
