// Checks each catalogue in web/languages against the pages' calls of t().

import { readdirSync, readFileSync } from "node:fs";
import ts from "typescript";

import { fail, modules } from "./page-modules.js";

/** The phrases are written in it, so its catalogue holds only those with plural forms. */
const SOURCE_LANGUAGE = "en";

/** @type {Map<string, string[]>} Each phrase, with the values that every one of its calls gives. */
const used = new Map();
modules.forEach(findCalls);
for (const name of readdirSync("web/languages")) {
  if (name.endsWith(".json")) checkCatalogue(name.slice(0, -".json".length));
}

/** @param {ts.Node} node */
function findCalls(node) {
  if (ts.isCallExpression(node) && node.expression.getText() === "t") noteCall(node);
  ts.forEachChild(node, findCalls);
}

/** @param {ts.CallExpression} call */
function noteCall(call) {
  const [phrase, values] = call.arguments;
  const place = `${call.getSourceFile().fileName}: ${call.getText()}`;
  if (!phrase || !ts.isStringLiteral(phrase) || (values && !ts.isObjectLiteralExpression(values))) {
    return fail(`${place} must spell out its phrase and the names of its values`);
  }
  const given = values?.properties.map(({ name }) => name?.getText() ?? "") ?? [];
  for (const name of placeholders(phrase.text)) {
    if (!given.includes(name)) fail(`${place} gives no value for {${name}}`);
  }
  used.set(phrase.text, used.get(phrase.text)?.filter((name) => given.includes(name)) ?? given);
}

/** @param {string} code */
function checkCatalogue(code) {
  const file = `web/languages/${code}.json`;
  const { phrases = {}, ...heading } = JSON.parse(readFileSync(file, "utf8"));
  for (const field of ["name", "tag", "launcher"]) {
    if (!heading[field]) fail(`${file} has no "${field}"`);
  }
  for (const phrase of used.keys()) {
    if (code !== SOURCE_LANGUAGE && !Object.hasOwn(phrases, phrase)) fail(`${file}: "${phrase}" has no translation`);
  }
  const { pluralCategories } = new Intl.PluralRules(code).resolvedOptions();
  for (const [phrase, entry] of Object.entries(phrases)) {
    for (const fault of faultsOf(phrase, entry, pluralCategories)) fail(`${file}: "${phrase}" ${fault}`);
  }
}

/**
 * @param {string} phrase
 * @param {string | Record<string, string>} entry
 * @param {string[]} categories The language's plural forms.
 * @returns {Generator<string, void, void>}
 */
function* faultsOf(phrase, entry, categories) {
  const given = used.get(phrase);
  if (!given) return yield "is not used";
  const forms = typeof entry === "string" ? [entry] : Object.values(entry);
  if (forms.includes("")) yield "has no translation";
  if (typeof entry !== "string") {
    if (!given.includes("count")) yield "has plural forms, and is given no count";
    if (Object.keys(entry).sort().join() !== [...categories].sort().join())
      yield `needs the forms ${categories.join(", ")}`;
  }
  const shown = forms.flatMap(placeholders);
  for (const name of shown) if (!given.includes(name)) yield `is given no value for {${name}}`;
  for (const name of placeholders(phrase)) if (!shown.includes(name)) yield `leaves out {${name}}`;
}

/** @param {string} text */
function placeholders(text) {
  return [...text.matchAll(/\{(\w+)\}/g)].map(([, name = ""]) => name);
}
