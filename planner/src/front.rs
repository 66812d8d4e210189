//! The runtime with the planner's flows and texts.

use std::{sync::Arc, time::Instant};

use access::{Access, RateLimit};
use api::{Api, Engine, Setup, pages};
use axum::{Json, Router, routing::post};
use dialogue::Application;
use include_dir::{Dir, include_dir};
use protocol::{ApiError, ErrorCode, v1::Token};
use runtime::NoCards;
use service::{Context, Settings};

static FLOWS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/flows");
static WEB: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/../web");
const DEMO_TRAVELLERS_A_MINUTE: u32 = 600;

pub fn application() -> anyhow::Result<Application> {
    let flows: Vec<&str> = FLOWS
        .files()
        .filter_map(|file| file.contents_utf8())
        .collect();
    Ok(Application::parse(
        include_str!("../vocabulary.toml"),
        include_str!("../memory.toml"),
        &flows,
    )?)
}

pub fn orchestrate(context: Context) -> service::Serving {
    Box::pin(serve(context))
}

async fn serve(context: Context) -> anyhow::Result<()> {
    let overrides = context.settings.texts_dir.as_deref();
    let own = text::texts!("texts", "travel-orchestrator", overrides)?;
    let mut api = Api::default();
    api.merge(pages::routes(&WEB, None, &context.settings, &own)?);
    let texts = text::texts!("../texts", "orchestrator", overrides)?.under(own);
    let opening = [[
        include_str!("../texts/zh/handoff-travel.toml"),
        include_str!("../texts/en/handoff-travel.toml"),
    ]];
    let setup = Setup {
        application: application()?,
        cards: Box::new(NoCards),
        texts,
        handoff_texts: text::texts!("../texts", "handoff", overrides, opening)?,
    };
    let engine = Engine::start(context, setup).await?;
    let runtime = &engine.runtime;
    if runtime.context.settings.demo {
        let (runtime, rate) = (
            runtime.clone(),
            Arc::new(RateLimit::new(DEMO_TRAVELLERS_A_MINUTE)),
        );
        let admit = async move || {
            if !rate.admit("", Instant::now()) {
                return Err(ErrorCode::RateLimited.with(format_args!(
                    "the limit is {DEMO_TRAVELLERS_A_MINUTE} demo travellers a minute"
                )));
            }
            new_traveller(&runtime.access).map(Json)
        };
        api.merge(Router::new().route("/v1/demo/customers", post(admit)));
    }
    api.serve(engine).await
}

/// A new traveller's token, for a link to the chat page.
pub fn guest_token(settings: &Settings) -> anyhow::Result<String> {
    Ok(new_traveller(&Access::new(settings)?)?.token)
}

fn new_traveller(access: &Access) -> Result<Token, ApiError> {
    access.issue_token(&format!("traveller-{:016x}", rand::random::<u64>()))
}
