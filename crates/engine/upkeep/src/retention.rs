//! Holds PostgreSQL and the stream of turns to the deployment's lifetimes.

use std::time::Duration;

use async_nats::jetstream;
use history::personal_data::{self, Lifetimes};
use service::{Context, Settings};

const DAY: Duration = Duration::from_secs(24 * 3600);
const WAITING_LIFETIME: Duration = DAY.saturating_mul(30);
const AUDIT_LIFETIME: Duration = DAY.saturating_mul(730);

pub fn lifetimes(settings: &Settings) -> Lifetimes {
    Lifetimes {
        history: settings.history_lifetime,
        records: settings.record_lifetime,
    }
}

pub async fn sweep(context: &Context) -> anyhow::Result<()> {
    let lifetimes = lifetimes(&context.settings);
    personal_data::sweep(&context.database, lifetimes).await?;

    let jetstream = jetstream::new(context.nats.clone());
    let mut config = service::turn_stream(&jetstream, &context.settings)
        .await?
        .cached_info()
        .config
        .clone();
    let max_age = lifetimes.history.min(service::TURN_STREAM_LIFETIME);
    if config.max_age != max_age {
        (config.max_age, config.duplicate_window) = (max_age, config.duplicate_window.min(max_age));
        jetstream.update_stream(config).await?;
    }
    Ok(())
}

/// Old cases, events and sign-ins.
pub async fn sweep_desk(context: &Context) -> anyhow::Result<()> {
    let history = context.settings.history_lifetime;
    for (statement, age) in [
        (
            "update handoff_case set state = 'expired', ended_at = now()
             where ended_at is null and state = 'waiting' and opened_at < now() - $1",
            WAITING_LIFETIME,
        ),
        (
            "delete from handoff_case where ended_at < now() - $1",
            history,
        ),
        ("delete from session_event where at < now() - $1", history),
        ("delete from rating where at < now() - $1", history),
        ("delete from staff_alert where at < now() - $1", DAY),
        (
            "delete from staff_session where expires_at < now() - $1",
            DAY,
        ),
        ("delete from staff_attempts where since < now() - $1", DAY),
        (
            "delete from staff_action where at < now() - $1",
            AUDIT_LIFETIME,
        ),
    ] {
        let sweep = sqlx::query(statement).bind(age);
        sweep.execute(&context.database).await?;
    }
    Ok(())
}
