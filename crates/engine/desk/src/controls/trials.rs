//! Trials and their disagreements in PostgreSQL.

use prost::Message;
use protocol::v1::{Disagreement, ListDisagreementsRequest, SetTrialRequest, Trial};
use runtime::Tally;
use sqlx::PgPool;

const DISAGREEMENTS_KEPT: i64 = 1000;
const PAGE: u32 = 100;

/// Each trial, with its agent.
pub async fn list(database: &PgPool) -> sqlx::Result<Vec<(String, Trial)>> {
    let trials = sqlx::query_as::<_, (String, String, i32, i64, i64, i64, String, String)>(
        "select agent, candidate, live_percent, compared, disagreed, missed, set_by, rfc3339(since) from trial",
    );
    let trials = trials.fetch_all(database).await?.into_iter().map(
        |(agent, candidate, percent, compared, disagreed, missed, by, since)| {
            let trial = Trial {
                candidate,
                live_percent: percent as u32,
                compared: compared as u64,
                disagreed: disagreed as u64,
                missed: missed as u64,
                by,
                since,
            };
            (agent, trial)
        },
    );
    Ok(trials.collect())
}

pub async fn set(database: &PgPool, trial: &SetTrialRequest, by: &str) -> sqlx::Result<()> {
    let mut change = database.begin().await?;
    let other = sqlx::query("delete from trial where agent = $1 and candidate <> $2");
    let other = other.bind(&trial.agent).bind(&trial.candidate);
    other.execute(&mut *change).await?;
    let set = sqlx::query(
        "insert into trial (agent, candidate, live_percent, set_by) values ($1, $2, $3, $4)
         on conflict (agent) do update set live_percent = $3, set_by = $4",
    );
    let set = set.bind(&trial.agent).bind(&trial.candidate);
    let set = set.bind(trial.live_percent as i32).bind(by);
    set.execute(&mut *change).await?;
    change.commit().await
}

pub async fn end(database: &PgPool, agent: &str) -> sqlx::Result<()> {
    let end = sqlx::query("delete from trial where agent = $1");
    end.bind(agent).execute(database).await.map(drop)
}

/// Adds a replica's findings, unless their trial has ended.
pub async fn add(
    database: &PgPool,
    agent: &str,
    candidate: &str,
    tally: Tally,
) -> sqlx::Result<()> {
    if tally.compared + tally.missed == 0 {
        return Ok(());
    }
    let (customers, records): (Vec<&str>, Vec<Vec<u8>>) = tally
        .disagreements
        .iter()
        .map(|found| (found.customer_id.as_str(), found.encode_to_vec()))
        .unzip();
    let add = sqlx::query(
        "with counted as (
             update trial set compared = compared + $3, disagreed = disagreed + $4, missed = missed + $5
             where agent = $1 and candidate = $2 returning agent, candidate),
         oldest as (
             delete from disagreement where id in (
                 select id from disagreement where agent = $1 order by id desc offset $8 - cardinality($6::text[])))
         insert into disagreement (agent, candidate, customer_id, record)
         select agent, candidate, customer, record
         from counted, unnest($6::text[], $7::bytea[]) as found (customer, record)",
    );
    let add = add.bind(agent).bind(candidate);
    let add = add
        .bind(tally.compared)
        .bind(tally.disagreed)
        .bind(tally.missed);
    let add = add.bind(customers).bind(records).bind(DISAGREEMENTS_KEPT);
    add.execute(database).await.map(drop)
}

pub async fn disagreements(
    database: &PgPool,
    request: &ListDisagreementsRequest,
) -> sqlx::Result<Vec<Disagreement>> {
    let page = sqlx::query_as::<_, (i64, String, Vec<u8>)>(
        "select id, rfc3339(at), record from disagreement
         where agent = $1 and ($2 = 0 or id < $2) order by id desc limit $3",
    );
    let limit = Some(request.limit).filter(|limit| (1..PAGE).contains(limit));
    let page = page.bind(&request.agent).bind(request.before);
    let rows = page
        .bind(i64::from(limit.unwrap_or(PAGE)))
        .fetch_all(database)
        .await?;
    let read = |(id, at, record): (i64, String, Vec<u8>)| {
        Some(Disagreement {
            id,
            at,
            ..Disagreement::decode(&record[..]).ok()?
        })
    };
    Ok(rows.into_iter().filter_map(read).collect())
}
