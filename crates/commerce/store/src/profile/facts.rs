//! A customer's lasting facts. The database decides which service may read which kind.

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sqlx::{PgPool, types::Json};

use crate::At;

/// The newest of each kind are kept, so that purchases never crowd out a preference.
const MAX_OF_A_KIND: i64 = 50;
pub const LIFETIME: Duration = Duration::from_secs(2 * 365 * 24 * 3600);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Preference,
    Dislike,
    Size,
    Purchase,
    Complaint,
    Refund,
}

impl Kind {
    pub fn code(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fact {
    /// What it settles, such as the favourite colour. A customer has one fact on a topic.
    pub topic: String,
    pub kind: Kind,
    /// The id of a term, a product or a ticket, or a size.
    pub subject: String,
    /// The kind of product that it was said of, if any.
    pub scope: String,
    pub text: String,
    pub at: Timestamp,
    /// The id of the encoder that made `vector`. Both are empty for a fact that is recalled by its subject.
    pub encoder: String,
    #[serde(skip)]
    pub vector: Vec<u8>,
}

impl Fact {
    pub fn new(kind: Kind, topic: String, subject: &str, text: &str, at: Timestamp) -> Self {
        let (subject, text) = (subject.into(), text.into());
        Self {
            topic,
            kind,
            subject,
            text,
            at,
            scope: String::new(),
            encoder: String::new(),
            vector: Vec::new(),
        }
    }
}

/// Safe to repeat, and in any order: of two facts on a topic the newer stays.
pub async fn learn(database: &PgPool, customer_id: &str, facts: &[Fact]) -> sqlx::Result<()> {
    if facts.is_empty() {
        return Ok(());
    }
    let mut transaction = database.begin().await?;
    lock(&mut transaction, customer_id).await?;
    let insert = sqlx::query(
        "insert into customer_fact as old
         select distinct on (topic) $1, topic, kind, subject, scope, text, at, encoder, ($3::bytea[])[position]
         from jsonb_array_elements($2) with ordinality given (fact, position),
             jsonb_to_record(fact) as (topic text, kind text, subject text, scope text, text text, at timestamptz, encoder text)
         where not exists (select from memory_erasure erasure where customer_id = $1 and erasure.at >= (fact ->> 'at')::timestamptz)
         order by topic, at desc, position desc
         on conflict (customer_id, topic) do update set (kind, subject, scope, text, at, encoder, vector) =
             (excluded.kind, excluded.subject, excluded.scope, excluded.text, excluded.at, excluded.encoder, excluded.vector)
         where old.at < excluded.at",
    );
    let vectors: Vec<&[u8]> = facts.iter().map(|fact| &fact.vector[..]).collect();
    insert
        .bind(customer_id)
        .bind(Json(facts))
        .bind(vectors)
        .execute(&mut *transaction)
        .await?;
    // Liking something and disliking it are one topic too.
    let prune = sqlx::query(
        "delete from customer_fact where customer_id = $1 and topic in (
             select topic from (
                 select topic, row_number() over (partition by kind order by at desc) as age,
                     kind in ('preference', 'dislike') and kind <> first_value(kind) over (partition by subject order by at desc) as reversed
                 from customer_fact where customer_id = $1
             ) ranked where age > $2 or reversed)",
    );
    prune
        .bind(customer_id)
        .bind(MAX_OF_A_KIND)
        .execute(&mut *transaction)
        .await?;
    transaction.commit().await
}

pub async fn forget(database: &PgPool, customer_id: &str, topics: &[String]) -> sqlx::Result<()> {
    let delete =
        sqlx::query("delete from customer_fact where customer_id = $1 and topic = any($2)");
    delete
        .bind(customer_id)
        .bind(topics)
        .execute(database)
        .await
        .map(drop)
}

pub async fn erase(database: &PgPool, customer_id: &str, now: Timestamp) -> sqlx::Result<()> {
    let mut transaction = database.begin().await?;
    lock(&mut transaction, customer_id).await?;
    let erase = sqlx::query(
        "with gone as (delete from customer_fact where customer_id = $1)
         insert into memory_erasure values ($1, $2) on conflict (customer_id) do update set at = excluded.at",
    );
    erase
        .bind(customer_id)
        .bind(At(now))
        .execute(&mut *transaction)
        .await?;
    transaction.commit().await
}

/// So that no fact slips in beside an erasure.
async fn lock(database: &mut sqlx::PgConnection, customer_id: &str) -> sqlx::Result<()> {
    let lock = sqlx::query("select pg_advisory_xact_lock(hashtext('memory'), hashtext($1))");
    lock.bind(customer_id).execute(database).await.map(drop)
}
