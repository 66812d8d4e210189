//! `floorwalker nats-context`.

use anyhow::Context;
use launcher::{accounts::REPLAY, attach::attach};
use reqwest::Url;
use serde_json::json;
use servers::Program;
use service::{Secret, Settings};

/// Prints a context file for the NATS CLI.
pub fn print_context(mut settings: Settings) -> anyhow::Result<()> {
    let _servers = attach(&mut settings, &[Program::Nats], REPLAY)?;
    let urls = Secret::required(&settings.nats_url, "nats_url")?.split(',');
    let urls: Vec<Url> = urls
        .map(Url::parse)
        .collect::<Result<_, _>>()
        .context("nats_url is wrong")?;
    let own = urls.iter().find(|url| url.username() == REPLAY);
    let password = own.and_then(Url::password).with_context(|| {
        format!("nats_url must log in as {REPLAY}, as in the {REPLAY}.env that `floorwalker secrets` writes")
    })?;
    let address = |url: &Url| {
        let (host, port) = (
            url.host_str().unwrap_or_default(),
            url.port().unwrap_or(4222),
        );
        format!("{}://{host}:{port}", url.scheme())
    };
    let context = json!({
        "description": "Floorwalker: replays and discovery, and no live calls",
        "url": urls.iter().map(address).collect::<Vec<_>>().join(","),
        "user": REPLAY,
        "password": password,
        "inbox_prefix": format!("_INBOX.{REPLAY}"),
    });
    println!("{context:#}");
    Ok(())
}
