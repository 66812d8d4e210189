// The box that a message is typed in.

import { h } from "./dom.js";
import { icon } from "./icons.js";
import { t } from "./language.js";

/** @import { Child } from "./dom.js" */

/** Safari ends a composition before it reports the Enter that ended it, and marks that key with this code alone. */
const INPUT_METHOD_KEY = 229;

/**
 * @param {object} options
 * @param {string} options.label
 * @param {number} options.maxLength
 * @param {(text: string) => boolean | Promise<boolean>} options.send Says whether the message was taken.
 * @param {() => void} [options.began] Hears when the typing of a message begins.
 * @param {Child} [options.tools]
 */
export function composer({ label, maxLength, send, began, tools }) {
  const input = h("textarea", {
    rows: 1,
    maxlength: maxLength,
    placeholder: label,
    "aria-label": label,
    enterkeyhint: "send",
  });
  const submit = h("button", { class: "primary square", "aria-label": t("Send") }, icon("send"));
  const element = h("form", { class: "composer" }, tools, input, submit);

  let isBlank = true;
  /** @param {string} text */
  const write = (text) => {
    input.value = text;
    isBlank = !text;
    fitHeight(input);
  };
  input.addEventListener("input", () => {
    if (isBlank) began?.();
    isBlank = !input.value;
    fitHeight(input);
  });
  input.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === INPUT_METHOD_KEY) return;
    event.preventDefault();
    element.requestSubmit();
  });
  element.addEventListener("submit", async (event) => {
    event.preventDefault();
    const text = input.value;
    write("");
    input.focus();
    if (!(await send(text.trim()))) write(text + input.value);
  });
  return { element, input, write };
}

/** @param {HTMLTextAreaElement} input */
function fitHeight(input) {
  input.style.height = "";
  if (input.value) input.style.height = `${input.scrollHeight}px`;
}
