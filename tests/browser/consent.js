// A page sends consent only for a proposal that its shopper had in front of them.

import assert from "node:assert/strict";
import { EventEmitter, once } from "node:events";

import { Chat } from "./harness/chat-page.js";

/** @import { Test, Visit } from "./harness/visit.js" */

/**
 * A shopper whose unshipped order can be read from the server.
 * @param {Visit} visit
 */
async function shopper(visit) {
  const opened = await visit.shopper();
  const order = () => visit.shop.call(opened.token, `/v1/orders/${opened.orders.unshipped}`);
  return { ...opened, order };
}

/** @type {Test} */
export async function aYesInOneTabDoesNotConsentToAnothersProposal(visit) {
  const { page, chat, order } = await shopper(visit);
  await chat.say("change my address");
  const otherTab = await page.context().newPage();
  await otherTab.goto(page.url());
  const other = new Chat(otherTab);
  await other.log.getByText("What is the new one?").waitFor();
  await other.say("cancel my order");

  await (await chat.say("yes")).getByText("Shall I cancel it?").waitFor();
  assert.equal((await order()).status, "paid");
  await chat.say("yes");
  assert.equal((await order()).status, "cancelled");
}

/** @type {Test} */
export async function anOkIsNoConsentToAReplyThatWasLostOrCameWhileTyping(visit) {
  const { page, chat, order } = await shopper(visit);
  await page.route("**/v1/chat/stream", async (route) => {
    await route.fetch();
    await route.abort();
  });
  await chat.say("cancel my order");
  await page.unrouteAll();
  await (await chat.say("ok")).getByText("Shall I cancel it?").waitFor();
  assert.equal((await order()).status, "paid");

  await chat.tap("Not now");
  const typing = new EventEmitter();
  const began = once(typing, "began");
  await page.route("**/v1/chat/stream", (route) => began.then(() => route.continue()), { times: 1 });
  await chat.answerTo(async () => {
    await chat.input.fill("cancel my order");
    await chat.input.press("Enter");
    await chat.input.pressSequentially("o");
    typing.emit("began");
  });
  await chat.input.pressSequentially("k");
  await (await chat.answerTo(() => chat.input.press("Enter"))).getByText("Shall I cancel it?").waitFor();
  assert.equal((await order()).status, "paid");
}

/** @type {Test} */
export async function aDoubleTapDoesNotReachConfirm(visit) {
  const { page, chat } = await shopper(visit);
  await chat.say("buy the keyboard again");
  // With the page's clock stopped, the second tap is as quick as a finger's however slow the machine.
  await page.clock.install();
  await page.clock.pauseAt(Date.now() + 60_000);
  const terms = await chat.tap("Check out");
  const confirm = terms.getByRole("button", { name: "Confirm" });
  const exchanges = await chat.exchanges.count();
  await confirm.click({ force: true });
  assert.equal(await chat.exchanges.count(), exchanges);

  await page.clock.resume();
  await (await chat.tap("Confirm")).getByText("is placed").waitFor();
}

/** @type {Test} */
export async function aLostAnswerToConfirmIsNotCalledUnsent(visit) {
  const { page, chat, order } = await shopper(visit);
  await chat.say("cancel my order");
  await chat.say("hmm, maybe");
  await page.route("**/v1/chat/stream", async (route) => {
    await route.fetch();
    await route.abort();
  });
  const answer = await chat.tap("Cancel the order");
  assert.match(await answer.innerText(), /^No answer came, so this may have gone through/);
  assert.equal((await order()).status, "cancelled");
  await page.unrouteAll();
  await answer.getByRole("button", { name: "Send again" }).click();
  await answer.getByText("is cancelled").waitFor();
}

/** @type {Test} */
export async function anAddressCanBeGivenInAForm(visit) {
  const { page, chat, order } = await shopper(visit);
  await chat.say("change my address");
  const form = page.getByRole("dialog");
  /** @param {Record<string, string>} values */
  const send = async (values) => {
    await chat.log.getByRole("button", { name: "Edit the address" }).click();
    for (const [label, value] of Object.entries(values)) await form.getByLabel(label).fill(value);
    return chat.answerTo(() => form.getByRole("button", { name: "Continue" }).click());
  };
  const refused = await send({ "Street and number": "Room 502", "Town or city": "Leeds", "State or county": "" });
  await refused.getByText("I need the full address").waitFor();

  await send({ "Street and number": "The Old Mill", "Flat, floor or building": "Room 502", Postcode: "LS1 4AB" });
  await chat.tap("Confirm");
  assert.match((await order()).address, /The Old Mill, Room 502, Leeds, LS1 4AB/);
}
