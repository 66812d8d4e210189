//! What reaches a shopper between replies: staff's messages, notices about the case, and an application's news.
//!
//! Events are rows. PostgreSQL tells each replica that there are new ones, and the replica wakes those whom they concern.

mod history;
mod ratings;
mod subscriptions;

use prost::Message;
use protocol::{ApiError, bus::TurnRecord, v1::SessionEvent};
use sqlx::{PgConnection, PgPool};
use text::Language;

pub(crate) use self::subscriptions::Subscribers;
pub use self::subscriptions::Subscription;
use crate::{Runtime, no_database};

const EVENTS_AT_ONCE: i64 = 200;

macro_rules! columns {
    () => {
        "id, rfc3339(at) as at, customer_id, session_id, kind, text, staff, subject"
    };
}

#[derive(sqlx::FromRow)]
struct Row {
    id: i64,
    at: String,
    customer_id: String,
    session_id: String,
    kind: String,
    text: String,
    staff: String,
    subject: String,
}

impl From<Row> for SessionEvent {
    fn from(row: Row) -> Self {
        Self {
            cursor: row.id.to_string(),
            at: row.at,
            customer_id: row.customer_id,
            session_id: row.session_id,
            kind: row.kind,
            text: row.text,
            staff: row.staff,
            subject: row.subject,
        }
    }
}

/// Stores an event. All other posts wait until the transaction ends, so it should take no further locks.
pub(crate) async fn post(
    change: &mut PgConnection,
    event: &SessionEvent,
    message_id: Option<&str>,
) -> Result<SessionEvent, ApiError> {
    sqlx::query_as::<_, Row>(concat!(
        "insert into session_event (customer_id, session_id, kind, text, staff, subject, message_id)
         values ($1, $2, $3, $4, $5, $6, $7) returning ",
        columns!()
    ))
    .bind(&event.customer_id)
    .bind(&event.session_id)
    .bind(&event.kind)
    .bind(&event.text)
    .bind(&event.staff)
    .bind(&event.subject)
    .bind(message_id)
    .fetch_one(change)
    .await
    .map(SessionEvent::from)
    .map_err(no_database)
}

pub(crate) async fn posted(
    change: &mut PgConnection,
    subject: &str,
    message_id: &str,
) -> Result<Option<SessionEvent>, ApiError> {
    sqlx::query_as::<_, Row>(concat!(
        "select ",
        columns!(),
        " from session_event where subject = $1 and message_id = $2"
    ))
    .bind(subject)
    .bind(message_id)
    .fetch_optional(change)
    .await
    .map(|row| row.map(SessionEvent::from))
    .map_err(no_database)
}

/// A session gets its own events, and the customer's news from its first turn on.
macro_rules! of_session {
    ($rest:literal) => {
        concat!(
            "select ",
            columns!(),
            " from session_event event where customer_id = $1 and (session_id = $2 or kind = 'news' and exists (
                 select from turn where customer_id = $1 and session_id = $2 and turn.at <= event.at)) ",
            $rest
        )
    };
}

/// The next events of a customer's session, or with none of everybody.
async fn after(
    database: &PgPool,
    session: Option<&(String, String)>,
    cursor: i64,
) -> Result<Vec<Row>, ApiError> {
    let query = match session {
        Some((customer_id, session_id)) => {
            sqlx::query_as::<_, Row>(of_session!("and id > $3 order by id limit $4"))
                .bind(customer_id)
                .bind(session_id)
        }
        None => sqlx::query_as(concat!(
            "select ",
            columns!(),
            " from session_event where id > $1 order by id limit $2"
        )),
    };
    let query = query.bind(cursor).bind(EVENTS_AT_ONCE);
    query.fetch_all(database).await.map_err(no_database)
}

/// The latest first.
async fn latest(database: &PgPool, customer_id: &str, session_id: &str) -> sqlx::Result<Vec<Row>> {
    sqlx::query_as(of_session!("order by id desc limit $3"))
        .bind(customer_id)
        .bind(session_id)
        .bind(EVENTS_AT_ONCE)
        .fetch_all(database)
        .await
}

pub(crate) async fn last_cursor(database: &PgPool) -> sqlx::Result<i64> {
    sqlx::query_scalar("select coalesce(max(id), 0) from session_event")
        .fetch_one(database)
        .await
}

impl Runtime {
    /// Tells a customer news of `subject`, in the session and the language in which they last wrote.
    pub async fn tell(
        &self,
        change: &mut PgConnection,
        customer_id: &str,
        subject: &str,
        word: impl FnOnce(Language) -> String,
    ) -> Result<(), ApiError> {
        let last: Option<(String, Vec<u8>)> = sqlx::query_as(
            "select session_id, record from turn where customer_id = $1 order by at desc limit 1",
        )
        .bind(customer_id)
        .fetch_optional(&mut *change)
        .await
        .map_err(no_database)?;
        let (session_id, record) = last.unwrap_or_default();
        let reply = TurnRecord::decode(&record[..]).unwrap_or_default().reply;
        let language = self.language(&reply.unwrap_or_default().language);
        let news = SessionEvent {
            customer_id: customer_id.into(),
            session_id,
            kind: "news".into(),
            text: word(language),
            subject: subject.into(),
            ..SessionEvent::default()
        };
        post(change, &news, None).await.map(drop)
    }
}
