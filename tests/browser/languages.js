// The pages' languages follow from their catalogues.

import assert from "node:assert/strict";

import { pageWithLauncher } from "./harness/storefront.js";
import { describeSite } from "./harness/visit.js";

/** @import { Test } from "./harness/visit.js" */

/** @type {Test} */
export async function theLanguageSwitchOutlastsAReloadAndWordsARefusal(visit) {
  const page = await visit.open(`${visit.shop.origin}/staff?lang=zh_TW`);
  await page.getByLabel("账号").fill("nobody");
  await page.getByLabel(/^密码/).fill("not the password");
  await page.getByRole("button", { name: "登录" }).click();
  await page
    .getByRole("alert")
    .getByText(/^登录信息无效或已过期（.+）$/)
    .waitFor();
  assert.equal(await page.locator("html").getAttribute("lang"), "zh-Hans");

  await page.getByRole("button", { name: "English" }).click();
  await page.getByRole("button", { name: "中文" }).click();
  await page.getByRole("button", { name: "English" }).waitFor();
  await page.reload();
  await page.getByRole("heading", { name: "登录客服工作台" }).waitFor();
}

/** @type {Test} */
export async function aThirdLanguageIsOneCatalogue(visit) {
  const { page, chat } = await visit.shopper({ locale: "pl-PL" });
  const phrases = {
    "Type a message": "Napisz wiadomość",
    "{count} of 5": {
      one: "{count} gwiazdka",
      few: "{count} gwiazdki",
      many: "{count} gwiazdek",
      other: "{count} gwiazdki",
    },
  };
  await describeSite(page, ({ languages }) => ({ languages: { ...languages, pl: "Polski" } }));
  await page.route("**/web/languages/pl.json", (route) =>
    route.fulfill({ json: { name: "Polski", tag: "pl", phrases } }),
  );
  await page.reload();
  await page.getByPlaceholder("Napisz wiadomość").waitFor();
  await page.getByText(/^8999\s¥$/).waitFor();
  await chat.say("Where is my keyboard?");
  await page.getByRole("button", { name: "End chat" }).click();
  const stars = await page.getByRole("radio").evaluateAll((inputs) => inputs.map((input) => input.ariaLabel));
  assert.deepEqual(stars, ["1 gwiazdka", "2 gwiazdki", "3 gwiazdki", "4 gwiazdki", "5 gwiazdek"]);

  await page.keyboard.press("Escape");
  await page.getByLabel("Language").selectOption({ label: "中文" });
  await page.getByPlaceholder("请输入消息").waitFor();
}

/** @type {Test} */
export async function theLauncherIsNamedInTheLanguageOfTheShopsPage(visit) {
  const { origin, storefront } = visit.shop;
  for (const [tag, name] of Object.entries({ "zh-CN": "在线客服", fr: "Customer service" })) {
    storefront.routes.set("/named", () => pageWithLauncher(origin).replace('lang="en"', `lang="${tag}"`));
    const page = await visit.open(`${storefront.origin}/named`);
    await page.getByRole("button", { name }).waitFor();
  }
}
