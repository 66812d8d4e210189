// What staff have done, the latest first.

import { h } from "../../shared/dom.js";
import { time } from "../../shared/format.js";
import { t } from "../../shared/language.js";
import { empty } from "../../shared/widgets.js";
import { api } from "../account.js";
import { filterForm } from "../filters.js";
import { pageHead, table } from "../layout.js";
import { pageById, paged } from "../live.js";

/** @import { StaffAction } from "api" */

const PAGE_SIZE = 200;
const [WHO, SUBJECT] = [t("Who"), t("To what")];
const HEADINGS = [t("When"), WHO, t("Action"), SUBJECT, t("Detail")];

/** @type {import("../types.js").View} */
export function audit(route) {
  const { staff, subject } = route.query;
  /** @param {string} before */
  const load = async (before) => {
    const { actions } = await api.get("/v1/staff/audit", { staff, subject, before });
    return pageById(/** @type {StaffAction[]} */ (actions), PAGE_SIZE);
  };
  const filters = filterForm(
    route,
    h("input", { name: "staff", value: staff, placeholder: WHO, "aria-label": WHO }),
    h("input", { name: "subject", value: subject, placeholder: SUBJECT, "aria-label": SUBJECT }),
    h("button", {}, t("Apply")),
  );
  /** @param {StaffAction} one */
  const row = (one) => [time(one.at), one.staff, h("code", {}, one.action), one.subject, one.detail];
  return [
    pageHead(t("Audit trail"), t("Every change that staff have made."), filters),
    paged(load, (actions) =>
      actions.length > 0 ? table(HEADINGS, actions.map(row)) : empty("list", t("No actions match")),
    ),
  ];
}
