// The page's language, and its phrases. Each language is one catalogue in web/languages.

import { h } from "./dom.js";
import { site } from "./site.js";
import { Kept } from "./storage.js";

/**
 * @typedef {object} Catalogue
 * @property {string} name What the language calls itself.
 * @property {string} tag For the page's `lang`, which picks fonts and a screen reader's voice.
 * @property {string} launcher The name of the button on the shop's own page.
 * @property {Record<string, string | Partial<Record<Intl.LDMLPluralRule, string>>>} phrases By their English.
 */

/** @type {Kept<string>} */
const chosen = new Kept("localStorage", "language");
const wishes = [new URLSearchParams(location.search).get("lang"), chosen.value, ...navigator.languages];
const codes = Object.keys(site.languages);

export const language = wishes.map((tag) => tag && closestCode(tag)).find(Boolean) ?? site.language;

/** The browser's own variety of the language, for dates and numbers. */
export const locale = navigator.languages.find((tag) => closestCode(tag) === language) ?? language;

/** @type {Catalogue} */
const catalogue = await (await fetch(`/web/languages/${language}.json`)).json();
const plurals = new Intl.PluralRules(language);

document.documentElement.lang = catalogue.tag;

/**
 * @param {string} phrase In English. What follows a `|` tells two meanings apart, and is not shown.
 * @param {Record<string, string | number | undefined>} values For its `{placeholders}`. `count` picks the plural form.
 */
export function t(phrase, values = {}) {
  const entry = catalogue.phrases[phrase];
  const form = typeof entry === "object" ? entry[plurals.select(Number(values.count))] : entry;
  return (form ?? phrase.replace(/\|.*/, "")).replace(/\{(\w+)\}/g, (_, name) => String(values[name] ?? ""));
}

/** A button when there is one other language, and a list when there are more. */
export function languageSwitch() {
  const [other, ...more] = codes.filter((code) => code !== language);
  if (!other) return null;
  if (more.length === 0) {
    return h("button", { class: "quiet", lang: other, onclick: () => choose(other) }, site.languages[other]);
  }
  return h(
    "select",
    { "aria-label": t("Language"), onchange: ({ target }) => choose(target.value) },
    codes.map((code) => h("option", { value: code, lang: code, selected: code === language }, site.languages[code])),
  );
}

/** @param {string} code */
function choose(code) {
  chosen.value = code;
  const address = new URL(location.href);
  address.searchParams.delete("lang");
  history.replaceState(null, "", address);
  location.reload();
}

/**
 * `pt-BR` takes the catalogue of that name if there is one, and otherwise `pt`.
 * @param {string} tag
 */
function closestCode(tag) {
  const wanted = `${tag.toLowerCase().replaceAll("_", "-")}-`;
  const fitting = codes.filter((code) => wanted.startsWith(`${code.toLowerCase()}-`));
  return fitting.sort((one, other) => other.length - one.length)[0];
}
