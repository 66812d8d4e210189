//! A member of staff, and what their role allows.

use std::{fmt, str::FromStr};

use protocol::{ApiError, ErrorCode, v1::StaffAccount};

/// Each role may do all that the one before may.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Agent,
    Approver,
    Admin,
}

impl Role {
    pub(crate) fn name(self) -> &'static str {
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
