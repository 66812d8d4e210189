import { path } from "../../shared/client.js";
import { status } from "../../shared/codes.js";
import { fill, h } from "../../shared/dom.js";
import { t } from "../../shared/language.js";
import { badge, cause } from "../../shared/widgets.js";
import { api } from "../../staff/account.js";
import { link } from "../../staff/address.js";

/** @type {import("../../shared/codes.js").Codes} */
const ADVICE = {
  shows_fault: [t("Model: shows a fault"), "good"],
  shows_no_fault: [t("Model: shows no fault"), "warn"],
  other_item: [t("Model: another item"), "bad"],
  unclear: [t("Model: unclear")],
};

/** @param {import("api").Ticket_Photo} photo */
export function photoEvidence({ id, blank, seenIn, advice }) {
  const picture = h("div", {});
  showPicture(id, picture).catch((error) => fill(picture, h("p", { class: "refusal" }, cause(error))));
  const doubts = [
    blank && badge(t("Blank"), "bad"),
    seenIn && h("a", { href: link("approvals", [seenIn]) }, badge(t("Also in {id}", { id: seenIn }), "bad")),
    advice && status(ADVICE, advice),
  ];
  return h("figure", {}, picture, h("figcaption", { class: "row wrap" }, doubts));
}

/**
 * An image's own request could carry no token.
 * @param {string} id
 * @param {HTMLElement} place
 */
async function showPicture(id, place) {
  const address = URL.createObjectURL(await (await api.call("GET", path`/v1/staff/photos/${id}`)).blob());
  const image = h("img", {
    src: address,
    alt: t("The shopper's photo"),
    onload: () => URL.revokeObjectURL(address),
  });
  const button = h("button", { "aria-pressed": "false", title: t("Enlarge") }, image);
  button.addEventListener("click", () => (button.ariaPressed = String(button.ariaPressed !== "true")));
  fill(place, button);
}
