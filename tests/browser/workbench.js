// The workbench's other sections.

import assert from "node:assert/strict";

import { eventually } from "./harness/visit.js";

/** @import { Page } from "playwright-core" */
/** @import { Test } from "./harness/visit.js" */

/**
 * Presses a button that asks, fills in its dialog, and confirms.
 * @param {Page} page
 * @param {import("playwright-core").Locator} button
 * @param {Record<string, string>} answers By label.
 */
async function answer(page, button, answers = {}) {
  await button.click();
  const dialog = page.getByRole("dialog");
  for (const [label, value] of Object.entries(answers)) await dialog.getByLabel(new RegExp(`^${label}`)).fill(value);
  await dialog.getByRole("button").last().click();
  await dialog.waitFor({ state: "detached" });
}

/** @type {Test} */
export async function everySectionThatARoleSeesLoads(visit) {
  /** @type {Record<string, number>} */
  const seen = {};
  for (const role of /** @type {const} */ (["agent", "admin"])) {
    const { page, menu } = await visit.staff(role);
    const links = await menu.getByRole("link").all();
    seen[role] = links.length;
    for (const link of links) {
      await link.click();
      await link.and(page.locator("[aria-current]")).waitFor();
      await page.locator(".loading").first().waitFor({ state: "detached" });
      assert.deepEqual(await page.getByRole("alert").allInnerTexts(), [], page.url());
    }
  }
  assert.deepEqual(seen, { agent: 7, admin: 11 });
}

/** @type {Test} */
export async function theBannersLinkSignsInAndKnowledgeIsTriedAndRolledBack(visit) {
  const page = await visit.open(visit.shop.banner.match(/http\S+#name=\S+/)?.[0] ?? assert.fail(visit.shop.banner));
  const button = (/** @type {string} */ name) => page.getByRole("button", { name, exact: true });
  await page.getByRole("link", { name: "Knowledge" }).click();
  assert.doesNotMatch(page.url(), /password/);
  await page.getByRole("link", { name: "Versions" }).click();
  await answer(page, button("New draft"), { Name: "winter" });
  await page.getByRole("link", { name: "winter" }).click();

  await button("Add a document").click();
  const text = "# Gift wrapping\n\nWe wrap any present for free in December.\n";
  await page
    .getByLabel(/^File/)
    .setInputFiles({ name: "wrapping.md", mimeType: "text/markdown", buffer: Buffer.from(text) });
  await button("Add").click();
  await page.getByRole("row", { name: "wrapping.md" }).getByText("In force").waitFor();

  await page.getByRole("link", { name: "Versions" }).click();
  const winter = page.getByRole("row", { name: "winter" });
  await answer(page, winter.getByRole("button", { name: "Canary" }), { Share: "25" });
  await winter.getByText("25%").waitFor();
  await answer(page, button("Roll back"));
  await winter.getByText("Draft").waitFor();
  await page.getByRole("link", { name: "Audit trail" }).click();
  await page.getByRole("row", { name: /demo.*rollback/ }).waitFor();

  await button("Sign out").click();
  await button("Sign in").waitFor();
}

/** @type {Test} */
export async function accuracyIsShownOnlyOnceMessagesAreReviewed(visit) {
  const { chat } = await visit.shopper();
  await chat.say("Do you have any vouchers for me?");
  const { page, menu } = await visit.staff("admin");
  const accuracy = page.locator("section", { has: page.getByRole("heading", { name: "Intent accuracy" }) });
  await menu.getByRole("link", { name: "Dashboard" }).click();
  await accuracy.getByText("No data").waitFor();

  await menu.getByRole("link", { name: "Review list" }).click();
  const sampled = page.getByRole("article").filter({ hasText: "Random sample" }).first();
  await eventually(async () => {
    await page.getByRole("button", { name: "Draw a random sample" }).click();
    await sampled.waitFor({ timeout: 5000 });
  });
  await sampled.getByRole("button", { name: "Correct…" }).click();
  await page.getByLabel("What it means").selectOption("invoice.request");
  await page.getByRole("button", { name: "Save" }).click();
  await page.getByRole("dialog").waitFor({ state: "detached" });

  await menu.getByRole("link", { name: "Dashboard" }).click();
  await accuracy.getByText("Missed").waitFor();
  assert.equal(await accuracy.locator(".figure").innerText(), "0%");
  assert.equal(await accuracy.locator("svg circle").count(), 1);
}

/** @type {Test} */
export async function aPasswordResetFromAStalePageLeavesTheRoleAlone(visit) {
  const { call, staffKey } = visit.shop;
  const { name } = await visit.staff("admin");
  const { page, menu } = await visit.staff("admin");
  await menu.getByRole("link", { name: "Staff" }).click();
  const [row, dialog] = [page.getByRole("row", { name }), page.getByRole("dialog")];
  await row.getByRole("button", { name: "Reset password" }).click();
  await call(staffKey, `/v1/staff/accounts/${name}`, { role: "agent" });
  const password = "a brand new password";
  await dialog.getByLabel(/^New password/).fill(password);
  await dialog.getByRole("button", { name: "Reset password" }).click();
  await dialog.waitFor({ state: "detached" });
  assert.equal((await call("", "/v1/staff/sign-in", { name, password })).account.role, "agent");

  await row.getByRole("button", { name: "Change role" }).click();
  assert.equal(await dialog.getByLabel("Role").inputValue(), "");
  await dialog.getByLabel("Role").selectOption("approver");
  await dialog.getByRole("button", { name: "Change role" }).click();
  await row.getByText("Approver", { exact: true }).waitFor();
}

/** @type {Test} */
export async function aTaskIsCountedAndDoneCoversOnlyWhatWasRead(visit) {
  const { chat, orders } = await visit.shopper();
  await chat.say("Add a note to my backpack order: ring twice");
  await (await chat.say("yes")).getByText("The warehouse doesn't know yet").waitFor();
  const { page, menu, name } = await visit.staff("agent");
  await menu.getByRole("link", { name: /^Tasks\s*\d+/ }).click();
  const item = page.getByRole("link", { name: `Order ${orders.unshipped}` });
  await item.click();
  await page.getByText("(none) → ring twice").waitFor();

  await chat.say("Cancel my backpack order");
  await chat.say("yes");
  await item.getByText("Cancelled").waitFor();
  await page.getByRole("button", { name: "Mark as done" }).click();
  await item.getByText("New note").waitFor({ state: "detached" });
  await item.click();
  await answer(page, page.getByRole("button", { name: "Too late" }));
  await item.waitFor({ state: "detached" });
  await chat.log.getByText("had shipped before your cancellation").waitFor();
  const { actions } = await visit.shop.call(
    visit.shop.staffKey,
    `/v1/staff/audit?staff=${name}&subject=${orders.unshipped}`,
  );
  assert.deepEqual(
    actions.map((/** @type {{ action: string }} */ { action }) => action),
    ["task.too_late", "task.done"],
  );
}
