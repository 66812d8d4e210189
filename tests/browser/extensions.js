// The pages of an application that is not a shop.

import assert from "node:assert/strict";

import { describeSite } from "./harness/visit.js";

/** @import { Page } from "playwright-core" */
/** @import { Test } from "./harness/visit.js" */

/** @type {Test} */
export async function withoutAnExtensionNothingOfAShopIsLoaded(visit) {
  /** @type {string[]} */
  const ofAShop = [];
  const reloadWithout = async (/** @type {Page} */ page) => {
    await describeSite(page, () => ({ extension: null }));
    const address = page.url();
    await page.goto("about:blank");
    page.on(
      "request",
      (request) => /\/(shop|orders|tickets|tasks)\b/.test(request.url()) && ofAShop.push(request.url()),
    );
    await page.goto(address);
  };
  const { page, chat, customerId } = await visit.shopper();
  await reloadWithout(page);
  await chat.say("Where is my keyboard?");
  await chat.say("I want to talk to a person");
  assert.equal(await page.locator(".card, .panel, input[type=file]").count(), 0);

  const staff = await visit.staff("admin");
  await reloadWithout(staff.page);
  await staff.page.getByRole("link", { name: customerId }).click();
  await staff.page.getByRole("log").getByText("Where is my keyboard?").waitFor();
  const sections = await staff.menu.getByRole("link").evaluateAll((links) => links.map((a) => a.getAttribute("href")));
  assert.deepEqual(sections, ["#/queue", "#/agents", "#/accounts", "#/audit"]);
  assert.deepEqual(ofAShop, []);
}
