// What is around every section: the menu, the counts of waiting work, and one's own account.

import { words } from "../shared/codes.js";
import { ask, field } from "../shared/dialog.js";
import { fill, h } from "../shared/dom.js";
import { icon } from "../shared/icons.js";
import { languageSwitch, t } from "../shared/language.js";
import { site } from "../shared/site.js";
import { action, brand, iconButton, toast } from "../shared/widgets.js";
import { api, begin, forget, may, me } from "./account.js";
import { link } from "./address.js";
import { ROLES } from "./codes.js";
import { dutySwitch, leaveDuty } from "./duty.js";
import { repeat } from "./live.js";
import { router } from "./router.js";
import { SECTIONS } from "./sections.js";
import { newPasswordField } from "./views/accounts.js";
import { TO_DECIDE } from "./views/approvals.js";

/** @import { CaseList, TaskList, TicketList } from "api" */

const COUNT_EVERY_MS = 5000;
const MOST_COUNTED = 99;

export function workbench() {
  /** @type {Record<string, HTMLElement>} */
  const counts = Object.fromEntries(
    ["queue", "approvals", "tasks"].map((name) => [name, h("span", { class: "count" })]),
  );
  const entries = Object.entries(SECTIONS)
    .filter(([, { role }]) => may(role))
    .map(([name, section]) =>
      h("a", { href: link(name), onclick: () => showMenu(false) }, icon(section.icon), section.title, counts[name]),
    );
  const menu = h("nav", { class: "menu", "aria-label": t("Sections", "功能") }, entries);
  const opener = iconButton("menu", t("Menu", "菜单"), () => showMenu(opener.getAttribute("aria-expanded") !== "true"));
  /** @param {boolean} open */
  const showMenu = (open) => opener.setAttribute("aria-expanded", String(open));
  showMenu(false);
  void repeat(COUNT_EVERY_MS, () => countWork(counts));
  const bar = h(
    "header",
    { class: "sidebar" },
    h("div", { class: "row" }, brand(), opener),
    h("div", { class: "drawer" }, menu, ownAccount()),
  );
  return h("div", { class: "workbench" }, bar, router());
}

/** @param {Record<string, HTMLElement>} counts */
async function countWork(counts) {
  /** @type {[CaseList, TicketList, TaskList]} */
  const [{ waiting }, { tickets }, tasks] = await Promise.all([
    api.get("/v1/staff/cases"),
    site.shop ? api.get("/v1/staff/tickets", { state: TO_DECIDE, limit: MOST_COUNTED + 1 }) : { tickets: [] },
    site.shop ? api.get("/v1/staff/tasks") : { waiting: 0 },
  ]);
  /** @type {Record<string, number>} */
  const found = { queue: waiting, approvals: tickets.length, tasks: tasks.waiting };
  for (const [name, element] of Object.entries(counts)) {
    const count = found[name] ?? 0;
    fill(element, count > MOST_COUNTED ? `${MOST_COUNTED}+` : count > 0 && count);
  }
  document.title = `${waiting > 0 ? `(${waiting}) ` : ""}${t("Workbench", "客服工作台")}`;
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
    h("button", { class: "quiet", onclick: changePassword }, t("Change password", "修改密码")),
    languageSwitch(),
    action(t("Sign out", "退出登录"), signOut, "quiet"),
  );
}

function changePassword() {
  const old = h("input", { name: "oldPassword", type: "password", required: true, autocomplete: "current-password" });
  const fields = [field(t("Present password", "当前密码"), old), newPasswordField("newPassword")];
  ask({ title: t("Change password", "修改密码"), fields }, async (values) => {
    begin(await api.post("/v1/staff/me/password", values));
    toast(t("Your password has been changed.", "密码已修改。"));
  });
}
