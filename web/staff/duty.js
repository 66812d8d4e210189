// Being on duty decides what a shopper who asks for a person is told. It lapses unless it is renewed.

import { checkbox } from "../shared/dialog.js";
import { t } from "../shared/language.js";
import { site } from "../shared/site.js";
import { Kept } from "../shared/storage.js";
import { report } from "../shared/widgets.js";
import { api } from "./account.js";
import { repeat } from "./live.js";

const RENEW_EVERY_MS = 30_000;

/** @type {Kept<boolean>} */
const onDuty = new Kept("sessionStorage", "on-duty");

export function dutySwitch() {
  onDuty.value ??= site.demo;
  void repeat(RENEW_EVERY_MS, async () => onDuty.value && tell());
  /** @param {Event & { target: HTMLInputElement }} event */
  const onchange = ({ target }) => {
    onDuty.value = target.checked;
    tell().catch(report);
  };
  return checkbox(t("On duty"), { role: "switch", checked: onDuty.value, onchange });
}

export async function leaveDuty() {
  onDuty.value = undefined;
  await tell();
}

function tell() {
  return api.post("/v1/staff/duty", { onDuty: onDuty.value ?? false });
}
