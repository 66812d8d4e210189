//! What happened in a turn, as staff and exports show it.

use jiff::Timestamp;
use prost::Message;
use protocol::{
    bus::{CallRecord, Envelope, TurnRecord, envelope::Kind},
    v1::{
        TurnTrace,
        turn_trace::{AgentCall, Tool},
    },
};

use super::Unreadable;

/// The trace of an encoded `TurnRecord`.
pub fn trace(record: &[u8]) -> Result<TurnTrace, Unreadable> {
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
            .collect::<Result<_, _>>()?,
        transitions: record.transitions,
    })
}

fn agent_call(record: CallRecord) -> Result<AgentCall, Unreadable> {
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
