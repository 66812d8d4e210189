// Checks that the pages' imports, those of types too, make no circle and never reach into an application's folder.

import { dirname, join } from "node:path";

import { fail, modules } from "./page-modules.js";

const COMMON = /^web\/(shared|chat|staff)\//;
const RELATIVE_IMPORT = /(?:from |import\()"(\.[^"]+)\.js"/g;

/** By each module's path without its ending. */
const imports = new Map(
  modules.map(({ fileName, text }) => [
    fileName.replace(/\.(js|d\.ts)$/, ""),
    [...text.matchAll(RELATIVE_IMPORT)].map(([, target = ""]) => join(dirname(fileName), target)),
  ]),
);

for (const [name, targets] of imports) {
  for (const target of targets) {
    if (COMMON.test(name) && !COMMON.test(target)) fail(`${name} imports ${target}, which is an application's own`);
  }
}
// A page's extension.js waits for the application's main.js. A circle through them would leave the page blank.
for (const name of imports.keys()) {
  const page = name.match(/^web\/[^/]+\/(chat|staff)\/main$/)?.[1];
  if (page) imports.get(`web/${page}/extension`)?.push(name);
}

const cleared = new Set();
for (const name of imports.keys()) follow(name, []);

/**
 * @param {string} name
 * @param {string[]} trail The modules that led to it.
 */
function follow(name, trail) {
  if (trail.includes(name)) return fail(`A circle: ${[...trail.slice(trail.indexOf(name)), name].join(" → ")}`);
  if (cleared.has(name)) return;
  for (const target of imports.get(name) ?? []) follow(target, [...trail, name]);
  cleared.add(name);
}
