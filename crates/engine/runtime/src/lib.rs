//! The turn loop, session store, breakers and chat API, for any application that the dialogue engine can describe.

pub mod api;
mod bus;
mod compare;
pub mod controls;
mod door;
mod errands;
mod events;
mod handoff;
mod open_flows;
mod recorder;
pub mod replay;
mod sessions;
pub mod staff;
mod turn;
mod wording;

use std::sync::Arc;

use dialogue::Application;
use protocol::{ApiError, ErrorCode};
use service::Context;
use text::{Language, Texts};
use tokio_util::task::TaskTracker;

pub use self::{
    api::{Access, Api, Shopper},
    events::Subscription,
    open_flows::lapse_proposals,
    sessions::{StoredSessions, check_redis},
    staff::{Role, Staff},
    turn::intake::check_id,
};
use self::{
    bus::Bus, events::Subscribers, handoff::Desk, recorder::Recorder, sessions::Sessions,
    wording::Wording,
};

/// The agent that reads messages, which no flow names.
pub const INTENT_AGENT: &str = "intent";

pub struct Runtime {
    pub context: Context,
    pub access: Access,
    pub application: Application,
    wording: Wording,
    sessions: Sessions,
    desk: Desk,
    subscribers: Subscribers,
    bus: Bus,
    door: Arc<door::Door>,
    errands: errands::Errands,
    syncing_controls: tokio::sync::Mutex<()>,
    keeper: open_flows::Keeper,
    recorder: Recorder,
    turns: TaskTracker,
}

impl Runtime {
    /// `texts` word what the orchestrator says itself.
    pub async fn start(
        context: Context,
        application: Application,
        texts: Texts,
    ) -> anyhow::Result<Arc<Self>> {
        let agents = application.agents().into_iter().chain([INTENT_AGENT]);
        let runtime = Arc::new(Self {
            access: Access::new(&context.settings)?,
            wording: Wording::new(texts, &application)?,
            sessions: Sessions::connect(&context).await?,
            desk: Desk::open(&context).await?,
            subscribers: Subscribers::new(),
            bus: Bus::connect(&context, agents).await?,
            door: door::Door::new(&context.settings, std::time::Instant::now()),
            errands: errands::Errands::new(),
            syncing_controls: Default::default(),
            keeper: open_flows::keeper(context.database.clone()),
            recorder: Recorder::start(&context).await?,
            turns: TaskTracker::new(),
            application,
            context,
        });
        runtime.sync_controls().await?;
        tokio::spawn(controls::follow(Arc::downgrade(&runtime)));
        Ok(runtime)
    }

    /// The language that `tag` names, or else the deployment's.
    fn language(&self, tag: &str) -> Language {
        Language::from_tag(tag).unwrap_or(self.context.settings.language)
    }

    /// Finishes the turns in hand, and records them.
    async fn drain(&self) {
        self.turns.close();
        self.turns.wait().await;
        self.recorder.flush().await;
    }
}

pub fn no_database(cause: sqlx::Error) -> ApiError {
    unavailable("PostgreSQL", cause)
}

/// Logs why a server failed, and tells the caller no more than which one it was.
pub fn unavailable(server: &str, cause: impl std::fmt::Display) -> ApiError {
    tracing::warn!("{server}: {cause}");
    ErrorCode::Unavailable.with(format_args!(
        "{server} is out of reach; trying again is safe"
    ))
}
