// The buttons under the latest reply: its choices, its proposal's two outcomes, and its form.

import { ask, field } from "../shared/dialog.js";
import { h } from "../shared/dom.js";
import { t } from "../shared/language.js";

/** @import { Form, Reply, SendRequest } from "api" */
/** @typedef {(content: Partial<SendRequest>, label: string) => void} Tap */

/** The second half of a double tap must not land on a consent that has appeared under the finger. */
const CONSENT_DELAY_MS = 1000;
const MAX_FIELD_CHARS = 200;

/**
 * @param {Reply} reply
 * @param {Tap} tap
 */
export function offerButtons({ choices, proposal, form }, tap) {
  const opener = form && chip(form.title, () => openForm(form, tap));
  if (!proposal) return [...choices.map(({ id, label }) => chip(label, () => tap({ choiceId: id }, label))), opener];

  const [yes = t("Confirm"), no = t("Not now")] = choices.map(({ label }) => label);
  const confirm = h(
    "button",
    { class: "primary", disabled: true, onclick: () => tap({ confirm: proposal.id }, yes) },
    yes,
  );
  setTimeout(() => (confirm.disabled = false), CONSENT_DELAY_MS);
  return [confirm, h("button", { onclick: () => tap({ decline: proposal.id }, no) }, no), opener];
}

/**
 * @param {string} label
 * @param {() => void} onclick
 */
export function chip(label, onclick) {
  return h("button", { class: "chip", onclick }, label);
}

/**
 * @param {Form} form
 * @param {Tap} tap
 */
function openForm({ id, title, fields }, tap) {
  const inputs = fields.map(({ label, ...attributes }) =>
    field(label, h("input", { ...attributes, maxlength: MAX_FIELD_CHARS })),
  );
  ask({ title, fields: inputs, confirm: t("Continue") }, (values) => {
    const text = Object.values(values).filter(Boolean).join(", ");
    return Promise.resolve(tap({ form: { id, values }, text }, text));
  });
}
