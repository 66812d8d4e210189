//! The dialogue engine: commands, the flow stack, state machines, and memory with its visibility.
//!
//! It is pure: no I/O, no clock, and no word of any application. A [`Turn`] takes commands, says which agents act, takes
//! their outcomes, and ends with what to say and what to store.

mod application;
mod definition;
mod memory;
mod turn;

pub use application::Application;
pub use definition::{DefinitionError, FlowDefinition};
pub use memory::MemorySchema;
pub use turn::{ACKNOWLEDGED, Ending, Moment, Note, Part, Step, StepError, Turn};
