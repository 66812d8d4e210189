//! One-time codes, and the passes that they give a guest to one order.
//!
//! Asking for a code never looks at the order, so neither an answer nor its timing tells whether one exists.

use jiff::{SignedDuration, Timestamp};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use shop::{Order, ShopResult};
use sqlx::PgPool;

use super::At;

pub const CODE_DIGITS: usize = 6;
pub const CODE_LIFETIME: SignedDuration = SignedDuration::from_mins(10);
pub const PASS_LIFETIME: SignedDuration = SignedDuration::from_mins(30);
const TRIES: i32 = 3;
const CODES_A_GUEST_AN_HOUR: i64 = 3;
/// Anyone can become a new guest, so this is what bounds guessing, and the messages that the order's owner gets.
const CODES_AN_ORDER_A_DAY: i64 = 5;
const ROUND: i64 = 50;

#[derive(Clone)]
pub struct Passes(PgPool);

#[derive(Debug, sqlx::FromRow)]
pub struct Pass {
    pub order_id: String,
    /// The order's owner.
    pub customer_id: String,
}

#[derive(Debug, sqlx::FromRow)]
pub struct CodeRequest {
    pub guest_id: String,
    pub key: String,
    pub number: String,
    pub language: String,
    pub asked_at: At,
}

#[derive(Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Right {
        order_id: String,
    },
    Wrong {
        tries_left: i32,
    },
    /// Expired, used or out of tries.
    Spent,
}

impl Passes {
    pub fn new(pool: PgPool) -> Self {
        Self(pool)
    }

    /// The pass that the guest got last, while it lasts.
    pub async fn held(&self, guest_id: &str, now: Timestamp) -> ShopResult<Option<Pass>> {
        let query = sqlx::query_as(
            "select order_id, customer_id from order_passes
             where guest_id = $1 and valid_until > $2 order by valid_until desc limit 1",
        );
        let query = query.bind(guest_id).bind(At(now));
        Ok(query.fetch_optional(&self.0).await?)
    }

    /// False when the guest has asked too often.
    pub async fn ask(&self, request: &CodeRequest) -> ShopResult<bool> {
        let query = sqlx::query_scalar(
            "with room as (
                 select count(*) < $6 as is_left from order_passes
                 where guest_id = $1 and key <> $2 and asked_at > $5 - interval '1 hour'
             ), asked as (
                 insert into order_passes (guest_id, key, number, language, asked_at)
                 select $1, $2, $3, $4, $5 from room where is_left on conflict do nothing
             )
             select is_left from room",
        )
        .bind(&request.guest_id)
        .bind(&request.key)
        .bind(&request.number)
        .bind(&request.language)
        .bind(request.asked_at)
        .bind(CODES_A_GUEST_AN_HOUR);
        Ok(query.fetch_one(&self.0).await?)
    }

    /// Tries `code` on the guest's latest request. A repeat with the same `key` gets the same verdict.
    pub async fn redeem(
        &self,
        key: &str,
        guest_id: &str,
        code: &str,
        now: Timestamp,
    ) -> ShopResult<Verdict> {
        let tried: Option<(Option<String>, i32)> = sqlx::query_as(
            "update order_passes set tries = tries + (tried_by is distinct from $1)::integer, tried_by = $1,
                 valid_until = coalesce(valid_until,
                     case when code_digest = sha256(convert_to(guest_id || $3, 'UTF8')) then $4 end)
             where guest_id = $2 and asked_at > $5 and (tried_by = $1 or tries < $6 and valid_until is null)
               and key = (select key from order_passes where guest_id = $2 order by asked_at desc limit 1)
             returning case when valid_until is not null then order_id end, $6 - tries",
        )
        .bind(key)
        .bind(guest_id)
        .bind(code)
        .bind(At(now + PASS_LIFETIME))
        .bind(At(now - CODE_LIFETIME))
        .bind(TRIES)
        .fetch_optional(&self.0)
        .await?;
        Ok(match tried {
            Some((Some(order_id), _)) => Verdict::Right { order_id },
            Some((None, tries_left @ 1..)) => Verdict::Wrong { tries_left },
            _ => Verdict::Spent,
        })
    }

    /// Each request goes to one worker, once.
    pub async fn take_requests(&self, now: Timestamp) -> ShopResult<Vec<CodeRequest>> {
        let query = sqlx::query_as(
            "update order_passes set handled = true where (guest_id, key) in (
                 select guest_id, key from order_passes where asked_at > $1 and not handled
                 order by asked_at limit $2 for update skip locked)
             returning guest_id, key, number, language, asked_at",
        );
        let query = query.bind(At(now - CODE_LIFETIME)).bind(ROUND);
        Ok(query.fetch_all(&self.0).await?)
    }

    /// False when the order has had its codes for the day.
    pub async fn set_code(
        &self,
        request: &CodeRequest,
        order: &Order,
        code: &str,
    ) -> ShopResult<bool> {
        let mut db = self.0.begin().await?;
        let lock =
            sqlx::query("select pg_advisory_xact_lock(hashtext('order_passes'), hashtext($1))");
        lock.bind(&order.id).execute(&mut *db).await?;
        let set = sqlx::query(
            "update order_passes
             set order_id = $3, customer_id = $4, code_digest = sha256(convert_to(guest_id || $5, 'UTF8'))
             where guest_id = $1 and key = $2 and $6 > (
                 select count(*) from order_passes sent
                 where sent.order_id = $3 and sent.asked_at > order_passes.asked_at - interval '1 day')",
        )
        .bind(&request.guest_id)
        .bind(&request.key)
        .bind(&order.id)
        .bind(&order.customer_id)
        .bind(code)
        .bind(CODES_AN_ORDER_A_DAY)
        .execute(&mut *db)
        .await?;
        db.commit().await?;
        Ok(set.rows_affected() == 1)
    }

    pub async fn forget_old(&self, now: Timestamp) -> ShopResult<()> {
        let query = sqlx::query("delete from order_passes where asked_at < $1 - interval '2 days'");
        query.bind(At(now)).execute(&self.0).await?;
        Ok(())
    }
}
