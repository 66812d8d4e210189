// Lays out a reply. Its text stands on its own, so the lines that a card or a button repeats give way to it.

import { citation, comparison } from "./cards.js";
import { h, outsideLink } from "./dom.js";
import { icon } from "./icons.js";

/** @import { Link, Reply, Table } from "api" */
/** @typedef {{ card: HTMLElement, repeats: (line: string) => boolean }} Insert */

/**
 * An application's own cards for one reply.
 * @typedef {object} Cards
 * @property {Insert[]} [inserts] Each takes the place of the lines that it repeats.
 * @property {HTMLElement[]} [subjects] What the reply is about.
 */

/**
 * Everything but the choices and the consent buttons.
 * @param {Reply} reply
 * @param {Cards} cards
 */
export function replyParts(reply, { inserts: own = [], subjects = [] }) {
  const inserts = reply.comparison ? [tableInsert(reply.comparison), ...own] : own;
  /** @type {(string | HTMLElement)[]} */
  const parts = [];
  for (const line of spokenLines(reply)) {
    const card = inserts.find(({ repeats }) => repeats(line))?.card;
    if (card && !parts.includes(card)) parts.push(card);
    if (!card) parts.push(typeof parts.at(-1) === "string" ? `${parts.pop()}\n${line}` : line);
  }
  const unplaced = inserts.map(({ card }) => card).filter((card) => !parts.includes(card));
  // A question stays next to its buttons.
  const asks = reply.proposal || reply.choices.length > 0;
  return [
    ...(asks ? subjects : []),
    ...parts.map((part) => (typeof part === "string" ? bubble(withoutAddresses(part, reply.links)) : part)),
    ...unplaced,
    ...(asks ? [] : subjects),
    linkButtons(reply.links),
    ...reply.citations.map(citation),
  ];
}

/** @param {string} text */
export function bubble(text) {
  return text.trim() && h("p", { class: "bubble" }, text.trim());
}

/** @param {Link[]} links */
function linkButtons(links) {
  const look = { class: links.length === 1 ? "button primary" : "button" };
  const buttons = links.map(({ label, url }) => outsideLink(url, look, label, icon("outside")));
  return links.length > 0 && h("div", { class: "row wrap" }, buttons);
}

/**
 * The text ends with the numbered choices, and then a line on how to consent.
 * @param {Reply} reply
 */
function spokenLines({ text, choices, proposal }) {
  const numbered = choices.map(({ label }, index) => `${index + 1}. ${label}`);
  const lines = text.split("\n");
  return lines.slice(0, proposal ? -1 : undefined).filter((line) => !numbered.includes(line));
}

/**
 * @param {Table} table
 * @returns {Insert}
 */
function tableInsert(table) {
  const openings = [`${table.columns[0]} | `, ...table.rows.map(({ label }) => `${label}: `)];
  return {
    card: comparison(table),
    repeats: (line) => line.includes(" | ") && openings.some((start) => line.startsWith(start)),
  };
}

/**
 * @param {string} text
 * @param {Link[]} links Each becomes a button under the text.
 */
function withoutAddresses(text, links) {
  return links.reduce((shorter, { url }) => shorter.replace(url, ""), text);
}
