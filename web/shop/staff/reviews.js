// Turns that may have gone wrong. A decision on one teaches the intent model, and tests it.

import { path } from "../../shared/client.js";
import { status } from "../../shared/codes.js";
import { ask, checkbox, field, select } from "../../shared/dialog.js";
import { h } from "../../shared/dom.js";
import { time } from "../../shared/format.js";
import { t } from "../../shared/language.js";
import { action, badge, empty } from "../../shared/widgets.js";
import { api } from "../../staff/account.js";
import { pageHead, tabs } from "../../staff/layout.js";
import { paged } from "../../staff/live.js";
import { conversationLink } from "./conversation.js";
import { trainings } from "./trainings.js";

/** @import { ReviewList, TurnReview } from "api" */
/** @import { Codes } from "../../shared/codes.js" */

/** @type {Codes} */
const REASONS = {
  rephrased: [t("Rephrased"), "warn"],
  asked_again: [t("Asked again"), "warn"],
  follow_up: [t("Needed a follow-up"), "warn"],
  poor_rating: [t("Poor rating"), "bad"],
  random: [t("Random sample")],
};

/** @type {Codes} */
const DECISIONS = {
  right: [t("Read rightly"), "good"],
  corrected: [t("Corrected"), "info"],
  dismissed: [t("Dismissed")],
};

/** @type {import("../../staff/types.js").View} */
export function reviews(route) {
  const { show } = route.query;
  const head = pageHead(
    t("Review list"),
    t("A correction becomes a training example and a test case."),
    tabs(route, {
      open: t("To review"),
      decided: t("Decided"),
      training: t("Training"),
    }),
  );
  return [head, show === "training" ? trainings(route.signal) : reviewList(show === "decided")];
}

/** @param {boolean} decided */
function reviewList(decided) {
  /** @type {string[]} */
  let intents = [];
  /** @param {string} after */
  const load = async (after) => {
    /** @type {ReviewList} */
    const page = await api.get("/v1/staff/reviews", { decided, after });
    intents = page.intents;
    return { items: page.reviews, next: page.next };
  };
  return paged(load, (items, refresh) => {
    const sample = action(t("Draw a random sample"), () => api.post("/v1/staff/reviews/sample").then(refresh));
    const why = t("Only a random sample measures intent accuracy.");
    return [
      !decided && h("div", { class: "row wrap" }, sample, h("span", { class: "muted" }, why)),
      ...items.map((review) => reviewCard(review, intents, refresh)),
      items.length === 0 && empty("pen", decided ? t("Nothing has been decided yet") : t("Nothing to review")),
    ];
  });
}

/**
 * @param {TurnReview} review
 * @param {string[]} intents
 * @param {() => Promise<void>} refresh
 */
function reviewCard(review, intents, refresh) {
  const { id, reason, at, text, intent, reply, evidence, state, correctIntent, decidedBy } = review;
  /** @param {object} decision */
  const decide = (decision) => api.post(path`/v1/staff/reviews/${id}`, decision).then(refresh);
  const correct = () => {
    const fields = [
      h("blockquote", {}, text),
      field(
        t("What it means"),
        select(
          { name: "intent" },
          intents.map((name) => [name, name]),
          correctIntent || intent,
        ),
      ),
      checkbox(t("Only in this context: do not learn from it"), {
        name: "needsContext",
      }),
    ];
    ask({ title: t("Correct the intent"), fields, confirm: t("Save") }, (values) =>
      decide({ intent: values.intent, needsContext: Boolean(values.needsContext) }),
    );
  };
  const open = state === "open";
  return h(
    "article",
    { class: "card stack tight" },
    h(
      "div",
      { class: "row wrap" },
      status(REASONS, reason),
      time(at),
      h("span", { class: "amount" }, conversationLink(review)),
    ),
    h("p", { class: "quoted" }, text),
    h("blockquote", { class: "muted clamped" }, reply),
    evidence && h("p", {}, h("span", { class: "muted" }, t("Then: ")), evidence),
    h(
      "div",
      { class: "row wrap between" },
      h(
        "div",
        { class: "row wrap" },
        h("span", { class: "muted" }, t("Read as")),
        badge(intent || t("nothing"), "info"),
        state === "corrected" && ["→", badge(correctIntent, "good")],
        !open && [status(DECISIONS, state), h("span", { class: "muted" }, decidedBy)],
      ),
      h(
        "div",
        { class: "row wrap" },
        open && action(t("Dismiss"), () => decide({}), "quiet"),
        open && intents.includes(intent) && action(t("That is right"), () => decide({ intent })),
        h("button", { onclick: correct }, t("Correct…")),
      ),
    ),
  );
}
