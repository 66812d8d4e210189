//! Reading Medusa's orders. Shoppers know one by its `display_id`.

use serde::Deserialize;
use serde_json::{Value, json};
use shop::Currency;

use super::{
    Medusa,
    api::{Metadata, Named, Side::Admin, minor},
};
use crate::{Answer, contract as shown, http::no_such_order};

const FIELDS: &str = "id,display_id,customer_id,email,status,created_at,canceled_at,currency_code,metadata,\
    total,shipping_total,shipping_tax_total,*items,*items.tax_lines,*shipping_address,\
    *fulfillments,*fulfillments.labels,*fulfillments.items,fulfillments.shipping_option.name,\
    *payment_collections.payments,*payment_collections.payments.captures,\
    *payment_collections.payments.refunds";
/// Authorises any amount with no money behind it.
pub const MANUAL_PAYMENT: &str = "pp_system_default";

#[derive(Deserialize)]
pub struct Sale {
    pub id: String,
    display_id: u64,
    customer_id: Option<String>,
    email: Option<String>,
    status: String,
    created_at: String,
    canceled_at: Option<String>,
    pub currency_code: Currency,
    pub metadata: Option<Metadata>,
    shipping_total: f64,
    shipping_tax_total: f64,
    items: Vec<Item>,
    shipping_address: Option<Address>,
    fulfillments: Vec<Fulfilment>,
    payment_collections: Vec<Collection>,
}

#[derive(Deserialize)]
pub struct Item {
    pub id: String,
    title: String,
    product_id: Option<String>,
    variant_id: Option<String>,
    quantity: u32,
    unit_price: f64,
    total: f64,
    return_received_total: f64,
    return_dismissed_total: f64,
    is_tax_inclusive: bool,
    tax_lines: Vec<TaxLine>,
}

#[derive(Deserialize)]
struct TaxLine {
    /// In percent.
    rate: f64,
}

impl Item {
    /// Medusa takes what has come back off every total.
    fn paid(&self) -> f64 {
        self.total + self.return_received_total + self.return_dismissed_total
    }

    fn tax(&self) -> f64 {
        let rate: f64 = self.tax_lines.iter().map(|line| line.rate).sum();
        self.paid() * rate / (100.0 + rate)
    }
}

#[derive(Deserialize)]
struct Address {
    first_name: Option<String>,
    last_name: Option<String>,
    phone: Option<String>,
    address_1: Option<String>,
    address_2: Option<String>,
    city: Option<String>,
    province: Option<String>,
    postal_code: Option<String>,
    country_code: Option<String>,
}

#[derive(Deserialize)]
struct Fulfilment {
    id: String,
    location_id: String,
    shipped_at: Option<String>,
    delivered_at: Option<String>,
    canceled_at: Option<String>,
    shipping_option: Option<Named>,
    items: Vec<Packed>,
    labels: Vec<Label>,
}

#[derive(Deserialize)]
struct Packed {
    line_item_id: Option<String>,
    quantity: u32,
}

#[derive(Deserialize)]
struct Label {
    tracking_number: String,
}

#[derive(Deserialize)]
struct Collection {
    payments: Vec<Payment>,
}

#[derive(Deserialize)]
struct Payment {
    id: String,
    provider_id: String,
    canceled_at: Option<String>,
    captures: Vec<Movement>,
    refunds: Vec<Movement>,
}

#[derive(Deserialize)]
struct Movement {
    amount: f64,
    created_at: String,
    note: Option<String>,
}

#[derive(Deserialize)]
struct Page<T> {
    orders: Vec<T>,
}

impl Medusa {
    pub(super) async fn sales_of(&self, customer_id: &str, limit: u32) -> Answer<Vec<Sale>> {
        let query = [
            ("customer_id", customer_id),
            ("limit", &limit.to_string()),
            ("order", "-created_at"),
            ("fields", FIELDS),
        ];
        let page: Page<Sale> = self.api.get(Admin, "orders", &query).await?;
        Ok(page.orders)
    }

    /// No filter takes a `display_id`. The search also finds it inside larger numbers, which sort
    /// after it, and inside the odd older order's address.
    pub(super) async fn sale_numbered(&self, number: &str) -> Answer<Sale> {
        #[derive(Deserialize)]
        struct Found {
            id: String,
            display_id: u64,
        }
        let number: u64 = number.parse().map_err(|_| no_such_order())?;
        let query = [
            ("q", &*number.to_string()),
            ("order", "display_id"),
            ("limit", "100"),
            ("fields", "id,display_id"),
        ];
        let page: Page<Found> = self.api.get(Admin, "orders", &query).await?;
        let found = page.orders.iter().find(|it| it.display_id == number);
        self.sale(&found.ok_or_else(no_such_order)?.id).await
    }

    async fn sale(&self, id: &str) -> Answer<Sale> {
        let query = [("id", id), ("fields", FIELDS)];
        let mut page: Page<Sale> = self.api.get(Admin, "orders", &query).await?;
        page.orders.pop().ok_or_else(no_such_order)
    }

    /// After a write, when no failure may pass for a refusal of it.
    pub(super) async fn read_back(&self, id: &str) -> Answer<shown::Order> {
        let unknown = |status: tonic::Status| tonic::Status::unavailable(status.message());
        Ok(self.sale(id).await.map_err(unknown)?.publish())
    }
}

impl Sale {
    /// Oldest first, since ids rise with time.
    pub fn lines(&self) -> Vec<&Item> {
        let mut lines = Vec::from_iter(&self.items);
        lines.sort_by_key(|item| &item.id);
        lines
    }

    fn standing_fulfilments(&self) -> impl Iterator<Item = &Fulfilment> {
        let all = self.fulfillments.iter();
        all.filter(|fulfilment| fulfilment.canceled_at.is_none())
    }

    pub fn is_packed(&self) -> bool {
        self.shipped_from().is_some()
    }

    pub fn shipped_from(&self) -> Option<&str> {
        Some(&self.standing_fulfilments().next()?.location_id)
    }

    pub fn publish(&self) -> shown::Order {
        let amount = |major| minor(major, self.currency_code);
        let items = self.lines();
        let lines = items.iter().map(|item| shown::Line {
            product_id: item.product_id.clone().unwrap_or_default(),
            variant_id: item.variant_id.clone().unwrap_or_default(),
            title: shown::Text::single(&item.title),
            quantity: item.quantity,
            unit_price: amount(item.unit_price),
            paid: amount(item.paid()),
            tax: amount(item.tax()),
            tax_included: item.is_tax_inclusive,
        });
        let lines: Vec<_> = lines.collect();
        let shipping_fee = amount(self.shipping_total);
        let total = lines
            .iter()
            .fold(shipping_fee, |sum, line| sum.saturating_add(line.paid));

        let all = self.payment_collections.iter().flat_map(|it| &it.payments);
        let is_secured = |payment: &Payment| {
            !payment.captures.is_empty()
                || payment.canceled_at.is_none() && payment.provider_id != MANUAL_PAYMENT
        };
        let state = match self.status.as_str() {
            "canceled" => shown::OrderState::Cancelled,
            _ if total == 0 || all.clone().any(is_secured) => shown::OrderState::Paid,
            _ => shown::OrderState::Unpaid,
        };
        let payments = all.filter_map(|payment| payment.publish(self.currency_code));
        let parcels = self.standing_fulfilments();
        shown::Order {
            id: self.display_id.to_string(),
            customer_id: self.customer_id.clone().unwrap_or_default(),
            placed_at: self.created_at.clone(),
            state: state.into(),
            currency: self.currency_code.to_string(),
            lines,
            shipping_fee,
            shipping_tax: amount(self.shipping_tax_total),
            total,
            address: self.shipping_address.as_ref().map(Address::publish),
            payments: payments.collect(),
            parcels: parcels.filter_map(|it| it.publish(&items)).collect(),
            email: self.email.clone().unwrap_or_default(),
            payment_link: String::new(),
            cancelled_at: self.canceled_at.clone().unwrap_or_default(),
        }
    }
}

impl Payment {
    /// `None` until some of it is captured.
    fn publish(&self, currency: Currency) -> Option<shown::Payment> {
        let refunds = self.refunds.iter().map(|refund| shown::PaymentRefund {
            key: refund.note.clone().unwrap_or_default(),
            amount: minor(refund.amount, currency),
            pending: false,
        });
        Some(shown::Payment {
            id: self.id.clone(),
            kind: String::new(),
            amount: minor(self.captures.iter().map(|it| it.amount).sum(), currency),
            paid_at: self.captures.first()?.created_at.clone(),
            refunds: refunds.collect(),
        })
    }
}

impl Fulfilment {
    /// `None` while it is only packed.
    fn publish(&self, items: &[&Item]) -> Option<shown::Parcel> {
        let lines = items.iter().zip(1..).filter_map(|(item, line)| {
            let mut packed = self.items.iter();
            let packed = packed.find(|it| it.line_item_id.as_ref() == Some(&item.id))?;
            Some(shown::LineUnits {
                line,
                quantity: packed.quantity,
            })
        });
        let state = match self.delivered_at {
            Some(_) => shown::ParcelState::Delivered,
            None => shown::ParcelState::InTransit,
        };
        let label = self.labels.first();
        Some(shown::Parcel {
            carrier: (self.shipping_option.as_ref()).and_then(|it| shown::Text::single(&it.name)),
            tracking_number: label.map_or(&self.id, |it| &it.tracking_number).clone(),
            lines: lines.collect(),
            state: state.into(),
            shipped_at: self.shipped_at.clone().or(self.delivered_at.clone())?,
            delivered_at: self.delivered_at.clone().unwrap_or_default(),
            ..shown::Parcel::default()
        })
    }
}

impl Address {
    fn publish(&self) -> shown::Address {
        let part = |part: &Option<String>| part.clone().unwrap_or_default();
        let recipient = format!("{} {}", part(&self.first_name), part(&self.last_name));
        shown::Address {
            recipient: recipient.trim().into(),
            phone: part(&self.phone),
            line1: part(&self.address_1),
            line2: part(&self.address_2),
            city: part(&self.city),
            region: part(&self.province),
            postcode: part(&self.postal_code),
            country: part(&self.country_code).to_uppercase(),
        }
    }
}

/// Every part but the country, which an order cannot change. An empty part clears the old one.
pub fn address_fields(address: &shown::Address) -> Value {
    let name = address.recipient.rsplit_once(' ');
    let (first_name, last_name) = name.unwrap_or((&address.recipient, ""));
    json!({
        "first_name": first_name,
        "last_name": last_name,
        "phone": address.phone,
        "address_1": address.line1,
        "address_2": address.line2,
        "city": address.city,
        "province": address.region,
        "postal_code": address.postcode,
    })
}
