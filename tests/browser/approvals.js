// Staff see the amount before they agree to it.

import assert from "node:assert/strict";

/** @import { Test } from "./harness/visit.js" */

/** @type {Test} */
export async function aRefundInsteadShowsItsAmountAndTheSecondApproverIsTold(visit) {
  const { orders } = await visit.shopper();
  const missing = { requestId: "r", orderId: orders.expensive, kind: "missing", reason: "missing" };
  const { id } = await visit.shop.call(visit.shop.staffKey, "/v1/staff/tickets", missing);
  const startApproving = async () => {
    const { page, menu, name } = await visit.staff("approver");
    await menu.getByRole("link", { name: "Approvals" }).click();
    await page.getByRole("link", { name: id }).first().click();
    await page.locator(".item-head").getByRole("button", { name: "Approve" }).click();
    const dialog = page.getByRole("dialog");
    await dialog.getByLabel("Refund the items instead, for ¥8,999").check();
    return { page, dialog, name };
  };
  const [first, second] = [await startApproving(), await startApproving()];

  await first.dialog.getByRole("button", { name: "Approve" }).click();
  await first.page.locator(".item-head").getByText("Refunded").waitFor();
  assert.equal(await first.page.locator(".figure").innerText(), "¥8,999");
  await second.dialog.getByRole("button", { name: "Approve" }).click();
  await second.dialog.getByRole("alert").getByText(`${first.name} has already taken this step`).waitFor();
}

/** @type {Test} */
export async function eachStepSaysWhetherItPays(visit) {
  const { orders } = await visit.shopper();
  const { page } = await visit.staff("approver");
  const faulty = { requestId: "r", orderId: orders.defective, kind: "return", reason: "defect" };
  const { id } = await visit.shop.call(visit.shop.staffKey, "/v1/staff/tickets", faulty);
  await page.goto(`${visit.shop.origin}/staff#/approvals/${id}`);
  const dialog = page.getByRole("dialog");
  /** @param {string} name */
  const warningsOf = async (name) => {
    await page.locator(".item-head").getByRole("button", { name }).click();
    return dialog.locator("p:not(:empty)").allInnerTexts();
  };

  assert.deepEqual(await warningsOf("Reject"), []);
  assert.equal(await dialog.getByLabel(/^Why/).getAttribute("required"), "");
  await page.keyboard.press("Escape");
  assert.deepEqual(await warningsOf("Approve"), ["¥399 is refunded once the goods are back."]);
  await dialog.getByRole("button", { name: "Approve" }).click();
  assert.deepEqual(await warningsOf("Goods received"), ["This pays ¥399 back to the shopper."]);
}
