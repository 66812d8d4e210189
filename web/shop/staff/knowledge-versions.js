// Versions of the knowledge base: draft one, try it on a share of sessions, promote it, roll back.

import { path } from "../../shared/client.js";
import { status, words } from "../../shared/codes.js";
import { field } from "../../shared/dialog.js";
import { h } from "../../shared/dom.js";
import { NONE, number, percent } from "../../shared/format.js";
import { t } from "../../shared/language.js";
import { api, may } from "../../staff/account.js";
import { link } from "../../staff/address.js";
import { rowActions, table } from "../../staff/layout.js";
import { live } from "../../staff/live.js";
import { askingButton, shareField } from "../../staff/questions.js";

/** @import { KnowledgeVersions, KnowledgeVersions_Version } from "api" */

/** @type {import("../../shared/codes.js").Codes} */
const STATES = {
  live: [t("Live"), "good"],
  canary: [t("Canary"), "warn"],
  previous: [t("Previous")],
  draft: [t("Draft"), "info"],
};

const HEADINGS = [t("Version"), t("State"), t("Sessions"), t("Answered"), t("Handed off"), t("Rating|average"), ""];

/** @param {KnowledgeVersions_Version} version */
export function versionLabel({ name, state }) {
  return `${name} · ${words(STATES, state)}`;
}

/** @type {import("../../staff/types.js").View} */
export function versions() {
  /**
   * @param {KnowledgeVersions} list
   * @param {() => Promise<void>} refresh
   */
  const draw = ({ versions: all }, refresh) => {
    const has = (/** @type {string} */ wanted) => all.some(({ state }) => state === wanted);
    const draft = askingButton(
      { title: t("New draft"), look: "primary" },
      () =>
        field(t("Name"), h("input", { name: "name", required: true }), t("It starts as a copy of the live version.")),
      ({ name = "" }) => api.post(path`/v1/staff/kb/versions/${name}`).then(refresh),
    );
    const effect = has("canary") ? t("The canary stops.") : t("The previous version goes live again.");
    const rollBack = askingButton(
      { title: t("Roll back"), look: "danger" },
      () => h("p", {}, effect),
      () => api.post("/v1/staff/kb/rollback").then(refresh),
    );
    return [
      may("admin") && rowActions((has("canary") || has("previous")) && rollBack, draft),
      table(
        HEADINGS,
        all.map((one) => row(one, refresh)),
      ),
    ];
  };
  return live(() => api.get("/v1/staff/kb/versions"), draw);
}

/**
 * @param {KnowledgeVersions_Version} version
 * @param {() => Promise<void>} refresh
 */
function row({ name, state, percent: share, sessions, answerRate, handoffRate, rating, ratings }, refresh) {
  const address = path`/v1/staff/kb/versions/${name}`;
  const steps = [
    askingButton(
      { title: t("Canary"), look: "small" },
      () => shareField(share || 10),
      (query) => api.post(`${address}/canary`, {}, query).then(refresh),
    ),
    askingButton(
      { title: t("Promote"), look: "small" },
      () => h("p", {}, t("Every session will use {name}.", { name })),
      () => api.post(`${address}/promote`).then(refresh),
    ),
    askingButton(
      { title: t("Discard"), look: "small danger" },
      () => h("p", {}, t("{name} is deleted for good.", { name })),
      () => api.delete(address).then(refresh),
    ),
  ];
  return [
    h("a", { href: link("knowledge", [], { version: name }) }, name),
    h("span", {}, status(STATES, state), state === "canary" && ` ${share}%`),
    number(sessions),
    percent(answerRate),
    percent(handoffRate),
    rating === undefined ? NONE : `${number(rating, 1)} (${ratings})`,
    may("admin") && state !== "live" && rowActions(steps),
  ];
}
