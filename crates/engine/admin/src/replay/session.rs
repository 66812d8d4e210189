//! Finds a session's recorded turns.

use anyhow::{Context, bail, ensure};
use launcher::{App, database};
use prost::Message;
use protocol::bus::{CallRecord, Envelope, TurnRecord};
use service::Settings;

const MAX_TURNS: usize = 5000;

#[derive(clap::Args)]
pub struct Session {
    /// The session's id
    session: String,
    /// Its customer. Needed when several have used the id, and quicker in a long history
    #[arg(long, value_name = "ID")]
    customer: Option<String>,
}

impl Session {
    /// Oldest first.
    pub async fn turns(
        &self,
        app: &dyn App,
        settings: &Settings,
    ) -> anyhow::Result<Vec<TurnRecord>> {
        database::ensure_exists(settings)?;
        let records: Vec<Vec<u8>> = database::with(app, settings, async |pool| {
            let customers = match &self.customer {
                Some(customer) => vec![customer.clone()],
                None => {
                    let find = "select distinct customer_id from turn where session_id = $1 limit 5";
                    let find = sqlx::query_scalar(find).bind(&self.session);
                    find.fetch_all(pool).await?
                }
            };
            if customers.len() > 1 {
                bail!("several customers have this session; give --customer, such as {customers:?}");
            }
            let read = sqlx::query_scalar(
                "select record from turn where customer_id = $1 and session_id = $2 order by at, number limit $3",
            );
            let read = read.bind(customers.first()).bind(&self.session);
            Ok(read.bind(MAX_TURNS as i64).fetch_all(pool).await?)
        })
        .await?;
        ensure!(
            !records.is_empty(),
            "no turn of the session {:?} is recorded",
            self.session
        );
        if records.len() == MAX_TURNS {
            eprintln!("Only the first {MAX_TURNS} turns are read.");
        }
        let decoded = records.iter().map(|record| TurnRecord::decode(&record[..]));
        decoded
            .collect::<Result<_, _>>()
            .context("a recorded turn is unreadable")
    }
}

pub fn envelope(call: &CallRecord) -> anyhow::Result<Envelope> {
    Envelope::decode(call.envelope.clone()).context("a recorded call is unreadable")
}

/// A call's agent, flow and state.
pub fn describe(call: &CallRecord) -> anyhow::Result<String> {
    Ok(match envelope(call)?.kind {
        Some(protocol::bus::envelope::Kind::Call(sent)) if !sent.flow.is_empty() => {
            format!("{} {}/{}", call.agent, sent.flow, sent.action)
        }
        _ => call.agent.clone(),
    })
}

/// A turn's number and message. Quoting keeps the shopper's text from steering a terminal.
pub fn heading(turn: &TurnRecord) -> String {
    let number = turn.reply.as_ref().map_or(0, |reply| reply.number);
    let text = turn.request.as_ref().map_or("", |request| &request.text);
    let said = if text.is_empty() {
        "(a tap or a photo)".into()
    } else {
        format!("{text:?}")
    };
    format!("Turn {number}: {said}  trace {}", turn.trace_id)
}
