//! Finding a model's folder, and downloading it once if it is on a hub.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use reqwest::StatusCode;
use reqwest::blocking::Client;
use sha2::{Digest, Sha256};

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
const MAX_FILE_BYTES: u64 = 4 << 30;
/// Bounds connecting and each read, not the whole download.
const STALL_TIMEOUT: Duration = Duration::from_secs(60);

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
    outbound::install_tls();
    let client = Client::builder()
        .timeout(STALL_TIMEOUT)
        .build()
        .map_err(failed(&base))?;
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
        download(&client, &base, &folder, file, checksum)?;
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

fn download(
    client: &Client,
    base: &str,
    folder: &Path,
    file: &str,
    checksum: Option<&str>,
) -> Result<(), LoadError> {
    let url = format!("{base}/{file}");
    let response = client.get(&url).send().map_err(failed(&url))?;
    let absent = matches!(
        response.status(),
        StatusCode::NOT_FOUND | StatusCode::FORBIDDEN
    );
    if absent && checksum.is_none() && OPTIONAL_FILES.contains(&file) {
        return Ok(());
    }
    let response = response.error_for_status().map_err(failed(&url))?;
    let bytes = response.content_length().unwrap_or(0);
    tracing::info!(file, bytes, "downloading the encoder");
    let style = ProgressStyle::with_template("{msg} {wide_bar} {bytes}/{total_bytes} {eta}");
    let bar = ProgressBar::new(bytes)
        .with_style(style.expect("the template is valid"))
        .with_message(format!("Downloading the encoder's {file}"));

    let partial = folder.join(".partial");
    let mut output = File::create(&partial).map_err(LoadError::file(&partial))?;
    let (mut body, mut hash) = (bar.wrap_read(response), Sha256::new());
    let mut buffer = vec![0; 1 << 16];
    while let read @ 1.. = body.read(&mut buffer).map_err(failed(&url))? {
        if bar.position() > MAX_FILE_BYTES {
            return Err(LoadError::Unsupported(format!(
                "{url} is larger than 4 GiB"
            )));
        }
        hash.update(&buffer[..read]);
        output
            .write_all(&buffer[..read])
            .map_err(LoadError::file(&partial))?;
    }
    bar.finish_and_clear();

    let found = hex::encode(hash.finalize());
    if let Some(expected) = checksum.filter(|expected| !expected.eq_ignore_ascii_case(&found)) {
        return Err(LoadError::Checksum {
            url,
            found,
            expected: expected.into(),
        });
    }
    output.sync_all().map_err(LoadError::file(&partial))?;
    fs::rename(&partial, folder.join(file)).map_err(LoadError::file(&partial))
}

/// Reports the innermost cause, which is the one that says what to mend.
fn failed<E: std::error::Error>(url: &str) -> impl Fn(E) -> LoadError {
    move |error| {
        let cause = std::iter::successors(error.source(), |cause| cause.source()).last();
        let reason = cause.map_or_else(|| error.to_string(), ToString::to_string);
        LoadError::Download {
            url: url.into(),
            reason,
        }
    }
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader};
    use std::net::TcpListener;
    use std::sync::Arc;
    use std::sync::atomic::{AtomicUsize, Ordering};

    use super::*;

    /// A hub where every file holds `{}` and the pooling file is missing. It counts requests.
    fn hub(cache: &Path, model: &str) -> (Settings, Arc<AtomicUsize>) {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let settings = Settings {
            encoder: model.into(),
            encoder_sha256: Some(hex::encode(Sha256::digest("{}"))),
            encoder_hub: format!("http://{}/", listener.local_addr().unwrap()),
            cache_dir: Some(cache.into()),
            ..Settings::default()
        };
        let requests = Arc::new(AtomicUsize::new(0));
        let counter = requests.clone();
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let lines = BufReader::new(&stream).lines().map_while(Result::ok);
                let head: String = lines.take_while(|line| !line.is_empty()).collect();
                counter.fetch_add(usize::from(head.contains(WEIGHTS)), Ordering::SeqCst);
                let status = if head.contains(POOLING) { 404 } else { 200 };
                let headers = "content-length: 2\r\nconnection: close";
                write!(stream, "HTTP/1.1 {status} -\r\n{headers}\r\n\r\n{{}}").unwrap();
            }
        });
        (settings, requests)
    }

    #[test]
    fn concurrent_starts_download_the_weights_once() {
        let cache = tempfile::tempdir().unwrap();
        let (settings, requests) = hub(cache.path(), "shop/model@v1");
        std::thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| assert!(locate(&settings).unwrap().join(WEIGHTS).exists()));
            }
        });
        assert_eq!(requests.load(Ordering::SeqCst), 1);
    }

    #[test]
    fn a_changed_file_is_refused_and_not_kept() {
        let cache = tempfile::tempdir().unwrap();
        let (settings, _) = hub(cache.path(), DEFAULT_MODEL);
        for _ in 0..2 {
            let error = locate(&settings).unwrap_err();
            assert!(matches!(error, LoadError::Checksum { url, .. } if url.ends_with(CONFIG)));
        }
    }

    #[test]
    fn names_cannot_leave_the_cache() {
        for model in ["../up", "a/b@../c", "a/b/c", "/missing/folder", ""] {
            assert!(name_and_revision(model).is_err(), "{model}");
        }
    }
}
