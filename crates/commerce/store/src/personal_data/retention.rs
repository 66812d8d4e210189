//! Drops the shop's records that are past their lifetime.

use std::time::Duration;

use history::personal_data::{DELETE, Lifetimes, Result, apply};
use sqlx::PgPool;

use super::ALIAS_PREFIX;

/// For that long the webhook is tried. The task for staff stays.
const NOTICE_BODY_LIFETIME: Duration = Duration::from_secs(3 * 24 * 3600);

pub async fn sweep(database: &PgPool, Lifetimes { history, records }: Lifetimes) -> Result<()> {
    #[rustfmt::skip]
    let rules = [
        ("session_outcome", history, "started_at < now() - $1", DELETE),
        ("knowledge_sessions", history, "last_at < now() - $1", DELETE),
        ("unanswered_questions", history, "last_at < now() - $1", DELETE),
        ("review", history,
            "at < now() - $1 and id not in (select id from intent_case union all select review_id from intent_example)", DELETE),
        // A test case keeps its masked sentence, and nothing that leads to who wrote it.
        ("review", history, "at < now() - $1 and customer_id <> ''",
            "customer_id = '', session_id = '', message_id = '', text = coalesce(lesson, ''), reply = '', evidence = ''"),
        ("training", records, "requested_at < now() - $1 and state <> 'live'", DELETE),
        ("change_notices", NOTICE_BODY_LIFETIME, "at < now() - $1 and body is not null", "body = null"),
        ("change_notices", records, "at < now() - $1", DELETE),
        // The latest row marks how far the filing of tickets has come.
        ("precedents", records, "resolved_at < least(now() - $1, (select max(resolved_at) - interval '1 day' from precedents))", DELETE),
        ("ticket_check", records, "closed_at < least(now() - $1, (select max(closed_at) - interval '1 day' from ticket_check))", DELETE),
        ("tickets", records,
            "state in ('closed', 'rejected', 'withdrawn') and changed_at < now() - $1 and terms #>> '{request,note}' <> ''",
            "terms = jsonb_set(terms, '{request,note}', '\"\"')"),
    ];
    apply(database, &rules).await?;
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
