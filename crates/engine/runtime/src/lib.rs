//! The turn loop, for any application that the dialogue engine can describe.
//!
//! An `async fn` is compiled again in every crate that awaits it, so the large ones that other crates call return boxed futures.

mod admission;
mod bus;
mod cards;
mod compare;
mod handoff;
mod open_flows;
mod recorder;
pub mod replay;
mod sessions;
mod summary;
mod turn;
mod wording;

pub use self::{
    bus::{INTENT_AGENT, Link, Tally, Trial},
    cards::{Cards, NoCards},
    handoff::{HandoffQueue, HandoffRequest},
    open_flows::lapse_proposals,
    sessions::{StoredSessions, check_redis},
    summary::make_latest,
    turn::{
        RunningTurn, Runtime,
        intake::{MAX_TEXT_CHARS, admit_text},
    },
    wording::{Wording, say},
};
