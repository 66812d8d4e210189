// Recorded conversations, newest first.

import { status } from "../../shared/codes.js";
import { checkbox, field } from "../../shared/dialog.js";
import { h } from "../../shared/dom.js";
import { time } from "../../shared/format.js";
import { t } from "../../shared/language.js";
import { action, badge, empty } from "../../shared/widgets.js";
import { api, may } from "../../staff/account.js";
import { link } from "../../staff/address.js";
import { filterForm, searchBox } from "../../staff/filters.js";
import { listHead, listItem } from "../../staff/layout.js";
import { paged } from "../../staff/live.js";
import { HANDOFF_REASONS } from "./codes.js";

/** @import { ConversationHits, ConversationHits_Hit } from "api" */

/** @type {import("../../staff/types.js").View} */
export function searchList(route) {
  const { words, customerId, intent, handoff, from, until } = route.query;
  const filters = { words, customerId, intent, handoff, from, until };
  const filtered = Object.values(filters).some(Boolean);
  /** @param {string} after */
  const load = async (after) => {
    /** @type {ConversationHits} */
    const { hits, next } = await api.get("/v1/staff/conversations", { ...filters, after });
    return { items: hits, next };
  };
  /** @param {ConversationHits_Hit} hit */
  const item = (hit) =>
    listItem(link("conversations", [hit.customerId, hit.sessionId], route.query), {
      title: hit.text || hit.reply,
      aside: time(hit.at),
      text: `${hit.customerId} · ${t("{count} turns", { count: hit.turns })}`,
      tags: [hit.intent && badge(hit.intent, "info"), hit.handoff && status(HANDOFF_REASONS, hit.handoff)],
    });
  const none = () => empty("search", filtered ? t("No conversation matches") : t("No conversations yet"));
  return [
    listHead(
      t("Conversations"),
      filterForm(route, searchBox("words", t("Words that a shopper wrote"), words), moreFilters(filters)),
    ),
    // A search by words is too costly to repeat unasked.
    paged(load, (hits) => (hits.length > 0 ? hits.map(item) : none()), {
      look: "items",
      pollUntil: filtered ? undefined : route.signal,
    }),
  ];
}

/** @param {Record<string, string | undefined>} filters */
function moreFilters(filters) {
  const { customerId, intent, handoff, from, until } = filters;
  return h(
    "details",
    { open: Boolean(customerId || intent || handoff || from || until) },
    h("summary", { class: "muted" }, t("More filters")),
    h(
      "div",
      { class: "pairs" },
      field(t("Customer"), h("input", { name: "customerId", value: customerId })),
      field(t("Intent"), h("input", { name: "intent", value: intent, placeholder: "order.cancel" })),
      field(t("From"), h("input", { name: "from", type: "date", value: from })),
      field(t("Until"), h("input", { name: "until", type: "date", value: until })),
      checkbox(t("Hand-offs only"), { name: "handoff", value: "true", checked: Boolean(handoff) }),
      h("button", {}, t("Apply")),
      may("admin") && action(t("Export as CSV"), () => download(filters)),
    ),
  );
}

/** @param {Record<string, string | undefined>} query */
async function download(query) {
  const file = await (await api.call("GET", "/v1/staff/conversations.csv", { query })).blob();
  const address = URL.createObjectURL(file);
  h("a", { href: address, download: "conversations.csv" }).click();
  URL.revokeObjectURL(address);
}
