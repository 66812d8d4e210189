// Who the shopper is: the embedding shop's customer, the holder of a link, or a demo customer.

import { Client } from "../shared/client.js";
import { site } from "../shared/site.js";
import { Kept } from "../shared/storage.js";
import { embedded } from "./host.js";
import { holder, keepStorageFor, ShopVisitor } from "./visitor.js";

/** @import { Credentials } from "../shared/client.js" */
/** @typedef {{ token: string, customerId: string, expiresAt: string }} DemoCustomer */

/** @type {Kept<DemoCustomer>} */
export const demoCustomer = new Kept("localStorage", "demo-customer");

/** @returns {{ credentials: Credentials, demo: boolean } | undefined} */
export function identify() {
  if (embedded) return { credentials: new ShopVisitor(), demo: false };
  const token = tokenOfLink();
  if (token) return { credentials: { token: async () => token, refused: async () => false }, demo: false };
  return site.demo ? { credentials: demoCredentials(), demo: true } : undefined;
}

export function becomeNewDemoCustomer() {
  demoCustomer.value = undefined;
  location.reload();
}

/** A fragment reaches no server's log. It is taken out of the address, which may be shared. */
function tokenOfLink() {
  /** @type {Kept<string>} */
  const kept = new Kept("sessionStorage", "token");
  const inAddress = () => new URLSearchParams(location.hash.slice(1)).get("token");
  // An app that opens the next customer's link in the same web view changes only the fragment.
  window.addEventListener("hashchange", () => inAddress() && location.reload());
  const given = inAddress();
  if (given) {
    kept.value = given;
    history.replaceState(null, "", location.pathname + location.search);
  }
  if (kept.value) keepStorageFor(holder(kept.value));
  return kept.value;
}

/**
 * A demo customer's token cannot be renewed, so the page starts afresh with another customer.
 * @returns {Credentials}
 */
function demoCredentials() {
  const inherited = demoCustomer.value?.token;
  const obtain = async () => {
    const customer = demoCustomer.value ?? (await new Client().post("/v1/demo/customers"));
    demoCustomer.value = customer;
    return customer.token;
  };
  /** @type {Promise<string> | undefined} Calls that need a token at the same time share one request for it. */
  let current;
  return {
    token: () =>
      (current ??= obtain().catch((error) => {
        current = undefined;
        throw error;
      })),
    async refused(stale) {
      const expired = Date.parse(demoCustomer.value?.expiresAt ?? "") <= Date.now();
      if (stale === inherited || expired) becomeNewDemoCustomer();
      return false;
    },
  };
}
