//! Reading Shopify's orders, in the currency that the shopper paid. Shoppers know one by its name.

use serde::Deserialize;
use serde_json::json;
use shop::{Currency, Money};
use tonic::Status;

use super::{
    Shopify,
    api::{Connection, Id, number},
};
use crate::{
    Answer,
    contract::{self as shown, OrderState, ParcelState},
    http::{malformed, no_such_order},
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Sale {
    pub id: String,
    name: String,
    email: Option<String>,
    created_at: String,
    cancelled_at: Option<String>,
    display_financial_status: Option<String>,
    pub presentment_currency_code: Currency,
    taxes_included: bool,
    customer: Option<Id>,
    total_price_set: Amount,
    total_shipping_price_set: Amount,
    total_tax_set: Option<Amount>,
    payment_collection_details: Collection,
    shipping_address: Option<Address>,
    pub line_items: Connection<Line>,
    fulfillments: Vec<Fulfilment>,
    transactions: Vec<Transaction>,
    refunds: Vec<Refund>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Amount {
    presentment_money: Decimal,
}

#[derive(Deserialize)]
struct Decimal {
    amount: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Collection {
    additional_payment_collection_url: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Address {
    name: Option<String>,
    phone: Option<String>,
    address1: Option<String>,
    address2: Option<String>,
    city: Option<String>,
    province: Option<String>,
    zip: Option<String>,
    country_code_v2: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Line {
    pub id: String,
    title: String,
    quantity: u32,
    product: Option<Id>,
    variant: Option<Id>,
    original_unit_price_set: Amount,
    discount_allocations: Vec<Share>,
    tax_lines: Vec<Share>,
}

#[derive(Deserialize)]
struct Share {
    #[serde(alias = "allocatedAmountSet", alias = "priceSet")]
    amount: Amount,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Fulfilment {
    name: String,
    status: String,
    display_status: Option<String>,
    created_at: String,
    updated_at: String,
    delivered_at: Option<String>,
    tracking_info: Vec<Tracking>,
    events: Connection<Event>,
    fulfillment_line_items: Connection<Packed>,
}

#[derive(Deserialize)]
struct Tracking {
    company: Option<String>,
    number: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Event {
    happened_at: String,
    message: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Packed {
    quantity: Option<u32>,
    line_item: Id,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Transaction {
    id: String,
    kind: String,
    status: String,
    gateway: Option<String>,
    created_at: String,
    amount_set: Amount,
    parent_transaction: Option<Id>,
}

#[derive(Deserialize)]
struct Refund {
    note: Option<String>,
    transactions: Connection<Id>,
}

impl Shopify {
    pub(super) async fn orders_of(
        &self,
        customer: &str,
        limit: usize,
    ) -> Answer<Vec<shown::Order>> {
        let (mut orders, mut after) = (Vec::new(), None);
        let Ok(customer) = customer.parse::<u64>() else {
            return Ok(orders);
        };
        let id = format!("gid://shopify/Customer/{customer}");
        for _ in 0..limit {
            let variables = json!({"id": id, "after": after});
            let page = self
                .api
                .query("CustomerOrders", variables, "/customer/orders");
            let Some::<Connection<Sale>>(page) = page.await? else {
                break;
            };
            after = page.next();
            for mut sale in page.nodes {
                if sale.line_items.next().is_some() {
                    sale = self.sale(&sale.id).await?;
                }
                match sale.publish() {
                    Ok(order) => orders.push(order),
                    Err(status) => tracing::warn!(order = sale.name, "{}", status.message()),
                }
            }
            if after.is_none() || orders.len() >= limit {
                break;
            }
        }
        orders.truncate(limit);
        Ok(orders)
    }

    pub(super) async fn sale_named(&self, name: &str) -> Answer<Sale> {
        #[derive(Deserialize)]
        struct Found {
            id: String,
            name: String,
        }
        // Nothing that could end the quotation reaches the search.
        if !name
            .chars()
            .all(|c| c.is_alphanumeric() || "#-_./".contains(c))
        {
            return Err(no_such_order());
        }
        let query = json!({"query": format!(r##"name:"{name}" OR name:"#{name}""##)});
        let found: Vec<Found> = self.api.query("FindOrder", query, "/orders/nodes").await?;
        let mut found = found.iter();
        let found = found.find(|it| it.name.trim_start_matches('#').eq_ignore_ascii_case(name));
        self.sale(&found.ok_or_else(no_such_order)?.id).await
    }

    async fn sale(&self, id: &str) -> Answer<Sale> {
        let sale: Option<Sale> = self.api.query("Order", json!({"id": id}), "/order").await?;
        sale.ok_or_else(no_such_order)
    }

    /// After a write, when no failure may pass for a refusal of it.
    pub(super) async fn read_back(&self, id: &str) -> Answer<shown::Order> {
        let unknown = |status: Status| Status::unavailable(status.message());
        self.sale(id).await.map_err(unknown)?.publish()
    }
}

impl Sale {
    pub fn gateway(&self, payment_id: &str) -> Option<&str> {
        let payment = self.transactions.iter().find(|it| it.id == payment_id);
        payment?.gateway.as_deref()
    }

    fn minor(&self, amount: &Amount) -> Answer<i64> {
        let money = Money::parse(
            &amount.presentment_money.amount,
            self.presentment_currency_code,
        );
        Ok(money.map_err(malformed)?.minor)
    }

    pub fn publish(&self) -> Answer<shown::Order> {
        if self.line_items.next().is_some() {
            return Err(Status::out_of_range("the order has too many lines to read"));
        }
        let state = match self.display_financial_status.as_deref() {
            _ if self.cancelled_at.is_some() => OrderState::Cancelled,
            Some("PENDING" | "PARTIALLY_PAID" | "EXPIRED" | "VOIDED") => OrderState::Unpaid,
            _ => OrderState::Paid,
        };
        let lines = self.line_items.nodes.iter().map(|line| self.line(line));
        let lines = lines.collect::<Answer<Vec<_>>>()?;
        let (shipping_fee, shipping_tax) = self.delivery(&lines)?;
        let payments = self.transactions.iter();
        let payments = payments.filter(|it| it.status == "SUCCESS");
        let payments = payments.filter(|it| matches!(&*it.kind, "SALE" | "CAPTURE"));
        let parcels = self.fulfillments.iter().filter(|it| it.status == "SUCCESS");
        let link = &self
            .payment_collection_details
            .additional_payment_collection_url;
        Ok(shown::Order {
            id: self.name.trim_start_matches('#').into(),
            customer_id: number_of(&self.customer),
            placed_at: self.created_at.clone(),
            state: state.into(),
            currency: self.presentment_currency_code.to_string(),
            lines,
            shipping_fee,
            shipping_tax,
            total: self.minor(&self.total_price_set)?,
            address: self.shipping_address.as_ref().map(Address::publish),
            payments: payments.map(|it| self.payment(it)).collect::<Answer<_>>()?,
            parcels: parcels.map(|it| self.parcel(it)).collect(),
            email: self.email.clone().unwrap_or_default(),
            payment_link: link.clone().unwrap_or_default(),
            cancelled_at: self.cancelled_at.clone().unwrap_or_default(),
        })
    }

    /// What was paid for delivery, and the tax within that. Shopify's own figure is before discounts.
    fn delivery(&self, lines: &[shown::Line]) -> Answer<(i64, i64)> {
        let all_tax = self
            .total_tax_set
            .as_ref()
            .map_or(Ok(0), |it| self.minor(it))?;
        let tax = lines
            .iter()
            .fold(all_tax, |left, line| left.saturating_sub(line.tax))
            .max(0);
        let added = if self.taxes_included { 0 } else { tax };
        let listed = self
            .minor(&self.total_shipping_price_set)?
            .saturating_add(added);
        let total = self.minor(&self.total_price_set)?;
        let rest = lines
            .iter()
            .fold(total, |left, line| left.saturating_sub(line.paid));
        let fee = listed.min(rest).max(0);
        Ok((fee, tax.min(fee)))
    }

    fn line(&self, line: &Line) -> Answer<shown::Line> {
        let sum = |shares: &[Share]| {
            let add =
                |sum: i64, it: &Share| Answer::Ok(sum.saturating_add(self.minor(&it.amount)?));
            shares.iter().try_fold(0, add)
        };
        let unit_price = self.minor(&line.original_unit_price_set)?;
        let tax = sum(&line.tax_lines)?;
        let added = if self.taxes_included { 0 } else { tax };
        let goods = unit_price.saturating_mul(line.quantity.into());
        Ok(shown::Line {
            product_id: number_of(&line.product),
            variant_id: number_of(&line.variant),
            title: shown::Text::single(&line.title),
            quantity: line.quantity,
            unit_price,
            paid: (goods - sum(&line.discount_allocations)?).saturating_add(added),
            tax,
            tax_included: self.taxes_included,
        })
    }

    /// A refund is only as good as its transaction, which may fail or be left pending.
    fn payment(&self, payment: &Transaction) -> Answer<shown::Payment> {
        let is_its_refund = |it: &&Transaction| {
            it.kind == "REFUND"
                && !matches!(&*it.status, "FAILURE" | "ERROR")
                && (it.parent_transaction.as_ref()).is_some_and(|parent| parent.id == payment.id)
        };
        let refunds = self.transactions.iter().filter(is_its_refund).map(|it| {
            let made = |refund: &&Refund| refund.transactions.nodes.iter().any(|t| t.id == it.id);
            let note = self
                .refunds
                .iter()
                .find(made)
                .and_then(|it| it.note.clone());
            Ok(shown::PaymentRefund {
                key: note.unwrap_or_default(),
                amount: self.minor(&it.amount_set)?,
                pending: it.status != "SUCCESS",
            })
        });
        Ok(shown::Payment {
            id: payment.id.clone(),
            kind: payment.gateway.clone().unwrap_or_default(),
            amount: self.minor(&payment.amount_set)?,
            paid_at: payment.created_at.clone(),
            refunds: refunds.collect::<Answer<_>>()?,
        })
    }

    fn parcel(&self, sent: &Fulfilment) -> shown::Parcel {
        let lines = self
            .line_items
            .nodes
            .iter()
            .zip(1..)
            .filter_map(|(item, line)| {
                let mut packed = sent.fulfillment_line_items.nodes.iter();
                let quantity = packed.find(|it| it.line_item.id == item.id)?.quantity?;
                Some(shown::LineUnits { line, quantity })
            });
        let state = match sent.display_status.as_deref().unwrap_or_default() {
            "DELIVERED" | "PICKED_UP" => ParcelState::Delivered,
            "OUT_FOR_DELIVERY" => ParcelState::OutForDelivery,
            "ATTEMPTED_DELIVERY" | "NOT_DELIVERED" | "FAILURE" => ParcelState::AttemptFailed,
            "READY_FOR_PICKUP" => ParcelState::AwaitingPickup,
            _ => ParcelState::InTransit,
        };
        let (tracking, event) = (sent.tracking_info.first(), sent.events.nodes.first());
        let tracking_number = tracking.and_then(|it| it.number.as_ref());
        let delivered_at = sent.delivered_at.as_ref().unwrap_or(&sent.updated_at);
        shown::Parcel {
            carrier: tracking.and_then(|it| shown::Text::single(it.company.as_ref()?)),
            tracking_number: tracking_number.unwrap_or(&sent.name).clone(),
            lines: lines.collect(),
            state: state.into(),
            shipped_at: sent.created_at.clone(),
            delivered_at: match state {
                ParcelState::Delivered => delivered_at.clone(),
                _ => String::new(),
            },
            scan: event.and_then(|it| shown::Text::single(it.message.as_ref()?)),
            scanned_at: event.map(|it| it.happened_at.clone()).unwrap_or_default(),
        }
    }
}

fn number_of(thing: &Option<Id>) -> String {
    thing.as_ref().map(|it| number(&it.id)).unwrap_or_default()
}

impl Address {
    fn publish(&self) -> shown::Address {
        let part = |part: &Option<String>| part.clone().unwrap_or_default();
        shown::Address {
            recipient: part(&self.name),
            phone: part(&self.phone),
            line1: part(&self.address1),
            line2: part(&self.address2),
            city: part(&self.city),
            region: part(&self.province),
            postcode: part(&self.zip),
            country: part(&self.country_code_v2),
        }
    }
}
