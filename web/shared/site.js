// What the server says of itself.

/** @typedef {{ title: string, greeting: string, suggestions: string[] }} Welcome */

/**
 * @typedef {object} Site
 * @property {boolean} demo
 * @property {string | null} extension The folder of web/ that holds the application's own parts.
 * @property {string} language For a browser that wishes for none of `languages`.
 * @property {Record<string, string>} languages What each catalogue's language calls itself, by its code.
 * @property {string[]} origins Those that may embed the chat.
 * @property {Record<string, Welcome>} welcome In each language that the server speaks.
 */

/** @type {Site} */
export const site = await (await fetch("/web/site.json")).json();
