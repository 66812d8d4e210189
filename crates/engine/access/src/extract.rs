//! A route that takes a [`Shopper`] or a [`Staff`] is open to nobody else.

use std::sync::Arc;

use axum::{extract::FromRequestParts, http::request::Parts};
use protocol::ApiError;

use crate::{
    shoppers::{Access, Shopper},
    sign_in::SignIn,
    staff::Staff,
};

/// The state of routes and gRPC services that must know their callers.
pub trait Authenticate: Send + Sync {
    fn access(&self) -> &Access;

    fn staff_sign_in(&self) -> &SignIn;

    /// A gRPC call's shopper and message.
    fn shopper_call<T>(&self, request: tonic::Request<T>) -> Result<(Shopper, T), ApiError> {
        let shopper = self.access().shopper(request.metadata().as_ref())?;
        Ok((shopper, request.into_inner()))
    }

    /// A gRPC call's member of staff and message.
    fn staff_call<T: Send>(
        &self,
        request: tonic::Request<T>,
    ) -> impl Future<Output = Result<(Staff, T), ApiError>> + Send {
        let (metadata, _, message) = request.into_parts();
        async move {
            Ok((
                self.staff_sign_in().staff(metadata.as_ref()).await?,
                message,
            ))
        }
    }
}

impl<S: Authenticate> Authenticate for Arc<S> {
    fn access(&self) -> &Access {
        S::access(self)
    }

    fn staff_sign_in(&self) -> &SignIn {
        S::staff_sign_in(self)
    }
}

impl<S: Authenticate> FromRequestParts<S> for Shopper {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, ApiError> {
        state.access().shopper(&parts.headers)
    }
}

impl<S: Authenticate> FromRequestParts<S> for Staff {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, ApiError> {
        state.staff_sign_in().staff(&parts.headers).await
    }
}
