import { ask, field } from "../shared/dialog.js";
import { h } from "../shared/dom.js";
import { icon } from "../shared/icons.js";
import { t } from "../shared/language.js";
import { toast } from "../shared/widgets.js";

/** @import { Session } from "./session.js" */

const MAX_COMMENT_CHARS = 1000;

/**
 * Asks for a rating, which may be left out, and ends the session.
 * @param {Session} session
 * @param {() => void} ended
 */
export function rateAndEnd(session, ended) {
  const comment = h("textarea", { name: "comment", rows: 2, maxlength: MAX_COMMENT_CHARS });
  const fields = [stars(), field(t("Anything to add?"), comment)];
  ask({ title: t("How did we do?"), fields, confirm: t("End chat") }, async (given) => {
    if (given.comment && !given.stars) throw new Error(t("Choose a number of stars too."));
    if (given.stars) await session.rate(Number(given.stars), given.comment ?? "");
    await session.end();
    if (given.stars) toast(t("Thank you for your rating."));
    ended();
  });
}

function stars() {
  const star = (/** @type {number} */ value) =>
    h(
      "label",
      {},
      h("input", { type: "radio", name: "stars", value, "aria-label": t("{count} of 5", { count: value }) }),
      icon("star"),
    );
  return h("div", { class: "stars", role: "radiogroup", "aria-label": t("Rating") }, [1, 2, 3, 4, 5].map(star));
}
