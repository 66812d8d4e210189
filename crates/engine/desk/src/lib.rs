//! What staff do: hand-off cases, messages to shoppers, and the controls over agents.

mod controls;
mod events;
mod handoff;

pub use self::{
    controls::{Controls, holds},
    events::{Events, Subscription},
    handoff::{Cases, End, Queue},
};
