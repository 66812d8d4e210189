//! The table of events.

use protocol::{ApiError, v1::SessionEvent};
use service::no_database;
use sqlx::{PgConnection, PgPool};

pub const EVENTS_AT_ONCE: i64 = 200;

macro_rules! columns {
    () => {
        "id, rfc3339(at) as at, customer_id, session_id, kind, text, staff, subject"
    };
}

#[derive(sqlx::FromRow)]
pub struct Row {
    pub id: i64,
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
pub async fn post(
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

pub async fn posted(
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
pub async fn after(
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
pub async fn latest(
    database: &PgPool,
    customer_id: &str,
    session_id: &str,
) -> sqlx::Result<Vec<Row>> {
    sqlx::query_as(of_session!("order by id desc limit $3"))
        .bind(customer_id)
        .bind(session_id)
        .bind(EVENTS_AT_ONCE)
        .fetch_all(database)
        .await
}

pub async fn last_cursor(database: &PgPool) -> sqlx::Result<i64> {
    sqlx::query_scalar("select coalesce(max(id), 0) from session_event")
        .fetch_one(database)
        .await
}
