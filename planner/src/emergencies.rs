//! The emergencies agent: for a delay, a closure, bad weather or a complaint, a recommended change and an alternative.

use itinerary::{Costs, Minutes, Plan, Trouble, rescue};
use protocol::bus::{Command, Outcome};
use serde_json::json;
use service::{Agent, AgentError, Outcomes, Task};

use crate::{
    Answer, Desk,
    heard::{Heard, meant},
    records::Snapshot,
    report::{ANSWER, Dossier, Draft, Order, Report, Reports},
    today,
    voice::Voice,
};

/// The slot for the option that is picked: its index, or [`CHEAPER`].
pub const OPTION: &str = "option";
pub const CHEAPER: &str = "cheaper";
const WHOLE_DAY: Minutes = 24 * 60;

pub struct Emergencies(pub Desk);

impl Agent for Emergencies {
    async fn act(&self, task: &Task) -> Answer {
        let (voice, order, dossier) = (self.0.voice(task), Order::of(task)?, Dossier::of(task)?);
        let before = &order
            .current
            .as_ref()
            .ok_or_else(|| AgentError::unknown_action(task))?
            .snapshot;
        let trouble = match trouble(task, &before.plan, &dossier)? {
            Ok(trouble) => trouble,
            Err(missing) => return Ok(ask(voice, missing, &before.plan)?.tidied()),
        };
        let options = rescue(&dossier.guide, &before.plan, &trouble);
        let cost = |plan: &&Plan| Costs::of(&dossier.guide, plan).map(|costs| costs.essentials());
        let picked = match task.slot(OPTION) {
            Some(CHEAPER) => options.iter().min_by_key(cost),
            index => index.and_then(|index| options.get(index.parse::<usize>().ok()?)),
        };
        if let Some(plan) = picked {
            return Outcome::edge("chosen", "").pass(&Draft::Plan(plan.clone().into(), Vec::new()));
        }
        let (kind, day, minutes) = match trouble {
            Trouble::Delay(day, minutes) => ("delay", Some(day), minutes),
            Trouble::Closure(ref id) => ("closure", before.plan.day_of(id), 0),
            Trouble::Weather(day) => ("weather", Some(day), 0),
            Trouble::Tired(day) => ("tired", Some(day), 0),
            Trouble::Hotel(day) => ("hotel", Some(day), 0),
        };
        let (mut described, mut offers) = (Vec::new(), Vec::new());
        for (index, plan) in options.into_iter().enumerate() {
            let after = Snapshot::new(&dossier.guide, plan);
            described.push(json!({ "changes": voice.changes(before, &after)?, "price": voice.price_change(before, &after)? }));
            offers.push(
                Command::fill(OPTION, index.to_string())
                    .offered_as(voice.say("emergency.option", json!({ "index": index }))?),
            );
        }
        let values = json!({ "kind": kind, "day": day.map(|day| day + 1), "minutes": minutes, "options": described });
        Ok(if offers.is_empty() {
            Outcome::done(voice.say("emergency.no_option", values)?).tidied()
        } else {
            Outcome::ask(voice.say("emergency.options", values)?, OPTION, offers).tidied()
        })
    }
}

/// What went wrong, or the fact that has to be asked for.
fn trouble(task: &Task, plan: &Plan, dossier: &Dossier) -> Answer<Result<Trouble, &'static str>> {
    let heard = Heard::of(task)?;
    let mut said = vec![heard.clone()];
    for question in ["day", "minutes", "place"] {
        said.extend(
            task.slot(&format!("{ANSWER}{question}"))
                .and_then(|json| serde_json::from_str::<Heard>(json).ok()),
        );
    }
    let mentions = said
        .iter()
        .flat_map(|heard| heard.places.iter().chain(&heard.not_places));
    let place = mentions
        .filter_map(|mention| meant(mention, &plan.cities()))
        .next();
    let named_day = said
        .iter()
        .flat_map(|heard| heard.days_of(plan))
        .find(|day| *day < plan.days.len());
    let day = named_day.or_else(|| plan.days.iter().position(|day| day.date == today(task)));
    let in_city = || {
        plan.days
            .iter()
            .position(|day| heard.cities.iter().any(|city| city == day.city()))
    };
    Ok(match (heard.detail.as_str(), place) {
        ("delay", _) => {
            let moves = || {
                plan.days
                    .iter()
                    .position(|day| day.from.city != day.hotel.city)
            };
            let by_train = heard.category == Some(itinerary::Category::Transport);
            let day = day.or_else(|| moves().filter(|_| by_train)).unwrap_or(0);
            let stated = said.iter().find_map(|heard| {
                heard.minutes.or(heard
                    .clock
                    .map(|clock| clock.saturating_sub(plan.days[day].start)))
            });
            let is_overnight = said
                .iter()
                .any(|heard| heard.days.is_some() || heard.shift.is_some())
                || said[1..].iter().any(|heard| heard.date.is_some());
            let stated = stated.or(Some(WHOLE_DAY).filter(|_| is_overnight));
            let reported = dossier
                .flight
                .as_ref()
                .map(|flight| flight.delay_minutes)
                .filter(|minutes| *minutes > 0);
            stated
                .or(reported)
                .map(|minutes| Trouble::Delay(day, minutes))
                .ok_or("minutes")
        }
        ("closure" | "complaint", Some(place)) => Ok(Trouble::Closure(place.clone())),
        ("closure", None) => match said.iter().find_map(|heard| heard.elsewhere.clone()) {
            Some(unknown) => Ok(Trouble::Closure(unknown)),
            None => Err("place"),
        },
        ("weather", _) => {
            let wet = || {
                plan.days
                    .iter()
                    .position(|day| dossier.guide.is_wet(day.city(), day.date))
            };
            day.or_else(wet).map(Trouble::Weather).ok_or("day")
        }
        ("hotel", _) => Ok(Trouble::Hotel(day.or_else(in_city).unwrap_or(0))),
        _ => day.map(Trouble::Tired).ok_or("day"),
    })
}

fn ask(voice: Voice, missing: &str, plan: &Plan) -> Answer {
    let answer = |heard: Heard| Command::fill(format!("{ANSWER}{missing}"), heard.to_json());
    let mut offers = Vec::new();
    for day in (1..=plan.days.len() as i32).filter(|_| missing == "day") {
        offers.push(
            answer(Heard {
                day_numbers: vec![day],
                ..Heard::default()
            })
            .offered_as(voice.say("emergency.day", json!({ "day": day }))?),
        );
    }
    for hours in (1..=4).filter(|_| missing == "minutes") {
        let label = voice.say("emergency.hours", json!({ "hours": hours }))?;
        offers.push(
            answer(Heard {
                minutes: Some(hours * 60),
                ..Heard::default()
            })
            .offered_as(label),
        );
    }
    Ok(Outcome::ask(
        voice.say(&format!("emergency.ask_{missing}"), json!({}))?,
        missing,
        offers,
    ))
}
