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

/** @type {import("../router.js").View} */
export function accounts(route) {
  /**
   * @param {StaffAccountList} list
   * @param {() => Promise<void>} refresh
   */
  const draw = (list, refresh) => {
    const name = () =>
      field(
        t("Name", "账号"),
        h("input", { name: "name", required: true, autocomplete: "off" }),
        t("Shoppers see it.", "顾客可以看到该名称。"),
      );
    const add = askingButton(
      { title: t("Add an account", "添加账号"), look: "primary" },
      () => [name(), roleField("agent"), newPasswordField("password")],
      (values) => api.post("/v1/staff/accounts", values).then(refresh),
    );
    const purpose = t(
      "An agent answers shoppers, an approver also decides refunds, and an admin may do everything.",
      "客服接待顾客；审批员还可以批准退款；管理员拥有全部权限。",
    );
    return [
      pageHead(t("Staff", "员工账号"), purpose, add),
      table(
        [t("Name", "账号"), t("Role", "角色"), ""],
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
  const hint = t(`At least ${MIN_PASSWORD_CHARS} characters.`, `至少 ${MIN_PASSWORD_CHARS} 个字符。`);
  return field(t("New password", "新密码"), input, hint);
}

/** @param {string} [chosen] Without it, one has to be chosen. */
function roleField(chosen = "") {
  const roles = select({ name: "role", required: true }, [["", ""], ...options(ROLES)], chosen);
  return field(t("Role", "角色"), roles);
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
      () => [h("p", {}, t(`${name} will have to sign in again.`, `修改后 ${name} 需要重新登录。`)), only()],
      (values) => api.post(address, values).then(refresh),
    );
  const changeRole = change(t("Change role", "修改角色"), roleField);
  const resetPassword = change(t("Reset password", "重置密码"), () => newPasswordField("password"));
  const remove = askingButton(
    { title: t("Remove", "删除"), look: "small danger" },
    () => h("p", {}, t(`${name} will be signed out for good.`, `${name} 将无法再登录。`)),
    () => api.delete(address).then(refresh),
  );
  return [
    h("a", { href: link("audit", [], { staff: name }) }, name),
    words(ROLES, role),
    name !== me().name && rowActions(changeRole, resetPassword, remove),
  ];
}
