//! The planner: splits a request into a job for the other agents, reviews what they make of it, and keeps the versions.

mod briefs;
mod edits;
mod review;
mod versions;

use protocol::bus::{Command, Outcome};
use serde_json::json;
use service::{Agent, Outcomes, Task};

use crate::{
    Answer, Desk,
    heard::{Heard, Last, city_of},
    memory,
    records::Version,
    report::{Job, Order, Preferences, Report, Reports},
    today,
    voice::lines,
};

const PLAN: &str = "trip.plan";

pub struct Planner(pub Desk);

impl Agent for Planner {
    async fn act(&self, task: &Task) -> Answer {
        if task.action == "review" {
            return self.review(task).await;
        }
        let (heard, current) = (Heard::of(task)?, self.version(task, None).await?);
        let planned = if current.is_some() { "1" } else { "" };
        let outcome = self
            .begin(task, &heard, current)
            .await?
            .remember(memory::PLANNED, planned);
        // A flow that follows from another is no new request.
        Ok(match task.slot(Heard::SLOT) {
            Some(_) => outcome
                .remember(
                    memory::LAST,
                    json!(Last::new(&task.flow, &heard)).to_string(),
                )
                .remember(memory::SAVED, ""),
            None => outcome,
        })
    }
}

impl Planner {
    async fn begin(&self, task: &Task, heard: &Heard, current: Option<Version>) -> Answer {
        let say = |key, values| self.0.voice(task).say(key, values).map(Outcome::done);
        match (task.flow.as_str(), current) {
            (PLAN, current) => self.split(task, heard, current),
            ("info.ask", current) => hand_on(heard, Order::new(current, None)),
            // With no plan, "what would a week in Japan cost?" asks for one.
            ("trip.change" | "trip.show" | "budget.view" | "budget.trim", None)
                if heard.has_destination() =>
            {
                let heard = Heard {
                    detail: "new".into(),
                    ..heard.clone()
                };
                Ok(Outcome::done("").then(Command::start(PLAN).with(Heard::SLOT, heard.to_json())))
            }
            (_, None) => say("plan.none", json!({})),
            ("trip.change", Some(current)) => match edits::job(heard, &current.snapshot.plan) {
                Some(job) => hand_on(heard, Order::new(Some(current), Some(job))),
                None => {
                    let elsewhere = heard.all().find_map(|heard| heard.elsewhere.as_ref());
                    let lacks_day = heard.detail == "move"
                        && heard.has_subject()
                        && heard.days_of(&current.snapshot.plan).is_empty();
                    say(
                        "change.unclear",
                        json!({ "elsewhere": elsewhere, "lacks_day": lacks_day }),
                    )
                }
            },
            ("trip.show", Some(current)) if heard.detail == "changes" => {
                self.compare(task, heard, current).await
            }
            ("trip.show", Some(current)) => self.show(task, heard, &current),
            ("trip.undo", Some(current)) => self.undo(task, heard, current).await,
            (_, current) => hand_on(heard, Order::new(current, None)),
        }
    }

    fn split(&self, task: &Task, heard: &Heard, current: Option<Version>) -> Answer {
        let (Preferences { profile, wish }, voice) = (Preferences::of(task)?, self.0.voice(task));
        let revises = heard.detail != "new" && heard.elsewhere.is_none();
        match current {
            Some(current) if revises => {
                if let Some(job) =
                    briefs::revise(heard, &profile, &current.snapshot.plan, today(task))
                {
                    return hand_on(heard, Order::new(Some(current), Some(job)));
                }
                let is_understood =
                    !heard.is_blank() && heard.amount.is_none_or(|amount| !amount.each_night);
                let noted = Some(voice.profile(&profile)?).filter(|_| heard.tells_of_traveller());
                let text = voice.say("plan.unchanged", json!({ "understood": is_understood }))?;
                Ok(Outcome::done(lines(noted.into_iter().chain([text])))
                    .remember(memory::WISH, "")
                    .tidied())
            }
            current if wish.has_destination() => {
                let brief = briefs::new(&wish, &profile, task.language(), today(task));
                let free_tier = profile.lodging.or(profile.dining).is_none();
                hand_on(
                    &wish,
                    Order {
                        free_tier,
                        ..Order::new(current, Some(Job::New(brief)))
                    },
                )
            }
            _ => {
                let noted = Some(voice.profile(&profile)?).filter(|_| heard.tells_of_traveller());
                Ok(Outcome::edge("lost", noted.unwrap_or_default()).tidied())
            }
        }
    }
}

/// With the cities that the message, the job and the current plan touch.
fn hand_on(heard: &Heard, mut order: Order) -> Answer {
    let is_new = matches!(order.job, Some(Job::New(_)));
    let mut cities: Vec<String> = Vec::new();
    if let Some(plan) = order.plan().ok().filter(|_| !is_new) {
        cities.extend(plan.cities().into_iter().map(String::from));
    }
    cities.extend(heard.all_cities());
    cities.extend(heard.origin.clone().filter(|_| order.job.is_none()));
    if let Some(brief) = order.brief() {
        cities.extend(brief.cities.iter().cloned());
        cities.extend(brief.must.iter().map(|id| city_of(id).to_owned()));
        cities.extend(brief.region.iter().cloned());
    }
    for city in cities {
        if !order.cities.contains(&city) {
            order.cities.push(city);
        }
    }
    Outcome::edge("ordered", "").pass(&order)
}
