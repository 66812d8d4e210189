// One figure of the dashboard: its value, what it rests on, and its plot.

import { h } from "../../shared/dom.js";
import { duration, number, percent } from "../../shared/format.js";
import { t } from "../../shared/language.js";
import { badge } from "../../shared/widgets.js";
import { plot } from "./plot.js";

/** @import { Figure } from "api" */

/** @typedef {(count: number) => string} Basis */

/** @type {Record<string, Basis>} */
const BASES = {
  turns: (count) => t("turns: {samples}", { samples: number(count), count }),
  reviews: (count) => t("reviewed messages: {samples}", { samples: number(count), count }),
  calls: (count) => t("tool calls: {samples}", { samples: number(count), count }),
  sessions: (count) => t("sessions: {samples}", { samples: number(count), count }),
  ratings: (count) => t("ratings: {samples}", { samples: number(count), count }),
};

/** @type {Record<string, { title: string, restsOn?: Basis, whenEmpty?: string }>} */
const FIGURES = {
  intent_accuracy: {
    title: t("Intent accuracy"),
    restsOn: BASES.reviews,
    whenEmpty: t("Draw a random sample in the review list, and review it."),
  },
  tool_success: { title: t("Tool success"), restsOn: BASES.calls },
  resolution: { title: t("Resolution"), restsOn: BASES.sessions },
  handoff: { title: t("Hand-off|rate"), restsOn: BASES.sessions },
  rating: {
    title: t("Rating|average"),
    restsOn: BASES.ratings,
    whenEmpty: t("Shoppers rate a chat when they end it."),
  },
  flagged_accuracy: {
    title: t("Accuracy on flagged turns"),
    restsOn: BASES.reviews,
  },
  sessions: { title: t("Sessions") },
  turns: { title: t("Turns") },
  latency_p50: { title: t("Latency, median"), restsOn: BASES.turns },
  latency_p95: { title: t("Latency, 95th percentile"), restsOn: BASES.turns },
  latency_p99: { title: t("Latency, 99th percentile"), restsOn: BASES.turns },
  model_cost: { title: t("Model cost") },
  model_tokens: { title: t("Model tokens") },
  coupon_orders: { title: t("Orders with a coupon") },
};

/** @type {Record<string, { write: (value: number) => string, top?: number, bars?: boolean }>} */
const UNITS = {
  share: { write: percent, top: 1 },
  stars: { write: (value) => number(value, 2), top: 5 },
  milliseconds: { write: (value) => duration(value * 1000) },
  cost: { write: (value) => number(value, 4), bars: true },
};

const COUNT = { write: (/** @type {number} */ value) => number(value), bars: true, top: undefined };

/**
 * @param {Figure} figure
 * @param {string[]} days
 */
export function figureCard({ name, unit, value, samples, target, lowerIsBetter, met, daily, low, high }, days) {
  const { title = name, restsOn, whenEmpty } = FIGURES[name] ?? {};
  const { write, top, bars } = UNITS[unit] ?? COUNT;
  const goal = target !== undefined && `${t("Target")} ${lowerIsBetter ? "≤" : "≥"} ${write(target)}`;
  const verdict = met !== undefined && (met ? badge(t("Met"), "good") : badge(t("Missed"), "bad"));
  const head = h("div", { class: "row between" }, h("h3", {}, title), verdict);
  if (value === undefined) {
    const none = h("p", { class: "figure none" }, t("No data"));
    return h(
      "section",
      { class: "card" },
      head,
      none,
      h("p", { class: "muted" }, goal),
      h("p", { class: "muted" }, whenEmpty),
    );
  }
  const interval = low !== undefined && t("95% interval {low}–{high}", { low: percent(low), high: percent(high) });
  const basis = restsOn?.(samples);
  return h(
    "section",
    { class: "card" },
    head,
    h(
      "div",
      { class: "row between baseline" },
      h("p", { class: "figure" }, write(value)),
      h("span", { class: "muted" }, goal),
    ),
    plot({ title, days, values: daily.map((one) => one.value), write, top, target, bars }),
    h("p", { class: "muted basis" }, [basis, interval].filter(Boolean).join(" · ")),
  );
}
