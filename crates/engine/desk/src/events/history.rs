//! A session's turns and events as one list.

use access::Shopper;
use futures::future::BoxFuture;
use prost::Message;
use protocol::{
    ApiError,
    bus::TurnRecord,
    check_id,
    v1::{
        Choice, History, SessionEvent,
        history::{Entry, Exchange},
    },
};
use service::no_database;

use super::{Events, store};

const MAX_ENTRIES: usize = 200;

impl Events {
    pub async fn own_history(
        &self,
        shopper: &Shopper,
        session_id: &str,
    ) -> Result<History, ApiError> {
        check_id("sessionId", session_id)?;
        self.runtime.access.count_call(shopper)?;
        self.history(&shopper.id, session_id).await
    }

    pub fn history<'a>(
        &'a self,
        customer_id: &'a str,
        session_id: &'a str,
    ) -> BoxFuture<'a, Result<History, ApiError>> {
        Box::pin(async move {
            let database = &self.runtime.context.database;
            let events = store::latest(database, customer_id, session_id)
                .await
                .map_err(no_database)?;
            let turns: Vec<(String, Vec<u8>)> = sqlx::query_as(
                "select rfc3339(at), record from turn where customer_id = $1 and session_id = $2
             order by at desc, number desc limit $3",
            )
            .bind(customer_id)
            .bind(session_id)
            .bind(MAX_ENTRIES as i64)
            .fetch_all(database)
            .await
            .map_err(no_database)?;
            // Read after the events, so that it is no older than the cursor.
            let (case_state, staff, stars): (String, String, i32) = sqlx::query_as(
            "select coalesce(state, ''), coalesce(staff, ''), coalesce(stars, 0)
             from (select $1 as customer_id, $2 as session_id) session
             left join (select * from handoff_case where ended_at is null) open using (customer_id, session_id)
             left join rating using (customer_id, session_id)",
        )
        .bind(customer_id)
        .bind(session_id)
        .fetch_one(database)
        .await
        .map_err(no_database)?;

            let cursor = events.first().map_or(0, |event| event.id).to_string();
            let mut entries = exchanges(turns.into_iter().rev());
            let events = events.into_iter().rev().map(SessionEvent::from);
            entries.extend(events.map(|event| Entry {
                at: event.at.clone(),
                turn: None,
                event: Some(event),
            }));
            entries.sort_by(|one, other| one.at.cmp(&other.at));
            entries.drain(..entries.len().saturating_sub(MAX_ENTRIES));
            Ok(History {
                entries,
                cursor,
                case_state,
                staff,
                stars: stars as u32,
            })
        })
    }
}

fn exchanges(turns: impl Iterator<Item = (String, Vec<u8>)>) -> Vec<Entry> {
    let mut offered: Vec<Choice> = Vec::new();
    let entry = |(at, record): (String, Vec<u8>)| {
        let record = TurnRecord::decode(&record[..]).ok()?;
        let (request, reply) = (record.request?, record.reply?);
        let taps = [
            ("choice", &request.choice_id),
            ("confirm", &request.confirm),
            ("decline", &request.decline),
        ];
        let tap = taps.into_iter().find(|(_, id)| !id.is_empty());
        let tap = tap.map_or("", |(tap, _)| tap).into();
        let chosen = std::mem::replace(&mut offered, reply.choices.clone())
            .into_iter()
            .find(|choice| choice.id == request.choice_id);
        let turn = Exchange {
            text: chosen.map_or(request.text, |choice| choice.label),
            tap,
            attachments: request.attachments,
            reply: Some(reply),
        };
        Some(Entry {
            at,
            turn: Some(turn),
            event: None,
        })
    };
    turns.filter_map(entry).collect()
}
