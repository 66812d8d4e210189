// Another site on this machine: a shop that embeds the chat, or a stranger.

import { once } from "node:events";
import { createServer } from "node:http";

export async function startStorefront() {
  /** @type {Map<string, () => string | Promise<string>>} What each path answers. */
  const routes = new Map();
  const server = createServer(async (request, response) => {
    const body = await routes.get(request.url ?? "")?.();
    response.writeHead(body ? 200 : 404, { "content-type": "text/html; charset=utf-8" }).end(body);
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  return { origin: `http://127.0.0.1:${port}`, routes };
}

/** @param {string} origin */
export function pageWithLauncher(origin) {
  return `<!doctype html><html lang="en"><h1>A shop</h1><script src="${origin}/embed.js" data-token-url="/token" async></script>`;
}
