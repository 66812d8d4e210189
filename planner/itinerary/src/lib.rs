//! Trips as pure data and functions: the solver, the plan checker, edits and costs. No I/O and no clock.

mod addition;
mod change;
mod compose;
mod costs;
mod difference;
mod guide;
mod plan;
mod rebrief;
mod rescue;
mod review;
mod schedule;
pub mod solver;

pub use self::{
    change::{Change, Refusal, Target},
    compose::{Compromise, compose},
    costs::{Category, Costs, RESERVE_PERCENT, best_tier, economise, longest_affordable},
    difference::{DayChange, difference},
    guide::{City, Forecast, Guide, Kind, Leg, Link, Mode, Place, Point, Taste},
    plan::{Activity, Brief, Day, MAX_DAYS, MAX_PARTY, MAX_SIGHTS, Pace, Plan, Stop, Tier},
    rescue::{Trouble, rescue},
    review::{Breach, repair, review},
};

/// Minutes, of a length or since midnight.
pub type Minutes = u16;
