//! A WeChat mini-program: its login, and its customer-service messages.

mod api;
mod cipher;
mod push;
mod staff;

use protocol::{ApiError, ErrorCode};
use service::Secret;
use sqlx::PgPool;
use tools::settings::Connections;

use self::{api::Api, cipher::Cipher};
pub(crate) use self::{push::routes, staff::forward_staff};
use crate::{Channels, Undelivered, no_database};

/// Of a user's session, and of their customer id until they are linked to one of the shop's.
pub const PREFIX: &str = "wechat:";
const MAX_OPENID_BYTES: usize = 64;

pub(crate) struct Wechat {
    api: Api,
    cipher: Option<Cipher>,
}

impl Wechat {
    pub(crate) fn new(settings: &Connections) -> anyhow::Result<Option<Self>> {
        let Some(app_id) = &settings.wechat_app_id else {
            return Ok(None);
        };
        let secret = Secret::required(&settings.wechat_app_secret, "wechat_app_secret")?;
        let cipher = |token: &Secret| {
            Cipher::new(
                token.expose(),
                Secret::required(&settings.wechat_aes_key, "wechat_aes_key")?,
                app_id,
            )
        };
        Ok(Some(Self {
            api: Api::new(
                crate::base_url("wechat_url", &settings.wechat_url)?,
                app_id,
                secret,
            )?,
            cipher: settings.wechat_token.as_ref().map(cipher).transpose()?,
        }))
    }

    pub(crate) async fn send(&self, openid: &str, text: &str) -> Result<(), Undelivered> {
        self.api.send(openid, text).await
    }
}

impl Channels {
    /// The customer whom a code from `wx.login` stands for.
    pub async fn wechat_customer(&self, code: &str) -> Result<String, ApiError> {
        let wechat = self.wechat.as_ref();
        let wechat = wechat.ok_or_else(|| ErrorCode::NotFound.with("wechat_app_id is not set"))?;
        if !(1..=256).contains(&code.len()) {
            return Err(ErrorCode::InvalidArgument.with("code must be what wx.login gave"));
        }
        customer(
            &self.runtime.context.database,
            &wechat.api.openid(code).await?,
        )
        .await
    }
}

async fn customer(database: &PgPool, openid: &str) -> Result<String, ApiError> {
    let linked = sqlx::query_scalar("select customer_id from wechat_users where openid = $1");
    let linked = linked.bind(checked(openid)?).fetch_optional(database).await;
    Ok(linked
        .map_err(no_database)?
        .unwrap_or_else(|| [PREFIX, openid].concat()))
}

/// An empty `customer_id` removes the link.
pub async fn link(database: &PgPool, openid: &str, customer_id: &str) -> Result<(), ApiError> {
    let query = sqlx::query(
        "with removed as (delete from wechat_users where openid = $1 and $2 = '')
         insert into wechat_users select $1, $2 where $2 <> ''
         on conflict (openid) do update set customer_id = $2",
    );
    let query = query.bind(checked(openid)?).bind(customer_id);
    query.execute(database).await.map(drop).map_err(no_database)
}

fn checked(openid: &str) -> Result<&str, ApiError> {
    let is_sound = (1..=MAX_OPENID_BYTES).contains(&openid.len())
        && openid.bytes().all(|byte| byte.is_ascii_graphic());
    is_sound.then_some(openid).ok_or_else(|| {
        ErrorCode::InvalidArgument.with(format_args!(
            "an openid is 1 to {MAX_OPENID_BYTES} ASCII characters"
        ))
    })
}
