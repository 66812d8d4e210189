//! A conversation's turns, as staff see them.

use history::turns::trace;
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
            turns: turns.collect::<std::result::Result<_, _>>()?,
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
        Ok(record.as_deref().map(trace).transpose()?)
    }
}
