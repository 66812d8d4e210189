//! Where an order is, and when it should arrive.

use protocol::bus::{Command, Outcome};
use resolver::orders::{Pick, Unclear};
use service::{Outcomes, Task};
use shop::{Order, OrderStatus, Parcel, forecast::Arrival, ticket::TicketKind};
use text::context;
use tools::{cards, memory, slots, which, wording};

use crate::{Answer, Logistics};

/// More orders than this are offered as choices without being described.
const MAX_DESCRIBED: usize = 3;

pub fn is_under_way(order: &Order) -> bool {
    matches!(order.status(), OrderStatus::Paid | OrderStatus::Shipped)
}

impl Logistics {
    pub(crate) fn track(&self, task: &Task, orders: &[Order]) -> Answer {
        match which::order(task, &self.purchases(task, orders), is_under_way) {
            Pick::One(found) | Pick::Unfit(found) => self.report(task, found.order),
            Pick::None => self.report(task, &orders[0]),
            Pick::Unclear(unclear)
                if unclear.missing.is_some()
                    || !(2..=MAX_DESCRIBED).contains(&unclear.found.len()) =>
            {
                self.ask_which(task, "which", &unclear)
            }
            Pick::Unclear(Unclear { found, .. }) => {
                let mut outcome = Outcome::done("");
                let mut offers = Vec::new();
                for found in &found {
                    outcome = self.describe(task, found.order, outcome)?;
                    let track =
                        Command::start("shipment.track").with(slots::ORDER, &found.order.id);
                    offers.push(track.offered_as(which::order_label(found.order, task)));
                }
                let outcome = which::let_go(outcome.offer(offers));
                Ok(outcome.remember(memory::SHOWN_ORDERS, which::ids(&found)))
            }
        }
    }

    pub(crate) fn ask_which(&self, task: &Task, question: &str, unclear: &Unclear<'_>) -> Answer {
        let key = unclear
            .missing
            .as_ref()
            .map_or(question, |_| "never_bought");
        let values =
            context! { thing => unclear.missing.as_deref(), any => !unclear.found.is_empty() };
        Ok(which::ask(
            task.say(&self.texts, key, values)?,
            unclear,
            task,
        ))
    }

    /// Describes the order, and offers an investigation if it needs one.
    pub(crate) fn report(&self, task: &Task, order: &Order) -> Answer {
        let outcome = self.describe(task, order, Outcome::done(""))?;
        let outcome = which::keep_order(outcome, order);
        let problem = || Command::start("shipment.problem").with(slots::ORDER, &order.id);
        if order.status() == OrderStatus::Delivered {
            let not_received = problem().with(slots::DETAIL, "not_received");
            return Ok(outcome.offer(vec![self.offer(
                task,
                "offer.not_received",
                not_received,
            )?]));
        }
        if order
            .parcels
            .iter()
            .all(|parcel| parcel.trouble(&self.policy, task.now()).is_none())
        {
            return Ok(outcome);
        }
        Ok(outcome.offer(vec![self.offer(task, "offer.investigate", problem())?]))
    }

    /// Adds a line for each parcel and for what is not shipped, and the order's card.
    pub(crate) fn describe(&self, task: &Task, order: &Order, outcome: Outcome) -> Answer {
        let (language, forecast) = (task.language(), self.forecast.load());
        let arrival = |parcel| forecast.arrival(&self.policy, order, parcel, task.now());
        let mut card = cards::order(order, language);
        let mut lines = Vec::new();
        for (parcel, card) in order.parcels.iter().zip(&mut card.parcels) {
            let arrival = arrival(Some(parcel));
            if let Some(Arrival { earliest, latest }) = arrival {
                (card.earliest, card.latest) = (earliest.to_string(), latest.to_string());
            }
            lines.push(self.describe_parcel(task, order, parcel, arrival)?);
        }
        let unshipped = order
            .sale
            .lines
            .iter()
            .map(|line| (&line.item, line.quantity - order.units(line, |_| true)));
        let goods = wording::items(unshipped.filter(|(_, quantity)| *quantity > 0), language);
        if !goods.is_empty() {
            let (key, arrival) = match order.status() {
                OrderStatus::Unpaid => ("order.unpaid", None),
                OrderStatus::Cancelled => ("order.cancelled", None),
                _ => ("order.unshipped", arrival(None)),
            };
            let (earliest, latest) = self.days(task, arrival);
            let values = context! { order => order.id.as_str(), goods, earliest, latest };
            lines.push(task.say(&self.texts, key, values)?);
        }
        Ok(outcome.show(|reply| {
            for line in lines {
                if !reply.text.is_empty() {
                    reply.text.push('\n');
                }
                reply.text.push_str(&line);
            }
            reply.orders.push(card);
        }))
    }

    fn describe_parcel(
        &self,
        task: &Task,
        order: &Order,
        parcel: &Parcel,
        arrival: Option<Arrival>,
    ) -> Answer<String> {
        let (language, today) = (task.language(), self.policy.date(task.now()));
        let held = parcel
            .lines
            .iter()
            .filter_map(|held| Some((&order.line(held.line)?.item, held.quantity)));
        let (earliest, latest) = self.days(task, arrival);
        let key = match parcel.trouble(&self.policy, task.now()) {
            Some(TicketKind::Stalled | TicketKind::Lost) if !parcel.has_failed() => {
                let scanned = parcel.latest_scan.is_some();
                if scanned {
                    "parcel.stalled"
                } else {
                    "parcel.unscanned"
                }
                .into()
            }
            _ => format!("parcel.{}", parcel.state.code()),
        };
        let seen = parcel.delivered_at.unwrap_or(parcel.last_seen());
        let values = context! {
            order => order.id.as_str(),
            goods => wording::items(held, language),
            carrier => parcel.carrier.get(language),
            number => parcel.tracking_number.as_str(),
            scan => parcel.latest_scan.as_ref().map(|scan| scan.description.get(language)),
            at => wording::moment(seen, &self.policy, today, language),
            earliest,
            latest,
        };
        let mut text = task.say(&self.texts, &key, values)?;
        if let Some(since) = parcel.stale_since {
            let at = wording::moment(since, &self.policy, today, language);
            text += &task.say(&self.texts, "parcel.stale", context! { at })?;
        }
        Ok(text)
    }

    fn days(&self, task: &Task, arrival: Option<Arrival>) -> (Option<String>, Option<String>) {
        let day = |date| wording::day(date, self.policy.date(task.now()), task.language());
        arrival
            .map(|arrival| (day(arrival.earliest), day(arrival.latest)))
            .unzip()
    }
}
