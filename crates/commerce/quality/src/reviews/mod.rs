//! The review list, and staff's decisions on it.

mod flagging;
mod signals;
mod trainings;

use jiff::Timestamp;
use protocol::v1::{DrawSampleRequest, ListReviewsRequest, ReviewDecision, ReviewList, TurnReview};
use store::At;

pub(crate) use self::flagging::{flag_poor_rating, inspect};
use crate::counts::{Counts, FLAGGED, SAMPLED};
use crate::{Error, Quality, Result, request};

const POOR_RATING: &str = "poor_rating";
const RANDOM: &str = "random";
const REASONS: [&str; 5] = [
    signals::REPHRASED,
    signals::ASKED_AGAIN,
    signals::FOLLOW_UP,
    POOR_RATING,
    RANDOM,
];
const RIGHT: &str = "right";
const CORRECTED: &str = "corrected";
/// A longer message says several things, and is no example of one intent.
const MAX_LESSON_CHARS: usize = 300;

#[derive(sqlx::FromRow)]
struct Review {
    id: i64,
    reason: String,
    customer_id: String,
    session_id: String,
    message_id: String,
    at: At,
    text: String,
    intent: String,
    reply: String,
    evidence: String,
    state: String,
    correct_intent: String,
    decided_by: String,
    lesson: Option<String>,
}

impl Quality {
    /// `intents` are those that a decision may name.
    pub async fn reviews(
        &self,
        request: &ListReviewsRequest,
        intents: Vec<String>,
    ) -> Result<ReviewList> {
        if !request.reason.is_empty() && !REASONS.contains(&&*request.reason) {
            return Err(Error::Invalid(format!(
                "reason is one of {}",
                REASONS.join(", ")
            )));
        }
        let size = request::page_size(request.limit)?;
        let page = sqlx::query_as(
            "select * from review
             where case when $1 then state <> 'open' else state = 'open' end and $2 in ('', reason) and id < $3
             order by id desc limit $4",
        );
        let page = page
            .bind(request.decided)
            .bind(&request.reason)
            .bind(request::cursor(&request.after)?)
            .bind(size + 1);
        let mut page: Vec<Review> = page.persistent(false).fetch_all(&self.database).await?;
        let open = sqlx::query_scalar("select count(*) from review where state = 'open'");
        let open: i64 = open.fetch_one(&self.database).await?;
        Ok(ReviewList {
            next: request::end_page(&mut page, size, |review| review.id),
            reviews: page.into_iter().map(Into::into).collect(),
            open: open as u32,
            intents,
        })
    }

    /// Returns the drawn messages that wait.
    pub async fn draw_sample(
        &self,
        request: &DrawSampleRequest,
        intents: Vec<String>,
        now: Timestamp,
    ) -> Result<ReviewList> {
        self.draw(request.count, request.days, now).await?;
        let drawn = ListReviewsRequest {
            reason: RANDOM.into(),
            limit: 100,
            ..Default::default()
        };
        self.reviews(&drawn, intents).await
    }

    pub async fn decide(
        &self,
        decision: &ReviewDecision,
        intents: &[String],
        by: &str,
    ) -> Result<TurnReview> {
        let ReviewDecision {
            id,
            intent,
            needs_context,
        } = decision;
        if !intent.is_empty() && !intents.contains(intent) {
            return Err(Error::Invalid(format!(
                "{intent:?} is not one of {}",
                intents.join(", ")
            )));
        }
        let mut db = self.database.begin().await?;
        let before = sqlx::query_as("select * from review where id = $1 for update");
        let before: Option<Review> = before
            .bind(id.parse::<i64>().ok())
            .fetch_optional(&mut *db)
            .await?;
        let before = before.ok_or(Error::NotFound("review"))?;
        let state = match intent {
            _ if intent.is_empty() => "dismissed",
            _ if *intent == before.intent => RIGHT,
            _ => CORRECTED,
        };
        let is_short = (1..=MAX_LESSON_CHARS).contains(&before.text.trim().chars().count());
        let teaches = !intent.is_empty() && !needs_context && is_short;
        let update = sqlx::query_as(
            "update review set state = $2, correct_intent = $3, decided_by = $4, lesson = $5 where id = $1 returning *",
        );
        let update = update.bind(before.id).bind(state).bind(intent).bind(by);
        let lesson = teaches.then(|| text::mask::personal(&before.text).into_owned());
        let after: Review = update.bind(lesson).fetch_one(&mut *db).await?;

        let mut counts = Counts::default();
        for (review, change) in [(&before, -1), (&after, 1)] {
            if [RIGHT, CORRECTED].contains(&&*review.state) {
                let name = if review.reason == RANDOM {
                    SAMPLED
                } else {
                    FLAGGED
                };
                counts.add(self.day(review.at.0), name, review.state.as_str(), change);
            }
        }
        counts.store(&mut db).await?;
        db.commit().await?;
        Ok(after.into())
    }
}

impl From<Review> for TurnReview {
    fn from(review: Review) -> Self {
        Self {
            id: review.id.to_string(),
            reason: review.reason,
            customer_id: review.customer_id,
            session_id: review.session_id,
            message_id: review.message_id,
            at: review.at.0.to_string(),
            text: review.text,
            intent: review.intent,
            reply: review.reply,
            evidence: review.evidence,
            state: review.state,
            correct_intent: review.correct_intent,
            decided_by: review.decided_by,
            teaches: review.lesson.is_some(),
        }
    }
}
