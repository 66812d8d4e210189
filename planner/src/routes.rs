//! The routes agent: does the planner's job with the dossier alone.

use itinerary::{Change, Guide, Plan, Refusal, Target, compose};
use protocol::bus::Outcome;
use service::{Agent, AgentError, Outcomes, Task};

use crate::{
    Answer,
    report::{Dossier, Draft, Job, Order, Report, Reports},
};

pub struct Routes;

impl Agent for Routes {
    async fn act(&self, task: &Task) -> Answer {
        let (order, guide) = (Order::of(task)?, Dossier::of(task)?.guide);
        let afresh = |brief| match compose(&guide, brief) {
            Some((plan, left_out)) => Draft::Plan(plan.into(), left_out),
            None => Draft::Refused(Refusal::NoTime, None, None),
        };
        let draft = match order
            .job
            .as_ref()
            .ok_or_else(|| AgentError::unknown_action(task))?
        {
            Job::New(brief) | Job::Replan(brief) => afresh(brief),
            Job::Rebrief(brief) => match order.plan()?.rebriefed(&guide, brief) {
                Some(plan) => Draft::Plan(plan.into(), Vec::new()),
                None => afresh(brief),
            },
            Job::Change(changes) => changed(&guide, order.plan()?, changes),
        };
        Outcome::done("").pass(&draft)
    }
}

/// All of the changes, or none. One that holds already is passed over, unless they all do.
fn changed(guide: &Guide, before: &Plan, changes: &[Change]) -> Draft {
    let mut plan = before.clone();
    for (index, change) in changes.iter().enumerate() {
        let is_the_last_hope = index + 1 == changes.len() && plan == *before;
        plan = match plan.changed(guide, change) {
            Ok(changed) => changed,
            Err(Refusal::AlreadyThere(_)) if !is_the_last_hope => continue,
            Err(Refusal::NotInPlan)
                if !is_the_last_hope
                    && matches!(change, Change::Remove(..) | Change::Lighten(_)) =>
            {
                continue;
            }
            Err(refusal) => {
                let is_there = matches!(refusal, Refusal::AlreadyThere(_));
                let nearest = plan.nearest(guide, change).filter(|_| !is_there);
                return Draft::Refused(refusal, Some(change.clone()), nearest);
            }
        };
        // A later plan of this trip should go there too.
        if let Change::Add(Target::City(city), _) | Change::Replace(_, Target::City(city), _) =
            change
            && !plan.brief.cities.contains(city)
        {
            plan.brief.cities.push(city.clone());
        }
    }
    Draft::Plan(plan.into(), Vec::new())
}
