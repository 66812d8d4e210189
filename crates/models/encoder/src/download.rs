//! Fetching one file, which goes on where an earlier attempt was cut.
//!
//! The bytes gather in `FILE.partial`, and `FILE.version` says which version of the file they are from.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Duration;

use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};
use reqwest::StatusCode;
use reqwest::blocking::{Client, Response};
use reqwest::header::{CONTENT_RANGE, ETAG, HeaderName, RANGE};
use sha2::{Digest, Sha256};

use crate::LoadError;

const MAX_FILE_BYTES: u64 = 4 << 30;
/// Bounds connecting and each read, not the whole download.
const STALL_TIMEOUT: Duration = Duration::from_secs(60);
/// After that many requests in a row, the caller pauses.
const ATTEMPTS: usize = 5;

/// Draws on standard error, if that is a terminal.
static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// Runs `print` with any download's progress bar out of its way.
pub fn above_progress<T>(print: impl FnOnce() -> T) -> T {
    BARS.suspend(print)
}

pub struct Download<'a> {
    pub url: String,
    pub path: PathBuf,
    pub checksum: Option<&'a str>,
    /// The server need not have it.
    pub optional: bool,
}

enum Attempt {
    Absent,
    Whole { resumed: bool },
    Cut(LoadError),
}

impl Download<'_> {
    pub fn run(&self) -> Result<(), LoadError> {
        outbound::install_tls();
        let client = Client::builder().timeout(STALL_TIMEOUT).build();
        let client = client.map_err(|error| self.failed(&error))?;
        let mut attempts = 0;
        loop {
            attempts += 1;
            match self.attempt(&client)? {
                Attempt::Absent => return Ok(()),
                Attempt::Cut(error) if attempts >= ATTEMPTS => return Err(error),
                Attempt::Cut(_) => {}
                Attempt::Whole { resumed } => match self.finish() {
                    // The earlier bytes may have been damaged on disk. They are gone now.
                    Err(LoadError::Checksum { .. }) if resumed => {}
                    finished => return finished,
                },
            }
        }
    }

    fn attempt(&self, client: &Client) -> Result<Attempt, LoadError> {
        let (partial, label) = (self.beside("partial"), self.beside("version"));
        let earlier = fs::read_to_string(&label).ok();
        let kept = fs::metadata(&partial).map_or(0, |file| file.len());
        let kept = if earlier.is_some() { kept } else { 0 };
        let mut request = client.get(&self.url);
        if kept > 0 {
            request = request.header(RANGE, format!("bytes={kept}-"));
        }
        let response = request.send().map_err(|error| self.failed(&error))?;
        let etag = header(&response, ETAG).filter(|etag| !etag.starts_with("W/"));
        let version = self.checksum.or(etag);
        let (start, total) = match (response.status(), range(&response)) {
            (StatusCode::OK, _) => (0, response.content_length()),
            (StatusCode::PARTIAL_CONTENT, Some((start, total)))
                if start == kept && version == earlier.as_deref() =>
            {
                (kept, Some(total))
            }
            (StatusCode::PARTIAL_CONTENT | StatusCode::RANGE_NOT_SATISFIABLE, _) => {
                self.discard();
                return Ok(Attempt::Cut(self.fault("it changed during the download")));
            }
            (StatusCode::NOT_FOUND | StatusCode::FORBIDDEN, _) if self.optional => {
                return Ok(Attempt::Absent);
            }
            (status, _) => return Err(self.fault(format!("the server answered {status}"))),
        };
        if start == 0 {
            self.discard();
            // With nothing to tell versions apart, two could be spliced. Such a file starts over.
            if let Some(version) = version {
                fs::write(&label, version).map_err(LoadError::file(&label))?;
            }
        }
        self.append(response, start, total)
    }

    fn append(&self, body: Response, start: u64, total: Option<u64>) -> Result<Attempt, LoadError> {
        let (partial, file) = (self.beside("partial"), self.path.file_name());
        let file = &*file.unwrap_or_default().to_string_lossy();
        if BARS.is_hidden() {
            tracing::info!(file, bytes = total, start, "downloading the encoder");
        }
        let style = ProgressStyle::with_template("{msg} {wide_bar} {bytes}/{total_bytes} {eta}");
        let bar = ProgressBar::new(total.unwrap_or(0))
            .with_style(style.expect("the template is valid"))
            .with_finish(ProgressFinish::AndClear);
        let bar = BARS.add(bar).with_position(start);
        bar.set_message(format!("Downloading the encoder's {file}"));
        bar.reset_eta();

        let output = File::options().create(true).append(true).open(&partial);
        let mut output = output.map_err(LoadError::file(&partial))?;
        let (mut body, mut buffer) = (bar.wrap_read(body), vec![0; 1 << 16]);
        loop {
            let read = match body.read(&mut buffer) {
                Ok(0) => break,
                Ok(read) => read,
                Err(error) => return Ok(Attempt::Cut(self.failed(&error))),
            };
            if bar.position() > MAX_FILE_BYTES {
                self.discard();
                let fault = format!("{} is larger than 4 GiB", self.url);
                return Err(LoadError::Unsupported(fault));
            }
            output
                .write_all(&buffer[..read])
                .map_err(LoadError::file(&partial))?;
        }
        if total.is_some_and(|total| bar.position() < total) {
            return Ok(Attempt::Cut(self.fault("the server sent only a part")));
        }
        output.sync_all().map_err(LoadError::file(&partial))?;
        Ok(Attempt::Whole { resumed: start > 0 })
    }

    /// Gives the whole file its name, or deletes it if its checksum is wrong.
    fn finish(&self) -> Result<(), LoadError> {
        let partial = self.beside("partial");
        if let Some(expected) = self.checksum {
            let found = sha256(&partial).map_err(LoadError::file(&partial))?;
            if !expected.eq_ignore_ascii_case(&found) {
                self.discard();
                return Err(LoadError::Checksum {
                    url: self.url.clone(),
                    found,
                    expected: expected.into(),
                });
            }
        }
        fs::rename(&partial, &self.path).map_err(LoadError::file(&partial))?;
        self.discard();
        Ok(())
    }

    fn discard(&self) {
        for extension in ["partial", "version"] {
            // It may not be there.
            let _ = fs::remove_file(self.beside(extension));
        }
    }

    fn beside(&self, extension: &str) -> PathBuf {
        self.path.with_added_extension(extension)
    }

    /// Reports the innermost cause, which is the one that says what to mend.
    fn failed(&self, error: &dyn std::error::Error) -> LoadError {
        let cause = std::iter::successors(error.source(), |cause| cause.source()).last();
        self.fault(cause.map_or_else(|| error.to_string(), ToString::to_string))
    }

    fn fault(&self, reason: impl Into<String>) -> LoadError {
        LoadError::Download {
            url: self.url.clone(),
            reason: reason.into(),
        }
    }
}

fn header(response: &Response, name: HeaderName) -> Option<&str> {
    response.headers().get(name)?.to_str().ok()
}

/// Where a partial answer starts, and the whole file's length.
fn range(response: &Response) -> Option<(u64, u64)> {
    let range = header(response, CONTENT_RANGE)?.strip_prefix("bytes ")?;
    let (start, total) = (range.split_once('-')?.0, range.split_once('/')?.1);
    start.parse().ok().zip(total.parse().ok())
}

fn sha256(path: &Path) -> io::Result<String> {
    let (mut file, mut hash, mut buffer) = (File::open(path)?, Sha256::new(), vec![0; 1 << 16]);
    while let read @ 1.. = file.read(&mut buffer)? {
        hash.update(&buffer[..read]);
    }
    Ok(hex::encode(hash.finalize()))
}
