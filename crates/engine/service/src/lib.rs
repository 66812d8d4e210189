//! What every process shares: settings, telemetry, health, shutdown, the agent loop and the tool gate.
//!
//! Nothing here knows about shops.

mod agent;
mod context;
mod leaving;
mod mutex;
mod outage;
mod own_flows;
pub mod private;
mod process;
mod records;
pub mod schema;
mod settings;
pub mod telemetry;
pub mod tools;

pub use agent::{Agent, AgentError, Outcomes, Task, serve};
pub use context::{Context, connect_database, connect_nats};
pub use leaving::until_stopped;
pub use mutex::lock;
pub use outage::{no_database, try_query, unavailable};
pub use own_flows::OwnFlow;
pub use process::{Serving, Signals, main, run};
pub use records::{TURN_STREAM_LIFETIME, turn_stream};
pub use settings::{Secret, Settings, parse};
