import { Client } from "../shared/client.js";
import { field, form } from "../shared/dialog.js";
import { h } from "../shared/dom.js";
import { languageSwitch, t } from "../shared/language.js";
import { site } from "../shared/site.js";
import { brand } from "../shared/widgets.js";
import { begin, deviceKeys } from "./account.js";

/** The demo prints a link that signs in. Its password is taken out of the address at once. */
export function credentialsOfLink() {
  const given = new URLSearchParams(location.hash.slice(1));
  const [name, password] = [given.get("name"), given.get("password")];
  if (!site.demo || !name || !password) return undefined;
  history.replaceState(null, "", location.pathname);
  return { name, password };
}

/**
 * @param {() => void} signedIn
 * @param {{ name: string, password: string }} [given]
 */
export function signInPage(signedIn, given) {
  const name = { name: "name", required: true, autocomplete: "username", autocapitalize: "none" };
  const password = { name: "password", type: "password", required: true, autocomplete: "current-password" };
  const demoHint = t("The terminal that started the demo shows its password.");
  const fields = [
    field(
      t("Name|account"),
      h("input", { ...name, value: given?.name ?? (site.demo && "demo"), autofocus: !site.demo }),
    ),
    field(
      t("Password"),
      h("input", { ...password, value: given?.password, autofocus: site.demo }),
      site.demo ? demoHint : undefined,
    ),
  ];
  const signIn = form(fields, h("button", { class: "primary grows" }, t("Sign in")), async (values) => {
    const deviceKey = deviceKeys.value?.[values.name ?? ""];
    begin(await new Client().post("/v1/staff/sign-in", { ...values, deviceKey }));
    signedIn();
  });
  if (given) queueMicrotask(() => signIn.requestSubmit());
  return h(
    "main",
    { class: "sign-in" },
    h("div", { class: "row between" }, brand(), languageSwitch()),
    h("div", { class: "card stack" }, h("h1", {}, t("Sign in to the workbench")), signIn),
  );
}
