// The workbench.

import { fill, h } from "../shared/dom.js";
import { t } from "../shared/language.js";
import { session } from "./account.js";
import { workbench } from "./shell.js";
import { credentialsOfLink, signInPage } from "./sign-in.js";

const page = document.body.insertBefore(h("div", { class: "page" }), document.body.firstChild);
const enter = () => fill(page, workbench());

document.title = t("Workbench");
const given = credentialsOfLink();
if (session.value && !given) enter();
else fill(page, signInPage(enter, given));
