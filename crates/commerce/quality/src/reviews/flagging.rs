//! Puts turns in the review list.

use history::turns::{
    lines::{BATCH_SPAN, EACH_LINE, READ},
    recorded::Turn,
};
use jiff::{Span, Timestamp};
use prost::Message;
use protocol::bus::TurnRecord;
use sqlx::{AssertSqlSafe, PgConnection};
use store::At;

use super::{POOR_RATING, RANDOM, signals};
use crate::{Error, Quality, Result, request};

/// With this many flagged turns waiting, more would only bury them.
const MAX_FLAGGED: i64 = 2000;
const MAX_DRAWN: i64 = 500;
/// Each look costs as much as storing several turns. At five rounds a second, this covers every message
/// of a shop with up to 80 a second, and beyond that the cost stays the same.
const LOOKS_A_ROUND: usize = 16;
/// Longer messages are cut to this in the list.
const MAX_CHARS: i32 = 2000;

/// Compares each of the turns, which are stored already, with the one before it in its session.
pub async fn inspect<'a>(
    db: &mut PgConnection,
    turns: impl Iterator<Item = &'a Turn>,
) -> Result<()> {
    let later = turns.filter(|turn| turn.was_read() && !turn.is_first());
    let later: Vec<&Turn> = later.take(LOOKS_A_ROUND).collect();
    if later.is_empty() || waiting(db, false).await? >= MAX_FLAGGED {
        return Ok(());
    }
    let earlier = sqlx::query_as(
        "select n, id, record
         from unnest($1::text[], $2::text[], $3::bigint[], $4::bigint[]) with ordinality given (customer, session, millis, later, n),
             lateral (
                 select id, record from turn where customer_id = customer and session_id = session
                     and at <= 'epoch'::timestamptz + millis * interval '1 ms' and number < later
                 order by at desc limit 1) earlier",
    );
    let earlier: Vec<(i64, i64, Vec<u8>)> = earlier
        .bind(Vec::from_iter(later.iter().map(|turn| &*turn.customer_id)))
        .bind(Vec::from_iter(
            later.iter().map(|turn| &*turn.request.session_id),
        ))
        .bind(Vec::from_iter(
            later.iter().map(|turn| turn.at.as_millisecond()),
        ))
        .bind(Vec::from_iter(
            later.iter().map(|turn| i64::from(turn.number)),
        ))
        .fetch_all(&mut *db)
        .await?;
    for (n, id, earlier) in earlier {
        let later = later[n as usize - 1];
        let records = (
            TurnRecord::decode(&earlier[..]),
            TurnRecord::decode(later.encoded.clone()),
        );
        if let (Ok(earlier), Ok(record)) = records
            && let Some(reason) = signals::judge(&earlier, &record, later.is_mid_flow())
        {
            add(db, id, earlier, reason, &later.request.text).await?;
        }
    }
    Ok(())
}

/// Lists the session's last request before its rating; failing that, its last message.
pub async fn flag_poor_rating(
    db: &mut PgConnection,
    (customer_id, session_id, started_at): (&str, &str, Timestamp),
    rated_at: At,
    rating: &str,
) -> Result<()> {
    let last = sqlx::query_as(
        "select id, record from turn
         where customer_id = $1 and session_id = $2 and at between $3 and $4 and started_at is not null
         order by text = '', intent in ('smalltalk', 'human.request'), at desc limit 1",
    );
    let last = last
        .bind(customer_id)
        .bind(session_id)
        .bind(At(started_at))
        .bind(rated_at);
    let last: Option<(i64, Vec<u8>)> = last.fetch_optional(&mut *db).await?;
    if let Some((id, record)) = last
        && waiting(db, false).await? < MAX_FLAGGED
    {
        add(
            db,
            id,
            TurnRecord::decode(&record[..])?,
            POOR_RATING,
            rating,
        )
        .await?;
    }
    Ok(())
}

impl Quality {
    /// Draws evenly from the messages that the intent agent has read and that were not drawn before.
    pub(super) async fn draw(&self, count: u32, days: u32, now: Timestamp) -> Result<()> {
        let count = request::bounded("count", count, 20, 100)?;
        let days = Span::new().days(request::bounded("days", days, 7, 366)? - 1);
        let mut db = self.database.begin().await?;
        if waiting(&mut db, true).await? + count > MAX_DRAWN {
            return Err(Error::Invalid(format!(
                "at most {MAX_DRAWN} drawn messages can wait; review those first"
            )));
        }
        let drawn = sqlx::query_as(AssertSqlSafe(format!(
            "select id, record from turn where id = any(array(
                 select turn_id from turn_batch b, lateral {EACH_LINE}
                 where last_at >= $1 and first_at > $1 - {BATCH_SPAN} and strpos(line, $2) > 0
                     and turn_id not in (select turn_id from review where reason = 'random')
                 order by random() limit $3))
             order by random()"
        )));
        let drawn = drawn.bind(At(self.start_of(self.day(now).saturating_sub(days))?));
        let drawn: Vec<(i64, Vec<u8>)> = drawn.bind(READ).bind(count).fetch_all(&mut *db).await?;
        for (id, record) in drawn {
            add(&mut db, id, TurnRecord::decode(&record[..])?, RANDOM, "").await?;
        }
        Ok(db.commit().await?)
    }
}

async fn waiting(db: &mut PgConnection, drawn: bool) -> sqlx::Result<i64> {
    let count = "select count(*) from review where state = 'open' and (reason = 'random') = $1";
    sqlx::query_scalar(count).bind(drawn).fetch_one(db).await
}

async fn add(
    db: &mut PgConnection,
    turn_id: i64,
    record: TurnRecord,
    reason: &str,
    evidence: &str,
) -> sqlx::Result<()> {
    let insert = sqlx::query(
        "insert into review (turn_id, reason, customer_id, session_id, message_id, at, text, intent, reply, evidence)
         select id, $2, customer_id, session_id, message_id, at, left(text, $5), intent, left($3, $5), left($4, $5)
         from turn where id = $1 on conflict do nothing",
    );
    let reply = record.reply.unwrap_or_default().text.replace('\0', "");
    let insert = insert
        .bind(turn_id)
        .bind(reason)
        .bind(reply)
        .bind(evidence)
        .bind(MAX_CHARS);
    insert.execute(db).await.map(drop)
}
