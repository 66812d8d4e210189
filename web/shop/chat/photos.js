// Photos that wait to go with the next message. Each is uploaded as soon as it is chosen.

import { h } from "../../shared/dom.js";
import { t } from "../../shared/language.js";
import { iconButton, report, toast } from "../../shared/widgets.js";

/** @import { Client } from "../../shared/client.js" */

const MAX_PHOTOS = 9;
const MAX_MEGABYTES = 10;

export class PhotoTray {
  element = h("ul", { class: "tray", "aria-label": t("Photos to send") });
  #chooser = h("input", { type: "file", accept: "image/jpeg,image/png,image/webp", multiple: true, hidden: true });
  picker = [iconButton("photo", t("Add a photo"), () => this.#chooser.click()), this.#chooser];
  /** @type {Map<HTMLElement, Promise<string | undefined>>} Each thumbnail's id on the server. */
  #uploads = new Map();
  #client;

  /** @param {Client} client */
  constructor(client) {
    this.#client = client;
    this.#chooser.addEventListener("change", () => {
      this.add(this.#chooser.files);
      this.#chooser.value = "";
    });
  }

  /** @param {FileList | null | undefined} files */
  add(files) {
    for (const file of files ?? []) {
      if (this.#uploads.size === MAX_PHOTOS) {
        return toast(t("A message takes {count} photos at most.", { count: MAX_PHOTOS }), "bad");
      }
      if (file.size <= MAX_MEGABYTES * 2 ** 20) this.#upload(file);
      else toast(t("{name} is over {limit} MB.", { name: file.name, limit: MAX_MEGABYTES }), "bad");
    }
  }

  /** Empties the tray, and returns the ids of the photos that arrived. */
  async take() {
    const uploads = [...this.#uploads];
    this.#uploads.clear();
    const ids = await Promise.all(uploads.map(([, upload]) => upload));
    uploads.forEach(([thumbnail]) => thumbnail.remove());
    return ids.filter((id) => id !== undefined);
  }

  /** @param {File} file */
  #upload(file) {
    const address = URL.createObjectURL(file);
    const release = () => URL.revokeObjectURL(address);
    const remove = () => {
      this.#uploads.delete(thumbnail);
      thumbnail.remove();
    };
    const thumbnail = h(
      "li",
      { "aria-busy": "true" },
      h("img", { src: address, alt: file.name, onload: release, onerror: release }),
      iconButton("close", t("Remove {name}", { name: file.name }), remove),
    );
    const upload = this.#client.post("/v1/photos", file).then(
      ({ id }) => {
        thumbnail.removeAttribute("aria-busy");
        return id;
      },
      (error) => {
        remove();
        report(error);
      },
    );
    this.#uploads.set(this.element.appendChild(thumbnail), upload);
  }
}
