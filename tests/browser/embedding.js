// The chat on another site's page.

import assert from "node:assert/strict";

import { Chat } from "./harness/chat-page.js";
import { pageWithLauncher } from "./harness/storefront.js";

/** @import { Test } from "./harness/visit.js" */

/** @type {Test} */
export async function aShopEmbedsTheChatAndRenewsItsToken(visit) {
  const { origin, storefront, call, gatewayKey } = visit.shop;
  const { customerId, orders } = await call("", "/v1/demo/customers", {});
  const { token } = await call(gatewayKey, "/v1/tokens", { customerId });
  const tokens = [token.replace(/[^.]+$/, "stale")];
  storefront.routes.set("/", () => pageWithLauncher(origin));
  storefront.routes.set("/token", () => JSON.stringify({ token: tokens.shift() ?? token }));

  const page = await visit.open(storefront.origin);
  const launcher = page.getByRole("button", { name: "Customer service" });
  await launcher.press("Enter");
  const chat = new Chat(page.frameLocator("iframe"));
  await chat.input.waitFor();
  await (await chat.say("Where is my keyboard?")).getByText(`Order ${orders.inTransit}`, { exact: true }).waitFor();
  assert.equal(tokens.length, 0);

  await chat.input.press("Escape");
  await page.locator("iframe").waitFor({ state: "hidden" });
  assert.ok(await launcher.evaluate((button) => button.matches(":focus")));
}

/** @type {Test} */
export async function onlyAListedOriginFramesTheChatAndNoneTheWorkbench(visit) {
  const { origin, storefront, stranger } = visit.shop;
  for (const [site, path] of /** @type {const} */ ([
    [stranger, "/"],
    [storefront, "/staff"],
  ])) {
    site.routes.set("/framed", () => `<iframe src="${origin}${path}"></iframe>`);
    const page = await visit.open("about:blank");
    const refusal = page.waitForEvent("requestfailed", (request) => request.url() === origin + path);
    await page.goto(`${site.origin}/framed`);
    assert.equal((await refusal).failure()?.errorText, "net::ERR_BLOCKED_BY_RESPONSE");
  }
}
