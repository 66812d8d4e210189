//! The checks that change nothing.

use std::collections::HashSet;

use jiff::Timestamp;
use tonic::Code;

use super::{Check, Checked, Verdict, expect, needs, refused};
use crate::{bridge::reading, contract::*};

const MAX_PAGES: usize = 20;

impl Check<'_> {
    pub(super) async fn catalogue(&self) -> Checked {
        needs(
            self.can.catalogue.then_some(()),
            "`catalogue`; import a file instead",
        )?;
        let (mut page_token, mut variants) = (String::new(), HashSet::new());
        for _ in 0..MAX_PAGES {
            let page = self.shop.list_products(ListProductsRequest { page_token });
            let page = page.await?;
            for given in page.products {
                let id = given.id.clone();
                let product = reading::product(given, self.currency)
                    .map_err(|fault| Verdict::Failed(format!("product {id}: {fault}")))?;
                for variant in product.variants {
                    let again = format!("variant {} is listed twice", variant.id);
                    expect(variants.insert(variant.id), again)?;
                }
            }
            page_token = page.next_page_token;
            if page_token.is_empty() {
                break;
            }
        }
        expect(!variants.is_empty(), "it lists no product")
    }

    pub(super) async fn listing(&self) -> Checked {
        let orders = self.orders().await?;
        let none = "the customer has no orders; name one who has, by the shop's own id";
        expect(!orders.is_empty(), none)?;
        let mut newer = Timestamp::MAX;
        for given in orders {
            let id = given.id.clone();
            let order = reading::order(given, &[])
                .map_err(|fault| Verdict::Failed(format!("order {id}: {fault}")))?;
            let theirs = order.customer_id == self.customer_id;
            expect(theirs, format!("order {id} is another customer's"))?;
            expect(
                order.placed_at <= newer,
                format!("order {id} is out of place"),
            )?;
            newer = order.placed_at;
        }
        let limited = self.list(self.customer_id, 1).await?;
        expect(limited.len() == 1, "a limit of 1 is not kept")
    }

    pub(super) async fn getting(&self) -> Checked {
        let listed = self.order("an order", |_| true).await?;
        let differs = format!("order {} differs from its listing", listed.id);
        expect(self.get(&listed.id).await? == listed, differs)
    }

    pub(super) async fn unknowns(&self) -> Checked {
        for customer_id in ["no-such-customer", ""] {
            let orders = self.list(customer_id, 1).await?;
            expect(
                orders.is_empty(),
                format!("customer {customer_id:?} has orders"),
            )?;
        }
        for id in ["987654321987", "no such order?"] {
            refused(self.get(id).await, Code::NotFound, &format!("order {id:?}"))?;
        }
        Ok(())
    }

    pub(super) async fn link(&self) -> Checked {
        needs(
            (self.can.checkout() == Checkout::Link).then_some(()),
            "CHECKOUT_LINK",
        )?;
        let url = self.shop.get_checkout_link(self.basket().await?).await?.url;
        expect(url.starts_with("http"), format!("it is {url:?}"))
    }
}
