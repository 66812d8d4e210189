// Conversations that wait for a person, the most urgent first.

import { status } from "../../shared/codes.js";
import { h } from "../../shared/dom.js";
import { since, time } from "../../shared/format.js";
import { t } from "../../shared/language.js";
import { badge, empty } from "../../shared/widgets.js";
import { api } from "../account.js";
import { link } from "../address.js";
import { CASE_STATES } from "../codes.js";
import { extension } from "../extension.js";
import { listHead, listItem, tabs } from "../layout.js";
import { live } from "../live.js";

/** @import { Case, CaseList } from "api" */

export async function countWaiting() {
  /** @type {CaseList} */
  const { waiting } = await api.get("/v1/staff/cases");
  return waiting;
}

/** @type {import("../types.js").View} */
export function queueList(route) {
  const ended = route.query.show === "ended";
  const load = async () => {
    /** @type {CaseList} */
    const list = await api.get("/v1/staff/cases", { ended });
    // With the waits in it, the list is drawn again as they grow.
    return { ...list, cases: list.cases.map((one) => ({ ...one, wait: since(one.openedAt) })) };
  };
  /** @param {Case & { wait: string }} one */
  const item = ({ id, customerId, state, reason, staff, summary, wait, endedAt }) =>
    listItem(link("queue", [id], route.query), {
      title: customerId,
      aside: endedAt ? time(endedAt) : wait,
      text: summary?.recent.findLast(({ shopper }) => shopper)?.shopper,
      tags: [
        state === "claimed" ? badge(staff, "info") : status(CASE_STATES, state),
        status(extension.handoffReasons, reason),
      ],
    });
  const none = () =>
    ended
      ? empty("inbox", t("No case has ended yet"))
      : empty("check", t("Nobody is waiting"), t("Shoppers who need a person appear here."));
  return [
    listHead(t("Queue"), tabs(route, { open: t("Open"), ended: t("Ended") })),
    live(load, (list) => [!ended && staffing(list), list.cases.length > 0 ? list.cases.map(item) : none()], {
      pollUntil: route.signal,
      look: "items",
    }),
  ];
}

/** @param {CaseList} list */
function staffing({ onDuty, withinOpeningHours }) {
  const names = onDuty.join(t(", "));
  const who = names ? t("On duty: {names}", { names }) : t("Nobody is on duty");
  return h("p", { class: "muted staffing" }, who, !withinOpeningHours && t(" · Outside opening hours"));
}
