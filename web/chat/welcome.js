import { language } from "../shared/language.js";
import { site } from "../shared/site.js";

/** The server words it, and may speak fewer languages than the pages do. */
export const welcome = /** @type {import("../shared/site.js").Welcome} */ (
  site.welcome[language] ?? site.welcome[site.language]
);
