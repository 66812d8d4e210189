//! One port for the engine's gRPC and HTTP APIs and the pages.
//!
//! An application starts an [`Engine`], adds its own services to an [`Api`], and serves.

mod agents;
mod alerts;
mod cases;
mod chat;
mod connections;
mod engine;
mod events;
mod extract;
pub mod pages;
mod routes;
mod server;
mod staff;

pub use self::{
    engine::{Engine, Setup},
    extract::{Body, Params},
    routes::{Answer, Api},
};
