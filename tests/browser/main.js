// The pages in a real Chromium, against one `floorwalker up --demo`. An argument picks tests by part of their names.

import { test } from "node:test";

import * as approvals from "./approvals.js";
import * as chat from "./chat.js";
import * as consent from "./consent.js";
import * as embedding from "./embedding.js";
import * as extensions from "./extensions.js";
import { launchChromium } from "./harness/chromium.js";
import { startShop } from "./harness/shop.js";
import { Visit } from "./harness/visit.js";
import * as journeys from "./journeys.js";
import * as languages from "./languages.js";
import * as safety from "./safety.js";
import * as visitors from "./visitors.js";
import * as workbench from "./workbench.js";

const TESTS = {
  ...journeys,
  ...approvals,
  ...chat,
  ...consent,
  ...embedding,
  ...visitors,
  ...safety,
  ...workbench,
  ...languages,
  ...extensions,
};
const chosen = Object.entries(TESTS).filter(([name]) => name.includes(process.argv[2] ?? ""));

await test("the pages", async (suite) => {
  const browser = await launchChromium();
  suite.after(() => browser.close());
  const shop = await startShop();
  suite.after(shop.stop);
  for (const [name, run] of chosen) {
    await suite.test(name, () => new Visit(browser, shop).during(run));
  }
});
