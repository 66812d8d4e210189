//! Payment links and incoming payments.

use async_trait::async_trait;
use jiff::Timestamp;
use shop::{
    MAX_PAYMENTS, Order, Orders, Payment, PaymentOptions, Payments, Refusal, ShopError, ShopResult,
    notice::Notice, ticket::TicketKind,
};

use super::{
    Begun, PgShop, lock_order, notices::notify, orders::save_sale, owe_refund, sales::read_rules,
};

#[async_trait]
impl Payments for PgShop {
    async fn payment_options(&self, order_id: &str) -> ShopResult<PaymentOptions> {
        let rules = read_rules(&self.pool).await?;
        let query = sqlx::query_scalar("select pay_token from orders where id = $1").bind(order_id);
        let token: String = query
            .fetch_optional(&self.pool)
            .await?
            .ok_or(Refusal::NoSuchOrder)?;
        let link = rules
            .payment_link
            .map(|link| link.replace("{token}", &token));
        Ok(PaymentOptions {
            link,
            kinds: rules.payment_kinds,
        })
    }

    async fn record_payment(
        &self,
        order_id: &str,
        payment: &Payment,
        now: Timestamp,
    ) -> ShopResult<Order> {
        if !payment.amount.is_positive() || !(1..=128).contains(&payment.id.len()) {
            return Err(ShopError::invalid(
                "a payment needs a positive amount and an id of at most 128 bytes",
            ));
        }
        // The key leaves the order out, so that one transaction cannot pay for two orders.
        let key = format!("payment:{}", payment.id);
        let same = |order: &Order| {
            let mut known = order.sale.payments.iter();
            order.id == order_id && known.any(|p| p.id == payment.id && p.amount == payment.amount)
        };
        let mut effect = match self.begin_effect(&key, "record_payment", now).await? {
            Begun::Fresh(effect) => effect,
            Begun::Repeat(order) if same(&order) => return Ok(order),
            Begun::Repeat(_) => {
                return Err(ShopError::invalid(
                    "that payment id has another order or amount",
                ));
            }
        };
        let db = effect.db();
        let mut order = lock_order(db, order_id).await?;
        if order
            .sale
            .payments
            .iter()
            .any(|known| known.id == payment.id)
        {
            return Ok(order);
        } else if order.sale.payments.len() >= MAX_PAYMENTS {
            return Err(ShopError::invalid(format!(
                "an order takes {MAX_PAYMENTS} payments at most"
            )));
        }
        let could_ship = order.can_ship();
        order.sale.payments.push(payment.clone());
        order.sale.pay_with = None;
        let surplus = order
            .sale
            .balance(now + read_rules(&mut *db).await?.time_to_settle())?;
        save_sale(db, &order).await?;
        owe_refund(db, &order, TicketKind::Overpayment, surplus, now).await?;
        if order.can_ship() && !could_ship {
            notify(db, Notice::paid(&order)).await?;
        }
        effect.commit(order).await
    }
}

impl PgShop {
    /// The order that a payment link names.
    pub async fn order_of_payment_token(&self, token: &str) -> ShopResult<Option<Order>> {
        let query = sqlx::query_scalar("select id from orders where pay_token = $1").bind(token);
        match query.fetch_optional(&self.pool).await? {
            Some::<String>(id) => self.order(&id).await,
            None => Ok(None),
        }
    }
}
