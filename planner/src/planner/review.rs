//! The end of a round: the planner checks the draft, and sends it round again, saves it, or says why it cannot be had.

use itinerary::{Change, Compromise, MAX_DAYS, MAX_PARTY, Refusal, Target, repair};
use protocol::bus::{Command, Offer, Outcome};
use serde_json::json;
use service::{Outcomes, Task};

use super::{PLAN, Planner, briefs};
use crate::{
    Answer, budget,
    heard::{Amount, Heard, city_of},
    memory,
    records::{Snapshot, Version},
    report::{Dossier, Draft, Estimate, Job, Order, Preferences, Report, Reports},
    voice::{Voice, lines},
};

const MAX_ROUNDS: u8 = 2;
/// Up to this many changed days are shown in place of the whole plan.
const DAYS_SHOWN: usize = 3;

impl Planner {
    pub(super) async fn review(&self, task: &Task) -> Answer {
        let (order, draft, estimate) = (Order::of(task)?, Draft::of(task)?, Estimate::of(task)?);
        if let Some(job) =
            second_thought(&order, &draft, &estimate).filter(|_| order.round + 1 < MAX_ROUNDS)
        {
            return Outcome::edge("revised", "").pass(&Order {
                job: Some(job),
                round: order.round + 1,
                free_tier: false,
                ..order
            });
        }
        let (voice, dossier) = (self.0.voice(task), Dossier::of(task)?);
        let (mut plan, compromises) = match draft {
            Draft::Plan(plan, compromises) => (*plan, compromises),
            Draft::Refused(refusal, change, nearest) => {
                return Ok(refuse(voice, &order, &refusal, change, nearest)?.tidied());
            }
        };
        if !repair(&dossier.guide, &mut plan) {
            return Ok(refuse(voice, &order, &Refusal::NoTime, None, None)?.tidied());
        }
        let snapshot = Snapshot::new(&dossier.guide, plan);
        let revised = order
            .current
            .as_ref()
            .filter(|_| !matches!(order.job, Some(Job::New(_))));
        let version = match (
            revised,
            order.current.as_ref().map(|current| current.number),
        ) {
            (Some(current), _) => current.next(snapshot),
            (None, parent) => Version {
                number: parent.unwrap_or(0) + 1,
                trip: parent.unwrap_or(0) + 1,
                parent,
                snapshot,
            },
        };
        if !self.save(task, &version).await? {
            return Ok(Outcome::done(voice.say("plan.stale", json!({}))?).tidied());
        }

        let after = &version.snapshot;
        let mut notes = notes(voice, task, &compromises, revised.is_none())?;
        let mut outcome = match revised.map(|current| &current.snapshot) {
            None => voice.plan(&version, notes)?,
            Some(before) => {
                let days: Vec<_> = itinerary::difference(&before.plan, &after.plan)
                    .iter()
                    .map(|change| change.day)
                    .collect();
                notes.insert(
                    0,
                    voice.say("plan.changed", json!({ "version": version.number }))?,
                );
                notes.extend([
                    voice.changes(before, after)?,
                    voice.price_change(before, after)?,
                ]);
                if days.len() > DAYS_SHOWN
                    || before.plan.days.len() != after.plan.days.len()
                    || matches!(order.job, Some(Job::Replan(_)))
                {
                    voice.plan(&version, notes)?
                } else {
                    let links = voice.maps(after, &days)?;
                    let text = [lines(notes), voice.days(after, &days)?].join("\n\n");
                    voice
                        .priced(text.trim_end().into(), after)?
                        .show(|reply| reply.links = links)
                }
            }
        };
        let mut closing = vec![voice.rates(&dossier, &after.plan)?];
        match after.costs.as_ref().filter(|costs| costs.excess() > 0) {
            // A second round leaves too few of the turn's steps for another flow.
            Some(_) if estimate.can_fit && order.round > 0 => {
                outcome = outcome.offer(vec![Command::start(budget::TRIM).offered_as("")])
            }
            Some(_) if estimate.can_fit => outcome = outcome.then(Command::start(budget::TRIM)),
            Some(costs) => {
                let (category, largest) =
                    costs.shares.iter().max_by_key(|(_, share)| **share).unzip();
                let cause = json!({ "category": voice.word("category", category)?, "cost": voice.money(costs.money(*largest.unwrap_or(&0))) });
                closing.push(voice.say("budget.impossible", cause)?);
                outcome = outcome.offer(nearest_plans(voice, costs, estimate.affordable_days)?);
            }
            None => {}
        }
        let outcome = outcome.show(|reply| {
            reply.text = lines(std::iter::once(std::mem::take(&mut reply.text)).chain(closing))
        });
        Ok(outcome
            .remember(memory::WISH, "")
            .remember(memory::PLANNED, "1")
            .remember(memory::SAVED, "1")
            .tidied())
    }
}

/// The job for another round: at the level that suits the budget, or with a night in a city too far for a day trip.
fn second_thought(order: &Order, draft: &Draft, estimate: &Estimate) -> Option<Job> {
    match draft {
        Draft::Plan(plan, _) => {
            let tier = estimate.better_tier?;
            Some(Job::New(itinerary::Brief {
                lodging: tier,
                dining: tier,
                ..plan.brief.clone()
            }))
        }
        Draft::Refused(Refusal::TooFar(_), Some(Change::Add(target, None)), _) => {
            let (city, place) = match target {
                Target::City(city) => (city.as_str(), None),
                Target::Place(id) => (city_of(id), Some(id.clone())),
                _ => return None,
            };
            let mut brief = briefs::with_cities(order.plan().ok()?, vec![city.into()]);
            brief.must.extend(place);
            Some(Job::Replan(brief))
        }
        Draft::Refused(..) => None,
    }
}

/// What was left out or assumed.
fn notes(
    voice: Voice,
    task: &Task,
    compromises: &[Compromise],
    is_new: bool,
) -> Answer<Vec<String>> {
    let mut notes = compromises
        .iter()
        .map(|compromise| voice.cause("compromise", compromise, json!({})))
        .collect::<Answer<Vec<_>>>()?;
    let wish = if is_new {
        Preferences::of(task)?.wish
    } else {
        Heard::of(task)?
    };
    let values = json!({
        "elsewhere": wish.elsewhere,
        "max_days": Some(MAX_DAYS).filter(|most| wish.days > Some((*most).into())),
        "max_party": Some(MAX_PARTY).filter(|most| wish.party > Some((*most).into())),
        "diet": !wish.diets.is_empty(),
        "nightly": wish.amount.is_some_and(|amount| amount.each_night),
        "no_days": is_new && wish.days.is_none(),
        "no_date": is_new && wish.day_of_month.is_none() && wish.date.is_none_or(|date| date < crate::today(task)),
    });
    notes.push(voice.say("plan.assumed", values)?);
    Ok(notes)
}

fn refuse(
    voice: Voice,
    order: &Order,
    refusal: &Refusal,
    change: Option<Change>,
    nearest: Option<usize>,
) -> Answer {
    let days = order.plan().map_or(0, |plan| plan.days.len());
    let outcome = Outcome::done(voice.cause("refusal", refusal, json!({ "days": days }))?);
    let Some(Change::Add(target, Some(_))) = change else {
        return Ok(outcome);
    };
    if nearest.is_none() && !matches!(refusal, Refusal::TooFar(_)) {
        return Ok(outcome);
    }
    let mut heard = Heard {
        detail: "add".into(),
        day_numbers: nearest.iter().map(|day| *day as i32 + 1).collect(),
        ..Heard::default()
    };
    match target {
        Target::Place(id) => heard.places.push(vec![id]),
        Target::City(id) => heard.cities.push(id),
        Target::Taste(taste) => heard.likes.push(taste),
        _ => return Ok(outcome),
    }
    let label = voice.say(
        "change.nearest",
        json!({ "day": nearest.map(|day| day + 1) }),
    )?;
    Ok(outcome.offer(vec![
        Command::start("trip.change")
            .with(Heard::SLOT, heard.to_json())
            .offered_as(label),
    ]))
}

/// Fewer days for this budget, or the budget for these days.
fn nearest_plans(voice: Voice, costs: &itinerary::Costs, days: Option<u8>) -> Answer<Vec<Offer>> {
    let revise = |heard: Heard| Command::start(PLAN).with(Heard::SLOT, heard.to_json());
    let economy = Some(itinerary::Tier::Economy);
    let mut offers = Vec::new();
    if let Some(days) = days {
        let heard = Heard {
            days: Some(days.into()),
            lodging: economy,
            dining: economy,
            ..Heard::default()
        };
        offers
            .push(revise(heard).offered_as(voice.say("budget.shorten", json!({ "days": days }))?));
    }
    let enough = (costs.total() * 100 / (100 - itinerary::RESERVE_PERCENT) / 100 + 1) * 100;
    let amount = Amount {
        major: enough as f64,
        currency: Some(costs.currency),
        ..Amount::default()
    };
    let label = voice.say(
        "budget.raise",
        json!({ "budget": voice.money(costs.money(enough)) }),
    )?;
    offers.push(
        revise(Heard {
            amount: Some(amount),
            ..Heard::default()
        })
        .offered_as(label),
    );
    Ok(offers)
}
