//! A customer's unfinished flows in PostgreSQL, so that they resume in another session and outlive Redis.

use std::collections::BTreeMap;

use merger::{Lines, Merger};
use prost::Message;
use protocol::bus::Flow;
use sqlx::{PgExecutor, PgPool};

/// The latest first.
pub async fn load(database: &PgPool, customer_id: &str) -> sqlx::Result<Vec<Flow>> {
    let query = sqlx::query_scalar(
        "select flow from open_flow where customer_id = $1 order by updated_at desc limit 4",
    );
    let stored: Vec<Vec<u8>> = query.bind(customer_id).fetch_all(database).await?;
    Ok(stored
        .iter()
        .filter_map(|flow| Flow::decode(&flow[..]).ok())
        .collect())
}

/// What a turn has left open, and what it has let go.
pub struct Change {
    pub customer_id: String,
    pub saved: Vec<Flow>,
    pub closed: Vec<String>,
    /// The proposals that lapse with it.
    pub lapsed: Vec<String>,
}

/// Stores changes. Each answer is false when a proposal already has consent, which cannot be taken back.
pub type Keeper = Merger<Change, bool>;

pub fn keeper(database: PgPool) -> Keeper {
    let lines = Lines::new(database);
    Merger::spawn(move |changes| store(lines.clone(), changes))
}

async fn store(lines: Lines, changes: Vec<Change>) -> sqlx::Result<Vec<bool>> {
    // One customer's sessions may meet here. The later change counts, and rows are locked in one order.
    let mut rows = BTreeMap::new();
    for change in &changes {
        let key = |name| (change.customer_id.as_str(), String::as_str(name));
        rows.extend(change.closed.iter().map(|name| (key(name), None)));
        let saved = change.saved.iter();
        rows.extend(saved.map(|flow| (key(&flow.name), Some(flow.encode_to_vec()))));
    }
    let ((customers, names), flows): ((Vec<_>, Vec<_>), Vec<_>) = rows.into_iter().unzip();
    let mut lapsed: Vec<&String> = changes.iter().flat_map(|change| &change.lapsed).collect();
    lapsed.sort_unstable();
    let query = sqlx::query_scalar("select * from keep_flows($1, $2, $3, $4)");
    let query = query.bind(customers).bind(names).bind(flows).bind(lapsed);
    let consented: Vec<String> = query.fetch_all(&mut *lines.take().await?).await?;
    let in_time = |change: &Change| !change.lapsed.iter().any(|id| consented.contains(id));
    Ok(changes.iter().map(in_time).collect())
}

/// After this, no yes in the session counts until something is proposed afresh.
pub async fn lapse_proposals(
    database: impl PgExecutor<'_>,
    customer_id: &str,
    session_id: &str,
) -> sqlx::Result<()> {
    let lapse = sqlx::query(
        "update operation set state = 'abandoned'
         where customer_id = $1 and session_id = $2 and state = 'proposed'",
    );
    let lapse = lapse.bind(customer_id).bind(session_id);
    lapse.execute(database).await.map(drop)
}
