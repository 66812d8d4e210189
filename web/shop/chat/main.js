// What a shop adds to the chat page.

import { replyCards } from "../shared/cards.js";
import { DemoFrame } from "./demo-frame.js";
import { PhotoTray } from "./photos.js";

/** @type {import("../../chat/types.js").Extension} */
export const parts = {
  replyCards,
  tray: (client) => new PhotoTray(client),
  demoFrame: (chat, client) => new DemoFrame(chat, client),
};
