//! Finishes the operations that got consent and whose agent never reported back, and lets old proposals lapse.

use std::time::Duration;

use service::tools::{Backend, Gate, Registry, ToolError, operation};
use sqlx::PgPool;

/// Until then the agent is probably still at it.
const AGENTS_HEAD_START: Duration = Duration::from_secs(5);

pub async fn settle<B: Backend>(
    database: &PgPool,
    gate: &Gate<B>,
    registry: &Registry<B>,
) -> anyhow::Result<()> {
    for operation in operation::unsettled(database, AGENTS_HEAD_START).await? {
        let id = operation.id.clone();
        match registry.settle(gate, operation).await {
            Ok(()) | Err(ToolError::Refused(_)) => tracing::info!(operation = id, "settled"),
            Err(error) => tracing::warn!(operation = id, "not settled yet: {error}"),
        }
    }
    Ok(operation::abandon_expired(database).await?)
}
