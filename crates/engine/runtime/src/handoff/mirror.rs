//! Each replica's copy of which conversations a person holds, so that a turn need ask no server.

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use foldhash::HashMap;
use service::Secret;
use sqlx::{PgPool, postgres::PgListener};
use text::Language;
use tokio::time::{Instant, sleep};

use crate::{Runtime, bus::lock, events};

/// Every change to a claim posts an event, and every event is announced here.
const CHANNEL: &str = "session_event";
/// Covers announcements that were missed, or that a connection pooler does not pass on.
const RELOAD: Duration = Duration::from_secs(2);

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
            cursor: events::last_cursor(database).await?.into(),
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

impl Runtime {
    /// Keeps the mirror, the subscribers and the claims current until the service stops.
    pub(crate) async fn watch_cases(self: &Arc<Self>) -> anyhow::Result<()> {
        let url = Secret::required(&self.context.settings.database_url, "database_url")?;
        let mut listener = PgListener::connect(url).await?;
        listener.listen(CHANNEL).await?;
        let runtime = self.clone();
        tokio::spawn(async move {
            let listen = async {
                loop {
                    // It connects again by itself.
                    if listener.try_recv().await.is_err() {
                        sleep(RELOAD).await;
                    }
                    runtime.catch_up().await;
                }
            };
            let tend = async {
                loop {
                    sleep(RELOAD).await;
                    // A failure is logged, and the next round tries again.
                    let _ = runtime.release_abandoned_claims().await;
                    runtime.catch_up().await;
                    runtime.subscribers.forget_those_gone();
                }
            };
            tokio::select! {
                () = listen => {}
                () = tend => {}
                () = runtime.context.signals.stopping() => {}
            }
        });
        Ok(())
    }

    pub(super) async fn catch_up(&self) {
        if let Err(error) = self.reload().await {
            tracing::warn!("cannot read the claims and events: {error}");
        }
    }

    async fn reload(&self) -> sqlx::Result<()> {
        let (mirror, database) = (&self.desk.mirror, &self.context.database);
        let mut cursor = mirror.cursor.lock().await;
        let posted: Vec<(String, i64)> = sqlx::query_as(
            "select customer_id, max(id) from session_event where id > $1 group by customer_id",
        )
        .bind(*cursor)
        .fetch_all(database)
        .await?;
        let claims = claims(database).await?;
        *lock(&mirror.claims) = claims;
        for (customer_id, id) in posted {
            self.subscribers.wake(&customer_id);
            *cursor = id.max(*cursor);
        }
        Ok(())
    }
}
