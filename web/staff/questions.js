import { ask, field } from "../shared/dialog.js";
import { h } from "../shared/dom.js";
import { t } from "../shared/language.js";

/**
 * A button that opens a dialog of the same name.
 * @param {{ title: string, look?: string }} button
 * @param {() => import("../shared/dom.js").Child} fields
 * @param {import("../shared/dialog.js").Submit} submit
 */
export function askingButton({ title, look = "" }, fields, submit) {
  const onclick = () => ask({ title, fields: fields(), danger: look.includes("danger") }, submit);
  return h("button", { class: look, onclick }, title);
}

/**
 * @param {number} value
 * @param {string} [hint]
 */
export function shareField(value, hint) {
  const input = h("input", { name: "percent", type: "number", min: 0, max: 100, required: true, value });
  return field(t("Share of sessions, in percent"), input, hint);
}
