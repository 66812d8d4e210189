//! The background jobs that every application needs. Each does one bounded, repeat-safe round at a time, so any number
//! of workers may run.

mod alerts;
mod jobs;
mod operations;
mod retention;
mod streams;
mod turns;
mod webhook;

use std::{rc::Rc, time::Duration};

use bytes::Bytes;
use futures::future::LocalBoxFuture;
use service::{
    Context,
    tools::{Backend, Gate, Registry},
};

pub use self::{jobs::Jobs, retention::lifetimes, webhook::Webhook};

const SECOND: Duration = Duration::from_secs(1);

/// Stores those of the stream's messages of turns that are not stored yet.
pub type StoreTurns<'a> = &'a dyn Fn(Vec<Bytes>) -> LocalBoxFuture<'a, anyhow::Result<()>>;

/// The application adds its own jobs to these, and runs them all.
pub fn jobs<'a, B: Backend>(
    context: &'a Context,
    gate: &'a Gate<B>,
    registry: &'a Registry<B>,
    store_turns: StoreTurns<'a>,
) -> anyhow::Result<Jobs<'a>> {
    let mut jobs = housekeeping(context, store_turns)?;
    jobs.every(2 * SECOND, "settle operations", move || {
        operations::settle(&context.database, gate, registry)
    });
    Ok(jobs)
}

fn housekeeping<'a>(context: &'a Context, store_turns: StoreTurns<'a>) -> anyhow::Result<Jobs<'a>> {
    let staff_webhook = Rc::new(alerts::webhook(&context.settings)?);
    let mut jobs = Jobs::new(&context.signals);
    jobs.always("store turns", move || turns::store(context, store_turns));
    if let Some(replicas) = context.settings.nats_replicas {
        jobs.every(5 * SECOND, "replicate streams", move || {
            streams::replicate(&context.nats, replicas.into())
        });
    }
    jobs.every(600 * SECOND, "drop old records", move || {
        retention::sweep(context)
    });
    jobs.every(SECOND, "alert staff", move || {
        let webhook = staff_webhook.clone();
        async move { alerts::send_alerts(&context.database, Option::as_ref(&webhook)).await }
    });
    jobs.every(600 * SECOND, "drop old cases", move || {
        retention::sweep_desk(context)
    });
    Ok(jobs)
}
