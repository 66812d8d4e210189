// A figure by day. Positions are percentages, so the plot fills any width and its type keeps its size.

import { h, svg } from "../../shared/dom.js";
import { day } from "../../shared/format.js";

/**
 * @param {object} series
 * @param {string} series.title
 * @param {string[]} series.days
 * @param {(number | undefined)[]} series.values A day with no data is a gap, never a zero.
 * @param {(value: number) => string} series.write
 * @param {number} [series.top] Of the scale, which starts at zero. By default, the highest value.
 * @param {number} [series.target]
 * @param {boolean} [series.bars]
 */
export function plot({ title, days, values, write, top, target, bars }) {
  const known = values.flatMap((value, index) => (value === undefined ? [] : [{ value, index }]));
  const highest = top ?? (Math.max(0, ...known.map(({ value }) => value)) || 1);
  const step = 100 / days.length;
  const x = (/** @type {number} */ position) => `${(position + 0.5) * step}%`;
  const y = (/** @type {number} */ value) => `${100 - (100 * value) / highest}%`;
  /** @typedef {{ value: number, index: number }} Point */
  const label = (/** @type {Point} */ { value, index }) => `${day(days[index] ?? "")}: ${write(value)}`;
  const level = (/** @type {number} */ value, /** @type {string} */ look) =>
    svg("line", { class: look, x1: 0, x2: "100%", y1: y(value), y2: y(value) });

  /** @param {Point} point */
  const marks = (point) => {
    const { value, index } = point;
    const tip = svg("title", {}, label(point));
    if (bars)
      return [
        svg(
          "rect",
          { x: x(index - 0.35), width: `${0.7 * step}%`, y: y(value), height: `${(100 * value) / highest}%` },
          tip,
        ),
      ];
    const before = values[index - 1];
    return [
      before !== undefined &&
        svg("line", { class: "series", x1: x(index - 1), y1: y(before), x2: x(index), y2: y(value) }),
      svg("circle", { cx: x(index), cy: y(value), r: days.length > 60 ? 1.5 : 2.5 }, tip),
    ];
  };
  const description = `${title}. ${known.slice(-7).map(label).join("; ")}`;
  const drawing = svg(
    "svg",
    { role: "img", "aria-label": description },
    level(0, "grid"),
    level(highest, "grid"),
    target !== undefined && level(target, "target"),
    known.map(marks),
  );
  const axis = (/** @type {string} */ look, /** @type {string[]} */ ends) =>
    h(
      "div",
      { class: look, "aria-hidden": "true" },
      ends.map((end) => h("span", {}, end)),
    );
  return h(
    "div",
    { class: "plot" },
    axis("values", [write(highest), "0"]),
    drawing,
    axis("days", [day(days[0] ?? ""), day(days.at(-1) ?? "")]),
  );
}
