//! A case's row.

use protocol::{
    ApiError, ErrorCode, check_id,
    v1::{Case, HandoffSummary, SessionEvent},
};
use service::no_database;
use sqlx::{PgConnection, PgPool, types::Json};

pub const WAITING: &str = "waiting";
pub const CLAIMED: &str = "claimed";
/// The reason of a case that staff opened themselves.
pub const TAKEN_OVER: &str = "taken_over";

macro_rules! select_cases {
    ($rest:literal) => {
        concat!(
            "select id, customer_id, session_id, state, reason, priority, language, summary,
                 coalesce(staff, '') as staff, rfc3339(opened_at) as opened,
                 rfc3339(claimed_until) as lapses, rfc3339(ended_at) as ended
             from handoff_case ",
            $rest
        )
    };
}

#[derive(sqlx::FromRow)]
struct Row {
    id: String,
    customer_id: String,
    session_id: String,
    state: String,
    reason: String,
    priority: i32,
    language: String,
    summary: Json<HandoffSummary>,
    staff: String,
    opened: String,
    lapses: String,
    ended: String,
}

impl From<Row> for Case {
    fn from(row: Row) -> Self {
        Self {
            id: row.id,
            customer_id: row.customer_id,
            session_id: row.session_id,
            state: row.state,
            reason: row.reason,
            priority: row.priority as u32,
            language: row.language,
            summary: Some(row.summary.0),
            staff: row.staff,
            opened_at: row.opened,
            claimed_until: row.lapses,
            ended_at: row.ended,
            history: None,
        }
    }
}

pub fn priority(reason: &str) -> i32 {
    match reason {
        "safety" => 0,
        "legal" => 1,
        "requested" | "fruitless" | "failures" | "unsupported" | TAKEN_OVER => 3,
        // Anger, and the reasons of an application's own agents.
        _ => 2,
    }
}

pub async fn read(database: &PgPool, id: &str) -> Result<Case, ApiError> {
    check_id("id", id)?;
    let query = sqlx::query_as(select_cases!("where id = $1"));
    found(query.bind(id).fetch_optional(database).await)
}

/// Reads the case, and keeps others from changing it until the transaction ends.
pub async fn lock(change: &mut PgConnection, id: &str) -> Result<Case, ApiError> {
    check_id("id", id)?;
    let query = sqlx::query_as(select_cases!("where id = $1 for update"));
    found(query.bind(id).fetch_optional(change).await)
}

pub async fn lock_abandoned(change: &mut PgConnection) -> Result<Vec<Case>, ApiError> {
    let query = sqlx::query_as(select_cases!(
        "where ended_at is null and state = 'claimed' and claimed_until <= now()
         limit 100 for update skip locked"
    ));
    all(query.fetch_all(change).await)
}

pub async fn list(database: &PgPool, ended: bool) -> Result<Vec<Case>, ApiError> {
    let query = sqlx::query_as(if ended {
        select_cases!("where ended_at is not null order by ended_at desc limit 200")
    } else {
        select_cases!("where ended_at is null order by state, priority, opened_at limit 200")
    });
    all(query.fetch_all(database).await)
}

pub fn event(case: &Case, kind: &str, staff: &str, text: String) -> SessionEvent {
    SessionEvent {
        customer_id: case.customer_id.clone(),
        session_id: case.session_id.clone(),
        subject: case.id.clone(),
        kind: kind.into(),
        staff: staff.into(),
        text,
        ..SessionEvent::default()
    }
}

fn found(row: sqlx::Result<Option<Row>>) -> Result<Case, ApiError> {
    let case = row.map_err(no_database)?.map(Case::from);
    case.ok_or_else(|| ErrorCode::NotFound.with("no such case"))
}

fn all(rows: sqlx::Result<Vec<Row>>) -> Result<Vec<Case>, ApiError> {
    let rows = rows.map_err(no_database)?;
    Ok(rows.into_iter().map(Case::from).collect())
}
