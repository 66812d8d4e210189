//! The budget agent: prices a plan, sets what is spent against it, and proposes swaps when it is over.

mod books;

use itinerary::{Costs, Guide, Plan, best_tier, economise, longest_affordable};
use protocol::bus::Outcome;
use serde_json::json;
use service::{Agent, AgentError, Outcomes, Task, tools::ToolError};

use self::books::Books;
use crate::{
    Answer, Desk,
    records::AdoptSwap,
    report::{Dossier, Draft, Estimate, Order, Report, Reports},
};

pub const TRIM: &str = "budget.trim";

pub struct Budget(pub Desk);

impl Agent for Budget {
    async fn act(&self, task: &Task) -> Answer {
        let voice = self.0.voice(task);
        if task.action == "apply" {
            return match self.0.gate.apply::<AdoptSwap>(task).await {
                Ok(version) => voice.priced(
                    voice.say("budget.swapped", json!({ "version": version.number }))?,
                    &version.snapshot,
                ),
                Err(ToolError::Refused(_)) => {
                    Ok(Outcome::done(voice.say("plan.stale", json!({}))?))
                }
                Err(error) => Err(error.into()),
            };
        }
        let (order, dossier) = (Order::of(task)?, Dossier::of(task)?);
        if task.action == "price" {
            let estimate = match Draft::of(task)? {
                Draft::Plan(plan, _) => estimate(&dossier.guide, &plan, order.free_tier),
                Draft::Refused(..) => Estimate::default(),
            };
            return Outcome::done("").pass(&estimate);
        }
        let version = order
            .current
            .ok_or_else(|| AgentError::unknown_action(task))?;
        let Some(costs) = Costs::of(&dossier.guide, &version.snapshot.plan) else {
            return Ok(Outcome::done(voice.say("budget.unpriced", json!({}))?).tidied());
        };
        let books = Books {
            desk: &self.0,
            task,
            guide: &dossier.guide,
            version,
            costs,
        };
        let outcome = match task.action.as_str() {
            "view" => books.view(&dossier).await,
            "spend" => books.spend().await,
            "propose" => books.propose().await,
            _ => Err(AgentError::unknown_action(task)),
        };
        Ok(outcome?.tidied())
    }
}

fn estimate(guide: &Guide, plan: &Plan, free_tier: bool) -> Estimate {
    let costs = Costs::of(guide, plan);
    let has_budget = costs.as_ref().is_some_and(|costs| costs.budget.is_some());
    let better_tier = (free_tier && has_budget)
        .then(|| best_tier(guide, plan))
        .filter(|tier| *tier != plan.brief.lodging);
    let excess = costs
        .as_ref()
        .filter(|_| better_tier.is_none())
        .map_or(0, Costs::excess);
    let cheaper = || Costs::of(guide, &economise(guide, plan, excess)?);
    let can_fit = excess == 0 || cheaper().is_some_and(|costs| costs.excess() == 0);
    let affordable_days = if can_fit {
        None
    } else {
        longest_affordable(guide, plan)
    };
    Estimate {
        costs,
        better_tier,
        can_fit,
        affordable_days,
    }
}
