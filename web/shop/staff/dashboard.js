// How well the service is doing, against its targets.

import { words } from "../../shared/codes.js";
import { h, svg } from "../../shared/dom.js";
import { money, number } from "../../shared/format.js";
import { t } from "../../shared/language.js";
import { api } from "../../staff/account.js";
import { filterForm } from "../../staff/filters.js";
import { card, pageHead, table } from "../../staff/layout.js";
import { live } from "../../staff/live.js";
import { HANDOFF_REASONS } from "./codes.js";
import { figureCard } from "./dashboard-figures.js";

/** @import { CouponUse, Dashboard, Tally } from "api" */

const TALLIES_SHOWN = 10;
const UNITS_OF_QUALITY = ["share", "stars"];

/** @type {import("../../staff/types.js").View} */
export function dashboard(route) {
  const { from, until } = route.query;
  const first = h("input", { type: "date", name: "from", value: from, "aria-label": t("From") });
  const last = h("input", { type: "date", name: "until", value: until, "aria-label": t("Until") });
  const period = filterForm(route, first, last, h("button", {}, t("Show")));
  /** @param {Dashboard} board */
  const draw = ({ days, figures, intents, handoffs, coupons }) => {
    [first.value, last.value] = [days[0] ?? "", days.at(-1) ?? ""];
    /** @param {boolean} ofQuality */
    const grid = (ofQuality) => {
      const chosen = figures.filter(({ unit }) => UNITS_OF_QUALITY.includes(unit) === ofQuality);
      return h(
        "div",
        { class: "figures" },
        chosen.map((figure) => figureCard(figure, days)),
      );
    };
    const reasons = handoffs.map(({ name, count }) => ({ name: words(HANDOFF_REASONS, name), count }));
    return [
      grid(true),
      h("h2", {}, t("Volume, speed and cost")),
      grid(false),
      h(
        "div",
        { class: "halves" },
        card(t("Turns by intent"), tallies(intents)),
        card(t("Hand-offs by reason"), tallies(reasons)),
      ),
      h("h2", {}, t("Coupons, and what they sold")),
      couponTable(coupons),
    ];
  };
  const key = t("A dashed line is a target. A day with no data is left blank.");
  return [pageHead(t("Dashboard"), key, period), live(() => api.get("/v1/staff/dashboard", { from, until }), draw)];
}

/** @param {Tally[]} counts The commonest first. */
function tallies(counts) {
  const most = counts[0]?.count;
  if (!most) return h("p", { class: "muted" }, t("None in this period."));
  return counts
    .slice(0, TALLIES_SHOWN)
    .map(({ name, count }) =>
      h(
        "div",
        {},
        h("div", { class: "row" }, name, h("span", { class: "amount" }, number(count))),
        svg(
          "svg",
          { class: "meter", "aria-hidden": "true" },
          svg("rect", { width: `${(100 * count) / most}%`, height: "100%" }),
        ),
      ),
    );
}

/** @param {CouponUse[]} coupons */
function couponTable(coupons) {
  if (coupons.length === 0) return h("p", { class: "card muted" }, t("No paid order used a coupon in this period."));
  return table(
    [t("Code"), t("Orders"), t("Sales"), t("Taken off")],
    coupons.map(({ code, orders, sales, discount }) => [code, number(orders), money(sales), money(discount)]),
  );
}
