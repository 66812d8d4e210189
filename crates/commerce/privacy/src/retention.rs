//! Drops what is past its lifetime. Tables that a job of their own empties are not here; the docs list them all.

use std::time::Duration;

use sqlx::{AssertSqlSafe, PgPool};

use crate::{ALIAS_PREFIX, Error, Result};

const OPEN_FLOW_LIFETIME: Duration = Duration::from_secs(7 * 24 * 3600);
/// For that long the webhook is tried. The task for staff stays.
const NOTICE_BODY_LIFETIME: Duration = Duration::from_secs(3 * 24 * 3600);
const ROWS_A_STATEMENT: u64 = 10_000;

#[derive(Clone, Copy)]
pub struct Lifetimes {
    /// Of conversations, and what is drawn from them.
    pub history: Duration,
    /// Of the evidence behind effects.
    pub records: Duration,
}

const DELETE: &str = "";

pub async fn sweep(database: &PgPool, Lifetimes { history, records }: Lifetimes) -> Result<()> {
    quality::delete_old_turns(database, history).await?;
    // A table, its lifetime, the rows past `now() - $1`, and what is done to them.
    #[rustfmt::skip]
    let rules = [
        ("open_flow", OPEN_FLOW_LIFETIME.min(history), "updated_at < now() - $1", DELETE),
        ("session_outcome", history, "started_at < now() - $1", DELETE),
        ("knowledge_sessions", history, "last_at < now() - $1", DELETE),
        ("unanswered_questions", history, "last_at < now() - $1", DELETE),
        ("disagreement", history, "at < now() - $1", DELETE),
        ("review", history,
            "at < now() - $1 and id not in (select id from intent_case union all select review_id from intent_example)", DELETE),
        // A test case keeps its masked sentence, and nothing that leads to who wrote it.
        ("review", history, "at < now() - $1 and customer_id <> ''",
            "customer_id = '', session_id = '', message_id = '', text = coalesce(lesson, ''), reply = '', evidence = ''"),
        ("training", records, "requested_at < now() - $1 and state <> 'live'", DELETE),
        ("operation", records, "proposed_at < now() - $1 and state <> 'confirmed'", DELETE),
        ("change_notices", NOTICE_BODY_LIFETIME, "at < now() - $1 and body is not null", "body = null"),
        ("change_notices", records, "at < now() - $1", DELETE),
        ("audit", records, "at < now() - $1", DELETE),
        // The latest row marks how far the filing of tickets has come.
        ("precedents", records, "resolved_at < least(now() - $1, (select max(resolved_at) - interval '1 day' from precedents))", DELETE),
        ("ticket_check", records, "closed_at < least(now() - $1, (select max(closed_at) - interval '1 day' from ticket_check))", DELETE),
        ("tickets", records,
            "state in ('closed', 'rejected', 'withdrawn') and changed_at < now() - $1 and terms #>> '{request,note}' <> ''",
            "terms = jsonb_set(terms, '{request,note}', '\"\"')"),
    ];
    for (table, lifetime, rows, changes) in rules {
        let act = match changes {
            DELETE => format!("delete from {table}"),
            _ => format!("update {table} set {changes}"),
        };
        let statement = format!(
            "{act} where ctid = any(array(select ctid from {table} where {rows} limit {ROWS_A_STATEMENT}))"
        );
        loop {
            let round = sqlx::query(AssertSqlSafe(&*statement))
                .bind(lifetime)
                .execute(database)
                .await;
            if round.map_err(Error::in_table(table))?.rows_affected() < ROWS_A_STATEMENT {
                break;
            }
        }
    }
    finish_erasures(database).await
}

/// Takes the address off an erased customer's order once its goods have left.
async fn finish_erasures(database: &PgPool) -> Result<()> {
    let shipped = sqlx::query(
        "update orders set sale = anonymous_sale(sale::jsonb)::json
         where customer_id in (select customer_id from memory_erasure where starts_with(customer_id, $1))
             and sale #>> '{address,line1}' <> '' and not awaits_shipping(sale::jsonb, parcels::jsonb)",
    );
    shipped.bind(ALIAS_PREFIX).execute(database).await?;
    Ok(())
}
