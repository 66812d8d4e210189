//! Checks each finished ticket once against the policy, and lists those that stand out.

mod checks;

use protocol::v1::{ListTicketFlagsRequest, TicketFlagList, TicketFlags, ticket_flags::Flag};
use shop::{Shop, policy::Policy, ticket::Tickets};
use sqlx::types::Json;
use store::{At, PgShop};

use self::checks::Finished;
use crate::{Error, Quality, Result, request};

const TICKETS_A_ROUND: i64 = 100;
const PAGE: i64 = 50;

#[derive(sqlx::FromRow)]
struct Check {
    id: i64,
    ticket_id: String,
    closed_at: At,
    flags: Json<Vec<Flag>>,
    cleared_by: String,
}

impl Quality {
    /// Checks up to 100 tickets, the longest finished first.
    pub async fn check_tickets(&self, shop: &dyn Shop, policy: &Policy) -> Result<()> {
        let due = sqlx::query_as(
            "select id, changed_at from tickets where state in ('refunded', 'closed', 'rejected')
                 and changed_at > (select coalesce(max(closed_at) - interval '1 hour', '-infinity') from ticket_check)
                 and not exists (select from ticket_check where ticket_id = tickets.id)
             order by changed_at limit $1",
        );
        let due: Vec<(String, At)> = due.bind(TICKETS_A_ROUND).fetch_all(&self.database).await?;
        if due.is_empty() {
            return Ok(());
        }
        let refunds = sqlx::query_scalar(
            "select minor from (
                 select (terms #>> '{refund,amount,minor}')::bigint as minor
                 from ticket_check join tickets on tickets.id = ticket_id
                 where state <> 'rejected' order by closed_at desc limit 500) latest
             where minor is not null order by minor",
        );
        let refunds: Vec<i64> = refunds.fetch_all(&self.database).await?;
        let records = PgShop::new(self.database.clone());
        for (id, closed_at) in due {
            let ticket = records.ticket(&id).await?;
            let (order, of_order) = match ticket.order_id() {
                Some(id) => (shop.order(id).await?, records.order_tickets(id).await?),
                None => Default::default(),
            };
            let finished = Finished {
                policy,
                ticket: &ticket,
                order: order.as_ref(),
                of_order: &of_order,
                of_customer: &records
                    .recent_tickets(&ticket.terms.request.customer_id)
                    .await?,
                refunds: &refunds,
            };
            let insert = "insert into ticket_check (ticket_id, closed_at, flags) values ($1, $2, $3) on conflict do nothing";
            let insert = sqlx::query(insert)
                .bind(&id)
                .bind(closed_at)
                .bind(Json(finished.flags()));
            insert.execute(&self.database).await?;
        }
        Ok(())
    }

    pub async fn ticket_flags(&self, request: &ListTicketFlagsRequest) -> Result<TicketFlagList> {
        let page = sqlx::query_as(
            "select * from ticket_check where flags <> '[]' and (cleared_by <> '') = $1 and id < $2
             order by id desc limit $3",
        );
        let page = page
            .bind(request.cleared)
            .bind(request::cursor(&request.after)?)
            .bind(PAGE + 1);
        let mut page: Vec<Check> = page.fetch_all(&self.database).await?;
        Ok(TicketFlagList {
            next: request::end_page(&mut page, PAGE, |check| check.id),
            tickets: page.into_iter().map(Into::into).collect(),
        })
    }

    /// The first to clear a ticket's flags stays on record.
    pub async fn clear_ticket_flags(&self, ticket_id: &str, by: &str) -> Result<TicketFlags> {
        let clear = sqlx::query_as(
            "update ticket_check set cleared_by = coalesce(nullif(cleared_by, ''), $2)
             where ticket_id = $1 and flags <> '[]' returning *",
        );
        let clear = clear
            .bind(request::printable("ticketId", ticket_id)?)
            .bind(by);
        let check: Option<Check> = clear.fetch_optional(&self.database).await?;
        check
            .map(Into::into)
            .ok_or(Error::NotFound("flagged ticket"))
    }
}

impl From<Check> for TicketFlags {
    fn from(check: Check) -> Self {
        Self {
            ticket_id: check.ticket_id,
            flags: check.flags.0,
            closed_at: format!("{:.0}", check.closed_at.0),
            cleared_by: check.cleared_by,
        }
    }
}
