//! Each replica's copy of which conversations a person holds, so that a turn need ask no server.

use std::{sync::Mutex, time::Duration};

use foldhash::HashMap;
use service::lock;
use sqlx::PgPool;
use text::Language;
use tokio::time::Instant;

use crate::events::store;

/// By customer.
type Claims = HashMap<String, Vec<Claim>>;

struct Claim {
    session_id: String,
    until: Instant,
    language: Language,
}

pub struct Mirror {
    claims: Mutex<Claims>,
    /// The last event whose subscribers were woken. Held throughout a reload, so that none overtakes another.
    cursor: tokio::sync::Mutex<i64>,
}

impl Mirror {
    pub async fn new(database: &PgPool) -> sqlx::Result<Self> {
        Ok(Self {
            cursor: store::last_cursor(database).await?.into(),
            claims: claims(database).await?.into(),
        })
    }

    /// The language of the conversation's case, while a person holds it. A claim runs out here too, so the assistant
    /// comes back even while PostgreSQL is away.
    pub fn claimed_in(&self, customer_id: &str, session_id: &str) -> Option<Language> {
        let holds = |claim: &&Claim| claim.session_id == session_id && Instant::now() < claim.until;
        let claims = lock(&self.claims);
        Some(claims.get(customer_id)?.iter().find(holds)?.language)
    }

    /// Reads the claims afresh, and calls `wake` with each customer who has new events.
    pub async fn reload(&self, database: &PgPool, wake: impl Fn(&str)) -> sqlx::Result<()> {
        let mut cursor = self.cursor.lock().await;
        let posted: Vec<(String, i64)> = sqlx::query_as(
            "select customer_id, max(id) from session_event where id > $1 group by customer_id",
        )
        .bind(*cursor)
        .fetch_all(database)
        .await?;
        let claims = claims(database).await?;
        *lock(&self.claims) = claims;
        for (customer_id, id) in posted {
            wake(&customer_id);
            *cursor = id.max(*cursor);
        }
        Ok(())
    }
}

async fn claims(database: &PgPool) -> sqlx::Result<Claims> {
    let rows: Vec<(String, String, String, f64)> = sqlx::query_as(
        "select customer_id, session_id, language, extract(epoch from claimed_until - now())::float8
         from handoff_case where ended_at is null and state = 'claimed' and claimed_until > now()",
    )
    .fetch_all(database)
    .await?;
    let mut claims = Claims::default();
    for (customer_id, session_id, language, seconds) in rows {
        claims.entry(customer_id).or_default().push(Claim {
            session_id,
            until: Instant::now() + Duration::from_secs_f64(seconds),
            language: Language::from_tag(&language).unwrap_or_default(),
        });
    }
    Ok(claims)
}
