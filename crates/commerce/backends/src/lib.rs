//! Outside shops, and the [`carriers`] that track their parcels.
//!
//! A [`Backend`] speaks the contract in `proto/floorwalker/shop/v1` and knows nothing of shoppers
//! or staff. The [`Bridge`] holds the rules, whichever back end it is given.

mod backend;
mod bridge;
pub mod carriers;
pub mod check;
pub mod contract;
pub mod example;
mod http;
mod medusa;
mod shopify;

use std::sync::Arc;

use reqwest::Url;
use service::Secret;
use tools::settings::{BackEnd, ShopSettings};

pub use self::{
    backend::{Answer, Backend},
    bridge::{Bridge, Synced},
};

#[derive(Debug, thiserror::Error)]
pub enum SetupError {
    #[error("set {0} in the settings file, or FLOORWALKER_{variable}", variable = .0.to_uppercase())]
    Missing(&'static str),
    #[error("shop_url must be an address such as https://shop.example")]
    Url,
    #[error("shop_key holds a character that cannot be sent in a header")]
    Key,
    #[error("the demo has its own orders, so shop must be built-in")]
    Demo,
    #[error(transparent)]
    Http(#[from] outbound::Error),
    #[error("cannot set up gRPC: {0}")]
    Grpc(#[from] tonic::transport::Error),
}

/// The outside shop that the settings name, if any. It is not called yet.
pub fn open(settings: &ShopSettings, demo: bool) -> Result<Option<Arc<dyn Backend>>, SetupError> {
    let given = |value: &Option<Secret>, name| {
        let value = value.as_ref().ok_or(SetupError::Missing(name))?;
        Ok::<_, SetupError>(value.expose().trim().to_owned())
    };
    let url = || {
        let url = Url::parse(&given(&settings.shop_url, "shop_url")?).ok();
        let url = url.filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.ok_or(SetupError::Url)?;
        Ok::<_, SetupError>(url.as_str().trim_end_matches('/').to_owned())
    };
    let key = || given(&settings.shop_key, "shop_key");
    Ok(Some(match settings.shop {
        BackEnd::BuiltIn => return Ok(None),
        _ if demo => return Err(SetupError::Demo),
        BackEnd::Grpc => Arc::new(backend::Grpc::new(url()?, &key()?)?),
        BackEnd::Medusa => Arc::new(medusa::Medusa::new(url()?, key()?)?),
        BackEnd::Shopify => Arc::new(shopify::Shopify::new(&url()?, key()?)?),
    }))
}
