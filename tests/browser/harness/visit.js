// One test's browser windows. A script error or a breach of the pages' policy in any of them fails the test.

import assert from "node:assert/strict";
import { setTimeout } from "node:timers/promises";

import { Chat } from "./chat-page.js";
import { secret } from "./shop.js";

/** @import { Browser, BrowserContext, BrowserContextOptions } from "playwright-core" */
/** @typedef {(visit: Visit) => Promise<void>} Test */

const PATIENCE_MS = 90_000;

export class Visit {
  /** @type {BrowserContext[]} */
  #windows = [];
  /** @type {string[]} */
  #faults = [];
  #browser;

  /**
   * @param {Browser} browser
   * @param {import("./shop.js").Shop} shop
   */
  constructor(browser, shop) {
    this.#browser = browser;
    this.shop = shop;
  }

  /** @param {Test} test */
  async during(test) {
    try {
      await test(this);
      assert.deepEqual(this.#faults, []);
    } catch (error) {
      for (const page of this.#windows.flatMap((context) => context.pages())) {
        console.error(`${page.url()}\n${await page.locator("body").innerText()}\n`);
      }
      console.error(this.#faults);
      throw error;
    } finally {
      await Promise.all(this.#windows.map((context) => context.close()));
    }
  }

  /**
   * @param {string} url
   * @param {BrowserContextOptions} [options]
   */
  async open(url, options) {
    const context = await this.#browser.newContext({ locale: "en-GB", reducedMotion: "reduce", ...options });
    this.#windows.push(context);
    context.setDefaultTimeout(PATIENCE_MS);
    context.on("weberror", (fault) => this.#faults.push(String(fault.error().stack)));
    context.on(
      "console",
      (line) => /(script|style|img|connect|default)-src/.test(line.text()) && this.#faults.push(line.text()),
    );
    const page = await context.newPage();
    await page.goto(url);
    return page;
  }

  /**
   * A new demo shopper, on the chat page.
   * @param {BrowserContextOptions} [options]
   */
  async shopper(options) {
    const page = await this.open(this.shop.origin, options);
    const chat = new Chat(page);
    await chat.input.waitFor();
    /** @type {{ token: string, customerId: string, orders: Record<string, string> }} */
    const customer = JSON.parse(await page.evaluate(() => localStorage["floorwalker.demo-customer"]));
    return { page, chat, ...customer };
  }

  /**
   * A new member of staff, signed in to the workbench.
   * @param {"agent" | "approver" | "admin"} role
   */
  async staff(role) {
    const [name, password] = [`${role}-${secret().slice(0, 6)}`, secret()];
    await this.shop.call(this.shop.staffKey, "/v1/staff/accounts", { name, password, role });
    const page = await this.open(`${this.shop.origin}/staff`);
    await page.getByLabel("Name").fill(name);
    await page.getByLabel("Password").fill(password);
    await page.keyboard.press("Enter");
    const menu = page.getByRole("navigation", { name: "Sections" });
    await menu.waitFor();
    return { page, menu, name };
  }
}

/**
 * Has the server seem to describe itself otherwise, from the next load on.
 * @param {import("playwright-core").Page} page
 * @param {(site: any) => object} changes
 */
export function describeSite(page, changes) {
  return page.route("**/web/site.json", async (route) => {
    const site = await (await route.fetch()).json();
    await route.fulfill({ json: { ...site, ...changes(site) } });
  });
}

/**
 * Tries until the check passes, for what no element announces.
 * @param {() => Promise<unknown>} check
 */
export async function eventually(check) {
  for (const deadline = Date.now() + PATIENCE_MS; ; await setTimeout(200)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}
