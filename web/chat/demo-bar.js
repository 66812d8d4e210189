import { h } from "../shared/dom.js";
import { icon } from "../shared/icons.js";
import { languageSwitch, t } from "../shared/language.js";
import { brand } from "../shared/widgets.js";

/** The top of a demo's chat page, with the way to the staff's side. */
export function demoBar() {
  const staffLink = h(
    "a",
    { class: "button", href: "/staff", target: "floorwalker-staff" },
    t("Staff's side"),
    icon("outside"),
  );
  return { element: h("header", { class: "demo-bar" }, brand(), languageSwitch(), staffLink), staffLink };
}
