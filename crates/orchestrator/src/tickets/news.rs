//! Tells shoppers that a ticket was approved, rejected, received or refunded.

use protocol::ApiError;
use service::no_database;
use shop::ticket::{Ticket, TicketState};
use text::{Language, Texts, context};
use tools::wording;

use crate::{Front, errors::api_error, news};

/// False when there is nothing to tell.
pub async fn tell_next(front: &Front, texts: &Texts) -> Result<bool, ApiError> {
    let database = &front.runtime.context.database;
    // A customer's first turns, which show their session and language, may still be on their way to the database.
    let next: Option<(i64, String, TicketState)> = sqlx::query_as(
        "select news.id, ticket_id, news.state from ticket_news news join tickets on tickets.id = ticket_id
         where news.at < now() - interval '30 seconds'
             or exists (select from turn where customer_id = tickets.customer_id)
         order by news.id limit 1",
    )
    .fetch_optional(database)
    .await
    .map_err(no_database)?;
    let Some((id, ticket_id, state)) = next else {
        return Ok(false);
    };
    let ticket = front.records.ticket(&ticket_id).await.map_err(api_error)?;
    let mut change = database.begin().await.map_err(no_database)?;
    let taken = sqlx::query("delete from ticket_news where id = $1")
        .bind(id)
        .execute(&mut *change)
        .await
        .map_err(no_database)?;
    // Otherwise another replica has told it.
    if taken.rows_affected() == 1 {
        let customer_id = &ticket.terms.request.customer_id;
        let word = |language| word(front, texts, &ticket, state, language);
        let events = &front.engine.events;
        events
            .tell(&mut change, customer_id, &ticket.id, word)
            .await?;
    }
    change.commit().await.map_err(no_database)?;
    Ok(true)
}

fn word(
    front: &Front,
    texts: &Texts,
    ticket: &Ticket,
    state: TicketState,
    language: Language,
) -> String {
    // The wait for the goods is entered together with the approval, which has the reason.
    let decided = match state {
        TicketState::AwaitingGoods => TicketState::Approved,
        state => state,
    };
    let mut steps = ticket.steps.iter();
    let step = steps.find(|step| step.state == decided && step.is_by_staff());
    let lines = ticket.terms.lines.iter();
    let values = context!(
        ticket => ticket.id.as_str(),
        goods => wording::items(lines.map(|line| (&line.item, line.quantity)), language),
        refund => ticket.terms.payout().map(|amount| amount.format(language)),
        refund_days => front.store.policy.refund_days,
        why => step.map(|step| step.why.as_str()),
    );
    news::render(texts, language, &wording::code(state), values, &ticket.id)
}
