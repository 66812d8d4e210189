//! What shoppers asked: the figures that versions are compared on, and the questions left open.

use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use sqlx::types::Json;
use store::At;

use crate::{KnowledgeBase, Result};

const LIFETIME: SignedDuration = SignedDuration::from_hours(90 * 24);
const MAX_QUESTION_CHARS: i32 = 300;
const MAX_UNANSWERED: i64 = 10_000;

/// One question to the consult agent.
#[derive(Clone, Debug, Serialize)]
pub struct Asked {
    pub customer_id: String,
    pub session_id: String,
    /// The version that was asked, for a question to the handbook.
    pub version: Option<String>,
    /// The product that was asked about, or empty.
    pub product_id: String,
    /// The question, with personal details masked, if nothing answered it.
    pub unanswered: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Unanswered {
    pub question: String,
    pub product_id: String,
    pub times: i32,
    pub last_at: Timestamp,
}

impl KnowledgeBase {
    pub async fn record(&self, questions: &[Asked], now: Timestamp) -> Result<()> {
        let record = sqlx::query(
            "with given as (
                 select * from jsonb_to_recordset($1) given
                     (customer_id text, session_id text, version text, product_id text, unanswered text)
             ), sessions as (
                 insert into knowledge_sessions as old
                 select version, customer_id, session_id, count(*), count(*) - count(unanswered), $2
                 from given where version is not null group by 1, 2, 3 order by 1, 2, 3
                 on conflict (version, customer_id, session_id) do update set last_at = $2,
                     asked = old.asked + excluded.asked, answered = old.answered + excluded.answered
             )
             insert into unanswered_questions as old
             select left(unanswered, $3), product_id, count(*),
                 case when count(distinct customer_id) = 1 then min(customer_id) end, $2
             from given where unanswered is not null group by 1, 2 order by 1, 2
             on conflict (question, product_id) do update
                 set times = old.times + excluded.times, last_at = $2,
                     customer_id = case when old.customer_id = excluded.customer_id then old.customer_id end",
        );
        let record = record
            .bind(Json(questions))
            .bind(At(now))
            .bind(MAX_QUESTION_CHARS);
        record.execute(&self.database).await?;
        Ok(())
    }

    /// The most often asked first.
    pub async fn unanswered(&self, limit: u32) -> Result<Vec<Unanswered>> {
        let rows = sqlx::query_as(
            "select question, product_id, times, last_at from unanswered_questions
             order by times desc, last_at desc limit $1",
        );
        let rows = rows
            .bind(i64::from(limit))
            .fetch_all(&self.database)
            .await?;
        let unanswered = |(question, product_id, times, At(last_at))| Unanswered {
            question,
            product_id,
            times,
            last_at,
        };
        Ok(rows.into_iter().map(unanswered).collect())
    }

    /// Forgets figures, questions and uploads after 90 days, and all but the 10,000 latest questions.
    pub async fn forget_old_usage(&self, now: Timestamp) -> Result<()> {
        let forget = sqlx::query(
            "with sessions as (delete from knowledge_sessions where last_at < $1),
                 uploads as (delete from knowledge_uploads where received_at < $1)
             delete from unanswered_questions where last_at < greatest($1,
                 (select last_at from unanswered_questions order by last_at desc offset $2 limit 1))",
        );
        forget
            .bind(At(now - LIFETIME))
            .bind(MAX_UNANSWERED)
            .execute(&self.database)
            .await?;
        Ok(())
    }
}
