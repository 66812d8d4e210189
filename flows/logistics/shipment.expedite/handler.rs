//! Hurrying a delivery, or asking for a time or place.

mod installation;

use resolver::pick::Pick;
use protocol::bus::Outcome;
use service::{Outcomes, Task};
use shop::{Order, ticket::TicketKind};
use tools::{
    slots,
    tickets::{self},
    which,
};

use crate::{Answer, Logistics, requests::first_parcel, tracking::is_under_way};

/// The slot that holds the shopper's wish for a time or place.
const WHEN: &str = "when";
/// Words that show a message to hold such a wish, and not only to ask whether one can be made.
const TIMES_AND_PLACES: &[&str] = &[
    "周",
    "星期",
    "礼拜",
    "明",
    "后天",
    "今",
    "午",
    "晚",
    "早",
    "点",
    "工作日",
    "柜",
    "驿站",
    "门",
    "前台",
    "物业",
    "邻居",
    "电话",
    "monday",
    "tuesday",
    "wednesday",
    "thursday",
    "friday",
    "saturday",
    "sunday",
    "today",
    "tonight",
    "tomorrow",
    "week",
    "morning",
    "noon",
    "evening",
    "after",
    "before",
    "until",
    "locker",
    "door",
    "porch",
    "neighbo",
    "reception",
    "desk",
    "call",
];

pub async fn act(agent: &Logistics, task: &Task) -> Answer {
    if task.action == "apply" {
        return agent.open_ticket(task).await;
    }
    match &agent.orders(task).await?[..] {
        [] => agent.no_orders(task),
        orders if installation::is_wanted(task) => agent.book_installation(task, orders).await,
        orders => agent.expedite(task, orders).await,
    }
}

impl Logistics {
    async fn expedite(&self, task: &Task, orders: &[Order]) -> Answer {
        let found = match which::order(task, &self.policy, orders, is_under_way) {
            Pick::One(found) => found,
            Pick::Unfit(found) => return self.report(task, found.order),
            Pick::Several(found) => return self.ask_which(task, "which", &found),
            Pick::NeverBought(found) => return self.ask_which(task, "never_bought", &found),
            Pick::None => return Ok(Outcome::done(self.phrase(task, "nothing_under_way")?)),
        };
        let order = found.order;
        let kind = match task.slot(slots::DETAIL) {
            Some("schedule") => TicketKind::DeliveryTime,
            _ => TicketKind::Expedite,
        };
        let request = tickets::request(task, kind, Some(&order.id));
        let has_wish =
            task.asked == WHEN || task.slot(slots::DATE).is_some() || names_a_time(&request.note);
        if kind == TicketKind::DeliveryTime && !has_wish {
            let question = Outcome::ask(self.phrase(task, "when")?, WHEN, Vec::new());
            return Ok(which::keep(question, &found));
        }
        let parcel = first_parcel(order, found.line.number, |parcel| !parcel.has_arrived());
        Ok(which::keep(
            self.propose(task, order, parcel, request).await?,
            &found,
        ))
    }
}

fn names_a_time(words: &str) -> bool {
    let words = text::normalize(words);
    let is_clock = |word: &str| {
        word.starts_with(|c: char| c.is_ascii_digit())
            && (word.ends_with("am") || word.ends_with("pm"))
    };
    TIMES_AND_PLACES.iter().any(|word| words.contains(word)) || text::words(&words).any(is_clock)
}
