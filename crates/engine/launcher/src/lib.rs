//! Runs an application in one process: its private servers, their accounts, its database and its services.

pub mod accounts;
mod app;
pub mod attach;
mod banner;
pub mod database;
pub mod demo_staff;
pub mod migrate;
pub mod up;

pub use self::app::{App, Service};
