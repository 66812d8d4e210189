//! Saved payment methods and gift cards, and the orders that they paid.

use std::collections::HashMap;

use anyhow::ensure;
use imports::{
    ImportError, Remark, Remarks,
    records::{MethodFile, Reading, Source, read_methods},
};
use serde_json::json;
use service::Settings;
use shop::{Catalogue as _, Currency, imported::ImportedOrder};
use sqlx::{PgConnection, PgPool};
use store::{PgShop, import_methods, saved_kinds};

use super::{
    Arguments, Report,
    records::{ROWS_A_STEP, know_by_email, reading, settle_currency},
};

pub async fn import(
    pool: &PgPool,
    db: &mut PgConnection,
    source: Source<'_>,
    (arguments, currency): (&Arguments, Option<Currency>),
    settings: &Settings,
) -> anyhow::Result<Report> {
    let own = PgShop::new(pool.clone()).currency().await?;
    let reading = Reading {
        currency: currency.or(own),
        ..reading(arguments, None, settings)?
    };
    let mut remarks = Remarks::default();
    let MethodFile {
        currency,
        mut methods,
    } = read_methods(source, &reading, &mut remarks)?;
    settle_currency(db, own, currency).await?;

    let mut rows = HashMap::new();
    for step in methods.chunks_mut(ROWS_A_STEP) {
        let customer_ids = step.iter_mut().map(|(_, it)| &mut it.customer_id);
        know_by_email(db, customer_ids.collect()).await?;
        let mut fresh = Vec::new();
        for (row, method) in &*step {
            match rows.insert((method.customer_id.clone(), method.id.clone()), *row) {
                None => fresh.push((*row, method)),
                Some(first) => {
                    let cause = format!("row {first} gives this customer {:?} too", method.id);
                    remarks.faults.push(Remark::new(*row, cause));
                }
            }
        }
        let balances = import_methods(db, &Vec::from_iter(fresh.iter().map(|it| it.1))).await?;
        for (row, method) in fresh {
            let (customer, id) = (&method.customer_id, &method.id);
            match balances.get(&(customer.clone(), id.clone())) {
                None => {
                    let cause = format!(
                        "the shop has no customer {customer:?}; import the customers first"
                    );
                    remarks.faults.push(Remark::new(row, cause));
                }
                Some(balance) if *balance != method.balance => {
                    remarks.note(
                        row,
                        format!("{id:?} has been used here, and keeps its balance"),
                    );
                }
                Some(_) => {}
            }
        }
    }
    let notes = remarks.finish()?;
    ensure!(!methods.is_empty(), ImportError::Empty("payment method"));
    let gift_cards = methods.iter().filter(|(_, it)| it.balance.is_some());
    let (gift_cards, methods) = (gift_cards.count(), methods.len());
    Ok(Report {
        summary: format!(
            "{methods} payment methods, of which {gift_cards} are gift cards. Balances are in {currency}."
        ),
        figures: json!({"paymentMethods": methods, "giftCards": gift_cards, "currency": currency}),
        notes,
    })
}

/// A payment takes its saved method's kind. It forgets a method that the shop lacks, to which no refund could be paid.
pub async fn link_payments(
    db: &mut PgConnection,
    rows: &[usize],
    given: &mut [ImportedOrder],
    remarks: &mut Remarks,
) -> anyhow::Result<()> {
    let orders = given.iter().map(|it| &it.order);
    let linked = orders.filter(|order| order.sale.payments.iter().any(|it| it.method_id.is_some()));
    let customer_ids: Vec<&str> = linked.map(|order| order.customer_id.as_str()).collect();
    if customer_ids.is_empty() {
        return Ok(());
    }
    let kinds = saved_kinds(db, &customer_ids).await?;
    for (&row, ImportedOrder { order, .. }) in rows.iter().zip(given) {
        for payment in &mut order.sale.payments {
            let Some(id) = payment.method_id.take() else {
                continue;
            };
            match kinds.get(&(order.customer_id.clone(), id.clone())) {
                Some(&kind) => (payment.kind, payment.method_id) = (kind, Some(id)),
                None => remarks.note(
                    row,
                    format!(
                        "its customer has no saved method {id:?}; import the payment methods first"
                    ),
                ),
            }
        }
    }
    Ok(())
}
