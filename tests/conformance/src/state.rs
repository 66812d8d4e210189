//! Our end state in the benchmark's shape, and where the two differ.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde_json::{Value, json};
use shop::{
    Customer, Customers, Money, Order, OrderStatus, Orders, SaleState,
    ticket::{Ticket, TicketKind, TicketState, Tickets},
};
use store::PgShop;
use text::Language::En;
use tools::wording::code;

use crate::source::{Place, dollars};

/// Lists whose order means nothing.
const UNORDERED: [&str; 5] = [
    "item_ids",
    "payment_history",
    "return_items",
    "exchange_items",
    "exchange_new_items",
];

#[derive(Deserialize)]
pub struct Records {
    orders: BTreeMap<String, Value>,
    users: BTreeMap<String, Value>,
}

/// A digest for every order, customer, balance and ticket, under the order's or customer's id.
pub async fn fingerprints(shop: &PgShop) -> anyhow::Result<BTreeSet<(String, String)>> {
    let rows = sqlx::query_as(
        "select id, md5(orders::text) from orders
         union all select id, md5(customers::text) from customers
         union all select customer_id, md5(payment_methods::text) from payment_methods
         union all select coalesce(order_id, customer_id), id from tickets",
    );
    Ok(rows.fetch_all(shop.pool()).await?.into_iter().collect())
}

/// Looks at every record that we `touched` or that is `expected` to change.
pub async fn differences(
    shop: &PgShop,
    touched: &[&str],
    expected: &Records,
    original: &Records,
) -> anyhow::Result<Vec<String>> {
    let changed = expected
        .orders
        .keys()
        .chain(expected.users.keys())
        .map(String::as_str);
    let mut faults = Vec::new();
    for id in changed
        .chain(touched.iter().copied())
        .collect::<BTreeSet<_>>()
    {
        let (ours, theirs) = match shop.order(id).await? {
            Some(order) => {
                let theirs = expected.orders.get(id).or(original.orders.get(id));
                (
                    order_record(&order, &shop.order_tickets(id).await?),
                    theirs.cloned(),
                )
            }
            None => {
                let theirs = expected.users.get(id).or(original.users.get(id));
                (
                    user_record(shop.customer(id).await?.unwrap_or_default()),
                    theirs.map(changeable_parts),
                )
            }
        };
        let (ours, theirs) = (
            comparable("", ours),
            comparable("", theirs.unwrap_or_default()),
        );
        let fields = [&ours, &theirs]
            .into_iter()
            .filter_map(Value::as_object)
            .flat_map(|record| record.keys());
        let differing = fields
            .filter(|field| ours[field] != theirs[field])
            .collect::<BTreeSet<_>>();
        faults.extend(
            differing
                .into_iter()
                .map(|field| format!("{id} has {field} {}, not {}", ours[field], theirs[field])),
        );
    }
    Ok(faults)
}

/// In cents, without unset fields, and without the refunds of nothing that an even swap leaves.
fn comparable(field: &str, value: Value) -> Value {
    match value {
        Value::Number(number) => json!(dollars(number.as_f64().unwrap_or_default()).minor),
        Value::Object(fields) => {
            let set = fields.into_iter().filter(|(_, value)| !value.is_null());
            let sorted: BTreeMap<_, _> = set
                .map(|(field, value)| (field.clone(), comparable(&field, value)))
                .collect();
            json!(sorted)
        }
        Value::Array(items) => {
            let mut items: Vec<Value> =
                items.into_iter().map(|item| comparable("", item)).collect();
            items.retain(|item| item["amount"] != 0);
            if UNORDERED.contains(&field) {
                items.sort_by_key(Value::to_string);
            }
            items.into()
        }
        other => other,
    }
}

fn major(amount: Money) -> f64 {
    amount.minor as f64 / 100.0
}

fn changeable_parts(user: &Value) -> Value {
    let methods = user["payment_methods"].as_object().into_iter().flatten();
    let balances: BTreeMap<_, _> = methods
        .map(|(id, method)| (id, &method["balance"]))
        .collect();
    json!({"address": user["address"], "email": user["email"], "balances": balances})
}

fn user_record(customer: Customer) -> Value {
    let methods = customer.payment_methods.into_iter();
    let balances: BTreeMap<_, _> = methods
        .map(|method| (method.id, method.balance.map(major)))
        .collect();
    json!({"address": customer.address.map(Place::from), "email": customer.email, "balances": balances})
}

fn order_record(order: &Order, tickets: &[Ticket]) -> Value {
    let sale = &order.sale;
    let items = sale.lines.iter().map(|line| {
        let item = &line.item;
        let options: BTreeMap<_, _> = item.options.iter().map(|o| (o.name.get(En), o.value.get(En))).collect();
        json!({"name": item.title.get(En), "product_id": item.product_id, "item_id": item.variant_id, "price": major(line.paid), "options": options})
    });
    let parcels = order.parcels.iter().map(|parcel| {
        let lines = parcel.lines.iter().filter_map(|held| order.line(held.line));
        let item_ids: Vec<_> = lines.map(|line| &line.item.variant_id).collect();
        json!({"tracking_id": parcel.tracking_number.split(',').collect::<Vec<_>>(), "item_ids": item_ids})
    });
    let entry = |kind, amount, method: &Option<String>| json!({"transaction_type": kind, "amount": major(amount), "payment_method_id": method});
    let paid = sale
        .payments
        .iter()
        .map(|payment| entry("payment", payment.amount, &payment.method_id));
    let refunded = tickets
        .iter()
        .filter(|ticket| ticket.state == TicketState::Refunded);
    let refunded = refunded
        .flat_map(|ticket| &ticket.terms.refund)
        .flat_map(|refund| &refund.parts);
    let refunded = refunded.map(|part| entry("refund", part.amount, &part.method_id));
    let mut record = json!({
        "order_id": order.id,
        "user_id": order.customer_id,
        "address": Place::from(sale.address.clone()),
        "items": items.collect::<Vec<_>>(),
        "fulfillments": parcels.collect::<Vec<_>>(),
        "payment_history": paid.chain(refunded).collect::<Vec<_>>(),
        "status": match order.status() {
            OrderStatus::Paid if sale.items_changed => "pending (item modified)",
            OrderStatus::Paid => "pending",
            OrderStatus::Shipped => "processed",
            other => other.code(),
        },
    });
    if let SaleState::Cancelled { reason, .. } = sale.state {
        record["cancel_reason"] = code(reason).replace('_', " ").into();
    }
    for ticket in tickets.iter().filter(|ticket| ticket.kind().needs_goods()) {
        let (kind, terms) = (code(ticket.kind()), &ticket.terms);
        record["status"] = format!("{kind} requested").into();
        record[format!("{kind}_items")] = terms
            .lines
            .iter()
            .map(|line| line.item.variant_id.as_str())
            .collect();
        record[format!("{kind}_payment_method_id")] = json!(terms.request.method_id);
        if ticket.kind() == TicketKind::Exchange {
            let sent = terms.lines.iter().flat_map(|line| &line.replacement);
            record["exchange_new_items"] = sent.map(|sent| sent.item.variant_id.as_str()).collect();
            let refund = terms
                .refund
                .as_ref()
                .map_or(0.0, |refund| major(refund.amount));
            record["exchange_price_difference"] =
                json!(terms.surcharge.map_or(0.0, major) - refund);
        }
    }
    record
}
