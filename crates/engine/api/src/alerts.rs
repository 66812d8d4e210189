//! Alertmanager's webhook. An alert labelled `breaker: open` holds its `agent`'s breaker open until it resolves.

use std::{collections::BTreeMap, time::Duration};

use access::{bearer, digest};
use axum::{
    extract::State,
    http::{HeaderMap, StatusCode},
};
use desk::holds;
use protocol::{ApiError, ErrorCode, check_id};
use runtime::Runtime;
use serde::Deserialize;
use service::no_database;

use crate::{extract::Body, routes::Shared};

/// So that a lost "resolved" cannot keep an agent shut.
const HOLD_LIFETIME: Duration = Duration::from_secs(15 * 60);

#[derive(Deserialize)]
pub struct Notification {
    alerts: Vec<Alert>,
}

#[derive(Deserialize)]
struct Alert {
    status: Status,
    labels: BTreeMap<String, String>,
    fingerprint: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Status {
    Firing,
    Resolved,
}

pub async fn receive(
    State(engine): Shared,
    headers: HeaderMap,
    notification: Result<Body<Notification>, ApiError>,
) -> Result<StatusCode, ApiError> {
    let runtime = &engine.runtime;
    authenticate(runtime, &headers)?;
    let database = &runtime.context.database;
    for alert in notification?.0.alerts {
        let label = |name| alert.labels.get(name).map_or("", String::as_str);
        let (agent, name) = (label("agent"), label("alertname"));
        if label("breaker") != "open" {
            continue;
        }
        // An error would make Alertmanager drop the group's other alerts.
        if !runtime.links().contains_key(agent) {
            tracing::warn!(agent, alert = name, "an alert names no agent of ours");
            continue;
        }
        check_id("fingerprint", &alert.fingerprint)?;
        let holder = format!("alert:{}", alert.fingerprint);
        match alert.status {
            Status::Firing => {
                holds::place(database, agent, &holder, name, Some(HOLD_LIFETIME)).await
            }
            Status::Resolved => holds::lift(database, agent, Some(&holder)).await,
        }
        .map_err(no_database)?;
    }
    engine.controls.sync().await.map_err(no_database)?;
    Ok(StatusCode::NO_CONTENT)
}

fn authenticate(runtime: &Runtime, headers: &HeaderMap) -> Result<(), ApiError> {
    let key = runtime.context.settings.alert_key.as_ref();
    if key.map(|key| digest(key.expose())) == Some(digest(bearer(headers)?)) {
        return Ok(());
    }
    Err(ErrorCode::Unauthenticated.with("send Authorization: Bearer and the setting alert_key"))
}
