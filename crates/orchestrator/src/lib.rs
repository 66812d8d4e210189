//! The runtime with the shop's flows and APIs.

mod cards;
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

use access::{Access, Authenticate, SignIn};
use api::{Api, Engine, Setup, pages};
use dialogue::{Application, FlowDefinition};
use include_dir::{Dir, include_dir};
use runtime::Runtime;
use service::{Context, OwnFlow};
use store::PgShop;
use text::{Language, Texts};
use tools::{Store, settings::ShopSettings};

const FLOWS: &[(&str, &str)] = &flows::definitions!();
static WEB: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/../../web");

/// The shop as the dialogue engine knows it.
pub fn application() -> anyhow::Result<Application> {
    with_flows(&[])
}

/// The same, as the settings change it.
pub fn configured_application(settings: &service::Settings) -> anyhow::Result<Application> {
    let mut application = with_flows(&OwnFlow::all(settings)?)?;
    let ShopSettings { connections, .. } = settings.section()?;
    if connections.guest_code_webhook_url.is_some() {
        application.admit_guests(tools::guests::FLOWS);
    }
    Ok(application)
}

fn with_flows(own: &[OwnFlow]) -> anyhow::Result<Application> {
    let mut flows = Vec::from_iter(FLOWS.iter().map(|(_, source)| *source));
    for flow in own {
        let place = flow.path.display().to_string();
        let name = FlowDefinition::parse(&place, &flow.definition)?.name;
        anyhow::ensure!(
            name == flow.name || !flow.path.ends_with("flow.toml"),
            "{place}: the flow is named {name}, and its folder must be too"
        );
        flows.push(&flow.definition);
    }
    Ok(Application::parse(
        include_str!("../vocabulary.toml"),
        include_str!("../memory.toml"),
        &flows,
    )?)
}

/// What the orchestrator says itself, with the flows' titles and buttons.
pub fn texts(application: &Application, settings: &service::Settings) -> anyhow::Result<Texts> {
    let [zh, en] = Language::ALL.map(|language| application.texts(language.code()));
    let (overrides, of_flows) = (settings.texts_dir.as_deref(), [[&*zh, &*en]]);
    Ok(text::texts!(
        "../../texts",
        "orchestrator",
        overrides,
        of_flows
    )?)
}

/// What the shop's routes and gRPC services work with.
#[derive(Clone)]
pub struct Front {
    pub engine: Arc<Engine>,
    pub runtime: Arc<Runtime>,
    pub settings: Arc<ShopSettings>,
    pub store: Store,
    /// Our own tables, whatever stands behind the shop's port.
    pub records: PgShop,
    pub profiles: store::profile::Profiles,
}

impl Authenticate for Front {
    fn access(&self) -> &Access {
        self.engine.access()
    }

    fn staff_sign_in(&self) -> &SignIn {
        self.engine.staff_sign_in()
    }
}

fn setup(settings: &service::Settings) -> anyhow::Result<Setup> {
    let application = configured_application(settings)?;
    let own = [[
        include_str!("../../../texts/zh/handoff-shop.toml"),
        include_str!("../../../texts/en/handoff-shop.toml"),
    ]];
    let overrides = settings.texts_dir.as_deref();
    Ok(Setup {
        texts: texts(&application, settings)?,
        handoff_texts: text::texts!("../../texts", "handoff", overrides, own)?,
        cards: Box::new(cards::ShopCards),
        application,
    })
}

fn web_pages(settings: &service::Settings) -> anyhow::Result<axum::Router> {
    let texts = text::texts!("../../texts", "pages", settings.texts_dir.as_deref())?;
    pages::routes(&WEB, Some("shop"), settings, &texts)
}

pub fn run(context: Context) -> service::Serving {
    Box::pin(serve(context))
}

async fn serve(context: Context) -> anyhow::Result<()> {
    let engine = Engine::start(context.clone(), setup(&context.settings)?).await?;
    let front = Front {
        settings: Arc::new(context.settings.section()?),
        store: Store::open(&context)?,
        records: PgShop::new(context.database.clone()),
        profiles: store::profile::Profiles::new(context.database.clone()),
        runtime: engine.runtime.clone(),
        engine,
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
    let channels = channels::Channels::new(&front.engine, &front.settings.connections)?;
    identity::add(&mut api, &front, &channels);
    api.merge(channels.routes());
    tokio::try_join!(api.serve(front.engine), channels.run()).map(drop)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_is_named_after_its_flow_and_lies_in_its_agents() {
        for (place, source) in FLOWS {
            let flow = FlowDefinition::parse(place, source).unwrap();
            assert_eq!(*place, format!("{}/{}", flow.first_agent(), flow.name));
        }
    }

    #[test]
    fn a_replacement_keeps_the_words_that_it_leaves_out() {
        let definition = "name = 'order.cancel'\ntitle.en = 'Call it off'\npriority = 1\n\
                          start = 'a'\nstates.a = { agent = 'own', on.done = 'end' }";
        let application = with_flows(&[OwnFlow {
            name: "order.cancel".into(),
            path: "order.cancel.toml".into(),
            definition: definition.into(),
            examples: None,
        }])
        .unwrap();
        let flow = application.flow("order.cancel").unwrap();
        assert_eq!(flow.first_agent(), "own");
        assert_eq!(
            [&flow.title["en"], &flow.title["zh"]],
            ["Call it off", "取消订单"]
        );
        assert_eq!(flow.acts["order.cancel"].decline["en"], "Keep the order");
    }

    #[test]
    fn the_flows_name_the_five_agents() {
        let application = application().unwrap();
        assert_eq!(
            Vec::from_iter(application.agents()),
            ["after-sales", "consult", "logistics", "recommend", "trade"]
        );
    }
}
