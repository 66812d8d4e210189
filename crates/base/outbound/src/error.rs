use crate::Answer;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the request cannot be made: {0}")]
    Invalid(String),
    #[error("the service's rate limit leaves no room for the call in time")]
    Throttled,
    #[error("the service cannot be reached: {0}")]
    Unreachable(String),
    #[error("the service did not answer in time")]
    Timeout,
    #[error("the connection broke: {0}")]
    Broken(String),
    #[error("the service answered {}", .0.status)]
    Refused(Box<Answer>),
    #[error("the answer is over {0} bytes")]
    TooLarge(usize),
    #[error("the answer is malformed: {0}")]
    Malformed(String),
}

impl Error {
    pub fn status(&self) -> Option<u16> {
        match self {
            Self::Refused(answer) => Some(answer.status.as_u16()),
            _ => None,
        }
    }

    /// Whether the service may have done what it was asked.
    pub fn outcome_unknown(&self) -> bool {
        match self {
            Self::Invalid(_) | Self::Throttled | Self::Unreachable(_) => false,
            Self::Refused(answer) => answer.status.is_server_error(),
            Self::Timeout | Self::Broken(_) | Self::TooLarge(_) | Self::Malformed(_) => true,
        }
    }
}

impl From<reqwest::Error> for Error {
    fn from(error: reqwest::Error) -> Self {
        let error = error.without_url();
        let root = std::iter::successors(std::error::Error::source(&error), |it| it.source())
            .last()
            .map_or_else(|| error.to_string(), ToString::to_string);
        if error.is_builder() {
            Self::Invalid(root)
        } else if error.is_connect() {
            Self::Unreachable(root)
        } else {
            Self::Broken(root)
        }
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        // What comes before "expected" quotes the answer.
        let message = error.to_string();
        Self::Malformed(match message.rsplit_once(", expected ") {
            Some((_, wanted)) => format!("expected {wanted}"),
            None => message,
        })
    }
}
