use protocol::{ApiError, ErrorCode};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Invalid(String),
    #[error("there is no such {0}")]
    NotFound(&'static str),
    #[error(transparent)]
    Date(#[from] jiff::Error),
    #[error("a recorded turn is unreadable: {0}")]
    Unreadable(#[from] prost::DecodeError),
    #[error(transparent)]
    Trace(#[from] history::turns::Unreadable),
    #[error(transparent)]
    Csv(#[from] csv::Error),
    #[error(transparent)]
    Database(#[from] sqlx::Error),
    #[error(transparent)]
    Shop(#[from] shop::ShopError),
}

impl From<Error> for ApiError {
    fn from(error: Error) -> Self {
        match error {
            Error::Invalid(_) | Error::Date(_) => ErrorCode::InvalidArgument.with(error),
            Error::NotFound(_) => ErrorCode::NotFound.with(error),
            Error::Unreadable(_) | Error::Trace(_) | Error::Csv(_) => {
                ErrorCode::Internal.with(error)
            }
            Error::Database(_) | Error::Shop(_) => {
                tracing::warn!(%error);
                ErrorCode::Unavailable.with("the database is out of reach")
            }
        }
    }
}
