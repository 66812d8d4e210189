//! Lasting facts from what customers say.

use encoder::Encoder;
use retrieval::Vector;
use service::Context;
use shop::Shop;
use store::{
    At,
    profile::{Fact, facts},
};

const SESSIONS_A_ROUND: i64 = 200;
const TURNS_A_SUMMARY: i32 = 10;

/// Whether a turn is worth reading later. What is said of an order holds nothing lasting.
pub fn may_hold_a_fact(intent: &str, text: &str) -> bool {
    let is_chat = matches!(intent, "" | "smalltalk" | "out_of_scope" | "complaint");
    (is_chat || intent == "cart.add" || intent.starts_with("product.")) && finder::may_last(text)
}

/// Reads the sessions that have ended, fallen idle or passed a tenth turn.
pub async fn digest_sessions(context: &Context, shop: &dyn Shop) -> anyhow::Result<()> {
    let database = &context.database;
    let due = sqlx::query_as(
        "select customer_id, session_id from (
             select customer_id, session_id, min(at) as since from undigested_turn group by 1, 2
         ) unread
         where exists (
             select from ended_session ended
             where (ended.customer_id, ended.session_id) = (unread.customer_id, unread.session_id) and ended.at >= since
         ) or (
             select max(at) < now() - $1 or bool_or(number % $2 = 0) from turn
             where (turn.customer_id, turn.session_id) = (unread.customer_id, unread.session_id) and turn.at >= since
         )
         limit $3",
    );
    let due = due
        .bind(context.settings.session_idle)
        .bind(TURNS_A_SUMMARY)
        .bind(SESSIONS_A_ROUND);
    let due: Vec<(String, String)> = due.fetch_all(database).await?;
    for (customer_id, session_id) in due {
        // The turns stay locked, and so unread, until their facts are stored.
        let mut reading = database.begin().await?;
        let turns = sqlx::query_as(
            "update undigested_turn set digested = true where customer_id = $1 and session_id = $2 returning text, at",
        );
        let turns: Vec<(String, At)> = turns
            .bind(&customer_id)
            .bind(session_id)
            .fetch_all(&mut *reading)
            .await?;
        let mut learnt = Vec::new();
        let is_guest = customer_id.starts_with(protocol::GUEST_PREFIX);
        for (text, At(at)) in turns.iter().filter(|_| !is_guest) {
            let text = text::mask::personal(text);
            learnt.extend(finder::lasting_facts(
                &text,
                &shop.products_named(&text).await?,
                *at,
            ));
        }
        embed(&Encoder::shared(&context.settings.encoder), &mut learnt).await?;
        facts::learn(database, &customer_id, &learnt).await?;
        reading.commit().await?;
    }
    Ok(())
}

/// Without an encoder a fact is still recalled, by the kind of product that it was said of.
async fn embed(encoder: &Encoder, facts: &mut [Fact]) -> anyhow::Result<()> {
    if let Ok(model) = encoder.model() {
        let texts: Vec<&str> = facts.iter().map(|fact| fact.text.as_str()).collect();
        for (vector, fact) in encoder.passages(&texts).await?.iter().zip(facts) {
            (fact.encoder, fact.vector) = (model.id().into(), Vector::new(vector).to_bytes());
        }
    }
    Ok(())
}
