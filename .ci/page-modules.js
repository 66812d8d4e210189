// The pages' modules, parsed, for the checks of their phrases and imports.

import { readdirSync, readFileSync } from "node:fs";
import ts from "typescript";

export const modules = readdirSync("web", { recursive: true, encoding: "utf8" })
  .filter((name) => /\.(js|ts)$/.test(name))
  .map((name) => ts.createSourceFile(`web/${name}`, readFileSync(`web/${name}`, "utf8"), ts.ScriptTarget.Latest, true));

/** @param {string} fault */
export function fail(fault) {
  console.error(fault);
  process.exitCode = 1;
}
