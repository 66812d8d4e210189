//! The runtime with the shop's flows and APIs.

mod carrier;
mod documents;
mod errors;
mod identity;
mod insight;
mod memory;
mod news;
mod photos;
mod selling;
mod staff_service;
mod tasks;
mod tickets;
mod webhook;

use std::sync::Arc;

use axum::extract::FromRef;
use dialogue::Application;
use include_dir::{Dir, include_dir};
use runtime::{Api, Runtime};
use service::Context;
use store::PgShop;
use tools::{Store, settings::ShopSettings};

static FLOWS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/flows");

/// The shop as the dialogue engine knows it.
pub fn application() -> anyhow::Result<Application> {
    with_flows(&[])
}

/// The same, as the settings change it.
pub fn configured_application(settings: &service::Settings) -> anyhow::Result<Application> {
    let mut application = with_flows(&settings.own_flows()?)?;
    let ShopSettings { connections, .. } = settings.section()?;
    if connections.guest_code_webhook_url.is_some() {
        application.admit_guests(tools::guests::FLOWS);
    }
    Ok(application)
}

fn with_flows(own: &[(String, String)]) -> anyhow::Result<Application> {
    let flows: Vec<&str> = FLOWS
        .files()
        .filter_map(|file| file.contents_utf8())
        .chain(own.iter().map(|(_, source)| source.as_str()))
        .collect();
    Ok(Application::parse(
        include_str!("../vocabulary.toml"),
        include_str!("../memory.toml"),
        &flows,
    )?)
}

/// What the shop's routes and gRPC services work with.
#[derive(Clone)]
pub struct Front {
    pub runtime: Arc<Runtime>,
    pub settings: Arc<ShopSettings>,
    pub store: Store,
    /// Our own tables, whatever stands behind the shop's port.
    pub records: PgShop,
    pub profiles: store::profile::Profiles,
}

impl FromRef<Front> for Arc<Runtime> {
    fn from_ref(front: &Front) -> Self {
        front.runtime.clone()
    }
}

fn web_pages(settings: &service::Settings) -> anyhow::Result<axum::Router> {
    let texts = text::texts!("../../texts", "pages", settings.texts_dir.as_deref())?;
    pages::routes(settings, &texts, pages::Application::Shop)
}

pub fn run(context: Context) -> service::Serving {
    Box::pin(serve(context))
}

async fn serve(context: Context) -> anyhow::Result<()> {
    let texts = text::texts!(
        "../../texts",
        "orchestrator",
        context.settings.texts_dir.as_deref()
    )?;
    let application = configured_application(&context.settings)?;
    let front = Front {
        settings: Arc::new(context.settings.section()?),
        store: Store::open(&context)?,
        records: PgShop::new(context.database.clone()),
        profiles: store::profile::Profiles::new(context.database.clone()),
        runtime: Runtime::start(context, application, texts).await?,
    };
    let mut api = Api::default();
    api.merge(web_pages(&front.runtime.context.settings)?);
    selling::add(&mut api, &front).await?;
    tickets::add(&mut api, &front);
    tasks::add(&mut api, &front);
    news::start(&front)?;
    insight::add(&mut api, &front);
    memory::add(&mut api, &front);
    photos::add(&mut api, &front);
    carrier::add(&mut api, &front);
    documents::add(&mut api, &front);
    let channels = channels::Channels::new(front.runtime.clone(), &front.settings.connections)?;
    identity::add(&mut api, &front, &channels);
    api.merge(channels.routes());
    tokio::try_join!(api.serve(front.runtime), channels.run()).map(drop)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_flows_name_the_five_agents() {
        let application = super::application().unwrap();
        assert_eq!(
            Vec::from_iter(application.agents()),
            ["after-sales", "consult", "logistics", "recommend", "trade"]
        );
    }
}
