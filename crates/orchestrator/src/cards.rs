//! The shop's part of a reply and of a hand-off's summary: products, orders and the cart.

use protocol::v1::{HandoffSummary, Reply};
use runtime::{Cards, make_latest};

pub struct ShopCards;

impl Cards for ShopCards {
    fn merge(&self, reply: &mut Reply, part: Reply) {
        for order in part.orders {
            reply.orders.retain(|shown| shown.id != order.id);
            reply.orders.push(order);
        }
        reply.products.extend(part.products);
        reply.cart = part.cart.or(reply.cart.take());
    }

    fn note(&self, summary: &mut HandoffSummary, reply: &Reply) {
        // Several orders are a list to choose from.
        if let [order] = &reply.orders[..] {
            make_latest(&mut summary.order_ids, &order.id);
        }
    }

    fn describe(&self, summary: &HandoffSummary) -> Vec<(&'static str, String)> {
        let latest = summary.order_ids.last().cloned().unwrap_or_default();
        vec![("orders", summary.order_ids.join(" · ")), ("order", latest)]
    }
}
