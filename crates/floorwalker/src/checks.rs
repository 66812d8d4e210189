//! What `floorwalker doctor` checks that only a shop has.

use anyhow::Result;
use service::{OwnFlow, Secret, Settings};
use tools::settings::{BackEnd, ShopSettings};

pub fn all(settings: &Settings) -> Vec<(&'static str, Result<String>)> {
    vec![
        ("settings", files(settings)),
        ("refunds", refunds(settings)),
        ("changes", changes(settings)),
    ]
}

fn files(settings: &Settings) -> Result<String> {
    tools::policy(settings)?;
    orchestrator::texts(&orchestrator::configured_application(settings)?, settings)?;
    let merchants = settings.section::<ShopSettings>()?.intent_examples;
    let examples =
        intent_agent::merchants_examples(&OwnFlow::all(settings)?, merchants.as_deref())?;
    Ok(format!(
        "valid; the policy, the flows and your {} intent examples load",
        examples.len()
    ))
}

fn refunds(settings: &Settings) -> Result<String> {
    let settings: ShopSettings = settings.section()?;
    if settings.refund_webhook_url.is_none() {
        return Ok("refund_webhook_url is not set, so no approved refund is posted".into());
    }
    Secret::required(&settings.refund_webhook_secret, "refund_webhook_secret")?;
    Ok("the webhook has a secret; it was not called".into())
}

fn changes(settings: &Settings) -> Result<String> {
    let settings: ShopSettings = settings.section()?;
    if settings.shop != BackEnd::BuiltIn {
        return Ok("the outside shop takes them itself".into());
    } else if settings.change_webhook_url.is_none() {
        return Ok("change_webhook_url is not set, so each is a task for staff".into());
    }
    Secret::required(&settings.change_webhook_secret, "change_webhook_secret")?;
    Ok("the webhook has a secret; it was not called".into())
}
