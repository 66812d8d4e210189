//! One vocabulary of errors for gRPC, HTTP and NATS.

use std::fmt;

use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum ErrorCode {
    InvalidArgument,
    Unauthenticated,
    PermissionDenied,
    NotFound,
    Conflict,
    TooLarge,
    RateLimited,
    /// A message waited too long behind the session's others. Sending it again is safe.
    SessionBusy,
    /// A server that the turn needs is out of reach. Sending the message again is safe.
    Unavailable,
    /// The turn was shed before it did anything. Sending the message again is safe.
    Overloaded,
    Internal,
    AgentTimeout,
    /// No replica is listening, or the agent's breaker is open.
    AgentUnavailable,
    AgentFailed,
}

impl ErrorCode {
    pub fn with(self, message: impl fmt::Display) -> ApiError {
        ApiError {
            error_code: self,
            message: message.to_string(),
        }
    }

    pub fn http_status(self) -> u16 {
        self.statuses().0
    }

    fn statuses(self) -> (u16, tonic::Code) {
        use tonic::Code;
        match self {
            Self::InvalidArgument => (400, Code::InvalidArgument),
            Self::Unauthenticated => (401, Code::Unauthenticated),
            Self::PermissionDenied => (403, Code::PermissionDenied),
            Self::NotFound => (404, Code::NotFound),
            Self::Conflict => (409, Code::FailedPrecondition),
            Self::TooLarge => (413, Code::InvalidArgument),
            Self::RateLimited | Self::SessionBusy => (429, Code::ResourceExhausted),
            Self::Internal | Self::AgentFailed => (500, Code::Internal),
            Self::Unavailable | Self::Overloaded | Self::AgentUnavailable => {
                (503, Code::Unavailable)
            }
            Self::AgentTimeout => (504, Code::DeadlineExceeded),
        }
    }
}

impl fmt::Display for ErrorCode {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, formatter)
    }
}

/// A refused call. Its JSON is the body of an HTTP error.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, thiserror::Error)]
#[serde(rename_all = "camelCase")]
#[error("{error_code}: {message}")]
pub struct ApiError {
    pub error_code: ErrorCode,
    pub message: String,
}

impl From<ApiError> for tonic::Status {
    fn from(error: ApiError) -> Self {
        Self::new(error.error_code.statuses().1, error.to_string())
    }
}

impl axum::response::IntoResponse for ApiError {
    fn into_response(self) -> axum::response::Response {
        let status = axum::http::StatusCode::from_u16(self.error_code.http_status());
        (status.unwrap_or_default(), axum::Json(self)).into_response()
    }
}
