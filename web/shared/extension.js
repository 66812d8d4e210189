// An application's own parts are in the folder that the site's description names.

import { h } from "./dom.js";
import { site } from "./site.js";

/**
 * Loads FOLDER/PAGE/style.css, and gives the `parts` that FOLDER/PAGE/main.js exports.
 * @param {"chat" | "staff"} page
 * @returns {Promise<object>}
 */
export async function loadExtension(page) {
  if (!site.extension) return {};
  const folder = `/web/${site.extension}/${page}`;
  const styled = new Promise((settled) => {
    document.head.append(
      h("link", { rel: "stylesheet", href: `${folder}/style.css`, onload: settled, onerror: settled }),
    );
  });
  const [{ parts }] = await Promise.all([import(`${folder}/main.js`), styled]);
  return parts;
}
