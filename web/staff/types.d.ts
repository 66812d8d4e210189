import type { Case, Reply } from "api";

import type { Codes } from "../shared/codes.js";
import type { Child } from "../shared/dom.js";
import type { IconName } from "../shared/icons.js";
import type { Cards } from "../shared/reply.js";
import type { Role } from "./account.js";
import type { Address } from "./address.js";

/** The signal fires when the view goes. */
export type View = (route: Address & { signal: AbortSignal }) => Child;

export interface Section {
  title: string;
  icon: IconName;
  /** The least that sees it. */
  role: Role;
  view: View;
  /** Stays beside the view, which shows the item chosen in it. */
  list?: View;
  /** How much work waits in it. It need not count beyond `limit`. */
  count?: (limit: number) => Promise<number>;
}

/** What an application may add to the workbench. */
export interface Extension {
  /** They follow the queue in the menu. */
  sections: Record<string, Section>;
  handoffReasons: Codes;
  replyCards: (reply: Reply) => Cards;
  /** The ids of what a case is about. Its briefing has a card for each. */
  subjectsOf: (one: Case) => string[];
  subjectCard: (id: string) => HTMLElement | null;
  conversationLink: (conversation: { customerId: string; sessionId: string }) => HTMLElement | null;
}
