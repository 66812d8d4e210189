//! Members of staff: who is calling, what their role allows, and the trail of what they do.

pub mod accounts;
mod audit;
mod passwords;
mod sign_in;

use std::{fmt, str::FromStr};

use axum::http::HeaderMap;
use protocol::{ApiError, ErrorCode, v1::StaffAccount};

use crate::{Runtime, api::bearer};

/// Each role may do all that the one before may.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Agent,
    Approver,
    Admin,
}

impl Role {
    fn name(self) -> &'static str {
        match self {
            Self::Agent => "agent",
            Self::Approver => "approver",
            Self::Admin => "admin",
        }
    }
}

impl fmt::Display for Role {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

impl FromStr for Role {
    type Err = ApiError;

    fn from_str(name: &str) -> Result<Self, ApiError> {
        [Self::Agent, Self::Approver, Self::Admin]
            .into_iter()
            .find(|role| role.name() == name)
            .ok_or_else(|| ErrorCode::InvalidArgument.with("a role is agent, approver or admin"))
    }
}

#[derive(Clone, Debug)]
pub struct Staff {
    pub name: String,
    pub role: Role,
}

impl Staff {
    pub fn require(&self, role: Role) -> Result<(), ApiError> {
        if self.role < role {
            return Err(ErrorCode::PermissionDenied.with(format_args!(
                "this needs the role {role}, and yours is {}",
                self.role
            )));
        }
        Ok(())
    }

    pub fn account(&self) -> StaffAccount {
        StaffAccount {
            name: self.name.clone(),
            role: self.role.to_string(),
        }
    }
}

impl Runtime {
    /// The caller, who has signed in or is a program with one of `staff_keys`.
    pub async fn staff(&self, headers: &HeaderMap) -> Result<Staff, ApiError> {
        let token = bearer(headers)?;
        if token.starts_with(sign_in::TOKEN_PREFIX) {
            return self.signed_in(token).await;
        }
        self.access.staff_key(token)
    }

    /// A gRPC call's caller and message.
    pub async fn staff_call<T>(&self, request: tonic::Request<T>) -> Result<(Staff, T), ApiError> {
        let (metadata, _, message) = request.into_parts();
        Ok((self.staff(&metadata.into_headers()).await?, message))
    }
}
