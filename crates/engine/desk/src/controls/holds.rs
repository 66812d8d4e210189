//! What holds an agent's breaker open on every replica.

use std::time::Duration;

use protocol::v1::BreakerHold;
use sqlx::PgPool;

const MAX_REASON_CHARS: usize = 200;

/// Each hold, with its agent.
pub async fn list(database: &PgPool) -> sqlx::Result<Vec<(String, BreakerHold)>> {
    let holds = sqlx::query_as::<_, (String, String, String, String)>(
        "select agent, holder, why, rfc3339(since) from breaker_hold
         where until is null or until > now() order by since",
    );
    let holds = holds.fetch_all(database).await?.into_iter();
    let hold = |(agent, by, why, since)| (agent, BreakerHold { by, why, since });
    Ok(holds.map(hold).collect())
}

/// With no `lifetime`, the hold lasts until it is lifted.
pub async fn place(
    database: &PgPool,
    agent: &str,
    holder: &str,
    why: &str,
    lifetime: Option<Duration>,
) -> sqlx::Result<()> {
    let why: String = why
        .replace(char::is_control, " ")
        .chars()
        .take(MAX_REASON_CHARS)
        .collect();
    let lapsed = sqlx::query("delete from breaker_hold where until < now()");
    lapsed.execute(database).await?;
    let place = sqlx::query(
        "insert into breaker_hold (agent, holder, why, until) values ($1, $2, $3, now() + $4)
         on conflict (agent, holder) do update set why = excluded.why, until = excluded.until",
    );
    let place = place.bind(agent).bind(holder).bind(why).bind(lifetime);
    place.execute(database).await.map(drop)
}

/// Lifts one holder's hold, or with none every hold.
pub async fn lift(database: &PgPool, agent: &str, holder: Option<&str>) -> sqlx::Result<()> {
    let lift =
        sqlx::query("delete from breaker_hold where agent = $1 and holder = coalesce($2, holder)");
    lift.bind(agent)
        .bind(holder)
        .execute(database)
        .await
        .map(drop)
}
