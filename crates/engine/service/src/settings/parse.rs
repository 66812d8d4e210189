//! Readers of settings' values. Their errors never quote the value.

use std::{path::PathBuf, str::FromStr, time::Duration};

use anyhow::{Context, ensure};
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
