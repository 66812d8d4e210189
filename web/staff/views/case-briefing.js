// What a person needs to know before answering, so that the shopper repeats nothing.

import { h } from "../../shared/dom.js";
import { time } from "../../shared/format.js";
import { t } from "../../shared/language.js";
import { site } from "../../shared/site.js";
import { badge, facts } from "../../shared/widgets.js";
import { extension } from "../extension.js";
import { card } from "../layout.js";

/** @import { Case, HandoffSummary_Deed } from "api" */

/** @param {Case} one */
export function briefing(one) {
  const { wants = [], done = [] } = one.summary ?? {};
  return [
    card(
      t("Summary"),
      wants.length > 0 &&
        h(
          "div",
          { class: "row wrap" },
          wants.map((intent) => badge(intent, "info")),
        ),
      facts([
        [t("Opened"), time(one.openedAt)],
        [t("Language"), site.languages[one.language]],
      ]),
      extension.conversationLink(one),
    ),
    done.length > 0 && card(t("Done so far"), done.map(deed)),
    ...extension.subjectsOf(one).map(extension.subjectCard),
  ];
}

/** @param {HandoffSummary_Deed} done */
function deed({ intent, outcome, grounds }) {
  const why =
    grounds && h("details", {}, h("summary", { class: "muted" }, t("On what grounds")), h("blockquote", {}, grounds));
  return h("div", { class: "deed" }, badge(intent, "info"), h("p", {}, outcome), why);
}
