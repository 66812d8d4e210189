// The chat page.

import { Client } from "../shared/client.js";
import { fill, h } from "../shared/dom.js";
import { icon } from "../shared/icons.js";
import { languageSwitch, t } from "../shared/language.js";
import { empty, failure, iconButton, loading } from "../shared/widgets.js";
import { Conversation } from "./conversation.js";
import { extension } from "./extension.js";
import { embedded, tellHost } from "./host.js";
import { identify } from "./identity.js";
import { rateAndEnd } from "./rating.js";
import { Session } from "./session.js";
import { welcome } from "./welcome.js";

const { title } = welcome;
const identity = identify();
const client = new Client(identity?.credentials);

const presence = h("p", { class: "presence", role: "status" });
const end = h("button", { class: "quiet", hidden: true }, t("End chat"));
const body = h("div", { class: "chat-body" });
const chat = h(
  "main",
  { class: "chat" },
  h(
    "header",
    {},
    h("span", { class: "avatar" }, icon("bell")),
    h("div", { class: "grows" }, h("h1", {}, title), presence),
    end,
    !identity?.demo && languageSwitch(),
    embedded && iconButton("close", t("Close"), () => tellHost("close")),
  ),
  body,
);
const demo = identity?.demo ? extension.demoFrame(chat, client) : undefined;

document.title = title;
document.body.prepend(demo?.element ?? chat);
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape" && !event.isComposing && !document.querySelector("dialog[open]")) tellHost("close");
});

if (identity) void start();
else fill(body, empty("chat", t("Open this chat from the shop"), t("The shop signs you in.")));

async function start() {
  fill(body, loading());
  try {
    // Until the visitor is known, what is in storage may be somebody else's.
    await identity?.credentials.token();
    const session = new Session(client);
    const finish = () => rateAndEnd(session, start);
    const history = await session.history();
    const unrecorded = await session.unrecorded(history);
    const conversation = new Conversation(session, {
      replied(reply, text) {
        end.hidden = false;
        if (reply.handoff?.caseId) showPresence("waiting");
        demo?.replied?.(reply, text);
      },
      heard(event) {
        if (event.kind !== "news") showPresence(PRESENCE_AFTER[event.kind], event.staff);
        tellHost("unread");
        demo?.heard?.(event);
      },
      wantsToRate: finish,
    });
    end.hidden = true;
    end.onclick = finish;
    demo?.start?.(session.id, (text) => conversation.say(text));
    conversation.resume(history, unrecorded);
    showPresence(history.caseState, history.staff);
    fill(body, conversation.element);
  } catch (error) {
    fill(body, failure(error, start));
  }
}

/** @type {Record<string, string>} */
const PRESENCE_AFTER = { joined: "claimed", message: "claimed", requeued: "waiting" };

/**
 * @param {string} [caseState]
 * @param {string} [staff]
 */
function showPresence(caseState = "", staff) {
  const words = {
    waiting: t("Waiting for a person"),
    claimed: t("{staff} is with you", { staff }),
  }[caseState];
  presence.dataset.state = caseState;
  fill(presence, words ?? t("Automated assistant"));
}
