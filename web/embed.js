// Puts the chat on a shop's page:
//   <script src="https://help.shop.example/embed.js" data-token-url="/chat-token" async></script>
// The shop calls window.Floorwalker?.reset() once a visitor has signed in or out.
// A classic script, because a module from another origin would need CORS.

(() => {
  const script = /** @type {HTMLScriptElement} */ (document.currentScript);
  const { tokenUrl, lang = document.documentElement.lang || navigator.language } = script.dataset;
  if (!tokenUrl) throw new Error("Floorwalker's script tag needs data-token-url.");
  const { origin } = new URL(script.src);
  /** @type {Record<string, string>} The server fills in each catalogue's `launcher`, by language code. */
  const labels = /* labels */ {};
  const label = labels[lang] ?? labels[lang.split(/[-_]/)[0] ?? ""] ?? "Customer service";

  // A constructed sheet needs nothing from the shop's own Content-Security-Policy.
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(`
    :host { all: initial; }
    button, iframe { position: fixed; z-index: 2147483000; right: 20px; border: 0; box-shadow: 0 6px 28px #0003; }
    button { bottom: 20px; width: 56px; height: 56px; padding: 15px; border-radius: 50%; background: #0f6b5f; cursor: pointer; }
    button:focus-visible { outline: 2px solid #0f6b5f; outline-offset: 3px; }
    button.unread::after { content: ""; position: absolute; top: 0; right: 0; width: 12px; height: 12px;
      border: 2px solid #fff; border-radius: 50%; background: #d92d20; }
    svg { fill: none; stroke: #fff; stroke-width: 1.8; stroke-linejoin: round; }
    iframe { bottom: 88px; width: 400px; height: min(680px, 100dvh - 108px); border-radius: 16px; background: Canvas; }
    @media (max-width: 480px), (max-height: 480px) { iframe { inset: 0; width: 100%; height: 100%; border-radius: 0; } }
  `);

  const drawing = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  drawing.setAttribute("viewBox", "0 0 24 24");
  drawing
    .appendChild(document.createElementNS(drawing.namespaceURI, "path"))
    .setAttribute("d", "M4 5h16v11H10l-4 4v-4H4z");
  const launcher = document.createElement("button");
  launcher.setAttribute("aria-label", label);
  launcher.setAttribute("aria-expanded", "false");
  launcher.append(drawing);
  const frame = Object.assign(document.createElement("iframe"), { title: label, hidden: true });

  /** Nobody has opened the chat since a reset, so the shop is not asked for a token. */
  let resting = false;

  /** @param {Record<string, string>} [more] */
  const address = (more) => `${origin}/?${new URLSearchParams({ host: location.origin, lang, ...more })}`;

  /** @param {"opened" | "closed" | "focused"} type */
  const tellChat = (type) => frame.contentWindow?.postMessage({ floorwalker: type }, origin);

  /** @param {boolean} open */
  const show = (open) => {
    // Nothing is loaded, and no token is made, for a visitor who never opens the chat.
    if (frame.src) tellChat(open ? "opened" : "closed");
    else frame.src = address();
    resting = false;
    frame.hidden = !open;
    launcher.setAttribute("aria-expanded", String(open));
    launcher.classList.remove("unread");
    (open ? frame : launcher).focus();
  };

  /** Any answer without a token means that there is no visitor, unless the shop has failed to give one. */
  const askShop = async () => {
    if (resting) return {};
    const response = await fetch(tokenUrl, { method: "POST" }).catch(() => undefined);
    if (!response || response.status === 429 || response.status >= 500) return { failed: true };
    const answer = await response.json().catch(() => undefined);
    return { token: answer?.token };
  };

  /** Only the chat's own origin can clear its storage, so the frame is loaded even if it was never opened. */
  const reset = () => {
    resting = frame.hidden;
    launcher.classList.remove("unread");
    // Taking it out ends the last visitor's page at once, and adds nothing to the tab's history.
    frame.remove();
    frame.src = address({ reset: "" });
    launcher.after(frame);
  };

  launcher.addEventListener("click", () => show(frame.hidden));
  window.addEventListener("focus", () => frame.hidden || tellChat("focused"));
  window.addEventListener("message", (event) => {
    if (event.origin !== origin || event.source !== frame.contentWindow) return;
    const type = event.data?.floorwalker;
    // The chat hears nothing until its modules have loaded, which its first question shows.
    if (type === "token" && frame.hidden) tellChat("closed");
    if (type === "token") void askShop().then((answer) => event.ports[0]?.postMessage(answer));
    if (type === "close") show(false);
    if (type === "unread" || type === "read") launcher.classList.toggle("unread", type === "unread" && frame.hidden);
  });
  Object.assign(window, { Floorwalker: { reset } });

  const host = document.createElement("div");
  const shadow = host.attachShadow({ mode: "open" });
  shadow.adoptedStyleSheets = [sheet];
  shadow.append(launcher, frame);
  if (document.body) document.body.append(host);
  else document.addEventListener("DOMContentLoaded", () => document.body.append(host));
})();
