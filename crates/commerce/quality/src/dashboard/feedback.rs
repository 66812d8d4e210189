//! What is learnt of a session outside its turns: its rating, and staff taking it over.

use jiff::Timestamp;
use store::At;

use super::{
    Counts,
    outcomes::{Evidence, Mark, POOR_STARS},
};
use crate::{Quality, Result, reviews};

#[derive(sqlx::FromRow)]
struct News {
    customer_id: String,
    session_id: String,
    started_at: At,
    at: At,
    /// None for a hand-off.
    stars: Option<i32>,
    /// A rating's comment, or a hand-off's reason.
    words: String,
}

/// Each waits a second, for the turn before it to be stored. Looking back further than the last round
/// finds those whose turns were held up for longer.
const NEWS: &str = "
    with news as (
        select customer_id, session_id, at, stars, comment as words from rating
        where at > (select coalesce(max(rated_at) - interval '15 minutes', '-infinity') from session_outcome)
        union all
        select customer_id, session_id, opened_at, null, reason from handoff_case
        where ended_at is null or ended_at > $1 - interval '15 minutes'
    )
    select news.*, started_at from news, lateral (
        select started_at from turn
        where (customer_id, session_id) = (news.customer_id, news.session_id) and at <= news.at and started_at is not null
        order by at desc limit 1
    ) latest
    where at < $1 - interval '1 second' and not exists (
        select from session_outcome known
        where (known.customer_id, known.session_id, known.started_at) = (news.customer_id, news.session_id, latest.started_at)
            and case when news.stars is null then handed_off else rated_at = news.at end
        offset 0)
    order by at limit 500";

impl Quality {
    /// Counts up to 500 new ratings and take-overs, and lists the poorly rated sessions for review.
    pub async fn count_feedback(&self, now: Timestamp) -> Result<()> {
        let news: Vec<News> = sqlx::query_as(NEWS)
            .bind(At(now))
            .fetch_all(&self.database)
            .await?;
        if news.is_empty() {
            return Ok(());
        }
        let mut db = self.database.begin().await?;
        let mut marks = Vec::new();
        for item in &news {
            let session = (&*item.customer_id, &*item.session_id, item.started_at.0);
            let evidence = match item.stars {
                Some(stars) => Evidence::Rated { stars, at: item.at },
                None => Evidence::HandedOff {
                    reason: &item.words,
                },
            };
            if let Some(stars) = item.stars.filter(|&stars| stars <= POOR_STARS) {
                let rating = format!("{stars}/5 {}", item.words);
                reviews::flag_poor_rating(&mut db, session, item.at, rating.trim_end()).await?;
            }
            marks.push(Mark { session, evidence });
        }
        self.tally(&mut db, Counts::default(), &marks).await?;
        Ok(db.commit().await?)
    }
}
