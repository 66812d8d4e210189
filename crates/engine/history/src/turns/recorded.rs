//! The few fields of a recorded turn that storing it needs. Decoding the cards and slots as well would
//! cost more than the rest of the work. The tags are those of bus.proto and chat.proto.

use bytes::Bytes;
use jiff::Timestamp;
use prost::Message;

use super::Unreadable;

const SMALLTALK: &str = "smalltalk";
const COMPLAINT: &str = "complaint";
/// How the audit of a call starts that a rule turned down.
const REFUSED: &[u8] = b"refused:";

/// `TurnRecords`, with each turn left as it was encoded.
#[derive(Message)]
struct Records {
    #[prost(bytes = "bytes", repeated, tag = "1")]
    turns: Vec<Bytes>,
}

#[derive(Message)]
struct Record {
    #[prost(string, tag = "1")]
    customer_id: String,
    #[prost(message, required, tag = "2")]
    request: Request,
    #[prost(message, required, tag = "3")]
    reply: Reply,
    #[prost(int64, tag = "4")]
    at: i64,
    #[prost(uint32, tag = "5")]
    micros: u32,
    #[prost(message, repeated, tag = "7")]
    calls: Vec<CallRecord>,
    #[prost(int64, tag = "30")]
    started_at: i64,
    #[prost(string, tag = "31")]
    chat: String,
}

#[derive(Message)]
pub struct Request {
    #[prost(string, tag = "1")]
    pub session_id: String,
    #[prost(string, tag = "2")]
    pub message_id: String,
    #[prost(string, tag = "3")]
    pub text: String,
}

#[derive(Message)]
struct Reply {
    #[prost(string, repeated, tag = "2")]
    intents: Vec<String>,
    #[prost(message, optional, tag = "10")]
    handoff: Option<protocol::v1::Handoff>,
    #[prost(uint32, tag = "13")]
    number: u32,
    #[prost(bool, tag = "30")]
    with_staff: bool,
}

#[derive(Message)]
pub struct CallRecord {
    #[prost(message, required, tag = "2")]
    envelope: Envelope,
    #[prost(message, repeated, tag = "5")]
    pub tool_calls: Vec<ToolCall>,
    #[prost(message, repeated, tag = "6")]
    pub model_uses: Vec<protocol::bus::ModelUse>,
}

#[derive(Message)]
struct Envelope {
    #[prost(message, required, tag = "7")]
    call: Call,
}

#[derive(Message)]
struct Call {
    #[prost(bytes = "bytes", tag = "15")]
    operation_id: Bytes,
    #[prost(message, required, tag = "18")]
    situation: Situation,
}

#[derive(Message)]
struct Situation {
    #[prost(bytes = "bytes", tag = "1")]
    active_flow: Bytes,
    #[prost(bytes = "bytes", tag = "5")]
    last_intent: Bytes,
}

#[derive(Message)]
pub struct ToolCall {
    #[prost(bytes = "bytes", tag = "3")]
    result: Bytes,
    #[prost(bool, tag = "4")]
    pub failed: bool,
}

pub struct Turn {
    pub encoded: Bytes,
    pub customer_id: String,
    pub request: Request,
    pub number: u32,
    pub at: Timestamp,
    /// When its session started. None when the message went to staff, and the bot took no part.
    pub started_at: Option<Timestamp>,
    pub micros: u32,
    pub intent: String,
    pub handoff: Option<String>,
    pub calls: Vec<CallRecord>,
    chat: String,
}

impl Turn {
    /// A record that cannot be read now never will be, and must not hold up the others.
    pub fn all_in(message: &Bytes) -> Vec<Self> {
        let records = Records::decode(message.clone());
        let turns = readable(records.map_err(Into::into))
            .unwrap_or_default()
            .turns;
        let read = turns.into_iter().map(Self::read);
        read.filter_map(readable).collect()
    }

    fn read(encoded: Bytes) -> Result<Self, Unreadable> {
        let record = Record::decode(encoded.clone())?;
        let started_at = Some(record.started_at).filter(|&at| at != 0 && !record.reply.with_staff);
        Ok(Self {
            encoded,
            customer_id: record.customer_id,
            request: record.request,
            number: record.reply.number,
            at: Timestamp::from_millisecond(record.at)?,
            started_at: started_at.map(Timestamp::from_millisecond).transpose()?,
            micros: record.micros,
            intent: record.reply.intents.into_iter().next().unwrap_or_default(),
            handoff: record.reply.handoff.map(|handoff| handoff.reason),
            calls: record.calls,
            chat: record.chat,
        })
    }

    pub fn is_first(&self) -> bool {
        self.started_at == Some(self.at)
    }

    /// Whether the intent agent read words, as against a tap, a photo or a message to staff.
    pub fn was_read(&self) -> bool {
        self.started_at.is_some() && !self.intent.is_empty() && !self.request.text.is_empty()
    }

    /// Whether a flow was waiting for an answer or for consent when the message came.
    pub fn is_mid_flow(&self) -> bool {
        self.situation()
            .is_some_and(|situation| !situation.active_flow.is_empty())
    }

    /// Evidence that the shopper got what they came for: an effect that they consented to was carried
    /// out, or they gave thanks after an errand had ended. Filing a complaint settles nothing.
    pub fn shows_help(&self) -> bool {
        let carried_out = |record: &CallRecord| {
            !record.envelope.call.operation_id.is_empty()
                && !record.tool_calls.is_empty()
                && record
                    .tool_calls
                    .iter()
                    .all(|tool| !tool.failed && !tool.result.starts_with(REFUSED))
        };
        let follows_an_errand = |situation: &Situation| {
            situation.active_flow.is_empty()
                && !situation.last_intent.is_empty()
                && situation.last_intent != COMPLAINT
        };
        let thanked = self.chat == "thanks" && self.intent == SMALLTALK;
        thanked && self.situation().is_some_and(follows_an_errand)
            || self.intent != COMPLAINT && self.calls.iter().any(carried_out)
    }

    /// Only the intent agent's call, which is the first, has one.
    fn situation(&self) -> Option<&Situation> {
        Some(&self.calls.first()?.envelope.call.situation)
    }
}

/// Whether a JetStream message of turns holds one of this customer's.
pub fn mentions(message: &Bytes, customer_id: &str) -> bool {
    let turns = Turn::all_in(message);
    turns.iter().any(|turn| turn.customer_id == customer_id)
}

fn readable<T>(read: Result<T, Unreadable>) -> Option<T> {
    read.inspect_err(|error| tracing::error!("{error}")).ok()
}

#[cfg(test)]
mod tests {
    use protocol::{bus, v1};

    use super::*;

    fn record(call: bus::Call, tool_result: &str, intent: &str) -> bus::TurnRecord {
        let envelope = bus::Envelope {
            kind: Some(bus::envelope::Kind::Call(Box::new(call))),
            ..Default::default()
        };
        bus::TurnRecord {
            customer_id: "ann".into(),
            request: Some(v1::SendRequest {
                session_id: "s".into(),
                message_id: "m".into(),
                text: "words".into(),
                ..Default::default()
            }),
            reply: Some(v1::Reply {
                intents: vec![intent.into()],
                number: 3,
                handoff: Some(v1::Handoff {
                    reason: "anger".into(),
                    ..Default::default()
                }),
                ..Default::default()
            }),
            at: 9000,
            started_at: 9000,
            micros: 7,
            calls: vec![bus::CallRecord {
                envelope: envelope.encode_to_vec().into(),
                tool_calls: vec![bus::ToolCall {
                    result: tool_result.into(),
                    failed: tool_result.is_empty(),
                    ..Default::default()
                }],
                model_uses: vec![bus::ModelUse {
                    cost_micros: 5,
                    ..Default::default()
                }],
                ..Default::default()
            }],
            ..Default::default()
        }
    }

    fn read(record: bus::TurnRecord) -> Turn {
        let message = bus::TurnRecords {
            turns: vec![record],
        }
        .encode_to_vec();
        Turn::all_in(&message.into()).remove(0)
    }

    #[test]
    fn the_tags_are_those_of_the_full_record() {
        let mut full = record(bus::Call::default(), "", "order.view");
        let turn = read(full.clone());
        let Request {
            session_id,
            message_id,
            text,
        } = &turn.request;
        assert_eq!(
            [
                &turn.customer_id,
                session_id,
                message_id,
                text,
                &turn.intent
            ],
            ["ann", "s", "m", "words", "order.view"]
        );
        assert_eq!(
            (turn.number, turn.micros, turn.handoff.as_deref()),
            (3, 7, Some("anger"))
        );
        assert!(turn.is_first() && turn.was_read() && turn.calls[0].tool_calls[0].failed);
        assert_eq!(turn.calls[0].model_uses[0].cost_micros, 5);
        full.reply.as_mut().unwrap().with_staff = true;
        assert_eq!(read(full).started_at, None);
    }

    #[test]
    fn only_a_finished_effect_or_earned_thanks_shows_help() {
        let consented = || bus::Call {
            operation_id: "op".into(),
            ..Default::default()
        };
        assert!(read(record(consented(), "ok", "order.cancel")).shows_help());
        assert!(!read(record(consented(), "refused: too late", "order.cancel")).shows_help());
        assert!(!read(record(consented(), "ok", "complaint")).shows_help());
        assert!(!read(record(bus::Call::default(), "ok", "order.view")).shows_help());

        let thanks = |active_flow: &str, last_intent: &str| {
            let situation = Some(bus::Situation {
                active_flow: active_flow.into(),
                last_intent: last_intent.into(),
                ..Default::default()
            });
            let call = bus::Call {
                situation,
                ..Default::default()
            };
            read(bus::TurnRecord {
                chat: "thanks".into(),
                ..record(call, "", SMALLTALK)
            })
            .shows_help()
        };
        assert!(thanks("", "shipment.track"));
        assert!(!thanks("", "") && !thanks("order.cancel", "order.cancel"));
    }
}
