// What is around every section: the menu, the counts of waiting work, and one's own account.

import { words } from "../shared/codes.js";
import { ask, field } from "../shared/dialog.js";
import { fill, h } from "../shared/dom.js";
import { icon } from "../shared/icons.js";
import { languageSwitch, t } from "../shared/language.js";
import { action, brand, iconButton, toast } from "../shared/widgets.js";
import { api, begin, forget, may, me } from "./account.js";
import { link } from "./address.js";
import { ROLES } from "./codes.js";
import { dutySwitch, leaveDuty } from "./duty.js";
import { repeat } from "./live.js";
import { router } from "./router.js";
import { SECTIONS } from "./sections.js";
import { newPasswordField } from "./views/accounts.js";

const COUNT_EVERY_MS = 5000;
const MOST_COUNTED = 99;

export function workbench() {
  const sections = Object.entries(SECTIONS)
    .filter(([, { role }]) => may(role))
    .map(([name, section]) => ({ ...section, name, badge: section.count && h("span", { class: "count" }) }));
  const entries = sections.map((section) =>
    h(
      "a",
      { href: link(section.name), onclick: () => showMenu(false) },
      icon(section.icon),
      section.title,
      section.badge,
    ),
  );
  const menu = h("nav", { class: "menu", "aria-label": t("Sections") }, entries);
  const opener = iconButton("menu", t("Menu"), () => showMenu(opener.getAttribute("aria-expanded") !== "true"));
  /** @param {boolean} open */
  const showMenu = (open) => opener.setAttribute("aria-expanded", String(open));
  showMenu(false);
  void repeat(COUNT_EVERY_MS, () => Promise.allSettled(sections.map(showCount)));
  const bar = h(
    "header",
    { class: "sidebar" },
    h("div", { class: "row" }, brand(), opener),
    h("div", { class: "drawer" }, menu, ownAccount()),
  );
  return h("div", { class: "workbench" }, bar, router());
}

/** @param {import("./types.js").Section & { name: string, badge?: HTMLElement }} section */
async function showCount({ name, count, badge }) {
  if (!count || !badge) return;
  const waiting = await count(MOST_COUNTED + 1);
  fill(badge, waiting > MOST_COUNTED ? `${MOST_COUNTED}+` : waiting > 0 && waiting);
  if (name === "queue") document.title = `${waiting > 0 ? `(${waiting}) ` : ""}${t("Workbench")}`;
}

function ownAccount() {
  const signOut = async () => {
    await leaveDuty();
    await api.post("/v1/staff/sign-out");
    forget();
  };
  return h(
    "div",
    { class: "own-account" },
    h(
      "div",
      { class: "row between" },
      h("strong", { class: "clipped" }, me().name),
      h("span", { class: "muted" }, words(ROLES, me().role)),
    ),
    dutySwitch(),
    h("button", { class: "quiet", onclick: changePassword }, t("Change password")),
    languageSwitch(),
    action(t("Sign out"), signOut, "quiet"),
  );
}

function changePassword() {
  const old = h("input", { name: "oldPassword", type: "password", required: true, autocomplete: "current-password" });
  const fields = [field(t("Present password"), old), newPasswordField("newPassword")];
  ask({ title: t("Change password"), fields }, async (values) => {
    begin(await api.post("/v1/staff/me/password", values));
    toast(t("Your password has been changed."));
  });
}
