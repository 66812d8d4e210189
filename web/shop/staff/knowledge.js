// The documents that answers come from, their versions, and what they leave unanswered.

import { status } from "../../shared/codes.js";
import { h } from "../../shared/dom.js";
import { number, time } from "../../shared/format.js";
import { t } from "../../shared/language.js";
import { empty } from "../../shared/widgets.js";
import { api } from "../../staff/account.js";
import { filterForm, searchBox } from "../../staff/filters.js";
import { pageHead, table, tabs } from "../../staff/layout.js";
import { live } from "../../staff/live.js";
import { TICKET_KINDS, TICKET_STATES } from "../shared/codes.js";
import { documents } from "./knowledge-documents.js";
import { versions } from "./knowledge-versions.js";

/** @import { PrecedentList, UnansweredQuestions } from "api" */
/** @import { View } from "../../staff/types.js" */

/** @type {View} */
export function knowledge(route) {
  const labels = {
    documents: t("Documents"),
    versions: t("Versions"),
    unanswered: t("Unanswered|questions"),
    precedents: t("Past cases"),
  };
  const view = { versions, unanswered, precedents }[route.query.show ?? ""] ?? documents;
  const purpose = t("The assistant quotes these, and says so when nothing answers.");
  return [pageHead(t("Knowledge"), purpose, tabs(route, labels)), view(route)].flat();
}

/** @type {View} */
function unanswered() {
  /** @param {UnansweredQuestions} list */
  const draw = ({ questions }) => {
    if (questions.length === 0) return empty("check", t("No unanswered questions"));
    return table(
      [t("Question"), t("Product"), t("Times"), t("Last asked")],
      questions.map(({ question, productId, times, lastAt }) => [question, productId, number(times), time(lastAt)]),
    );
  };
  return live(() => api.get("/v1/staff/kb/unanswered"), draw);
}

/** @type {View} */
function precedents(route) {
  const { q } = route.query;
  /** @param {PrecedentList} list */
  const draw = ({ precedents: found }) => {
    if (found.length === 0) return empty("search", t("No past case matches"));
    return found.map(({ kind, outcome, products, request, handling }) =>
      h(
        "article",
        { class: "card stack tight" },
        h(
          "div",
          { class: "row wrap" },
          status(TICKET_KINDS, kind),
          status(TICKET_STATES, outcome),
          products.join(t(", ")),
        ),
        h("p", { class: "quoted" }, request),
        handling.map((why) => h("blockquote", {}, why)),
      ),
    );
  };
  return [
    filterForm(route, searchBox("q", t("Search resolved tickets"), q)),
    q
      ? live(() => api.get("/v1/staff/kb/precedents", { q }), draw)
      : empty("search", t("See how a like case was handled")),
  ];
}
