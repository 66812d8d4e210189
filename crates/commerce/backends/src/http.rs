//! What the connectors for HTTP APIs share.

use std::fmt::Display;

use outbound::{Client, Error, Policy};
use tonic::Status;

use crate::backend::CALL_TIMEOUT;

pub fn client() -> Result<Client, Error> {
    Client::new(Policy {
        deadline: CALL_TIMEOUT,
        max_bytes: 16 << 20,
        ..Policy::default()
    })
}

/// Never one of the codes that say that the shop has refused.
pub fn failure(error: Error) -> Status {
    match error.status() {
        Some(401 | 403) => Status::unauthenticated(format!("shop_key is not accepted: {error}")),
        Some(404) => Status::unavailable(format!("shop_url may be wrong: {error}")),
        _ => Status::unavailable(error.to_string()),
    }
}

pub fn malformed(cause: impl Display) -> Status {
    Status::internal(format!("the shop's answer makes no sense: {cause}"))
}

pub fn no_such_order() -> Status {
    Status::not_found("no such order")
}
