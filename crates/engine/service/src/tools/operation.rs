//! The `operation` row of an effect: proposed, confirmed, then done, refused or abandoned.

use std::time::Duration;

use merger::{Lines, Merger};
use serde::Serialize;
use serde_json::Value;
use sqlx::{PgPool, types::Json};

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Operation {
    pub id: String,
    pub customer_id: String,
    pub tool: String,
    pub terms: Value,
    pub state: String,
    pub result: Option<Value>,
    /// Unix milliseconds.
    pub confirmed_at: Option<i64>,
}

macro_rules! select_operations {
    ($rest:literal) => {
        concat!(
            "select id, customer_id, tool, terms, state, result,
             (extract(epoch from confirmed_at) * 1000)::bigint as confirmed_at from operation ",
            $rest
        )
    };
}

#[derive(Serialize)]
pub(super) struct Proposed {
    pub id: String,
    pub customer_id: String,
    pub session_id: String,
    pub tool: &'static str,
    pub terms: Value,
}

/// Stores proposals. A repeat changes nothing.
pub(super) fn proposer(database: PgPool, lifetime: Duration) -> Merger<Proposed, ()> {
    let lines = Lines::new(database);
    Merger::spawn(move |proposals: Vec<Proposed>| {
        let insert = sqlx::query(
            "insert into operation (id, customer_id, session_id, tool, terms, expires_at)
             select *, now() + $2 from jsonb_to_recordset($1)
                 as proposed (id text, customer_id text, session_id text, tool text, terms jsonb)
             order by id on conflict do nothing",
        );
        let (lines, count) = (lines.clone(), proposals.len());
        let insert = insert.bind(Json(proposals)).bind(lifetime);
        async move {
            insert
                .execute(&mut *lines.take().await?)
                .await
                .map(|_| vec![(); count])
        }
    })
}

pub async fn find(database: &PgPool, id: &str) -> sqlx::Result<Option<Operation>> {
    sqlx::query_as(select_operations!("where id = $1"))
        .bind(id)
        .fetch_optional(database)
        .await
}

/// Operations that got consent longer than `age` ago, and whose outcome nobody has stored.
pub async fn unsettled(database: &PgPool, age: Duration) -> sqlx::Result<Vec<Operation>> {
    let query = select_operations!(
        "where state = 'confirmed' and confirmed_at < now() - $1 order by random() limit 100"
    );
    sqlx::query_as(query).bind(age).fetch_all(database).await
}

/// Records consent. False when the proposal has lapsed or is not this customer's; true for a repeat.
///
/// A message consents to one proposal only, so a late copy of a yes that Redis has forgotten confirms nothing newer.
pub async fn confirm(
    database: &PgPool,
    id: &str,
    customer_id: &str,
    message_id: &str,
) -> sqlx::Result<bool> {
    let confirm = sqlx::query(
        "update operation set state = 'confirmed', confirmed_at = now(), consent_message_id = $3
         where id = $1 and customer_id = $2 and state = 'proposed' and expires_at > now()
             and not exists (select from operation earlier where earlier.customer_id = $2
                 and earlier.session_id = operation.session_id and earlier.consent_message_id = $3)",
    );
    if confirm
        .bind(id)
        .bind(customer_id)
        .bind(message_id)
        .execute(database)
        .await?
        .rows_affected()
        == 1
    {
        return Ok(true);
    }
    let found = find(database, id).await?;
    Ok(found.is_some_and(|operation| {
        operation.customer_id == customer_id && operation.confirmed_at.is_some()
    }))
}

/// Whether this message's consent is on record.
pub async fn consented_by(
    database: &PgPool,
    customer_id: &str,
    session_id: &str,
    message_id: &str,
) -> sqlx::Result<bool> {
    let query = sqlx::query_scalar(
        "select exists (select from operation
             where customer_id = $1 and session_id = $2 and consent_message_id = $3)",
    );
    let query = query.bind(customer_id).bind(session_id).bind(message_id);
    query.fetch_one(database).await
}

pub async fn abandon_expired(database: &PgPool) -> sqlx::Result<()> {
    let expire =
        "update operation set state = 'abandoned' where state = 'proposed' and expires_at < now()";
    sqlx::query(expire).execute(database).await.map(drop)
}
