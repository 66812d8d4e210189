// One version's documents, and adding to them.

import { backOff, path } from "../../shared/client.js";
import { status } from "../../shared/codes.js";
import { ask, field, select } from "../../shared/dialog.js";
import { h } from "../../shared/dom.js";
import { number, time } from "../../shared/format.js";
import { t } from "../../shared/language.js";
import { action, empty, toast } from "../../shared/widgets.js";
import { api, may } from "../../staff/account.js";
import { go } from "../../staff/address.js";
import { rowActions, table } from "../../staff/layout.js";
import { live } from "../../staff/live.js";
import { versionLabel } from "./knowledge-versions.js";

/** @import { DocumentList, DocumentList_Revision, DocumentUpload, KnowledgeVersions } from "api" */

const MAX_MEGABYTES = 32;
/** With the growing pauses between them, about two minutes. */
const UPLOAD_CHECKS = 15;

/** @type {import("../../shared/codes.js").Codes} */
const STATES = {
  inForce: [t("In force"), "good"],
  upcoming: [t("Upcoming"), "info"],
  expired: [t("Expired")],
  replaced: [t("Replaced")],
  deleted: [t("Deleted"), "bad"],
};

const HEADINGS = [t("Document"), t("State"), t("Revision"), t("Passages"), t("Loaded"), ""];

/** @type {import("../../staff/types.js").View} */
export function documents({ query: { version } }) {
  /** @returns {Promise<[KnowledgeVersions, DocumentList]>} */
  const load = () => Promise.all([api.get("/v1/staff/kb/versions"), api.get("/v1/staff/kb/documents", { version })]);
  return live(load, ([{ versions }, { documents: revisions }], refresh) => {
    const picker = select(
      { "aria-label": t("Version"), onchange: () => go("knowledge", [], { version: picker.value }) },
      versions.map((one) => [one.name, versionLabel(one)]),
      version ?? versions.find(({ state }) => state === "live")?.name,
    );
    const add = h(
      "button",
      { class: "primary", onclick: () => askForDocument(picker.value, refresh) },
      t("Add a document"),
    );
    const rows = revisions.map((revision) => row(revision, picker.value, refresh));
    return [
      h("div", { class: "row between" }, picker, may("admin") && add),
      rows.length > 0 ? table(HEADINGS, rows) : empty("book", t("No documents yet")),
    ];
  });
}

/**
 * @param {DocumentList_Revision} revision
 * @param {string} version
 * @param {() => Promise<void>} refresh
 */
function row(
  { document: name, title, status: state, number: revision, passages, loadedAt, validFrom, validUntil },
  version,
  refresh,
) {
  const change =
    state === "deleted"
      ? action(
          t("Restore"),
          () => api.post("/v1/staff/kb/documents/restore", {}, { name, version }).then(refresh),
          "small",
        )
      : action(t("Delete"), () => api.delete("/v1/staff/kb/documents", { name, version }).then(refresh), "small");
  const validity =
    (validFrom || validUntil) && h("div", {}, validFrom && time(validFrom), " → ", validUntil && time(validUntil));
  return [
    h("div", {}, h("strong", {}, title), h("p", { class: "muted" }, name)),
    h("div", {}, status(STATES, state), validity),
    revision,
    number(passages),
    time(loadedAt),
    may("admin") && state !== "replaced" && rowActions(change),
  ];
}

/**
 * @param {string} version
 * @param {() => Promise<void>} refresh
 */
function askForDocument(version, refresh) {
  const chooser = h("input", { type: "file" });
  const kinds = t("PDF, Word, HTML, Markdown, text or a FAQ table, up to {limit} MB.", { limit: MAX_MEGABYTES });
  const fields = [
    field(t("File"), chooser, kinds),
    field(t("Or a public address"), h("input", { name: "url", type: "url" })),
    field(t("Encoding, if not UTF-8"), h("input", { name: "encoding", placeholder: "gb18030" })),
    h(
      "div",
      { class: "pairs" },
      field(t("Valid from"), h("input", { name: "from", type: "date" })),
      field(t("Until|validity"), h("input", { name: "until", type: "date" })),
    ),
  ];
  ask(
    { title: t("Add a document to {version}", { version }), fields, confirm: t("Add") },
    async ({ url, ...terms }) => {
      const file = chooser.files?.[0];
      if (!file === !url) throw new Error(t("Give either a file or an address."));
      if (file && file.size > MAX_MEGABYTES * 2 ** 20) throw new Error(kinds);
      const { upload } = await api.post("/v1/staff/kb/documents", file ?? new Blob(), {
        ...terms,
        name: file?.name ?? url,
        version,
      });
      toast(await outcomeOf(upload));
      await refresh();
    },
  );
}

/**
 * A worker reads the file, which takes a moment.
 * @param {string} upload
 */
async function outcomeOf(upload) {
  for (let check = 0; check < UPLOAD_CHECKS; check++) {
    await backOff(check);
    /** @type {DocumentUpload} */
    const { state, cause, document: name, changed } = await api.get(path`/v1/staff/kb/uploads/${upload}`);
    if (state === "failed") throw new Error(cause);
    if (state === "loaded") return changed ? t("{name} is loaded.", { name }) : t("{name} has not changed.", { name });
  }
  return t("The document is stored, and waits to be read.");
}
