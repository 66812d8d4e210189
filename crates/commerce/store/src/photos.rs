//! Shoppers' photos, which wait until a ticket takes them.

use jiff::{SignedDuration, Timestamp};
use shop::{
    ShopError, ShopResult,
    ticket::{MAX_PHOTOS, Obstacle, Photo, SAME_PICTURE_BITS, Terms, Ticket},
};
use sqlx::PgConnection;

use super::{At, PgShop, ticket_rows::lock};

const LIFETIME: SignedDuration = SignedDuration::from_hours(365 * 24);
const DAY: SignedDuration = SignedDuration::from_hours(24);
const ADVICE_RETRY: SignedDuration = SignedDuration::from_hours(1);
const LIFETIME_WITHOUT_TICKET: SignedDuration = SignedDuration::from_hours(24);

/// What a reviewer should know of a photo.
#[derive(Clone, Debug, PartialEq, Eq, sqlx::FromRow)]
pub struct StoredPhoto {
    pub id: String,
    pub blank: bool,
    /// An earlier ticket that has the same picture.
    pub seen_in: Option<String>,
    /// A vision model's opinion.
    pub advice: Option<String>,
}

#[derive(sqlx::FromRow)]
pub struct UnadvisedPhoto {
    pub id: String,
    pub jpeg: Vec<u8>,
    #[sqlx(json)]
    pub terms: Terms,
}

impl PgShop {
    /// Stores a photo, once, on the customer's own open ticket or for one that is yet to be opened.
    pub async fn store_photo(
        &self,
        customer_id: &str,
        ticket_id: Option<&str>,
        photo: &Photo,
        now: Timestamp,
    ) -> ShopResult<String> {
        let mut db = self.pool.begin().await?;
        let one_at_a_time =
            sqlx::query("select pg_advisory_xact_lock(hashtext('photos'), hashtext($1))");
        one_at_a_time.bind(customer_id).execute(&mut *db).await?;
        if let Some(id) = ticket_id {
            let (ticket, _) = lock(&mut db, id).await?;
            if ticket.terms.request.customer_id != customer_id {
                return Err(Obstacle::NoSuchTicket.into());
            }
            if !ticket.state.is_open() {
                return Err(Obstacle::WrongStep {
                    state: ticket.state,
                }
                .into());
            }
        }
        let stored: Vec<(String, bool)> = sqlx::query_as(
            "select id, jpeg = $3 from photos
             where customer_id = $1 and ticket_id is not distinct from $2",
        )
        .bind(customer_id)
        .bind(ticket_id)
        .bind(&photo.jpeg)
        .fetch_all(&mut *db)
        .await?;
        if let Some((id, _)) = stored.iter().find(|(_, same)| *same) {
            return Ok(id.clone());
        }
        if stored.len() >= MAX_PHOTOS {
            return Err(ShopError::invalid(format!(
                "a request may have at most {MAX_PHOTOS} photos"
            )));
        }
        let id = sqlx::query_scalar(
            "insert into photos (customer_id, ticket_id, added_at, fingerprint, blank, jpeg)
             values ($1, $2, $3, $4, $5, $6) returning id",
        )
        .bind(customer_id)
        .bind(ticket_id)
        .bind(At(now))
        .bind(photo.fingerprint.cast_signed())
        .bind(photo.blank)
        .bind(&photo.jpeg)
        .fetch_one(&mut *db)
        .await?;
        db.commit().await?;
        Ok(id)
    }

    pub async fn photos(&self, ticket_id: &str) -> ShopResult<Vec<StoredPhoto>> {
        let query = sqlx::query_as(
            "select id, blank, advice, (
                 select ticket_id from photos earlier
                 where ticket_id <> $1 and added_at <= this.added_at and not blank and not this.blank
                     and bit_count((fingerprint # this.fingerprint)::bit(64)) <= $2
                 order by added_at limit 1
             ) as seen_in
             from photos this where ticket_id = $1 order by added_at",
        );
        Ok(query
            .bind(ticket_id)
            .bind(i64::from(SAME_PICTURE_BITS))
            .fetch_all(&self.pool)
            .await?)
    }

    pub async fn photo_jpeg(&self, id: &str) -> ShopResult<Option<Vec<u8>>> {
        let query = sqlx::query_scalar("select jpeg from photos where id = $1");
        Ok(query.bind(id).fetch_optional(&self.pool).await?)
    }

    /// A ticket's photo from the last day that has no advice, and that no other worker has taken.
    pub async fn claim_unadvised_photo(
        &self,
        now: Timestamp,
    ) -> ShopResult<Option<UnadvisedPhoto>> {
        let query = sqlx::query_as(
            "update photos set advice_asked_at = $1 where id = (
                 select id from photos
                 where added_at > $2 and ticket_id is not null and not blank and advice is null
                     and (advice_asked_at is null or advice_asked_at < $3)
                 order by added_at limit 1 for update skip locked
             ) returning id, jpeg, (select terms from tickets where id = ticket_id)",
        );
        let query = query
            .bind(At(now))
            .bind(At(now - DAY))
            .bind(At(now - ADVICE_RETRY));
        Ok(query.fetch_optional(&self.pool).await?)
    }

    pub async fn store_photo_advice(
        &self,
        id: &str,
        advice: Option<&str>,
        tokens: u64,
    ) -> ShopResult<()> {
        sqlx::query(
            "update photos set advice = $2, advice_tokens = advice_tokens + $3 where id = $1",
        )
        .bind(id)
        .bind(advice)
        .bind(tokens.cast_signed())
        .execute(&self.pool)
        .await?;
        Ok(())
    }

    pub async fn photo_tokens_in_last_day(&self, now: Timestamp) -> ShopResult<u64> {
        let query =
            "select coalesce(sum(advice_tokens), 0)::bigint from photos where added_at > $1";
        let tokens: i64 = sqlx::query_scalar(query)
            .bind(At(now - DAY))
            .fetch_one(&self.pool)
            .await?;
        Ok(tokens.cast_unsigned())
    }

    pub async fn delete_old_photos(&self, now: Timestamp) -> ShopResult<()> {
        sqlx::query(
            "delete from photos where added_at < $1 or ticket_id is null and added_at < $2",
        )
        .bind(At(now - LIFETIME))
        .bind(At(now - LIFETIME_WITHOUT_TICKET))
        .execute(&self.pool)
        .await?;
        Ok(())
    }
}

/// Gives a new ticket the photos that its request names, if they are the customer's own.
pub(super) async fn attach_photos(db: &mut PgConnection, ticket: &Ticket) -> ShopResult<()> {
    let request = &ticket.terms.request;
    if !request.photo_ids.is_empty() {
        sqlx::query(
            "update photos set ticket_id = $1
             where id = any($2) and customer_id = $3 and ticket_id is null",
        )
        .bind(&ticket.id)
        .bind(&request.photo_ids)
        .bind(&request.customer_id)
        .execute(db)
        .await?;
    }
    Ok(())
}
