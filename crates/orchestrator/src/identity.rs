//! Logging in, which keeps what the shopper has put in a cart as a guest.

use std::sync::Arc;

use access::checked_customer;
use api::{Api, Body};
use axum::{
    Json, Router,
    extract::{Path, State},
    http::HeaderMap,
    routing::post,
};
use channels::{Channels, wechat};
use jiff::Timestamp;
use protocol::{
    ApiError, ErrorCode, GUEST_PREFIX,
    v1::{
        LogInRequest, Token, WechatLogInRequest, WechatUser,
        identity_service_server::{IdentityService, IdentityServiceServer},
    },
};
use shop::{CartEdit, CartLine, Line, MAX_CART_LINES, ShopError, ShopResult};
use tonic::{Request, Response, Status};

use crate::{Front, errors::api_error};

#[derive(Clone)]
struct Identity {
    front: Front,
    channels: Arc<Channels>,
}

pub fn add(api: &mut Api, front: &Front, channels: &Arc<Channels>) {
    let identity = Identity {
        front: front.clone(),
        channels: channels.clone(),
    };
    api.grpc
        .add_service(IdentityServiceServer::new(identity.clone()));
    let log_in = async |State(it): State<Identity>, headers: HeaderMap, Body(request)| {
        it.by_gateway(&headers, request).await.map(Json)
    };
    let by_wechat =
        async |State(it): State<Identity>, Body(request)| it.by_wechat(request).await.map(Json);
    let link = async |State(it): State<Identity>, Path(openid), headers: HeaderMap, Body(user)| {
        it.link(&headers, WechatUser { openid, ..user })
            .await
            .map(Json)
    };
    let routes = Router::new()
        .route("/v1/login", post(log_in))
        .route("/v1/wechat/login", post(by_wechat))
        .route("/v1/wechat/users/{openid}", post(link));
    api.merge(routes.with_state(identity));
}

impl Identity {
    async fn by_gateway(
        &self,
        headers: &HeaderMap,
        request: LogInRequest,
    ) -> Result<Token, ApiError> {
        let access = &self.front.runtime.access;
        access.gateway(headers)?;
        let customer_id = checked_customer(&request.customer_id)?;
        let guest = request
            .guest_id
            .strip_prefix(GUEST_PREFIX)
            .unwrap_or(&request.guest_id);
        if guest.contains(char::is_control) {
            return Err(ErrorCode::InvalidArgument.with("guestId must be printable text"));
        }
        if !guest.is_empty() {
            self.move_cart(&[GUEST_PREFIX, guest].concat(), &customer_id)
                .await?;
        }
        access.issue_token(&customer_id)
    }

    async fn by_wechat(&self, request: WechatLogInRequest) -> Result<Token, ApiError> {
        let access = &self.front.runtime.access;
        let customer_id = self.channels.wechat_customer(&request.code).await?;
        // A guest's token that has expired must not keep them from logging in.
        if let Ok(guest) = access.holder(&request.guest_token)
            && guest.starts_with(GUEST_PREFIX)
        {
            self.move_cart(&guest, &customer_id).await?;
        }
        access.issue_token(&customer_id)
    }

    async fn link(&self, headers: &HeaderMap, user: WechatUser) -> Result<WechatUser, ApiError> {
        let runtime = &self.front.runtime;
        runtime.access.gateway(headers)?;
        let customer_id = Some(&user.customer_id).filter(|id| !id.is_empty());
        let customer_id = customer_id.map(|id| checked_customer(id)).transpose()?;
        wechat::link(&runtime.context.database, &user.openid, &user.customer_id).await?;
        let unlinked = [wechat::PREFIX, &user.openid].concat();
        if let Some(customer_id) = customer_id.filter(|id| *id != unlinked) {
            self.move_cart(&unlinked, &customer_id).await?;
        }
        Ok(user)
    }

    async fn move_cart(&self, from: &str, to: &str) -> Result<(), ApiError> {
        match self.merge_carts(from, to).await {
            // A shop that has no carts, or has just sold out, still lets its customers in.
            Err(ShopError::Refused(refusal)) => {
                tracing::info!(%refusal, "a cart is left behind");
                Ok(())
            }
            merged => merged.map_err(api_error),
        }
    }

    /// An item in both carts keeps the larger quantity, so a repeat after a failure adds nothing twice.
    async fn merge_carts(&self, from: &str, to: &str) -> ShopResult<()> {
        let (shop, now) = (&self.front.store.shop, Timestamp::now());
        let brought = shop.cart(from, now).await?;
        if brought.bill.lines.is_empty() {
            return Ok(());
        }
        let own = shop.cart(to, now).await?.bill.lines;
        let held = |line: &Line| {
            own.iter()
                .find(|it| it.item.variant_id == line.item.variant_id)
        };
        let more = brought.bill.lines.iter();
        let edits: Vec<_> = more
            .filter(|line| held(line).is_none_or(|held| held.quantity < line.quantity))
            .take(MAX_CART_LINES.saturating_sub(own.len()))
            .map(|line| {
                CartEdit::Set(CartLine {
                    variant_id: line.item.variant_id.clone(),
                    quantity: line.quantity,
                })
            })
            .collect();
        let key = || format!("login:{:032x}", rand::random::<u128>());
        shop.edit_cart(&key(), to, &edits, now).await?;
        shop.edit_cart(&key(), from, &[CartEdit::Clear], now)
            .await?;
        for code in brought.bill.coupon_codes() {
            match shop
                .edit_cart(&key(), to, &[CartEdit::EnterCode { code }], now)
                .await
            {
                // The customer may have used it before.
                Ok(_) | Err(ShopError::Refused(_)) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }
}

#[tonic::async_trait]
impl IdentityService for Identity {
    async fn log_in(&self, request: Request<LogInRequest>) -> Result<Response<Token>, Status> {
        let (metadata, _, request) = request.into_parts();
        Ok(self.by_gateway(metadata.as_ref(), request).await?.into())
    }

    async fn log_in_with_wechat(
        &self,
        request: Request<WechatLogInRequest>,
    ) -> Result<Response<Token>, Status> {
        Ok(self.by_wechat(request.into_inner()).await?.into())
    }

    async fn link_wechat_user(
        &self,
        request: Request<WechatUser>,
    ) -> Result<Response<WechatUser>, Status> {
        let (metadata, _, user) = request.into_parts();
        Ok(self.link(metadata.as_ref(), user).await?.into())
    }
}
