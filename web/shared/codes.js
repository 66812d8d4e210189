// The API's codes, in words. A code that is not listed is shown as it is.

import { badge } from "./widgets.js";

/** @import { Tone } from "./widgets.js" */
/** @typedef {Record<string, [words: string, tone?: Tone]>} Codes */

/**
 * @param {Codes} codes
 * @param {string} code
 */
export function words(codes, code) {
  return codes[code]?.[0] ?? code;
}

/**
 * @param {Codes} codes
 * @param {string} code
 */
export function status(codes, code) {
  return badge(words(codes, code), codes[code]?.[1]);
}

/**
 * The options of a `select`.
 * @param {Codes} codes
 * @returns {[string, string][]}
 */
export function options(codes) {
  return Object.entries(codes).map(([code, [label]]) => [code, label]);
}
