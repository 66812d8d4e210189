// Retraining the intent model on the reviews.

import { status } from "../../shared/codes.js";
import { h } from "../../shared/dom.js";
import { NONE, time } from "../../shared/format.js";
import { t } from "../../shared/language.js";
import { action, empty } from "../../shared/widgets.js";
import { api, may } from "../../staff/account.js";
import { table } from "../../staff/layout.js";
import { live } from "../../staff/live.js";

/** @import { Training, TrainingList } from "api" */

/** @type {import("../../shared/codes.js").Codes} */
const STATES = {
  waiting: [t("Waiting|training"), "warn"],
  running: [t("Running"), "warn"],
  live: [t("Live|training"), "good"],
  replaced: [t("Replaced")],
  rejected: [t("Rejected|training"), "bad"],
  failed: [t("Failed"), "bad"],
};

const HEADINGS = [t("Requested"), t("State"), t("Examples"), t("Old model"), t("New model"), t("Why|training")];

/** @param {AbortSignal} signal */
export function trainings(signal) {
  /**
   * @param {TrainingList} list
   * @param {() => Promise<void>} refresh
   */
  const draw = ({ trainings: runs, cases }, refresh) => {
    const retrain = action(t("Retrain"), () => api.post("/v1/staff/trainings").then(refresh), "primary");
    const rule = t("Test cases so far: {count}. A new model goes live only if it does no worse on them.", {
      count: cases,
    });
    return [
      h("div", { class: "row wrap" }, may("admin") && retrain, h("span", { class: "muted" }, rule)),
      runs.length > 0 ? table(HEADINGS, runs.map(row)) : empty("agents", t("The model has not been retrained")),
    ];
  };
  return live(() => api.get("/v1/staff/trainings"), draw, { pollUntil: signal });
}

/** @param {Training} training */
function row({ state, requestedBy, requestedAt, examples, cases, liveRight, candidateRight, cause }) {
  const score = (/** @type {number} */ right) => (cases > 0 ? `${right} / ${cases}` : NONE);
  return [
    h("span", {}, time(requestedAt), ` ${requestedBy}`),
    status(STATES, state),
    examples,
    score(liveRight),
    score(candidateRight),
    cause,
  ];
}
