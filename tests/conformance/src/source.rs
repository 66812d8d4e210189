//! The benchmark's shop, turned into ours.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use shop::{
    Address, Attribute, CancelReason, Currency, Customer, Item, Line, Money, Order, Parcel,
    ParcelLine, ParcelState, Payment, PaymentKind, PaymentMethod, Product, Sale, SaleState,
    SalesFile, Variant,
};
use store::PgShop;
use text::Localized;

/// The benchmark's orders have no dates.
const LONG_AGO: Timestamp = Timestamp::constant(1_700_000_000, 0);

pub fn dollars(amount: f64) -> Money {
    Money::new((amount * 100.0).round() as i64, Currency::USD)
}

#[derive(Deserialize)]
pub struct Source {
    products: BTreeMap<String, Listing>,
    users: BTreeMap<String, User>,
    pub orders: BTreeMap<String, Purchase>,
}

#[derive(Deserialize)]
struct Listing {
    name: String,
    variants: BTreeMap<String, Offered>,
}

#[derive(Deserialize)]
struct Offered {
    options: BTreeMap<String, String>,
    available: bool,
    price: f64,
}

#[derive(Deserialize)]
struct User {
    name: Name,
    address: Place,
    email: String,
    payment_methods: BTreeMap<String, Method>,
}

#[derive(Deserialize)]
struct Name {
    first_name: String,
    last_name: String,
}

#[derive(Deserialize)]
struct Method {
    source: String,
    balance: Option<f64>,
}

#[derive(Clone, Deserialize, Serialize)]
pub struct Place {
    address1: String,
    address2: String,
    city: String,
    state: String,
    country: String,
    zip: String,
}

#[derive(Deserialize)]
pub struct Purchase {
    pub user_id: String,
    address: Place,
    items: Vec<Bought>,
    status: String,
    fulfillments: Vec<Fulfillment>,
    payment_history: Vec<Transaction>,
}

#[derive(Deserialize)]
struct Bought {
    name: String,
    product_id: String,
    item_id: String,
    price: f64,
    options: BTreeMap<String, String>,
}

#[derive(Deserialize)]
struct Fulfillment {
    tracking_id: Vec<String>,
    item_ids: Vec<String>,
}

#[derive(Deserialize)]
struct Transaction {
    transaction_type: String,
    amount: f64,
    payment_method_id: String,
}

impl Source {
    /// Stores the catalogue, and the customers and orders whose ids are `wanted`.
    pub async fn load(&self, shop: &PgShop, wanted: impl Fn(&str) -> bool) -> anyhow::Result<()> {
        let products: Vec<_> = self
            .products
            .iter()
            .map(|(id, listing)| listing.product(id))
            .collect();
        let users = self.users.iter().filter(|(id, _)| wanted(id));
        let customers: Vec<_> = users.map(|(id, user)| user.customer(id)).collect();
        let orders = self.orders.iter().filter(|(id, _)| wanted(id));
        let orders = orders
            .map(|(id, purchase)| self.order(id, purchase))
            .collect::<anyhow::Result<Vec<_>>>()?;
        let mut db = shop.pool().begin().await?;
        store::store_sales(&mut db, &SalesFile::parse(include_str!("../sales.toml"))?).await?;
        store::upsert_products(&mut db, Currency::USD, &products).await?;
        store::upsert_customers(&mut db, &customers).await?;
        store::upsert_orders(&mut db, &orders).await?;
        Ok(db.commit().await?)
    }

    fn order(&self, id: &str, purchase: &Purchase) -> anyhow::Result<Order> {
        let lines = (1..).zip(&purchase.items).map(|(number, bought)| {
            let item = Item {
                product_id: bought.product_id.clone(),
                variant_id: bought.item_id.clone(),
                title: Localized::single(&bought.name),
                options: options(&bought.options),
                ..Item::default()
            };
            Line::new(number, item, 1, dollars(bought.price))
        });
        let lines = lines.collect::<Result<Vec<_>, _>>()?;
        let mut sale = Sale::paid(Currency::USD, lines, purchase.address.clone().into())?;
        for (number, entry) in purchase.payment_history.iter().enumerate() {
            let (amount, method_id) = (dollars(entry.amount), &entry.payment_method_id);
            let method = self
                .users
                .get(&purchase.user_id)
                .and_then(|user| user.payment_methods.get(method_id));
            let kind = method.map_or(PaymentKind::Other, Method::kind);
            match entry.transaction_type.as_str() {
                "refund" => sale.released += amount.minor,
                _ => sale.payments.push(Payment {
                    id: number.to_string(),
                    kind,
                    method_id: Some(method_id.clone()),
                    amount,
                    refunded_elsewhere: 0,
                    at: LONG_AGO,
                }),
            }
        }
        if purchase.status == "cancelled" {
            sale.state = SaleState::Cancelled {
                reason: CancelReason::Other,
                at: LONG_AGO,
            };
        }
        let delivered_at = (purchase.status == "delivered").then_some(LONG_AGO);
        let parcel = |sent: &Fulfillment| Parcel {
            carrier: Localized::default(),
            tracking_number: sent.tracking_id.join(","),
            lines: (sale
                .lines
                .iter()
                .filter(|line| sent.item_ids.contains(&line.item.variant_id)))
            .map(|line| ParcelLine {
                line: line.number,
                quantity: 1,
            })
            .collect(),
            state: delivered_at.map_or(ParcelState::InTransit, |_| ParcelState::Delivered),
            shipped_at: LONG_AGO,
            delivered_at,
            latest_scan: None,
            stale_since: None,
        };
        let parcels = purchase.fulfillments.iter().map(parcel).collect();
        Ok(Order {
            id: id.into(),
            customer_id: purchase.user_id.clone(),
            placed_at: LONG_AGO,
            sale,
            parcels,
        })
    }
}

fn options(options: &BTreeMap<String, String>) -> Vec<Attribute> {
    let option = |(name, value)| Attribute {
        name: Localized::single(name),
        value: Localized::single(value),
    };
    options.iter().map(option).collect()
}

impl Listing {
    fn product(&self, id: &str) -> Product {
        let variants = self.variants.iter().map(|(id, offered)| Variant {
            id: id.clone(),
            options: options(&offered.options),
            price: dollars(offered.price).minor,
            stock: (!offered.available).then_some(0),
        });
        Product {
            id: id.into(),
            title: Localized::single(&self.name),
            variants: variants.collect(),
            ..Product::default()
        }
    }
}

impl User {
    fn customer(&self, id: &str) -> Customer {
        let methods = self
            .payment_methods
            .iter()
            .map(|(id, method)| PaymentMethod {
                id: id.clone(),
                kind: method.kind(),
                label: String::new(),
                balance: method.balance.map(dollars),
            });
        Customer {
            id: id.into(),
            name: format!("{} {}", self.name.first_name, self.name.last_name),
            email: self.email.clone(),
            vip: false,
            address: Some(self.address.clone().into()),
            payment_methods: methods.collect(),
        }
    }
}

impl Method {
    fn kind(&self) -> PaymentKind {
        match self.source.as_str() {
            "credit_card" => PaymentKind::Card,
            "gift_card" => PaymentKind::GiftCard,
            "paypal" => PaymentKind::Paypal,
            _ => PaymentKind::Other,
        }
    }
}

impl From<Place> for Address {
    fn from(
        Place {
            address1,
            address2,
            city,
            state,
            country,
            zip,
        }: Place,
    ) -> Self {
        Self {
            line1: address1,
            line2: address2,
            city,
            region: state,
            postcode: zip,
            country,
            ..Self::default()
        }
    }
}

impl From<Address> for Place {
    fn from(
        Address {
            line1,
            line2,
            city,
            region,
            postcode,
            country,
            ..
        }: Address,
    ) -> Self {
        Self {
            address1: line1,
            address2: line2,
            city,
            state: region,
            zip: postcode,
            country,
        }
    }
}
