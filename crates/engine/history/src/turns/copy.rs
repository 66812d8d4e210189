//! Rows of `turn` in PostgreSQL's binary COPY format, the cheapest way in.

use jiff::Timestamp;
use sqlx::PgConnection;

use super::{MayHoldAFact, recorded::Turn};

const PLAIN: &str =
    "copy turn (id, customer_id, session_id, message_id, number, at, started_at, text, intent,
    handoff, record) from stdin (format binary)";
const WITH_DIGESTED: &str =
    "copy turn (id, customer_id, session_id, message_id, number, at, started_at, text, intent,
    handoff, record, digested) from stdin (format binary)";
/// The signature, no flags and no extension.
const HEADER: &[u8] = b"PGCOPY\n\xff\r\n\0\0\0\0\0\0\0\0\0";
const TRAILER: i16 = -1;
const NULL: i32 = -1;
/// PostgreSQL counts microseconds from the year 2000.
const EPOCH_MICROS: i64 = 946_684_800_000_000;
/// What a row takes beside its record, roughly.
const ROW_BYTES: usize = 256;

pub struct Rows {
    bytes: Vec<u8>,
    /// Fills the column `digested`, which only an application with long-term memory has.
    may_hold_a_fact: Option<MayHoldAFact>,
}

impl Rows {
    pub fn with_room_for<'a>(
        turns: impl Iterator<Item = &'a Turn>,
        may_hold_a_fact: Option<MayHoldAFact>,
    ) -> Self {
        let mut bytes = Vec::with_capacity(turns.map(|turn| turn.encoded.len() + ROW_BYTES).sum());
        bytes.extend(HEADER);
        Self {
            bytes,
            may_hold_a_fact,
        }
    }

    pub fn push(&mut self, id: i64, turn: &Turn) {
        let digested = self
            .may_hold_a_fact
            .map(|may| !may(&turn.intent, &turn.request.text));
        let time = |at: Timestamp| (at.as_microsecond() - EPOCH_MICROS).to_be_bytes();
        let started_at = turn.started_at.map(time);
        let fields: [Option<&[u8]>; 12] = [
            Some(&id.to_be_bytes()),
            Some(turn.customer_id.as_bytes()),
            Some(turn.request.session_id.as_bytes()),
            Some(turn.request.message_id.as_bytes()),
            Some(&turn.number.to_be_bytes()),
            Some(&time(turn.at)),
            started_at.as_ref().map(|at| &at[..]),
            Some(turn.request.text.as_bytes()),
            Some(turn.intent.as_bytes()),
            turn.handoff.as_deref().map(str::as_bytes),
            Some(&turn.encoded),
            Some(&[u8::from(digested == Some(true))]),
        ];
        let fields = &fields[..fields.len() - usize::from(digested.is_none())];
        self.bytes.extend((fields.len() as i16).to_be_bytes());
        for &field in fields {
            self.bytes
                .extend(field.map_or(NULL, |bytes| bytes.len() as i32).to_be_bytes());
            self.bytes.extend_from_slice(field.unwrap_or_default());
        }
    }

    pub async fn send(mut self, db: &mut PgConnection) -> sqlx::Result<()> {
        self.bytes.extend(TRAILER.to_be_bytes());
        let statement = self.may_hold_a_fact.map_or(PLAIN, |_| WITH_DIGESTED);
        let mut copy = db.copy_in_raw(statement).await?;
        copy.send(self.bytes).await?;
        copy.finish().await.map(drop)
    }
}
