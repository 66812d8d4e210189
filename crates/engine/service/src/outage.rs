//! What becomes of a call when a server is out of reach.

use std::time::Duration;

use protocol::{ApiError, ErrorCode};
use tokio::time::timeout;

pub fn no_database(cause: sqlx::Error) -> ApiError {
    unavailable("PostgreSQL", cause)
}

/// Logs why a server failed, and tells the caller no more than which one it was.
pub fn unavailable(server: &str, cause: impl std::fmt::Display) -> ApiError {
    tracing::warn!("{server}: {cause}");
    ErrorCode::Unavailable.with(format_args!(
        "{server} is out of reach; trying again is safe"
    ))
}

/// For a query whose failure the caller can do without. A failure is logged.
pub async fn try_query<T>(
    limit: Duration,
    query: impl Future<Output = Result<T, impl ToString>>,
) -> Option<T> {
    let cause = match timeout(limit, query).await {
        Ok(Ok(answer)) => return Some(answer),
        Ok(Err(error)) => error.to_string(),
        Err(elapsed) => elapsed.to_string(),
    };
    tracing::warn!("PostgreSQL: {cause}");
    None
}
