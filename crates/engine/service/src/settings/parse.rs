//! Readers of settings' values. Their errors never quote the value.

use std::{path::PathBuf, str::FromStr, time::Duration};

use anyhow::{Context, ensure};
use axum::http::Uri;
use text::Language;

use super::Secret;

const MIN_KEY_LENGTH: usize = 24;

pub fn key(value: &str) -> anyhow::Result<Secret> {
    ensure!(
        value.split(',').all(|key| key.len() >= MIN_KEY_LENGTH),
        "a key needs {MIN_KEY_LENGTH} characters or more"
    );
    Ok(value.to_owned().into())
}

/// The name does not count towards the key's length.
pub(super) fn named_key(value: &str) -> anyhow::Result<Secret> {
    let (_, unnamed) = value.split_once(':').context("write each as NAME:KEY")?;
    key(unnamed).map(|_| value.to_owned().into())
}

/// As a browser writes it, and safe to put in a Content-Security-Policy.
pub(super) fn origin(value: &str) -> anyhow::Result<String> {
    let read = || {
        let uri: Uri = value.trim().parse().ok()?;
        let origin = format!("{}://{}", uri.scheme()?, uri.authority()?);
        (uri.path() == "/" && !origin.contains([';', ',', '*'])).then_some(origin)
    };
    read().context("write origins such as https://example.com")
}

pub(super) fn name(value: &str) -> anyhow::Result<String> {
    ensure!(
        protocol::subjects::is_name(value),
        "write 1 to 32 small letters, digits and hyphens"
    );
    Ok(value.into())
}

pub fn duration(value: &str) -> anyhow::Result<Duration> {
    let duration = jiff::SignedDuration::from_str(value)
        .ok()
        .filter(|duration| duration.is_positive());
    Ok(duration
        .context("write a duration such as 500ms, 3s, 15m or 48h")?
        .unsigned_abs())
}

pub(super) fn language(value: &str) -> anyhow::Result<Language> {
    Language::from_tag(value).context("the language must be zh or en")
}

pub(super) fn folder(value: &str) -> anyhow::Result<PathBuf> {
    Some(PathBuf::from(value))
        .filter(|path| path.is_dir())
        .context("there is no such folder")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_not_one_origin_is_refused() {
        assert_eq!(origin(" https://a.example/").unwrap(), "https://a.example");
        assert_eq!(origin("http://[::1]:3000").unwrap(), "http://[::1]:3000");
        for given in [
            "*",
            "a.example",
            "https://*.example",
            "https://a.example/help",
            "https://a.example;img-src",
        ] {
            assert!(origin(given).is_err(), "{given}");
        }
    }

    #[test]
    fn a_long_name_does_not_make_up_for_a_short_key() {
        let long = "k".repeat(MIN_KEY_LENGTH);
        assert!(named_key(&format!("a:{long}")).is_ok());
        assert!(named_key(&format!("{long}:a")).is_err());
    }
}
