//! A shopper's rating of a session.

use access::Shopper;
use protocol::{ApiError, ErrorCode, v1::SessionRating};
use runtime::admit_text;
use service::no_database;

use super::Events;

const MAX_COMMENT_CHARS: usize = 1000;

impl Events {
    pub async fn rate(
        &self,
        shopper: &Shopper,
        mut rating: SessionRating,
    ) -> Result<SessionRating, ApiError> {
        if !(1..=5).contains(&rating.stars) {
            return Err(ErrorCode::InvalidArgument.with("stars must be from 1 to 5"));
        }
        admit_text("comment", &mut rating.comment, MAX_COMMENT_CHARS)?;
        self.runtime.access.count_call(shopper)?;
        // Only a conversation that took place can be rated.
        self.runtime
            .dialogue(&shopper.id, &rating.session_id)
            .await?;
        sqlx::query(
            "insert into rating (customer_id, session_id, stars, comment) values ($1, $2, $3, $4)
             on conflict (customer_id, session_id) do update set stars = $3, comment = $4, at = now()",
        )
        .bind(&shopper.id)
        .bind(&rating.session_id)
        .bind(rating.stars as i32)
        .bind(&rating.comment)
        .execute(&self.runtime.context.database)
        .await
        .map_err(no_database)?;
        Ok(rating)
    }
}
