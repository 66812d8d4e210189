import type { Reply, SessionEvent } from "api";

import type { Client } from "../shared/client.js";
import type { Child } from "../shared/dom.js";
import type { Cards } from "../shared/reply.js";

/** Sends a message as the shopper. */
export type Say = (text: string) => void;

/** What an application may add to the chat page. */
export interface Extension {
  replyCards: (reply: Reply, say: Say) => Cards;
  tray?: (client: Client) => Tray;
  demoFrame: (chat: HTMLElement, client: Client) => DemoFrame;
}

/** Files that wait to go with the next message. */
export interface Tray {
  element: HTMLElement;
  /** Goes beside the composer's box. */
  picker: Child;
  add(files: FileList | null | undefined): void;
  /** Empties the tray, and gives the message's `attachments`. */
  take(): Promise<string[]>;
}

/** What surrounds the chat in a demo. */
export interface DemoFrame {
  element: HTMLElement;
  start?(sessionId: string, say: Say): void;
  replied?(reply: Reply, text: string): void;
  heard?(event: SessionEvent): void;
}
