//! Starts the engine's parts for an application.

use std::sync::Arc;

use access::{Access, Authenticate, SignIn};
use desk::{Cases, Controls, Events, Queue};
use dialogue::Application;
use futures::future::BoxFuture;
use runtime::{Cards, Runtime, Wording};
use service::Context;
use text::Texts;

/// All that an application tells the engine of itself.
pub struct Setup {
    pub application: Application,
    pub cards: Box<dyn Cards>,
    /// What the orchestrator says itself.
    pub texts: Texts,
    /// `handoff.toml`, with the application's opening and the reasons of its own agents.
    pub handoff_texts: Texts,
}

pub struct Engine {
    pub runtime: Arc<Runtime>,
    pub events: Arc<Events>,
    pub(crate) cases: Arc<Cases>,
    pub(crate) controls: Arc<Controls>,
    pub(crate) sign_in: SignIn,
}

impl Engine {
    pub fn start(context: Context, setup: Setup) -> BoxFuture<'static, anyhow::Result<Arc<Self>>> {
        Box::pin(async move {
            let sign_in = SignIn::new(&context)?;
            let wording = Arc::new(Wording::new(setup.texts, setup.cards, &setup.application)?);
            let queue =
                Arc::new(Queue::open(&context, wording.clone(), setup.handoff_texts).await?);
            let runtime =
                Runtime::start(context, setup.application, wording, queue.clone()).await?;
            let events = Arc::new(Events::new(runtime.clone()));
            Ok(Arc::new(Self {
                cases: Arc::new(Cases::new(runtime.clone(), queue, events.clone())),
                controls: Controls::start(runtime.clone()).await?,
                runtime,
                events,
                sign_in,
            }))
        })
    }
}

impl Authenticate for Engine {
    fn access(&self) -> &Access {
        &self.runtime.access
    }

    fn staff_sign_in(&self) -> &SignIn {
        &self.sign_in
    }
}
