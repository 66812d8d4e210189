//! Finding a model's folder, and downloading it once if it is on a hub.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use crate::download::Download;
use crate::model::{CONFIG, POOLING, PROMPTS, SEQUENCE, TOKENIZER, WEIGHTS};
use crate::{DEFAULT_MODEL, LoadError, Settings};

const DEFAULT_REVISION: &str = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42";
const DEFAULT_CHECKSUMS: [(&str, &str); 6] = [
    (
        CONFIG,
        "6300193cb75e01cf80c96decef7187dfb33094d97cc1490b7ead6ff134476e4e",
    ),
    (
        POOLING,
        "4be450dde3b0273bb9787637cfbd28fe04a7ba6ab9d36ac48e92b11e350ffc23",
    ),
    (
        PROMPTS,
        "b8c64b5cece00d8424b4896ea75b512b6008576088497609dfeb6bd63e6d36b8",
    ),
    (
        SEQUENCE,
        "70f4448f31320443fe3557cacea5abf2dcc4915dda8c80646bec9f3bb0aa5a1f",
    ),
    (
        TOKENIZER,
        "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8",
    ),
    (
        WEIGHTS,
        "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
    ),
];
/// The weights come last, so a folder that has them is complete.
const FILES: [&str; 6] = [CONFIG, POOLING, PROMPTS, SEQUENCE, TOKENIZER, WEIGHTS];
const OPTIONAL_FILES: [&str; 3] = [POOLING, PROMPTS, SEQUENCE];

/// Whether the encoder can start without a download.
pub fn is_on_disk(settings: &Settings) -> Result<bool, LoadError> {
    if Path::new(&settings.encoder).is_dir() {
        return Ok(true);
    }
    let (name, revision) = name_and_revision(&settings.encoder)?;
    Ok(cached(settings, name, revision).join(WEIGHTS).exists())
}

fn cached(settings: &Settings, name: &str, revision: &str) -> PathBuf {
    let models = settings.cache_dir().join("models");
    models.join(name.replace('/', "--")).join(revision)
}

/// The folder of the model's files, which are downloaded first if they are missing.
pub fn locate(settings: &Settings) -> Result<PathBuf, LoadError> {
    if Path::new(&settings.encoder).is_dir() {
        return Ok(settings.encoder.clone().into());
    }
    let (name, revision) = name_and_revision(&settings.encoder)?;
    let folder = cached(settings, name, revision);
    if folder.join(WEIGHTS).exists() {
        return Ok(folder);
    }
    fs::create_dir_all(folder.join("1_Pooling")).map_err(LoadError::file(&folder))?;
    // Of several processes that start together, one downloads and the others wait here.
    let lock = File::create(folder.join(".lock")).map_err(LoadError::file(&folder))?;
    lock.lock().map_err(LoadError::file(&folder))?;

    let pinned = (name, revision) == (DEFAULT_MODEL, DEFAULT_REVISION);
    let base = format!(
        "{}/{name}/resolve/{revision}",
        settings.encoder_hub.trim_end_matches('/')
    );
    for file in FILES.into_iter().filter(|file| !folder.join(file).exists()) {
        let checksum = match DEFAULT_CHECKSUMS
            .iter()
            .find(|(known, _)| pinned && *known == file)
        {
            Some(&(_, checksum)) => Some(checksum),
            None => settings
                .encoder_sha256
                .as_deref()
                .filter(|_| file == WEIGHTS),
        };
        let download = Download {
            url: format!("{base}/{file}"),
            path: folder.join(file),
            checksum,
            optional: checksum.is_none() && OPTIONAL_FILES.contains(&file),
        };
        download.run()?;
    }
    Ok(folder)
}

fn name_and_revision(model: &str) -> Result<(&str, &str), LoadError> {
    let latest = if model == DEFAULT_MODEL {
        DEFAULT_REVISION
    } else {
        "main"
    };
    let (name, revision) = model.split_once('@').unwrap_or((model, latest));
    let plain = |part: &str| {
        part.starts_with(|c: char| c.is_ascii_alphanumeric())
            && part
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
    };
    match name.split_once('/') {
        Some((owner, repository)) if [owner, repository, revision].into_iter().all(plain) => {
            Ok((name, revision))
        }
        _ => Err(LoadError::Setting(format!(
            "the encoder {model:?} is neither a folder nor a hub name such as owner/model@revision"
        ))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_cannot_leave_the_cache() {
        for model in ["../up", "a/b@../c", "a/b/c", "/missing/folder", ""] {
            assert!(name_and_revision(model).is_err(), "{model}");
        }
    }
}
