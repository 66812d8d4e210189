// The signed-in member of staff. The token travels in a header and never in a cookie, so another site's form has none.

import { Client } from "../shared/client.js";
import { Kept } from "../shared/storage.js";

/** @import { StaffSession } from "api" */
/** @typedef {"agent" | "approver" | "admin"} Role */

const ROLES = ["agent", "approver", "admin"];

/** @type {Kept<StaffSession>} */
export const session = new Kept("localStorage", "staff");

/**
 * Each name's `deviceKey`. They outlive a sign-out, so that a stranger's guesses never lock this browser out.
 * @type {Kept<Record<string, string>>}
 */
export const deviceKeys = new Kept("localStorage", "staff-devices");

/** @param {StaffSession} started */
export function begin(started) {
  session.value = started;
  deviceKeys.value = { ...deviceKeys.value, [me().name]: started.deviceKey };
}

export const api = new Client({
  token: async () => session.value?.token ?? "",
  async refused(token) {
    if (token === session.value?.token) forget();
    return Boolean(session.value);
  },
});

export function me() {
  return session.value?.account ?? { name: "", role: "" };
}

/**
 * Decides only what is shown. The server decides what is allowed.
 * @param {Role} role
 */
export function may(role) {
  return ROLES.indexOf(me().role) >= ROLES.indexOf(role);
}

export function forget() {
  session.value = undefined;
  location.reload();
}
