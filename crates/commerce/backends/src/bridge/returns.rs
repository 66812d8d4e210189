//! Tells the shop of the returns that staff have approved.

use shop::{
    ShopResult,
    ticket::{Ticket, TicketState},
};

use super::{
    Bridge,
    payouts::{A_ROUND, failure, key, not_yet},
};
use crate::contract::{LineUnits, Order, RecordReturnRequest, ReturnStage};

impl Bridge {
    /// Opens the returns that staff have approved, and cancels those that came to nothing since.
    /// Each is tried again after 30 seconds that double up to an hour.
    pub async fn report_returns(&self) -> ShopResult<()> {
        let pool = self.records.pool();
        for _ in 0..A_ROUND {
            let due = sqlx::query_scalar(
                "insert into outside_returns (ticket_id, due_at)
                 select id, now() + interval '30 s' from (
                     select id from tickets left join outside_returns on ticket_id = id
                     where state = 'awaiting_goods' and terms #>> '{request,kind}' = 'return'
                       and told is null and coalesce(due_at <= now(), true)
                     union all
                     select id from outside_returns join tickets on ticket_id = id
                     where state in ('rejected', 'withdrawn') and due_at <= now()
                     limit 1) due
                 on conflict (ticket_id) do update set attempts = outside_returns.attempts + 1,
                     due_at = now() + make_interval(
                         secs => least(60 << least(outside_returns.attempts, 6), 3600))
                 where outside_returns.due_at <= now() returning ticket_id",
            );
            let Some::<String>(id) = due.fetch_optional(pool).await? else {
                break;
            };
            if let Err(error) = self.report_return(&id).await {
                tracing::warn!(ticket = id, "the shop does not know of a return: {error}");
            }
        }
        // A return that has been paid for has nothing more to report.
        let paid = "delete from outside_returns using tickets
                    where ticket_id = id and state in ('refunded', 'closed')";
        sqlx::query(paid).execute(pool).await?;
        Ok(())
    }

    async fn report_return(&self, id: &str) -> ShopResult<()> {
        let order_id = self.records.ticket(id).await?.terms.request.order_id;
        let order_id = order_id.unwrap_or_default();
        let report = async {
            // Read under the lease, since the ticket may have moved on while we waited for it.
            let ticket = self.records.ticket(id).await?;
            let (stage, done) = match ticket.state {
                TicketState::AwaitingGoods => (
                    ReturnStage::Open,
                    "update outside_returns set told = 'open', due_at = now(), attempts = 0
                     where ticket_id = $1",
                ),
                state if state.is_void() => (
                    ReturnStage::Cancelled,
                    "delete from outside_returns where ticket_id = $1",
                ),
                _ => return Ok(()),
            };
            let order = self.fetch(&order_id).await?;
            self.tell(&ticket, &order, stage).await?;
            let done = sqlx::query(done).bind(id);
            done.execute(self.records.pool()).await?;
            Ok(())
        };
        self.alone(&order_id, report).await
    }

    pub(super) async fn tell(
        &self,
        ticket: &Ticket,
        order: &Order,
        stage: ReturnStage,
    ) -> ShopResult<Order> {
        let lines = ticket.terms.lines.iter().map(|held| {
            let units = LineUnits {
                line: held.line,
                quantity: held.quantity,
            };
            let line = units.among(&order.lines);
            let same = line.is_some_and(|line| line.variant_id == held.item.variant_id);
            let edited = || not_yet("the order's lines have changed since the return".into());
            same.then_some(units).ok_or_else(edited)
        });
        let recorded = self.backend.record_return(RecordReturnRequest {
            key: key(ticket, "return"),
            order_id: order.id.clone(),
            lines: lines.collect::<ShopResult<_>>()?,
            stage: stage.into(),
        });
        recorded.await.map_err(failure)
    }
}
