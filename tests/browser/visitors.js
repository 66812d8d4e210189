// One browser, and one visitor after another.

import assert from "node:assert/strict";

import { Chat } from "./harness/chat-page.js";
import { pageWithLauncher } from "./harness/storefront.js";
import { eventually } from "./harness/visit.js";

/** @import { Test, Visit } from "./harness/visit.js" */

const QUESTION = "Where is my keyboard?";

/**
 * A shop's page on which Ann has asked about her order. `site.visitor` is who the shop says is there.
 * @param {Visit} visit
 */
async function afterAnn(visit) {
  const { origin, storefront, call, gatewayKey } = visit.shop;
  const [ann, bo] = await Promise.all([call("", "/v1/demo/customers", {}), call("", "/v1/demo/customers", {})]);
  /** @type {{ visitor?: { customerId?: string }, asked: number }} */
  const site = { visitor: ann, asked: 0 };
  storefront.routes.set("/", () => pageWithLauncher(origin));
  storefront.routes.set("/token", async () => {
    site.asked++;
    return site.visitor
      ? JSON.stringify(await call(gatewayKey, "/v1/tokens", { customerId: site.visitor.customerId }))
      : "";
  });
  const page = await visit.open(storefront.origin);
  const launcher = page.getByRole("button", { name: "Customer service" });
  const frame = page.frameLocator("iframe");
  const chat = new Chat(frame);
  await launcher.click();
  await (await chat.say(QUESTION)).getByText(ann.orders.inTransit).first().waitFor();

  const stored = () => frame.locator("html").evaluate(() => JSON.stringify([localStorage, sessionStorage]));
  const session = await frame.locator("html").evaluate(() => JSON.parse(localStorage["floorwalker.session"]));
  const annIsGone = () =>
    eventually(async () => {
      await frame.locator(".chat").waitFor({ state: "attached" });
      const left = (await frame.locator("body").textContent()) + (await stored());
      for (const trace of [QUESTION, ann.orders.inTransit, ann.customerId, session])
        assert.ok(!left.includes(trace), trace);
    });
  return { page, launcher, frame, chat, site, ann, bo, annIsGone };
}

/** @type {Test} */
export async function openingTheChatAfterASignOutShowsNothingOfTheLastCustomer(visit) {
  const { launcher, frame, chat, site, ann, annIsGone } = await afterAnn(visit);
  await chat.input.fill("a draft");
  await launcher.click();
  await launcher.click();
  await chat.log.getByText(ann.orders.inTransit).first().waitFor();
  assert.equal(await chat.input.inputValue(), "a draft");

  await launcher.click();
  site.visitor = {};
  await launcher.click();
  await annIsGone();
  assert.equal(await chat.input.inputValue(), "");
  await (await chat.say("Cancel my backpack order")).getByText(/sign in/).waitFor();

  // This shop makes a new guest each time that it is asked, and the conversation goes on all the same.
  await chat.say("Hello");
  assert.equal(await chat.exchanges.count(), 2);

  site.visitor = undefined;
  await launcher.click();
  await launcher.click();
  await frame.getByText("The shop did not sign you in.").waitFor();
  assert.equal(await chat.exchanges.count(), 0);
}

/** @type {Test} */
export async function anOpenChatFollowsAChangeOfAccountAndAGuestsSignIn(visit) {
  const { page, chat, site, bo, annIsGone } = await afterAnn(visit);
  await page.getByRole("heading", { name: "A shop" }).click();
  site.visitor = {};
  await chat.input.click();
  await annIsGone();
  await (await chat.say("Where is my order?")).getByText(/sign in/).waitFor();

  site.visitor = bo;
  // Chromium without a screen never takes the focus from a tab.
  await page.evaluate("dispatchEvent(new Event('focus'))");
  await chat.exchanges.waitFor({ state: "detached" });
  await (await chat.say(QUESTION)).getByText(bo.orders.inTransit).first().waitFor();
}

/** @type {Test} */
export async function theNextVisitorCannotAnswerTheLastCustomersProposal(visit) {
  const { chat, site, ann, bo, annIsGone } = await afterAnn(visit);
  await chat.say("Cancel my backpack order");
  await chat.input.fill("yes");
  site.visitor = bo;
  await chat.input.press("Enter");
  await annIsGone();
  await chat.input.waitFor();
  assert.equal(await chat.exchanges.count(), 0);
  assert.equal((await visit.shop.call(ann.token, `/v1/orders/${ann.orders.unshipped}`)).status, "paid");
}

/** @type {Test} */
export async function theChatIsHiddenWhileTheShopCannotSayWhoIsThere(visit) {
  const { page, launcher, frame, chat, ann } = await afterAnn(visit);
  await launcher.click();
  await page.route("**/token", (route) => route.fulfill({ status: 503 }));
  await launcher.click();
  const retry = frame.getByRole("button", { name: "Try again" });
  await retry.waitFor();
  assert.ok(!(await frame.locator("body").innerText()).includes(ann.orders.inTransit));
  await page.unroute("**/token");
  await launcher.click();
  await launcher.click();
  await chat.log.getByText(ann.orders.inTransit).first().waitFor();
  await retry.waitFor({ state: "detached" });
}

/** @type {Test} */
export async function theShopsResetClearsTheChatEvenWhereItWasNotOpened(visit) {
  const { page, launcher, frame, chat, site, bo, annIsGone } = await afterAnn(visit);
  await page.reload();
  await launcher.waitFor();
  const asked = site.asked;
  await page.evaluate("Floorwalker.reset()");
  await frame.getByText("The shop did not sign you in.").waitFor({ state: "attached" });
  await annIsGone();
  assert.equal(site.asked, asked);

  site.visitor = bo;
  await launcher.click();
  await (await chat.say(QUESTION)).getByText(bo.orders.inTransit).first().waitFor();
  site.visitor = {};
  await page.evaluate("Floorwalker.reset()");
  await chat.input.waitFor();
  assert.equal(await chat.exchanges.count(), 0);
}

/** @type {Test} */
export async function anotherCustomersLinkInTheSameWindowStartsAfresh(visit) {
  const { origin, call } = visit.shop;
  const [ann, bo] = await Promise.all([call("", "/v1/demo/customers", {}), call("", "/v1/demo/customers", {})]);
  const page = await visit.open(`${origin}/#token=${ann.token}`);
  const chat = new Chat(page);
  await chat.say("Where is my backpack?");
  await page.goto(`${origin}/#token=${bo.token}`);
  await chat.exchanges.waitFor({ state: "detached" });
  await (await chat.say(QUESTION)).getByText(bo.orders.inTransit).first().waitFor();
  assert.doesNotMatch(await page.evaluate(() => JSON.stringify(sessionStorage)), /backpack/);
}
