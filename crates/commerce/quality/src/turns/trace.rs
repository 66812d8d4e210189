//! What happened in a turn, as staff see it.

use jiff::Timestamp;
use prost::Message;
use protocol::bus::{CallRecord, Envelope, TurnRecord, envelope::Kind};
use protocol::v1::turn_trace::{AgentCall, Tool};
use protocol::v1::{GetConversationRequest, GetTurnRequest, TracedConversation, TurnTrace};

use crate::request::{self, printable};
use crate::{Error, Quality, Result};

const TURNS_A_PAGE: i64 = 200;

impl Quality {
    pub async fn conversation(&self, of: &GetConversationRequest) -> Result<TracedConversation> {
        let turns = sqlx::query_as(
            "select id, record from turn where customer_id = $1 and session_id = $2
                 and ($3 or (at, number) < (select at, number from turn where id = $4))
             order by at desc, number desc limit $5",
        );
        let mut turns: Vec<(i64, Vec<u8>)> = turns
            .bind(printable("customerId", &of.customer_id)?)
            .bind(printable("sessionId", &of.session_id)?)
            .bind(of.before.is_empty())
            .bind(request::cursor(&of.before)?)
            .bind(TURNS_A_PAGE + 1)
            .fetch_all(&self.database)
            .await?;
        if turns.is_empty() {
            return Err(Error::NotFound("conversation"));
        }
        let earlier = request::end_page(&mut turns, TURNS_A_PAGE, |(id, _)| *id);
        let turns = turns.iter().rev().map(|(_, record)| trace(record));
        Ok(TracedConversation {
            turns: turns.collect::<Result<_>>()?,
            earlier,
        })
    }

    /// None until the turn has been recorded.
    pub async fn own_trace(
        &self,
        customer_id: &str,
        of: &GetTurnRequest,
    ) -> Result<Option<TurnTrace>> {
        let record = sqlx::query_scalar(
            "select record from turn where customer_id = $1 and session_id = $2 and message_id = $3
             order by at desc limit 1",
        );
        let record: Option<Vec<u8>> = record
            .bind(customer_id)
            .bind(printable("sessionId", &of.session_id)?)
            .bind(printable("messageId", &of.message_id)?)
            .fetch_optional(&self.database)
            .await?;
        record.as_deref().map(trace).transpose()
    }
}

/// The trace of an encoded `TurnRecord`.
pub fn trace(record: &[u8]) -> Result<TurnTrace> {
    let record = TurnRecord::decode(record)?;
    Ok(TurnTrace {
        request: record.request,
        reply: record.reply,
        at: Timestamp::from_millisecond(record.at)?.to_string(),
        micros: record.micros,
        trace_id: record.trace_id,
        calls: record
            .calls
            .into_iter()
            .map(agent_call)
            .collect::<Result<_>>()?,
        transitions: record.transitions,
    })
}

fn agent_call(record: CallRecord) -> Result<AgentCall> {
    let (flow, state) = match Envelope::decode(record.envelope)?.kind {
        Some(Kind::Call(call)) => (call.flow, call.action),
        _ => Default::default(),
    };
    let tools = record.tool_calls.into_iter().map(|tool| Tool {
        name: tool.tool,
        arguments: tool.arguments,
        result: tool.result,
        failed: tool.failed,
        micros: tool.micros,
    });
    let uses = || record.model_uses.iter();
    Ok(AgentCall {
        agent: record.agent,
        flow,
        state,
        result: record.result,
        micros: record.micros,
        tools: tools.collect(),
        model_tokens: uses().fold(0u32, |sum, used| {
            sum.saturating_add(used.prompt_tokens)
                .saturating_add(used.completion_tokens)
        }),
        model_cost: uses()
            .map(|used| used.cost_micros as f64 / 1e6)
            .fold(0.0, |sum, cost| sum + cost),
    })
}
