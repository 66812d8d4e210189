//! WeChat and Chatwoot, as gateways to the chat API. They know its messages and nothing of the shop.
//!
//! A webhook only stores its message and answers. Any replica then takes the turn and sends the reply.

mod chatwoot;
mod courier;
mod inbox;
pub mod wechat;

use std::sync::Arc;

use api::Engine;
use axum::Router;
use desk::Events;
use runtime::Runtime;
use service::no_database;
use text::context;
use tools::settings::Connections;

use self::{chatwoot::Chatwoot, inbox::Inbox, wechat::Wechat};

pub struct Channels {
    runtime: Arc<Runtime>,
    events: Arc<Events>,
    inbox: Inbox,
    wechat: Option<Wechat>,
    chatwoot: Option<Chatwoot>,
    /// The answer to a picture or a recording.
    text_only: String,
}

/// Why a message has not gone out.
#[derive(Debug, thiserror::Error)]
enum Undelivered {
    /// It surely has not arrived, and may next time.
    #[error("{0}")]
    Passing(String),
    /// Another try would fail too, or might say it twice.
    #[error("{0}")]
    Final(String),
}

impl From<outbound::Error> for Undelivered {
    fn from(error: outbound::Error) -> Self {
        if error.outcome_unknown() || error.status().is_some_and(|status| status != 429) {
            Self::Final(error.to_string())
        } else {
            Self::Passing(error.to_string())
        }
    }
}

impl From<sqlx::Error> for Undelivered {
    fn from(error: sqlx::Error) -> Self {
        Self::Passing(error.to_string())
    }
}

impl Channels {
    pub fn new(engine: &Engine, connections: &Connections) -> anyhow::Result<Arc<Self>> {
        let runtime = &engine.runtime;
        let settings = &runtime.context.settings;
        let texts = text::texts!("../../../texts", "channels", settings.texts_dir.as_deref())?;
        Ok(Arc::new(Self {
            inbox: Inbox::new(runtime.context.database.clone()),
            wechat: Wechat::new(connections)?,
            chatwoot: Chatwoot::new(connections)?,
            text_only: texts.render(settings.language, "text_only", context! {})?,
            runtime: runtime.clone(),
            events: engine.events.clone(),
        }))
    }

    pub fn routes(self: &Arc<Self>) -> Router {
        let routes = wechat::routes().merge(chatwoot::routes());
        routes.with_state(self.clone())
    }

    /// Works until the service is told to stop, then finishes the messages in hand.
    pub async fn run(self: Arc<Self>) -> anyhow::Result<()> {
        if self.wechat.is_some() || self.chatwoot.is_some() {
            tokio::join!(courier::run(&self), wechat::forward_staff(&self));
        }
        Ok(())
    }
}

fn base_url(setting: &str, url: &str) -> anyhow::Result<String> {
    let is_web = url.starts_with("https://") || url.starts_with("http://");
    anyhow::ensure!(is_web, "{setting} must start with https:// or http://");
    Ok(url.trim_end_matches('/').into())
}
