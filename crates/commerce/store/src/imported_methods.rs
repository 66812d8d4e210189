//! Storing imported payment methods, a batch at a time, in the caller's transaction.

use std::collections::HashMap;

use serde::Serialize;
use shop::{PaymentKind, ShopResult};
use sqlx::{PgConnection, types::Json};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ImportedMethod {
    pub customer_id: String,
    pub id: String,
    pub kind: PaymentKind,
    pub label: String,
    /// In minor units.
    pub balance: Option<i64>,
}

/// A customer's id, and the id of one of their methods.
pub type MethodKey = (String, String);

/// Returns the balance that each method now has, and leaves out those whose customer the shop lacks. A balance that has
/// moved here stays until a file agrees with it, or an old export would bring spent money back.
pub async fn import_methods(
    db: &mut PgConnection,
    methods: &[&ImportedMethod],
) -> ShopResult<HashMap<MethodKey, Option<i64>>> {
    let query = sqlx::query_as(
        "insert into payment_methods as own (customer_id, id, kind, label, balance, imported_balance)
         select given.*, balance from jsonb_to_recordset($1)
             as given (customer_id text, id text, kind text, label text, balance bigint)
         where exists (select from customers where id = customer_id)
         on conflict (customer_id, id) do update set
             label = coalesce(nullif(excluded.label, ''), own.label),
             (kind, balance, imported_balance) = (
                 select case when takes then excluded.kind else own.kind end,
                     case when takes then excluded.balance else own.balance end,
                     case when takes then excluded.balance else own.imported_balance end
                 from (select own.balance is null or own.balance in (own.imported_balance, excluded.balance)) file (takes))
         returning customer_id, id, balance",
    );
    let saved: Vec<(String, String, Option<i64>)> = query.bind(Json(methods)).fetch_all(db).await?;
    Ok(saved
        .into_iter()
        .map(|(customer, id, balance)| ((customer, id), balance))
        .collect())
}

/// The kind of each method that these customers have saved.
pub async fn saved_kinds(
    db: &mut PgConnection,
    customer_ids: &[&str],
) -> ShopResult<HashMap<MethodKey, PaymentKind>> {
    let query = sqlx::query_as(
        "select customer_id, id, to_jsonb(kind) from payment_methods where customer_id = any($1)",
    );
    let saved: Vec<(String, String, Json<PaymentKind>)> =
        query.bind(customer_ids).fetch_all(db).await?;
    Ok(saved
        .into_iter()
        .map(|(customer, id, kind)| ((customer, id), kind.0))
        .collect())
}
