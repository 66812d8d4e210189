//! The settings of the channels and carriers. Each is off until its keys are set.

use std::time::Duration;

use service::{
    Secret,
    parse::{duration, key},
};

#[derive(Clone, Debug, clap::Args)]
pub struct Connections {
    /// Where the worker posts guests' one-time codes. Without it, a guest must sign in to reach an order.
    #[arg(long)]
    pub guest_code_webhook_url: Option<Secret>,
    /// Signs what is posted to `guest_code_webhook_url`.
    #[arg(long, value_parser = key)]
    pub guest_code_webhook_secret: Option<Secret>,

    /// The WeChat mini-program's AppID.
    #[arg(long)]
    pub wechat_app_id: Option<String>,
    /// Its AppSecret.
    #[arg(long)]
    pub wechat_app_secret: Option<Secret>,
    /// The Token of its message push.
    #[arg(long)]
    pub wechat_token: Option<Secret>,
    /// The EncodingAESKey of its message push.
    #[arg(long)]
    pub wechat_aes_key: Option<Secret>,
    /// WeChat's API.
    #[arg(long, default_value = "https://api.weixin.qq.com")]
    pub wechat_url: String,

    /// Chatwoot's address.
    #[arg(long)]
    pub chatwoot_url: Option<String>,
    /// The agent bot's access token.
    #[arg(long)]
    pub chatwoot_token: Option<Secret>,
    /// The agent bot's webhook secret.
    #[arg(long)]
    pub chatwoot_secret: Option<Secret>,
    /// What the shop signs a conversation's customer with. Without it, everybody in Chatwoot is a guest.
    #[arg(long, value_parser = key)]
    pub chatwoot_customer_secret: Option<Secret>,

    /// The `customer` of a Kuaidi100 account.
    #[arg(long)]
    pub kuaidi100_customer: Option<String>,
    /// Its `key`.
    #[arg(long)]
    pub kuaidi100_key: Option<Secret>,
    /// Kuaidi100's API.
    #[arg(long, default_value = "https://poll.kuaidi100.com")]
    pub kuaidi100_url: String,
    /// An AfterShip API key.
    #[arg(long)]
    pub aftership_key: Option<Secret>,
    /// AfterShip's API.
    #[arg(long, default_value = "https://api.aftership.com")]
    pub aftership_url: String,
    /// How long the worker waits before it asks about a parcel again.
    #[arg(long, default_value = "1h", value_parser = duration)]
    pub tracking_interval: Duration,
}
