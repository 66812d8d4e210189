import { path } from "../../shared/client.js";
import { options, words } from "../../shared/codes.js";
import { field, select } from "../../shared/dialog.js";
import { h } from "../../shared/dom.js";
import { t } from "../../shared/language.js";
import { api, me } from "../account.js";
import { link } from "../address.js";
import { ROLES } from "../codes.js";
import { pageHead, rowActions, table } from "../layout.js";
import { live } from "../live.js";
import { askingButton } from "../questions.js";

/** @import { StaffAccount, StaffAccountList } from "api" */

const MIN_PASSWORD_CHARS = 12;

/** @type {import("../types.js").View} */
export function accounts(route) {
  /**
   * @param {StaffAccountList} list
   * @param {() => Promise<void>} refresh
   */
  const draw = (list, refresh) => {
    const name = () =>
      field(
        t("Name|account"),
        h("input", { name: "name", required: true, autocomplete: "off" }),
        t("Shoppers see it."),
      );
    const add = askingButton(
      { title: t("Add an account"), look: "primary" },
      () => [name(), roleField("agent"), newPasswordField("password")],
      (values) => api.post("/v1/staff/accounts", values).then(refresh),
    );
    const purpose = t("An agent answers shoppers, an approver also decides refunds, and an admin may do everything.");
    return [
      pageHead(t("Staff"), purpose, add),
      table(
        [t("Name|account"), t("Role"), ""],
        list.accounts.map((one) => row(one, refresh)),
      ),
    ];
  };
  return live(() => api.get("/v1/staff/accounts"), draw, { pollUntil: route.signal });
}

/** @param {string} name */
export function newPasswordField(name) {
  const input = h("input", {
    name,
    type: "password",
    required: true,
    minlength: MIN_PASSWORD_CHARS,
    autocomplete: "new-password",
  });
  const hint = t("At least {count} characters.", { count: MIN_PASSWORD_CHARS });
  return field(t("New password"), input, hint);
}

/** @param {string} [chosen] Without it, one has to be chosen. */
function roleField(chosen = "") {
  const roles = select({ name: "role", required: true }, [["", ""], ...options(ROLES)], chosen);
  return field(t("Role"), roles);
}

/**
 * @param {StaffAccount} account
 * @param {() => Promise<void>} refresh
 */
function row({ name, role }, refresh) {
  const address = path`/v1/staff/accounts/${name}`;
  /**
   * Each dialog sends one field, which starts empty. So a page that is out of date writes nothing of its own back.
   * @param {string} title
   * @param {() => HTMLElement} only
   */
  const change = (title, only) =>
    askingButton(
      { title, look: "small" },
      () => [h("p", {}, t("{name} will have to sign in again.", { name })), only()],
      (values) => api.post(address, values).then(refresh),
    );
  const changeRole = change(t("Change role"), roleField);
  const resetPassword = change(t("Reset password"), () => newPasswordField("password"));
  const remove = askingButton(
    { title: t("Remove"), look: "small danger" },
    () => h("p", {}, t("{name} will be signed out for good.", { name })),
    () => api.delete(address).then(refresh),
  );
  return [
    h("a", { href: link("audit", [], { staff: name }) }, name),
    words(ROLES, role),
    name !== me().name && rowActions(changeRole, resetPassword, remove),
  ];
}
