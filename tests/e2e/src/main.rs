//! Every test that needs a server, in one binary. They start the built programs, so run them with `make test`.

extern crate harness;

mod access;
mod carriers;
mod catalogue;
mod changes;
mod channels;
mod clusters;
mod consent;
mod conversations;
mod delivery;
mod desk;
mod examples;
mod faults;
mod identity;
mod imports;
mod interruptions;
mod knowledge;
#[cfg(target_os = "linux")]
mod limits;
mod memory;
mod mock;
mod model_reading;
mod models;
mod money;
mod operating;
mod outside;
mod payments;
mod private_servers;
mod quality;
mod refunds;
mod sales;
mod sessions;
mod tickets;
mod travel;
mod up;
mod upkeep;
