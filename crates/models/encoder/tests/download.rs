//! Downloads from a hub on loopback, which cuts its connections when told to.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard};

use encoder::{DEFAULT_MODEL, LoadError, Settings, is_on_disk, locate};
use sha2::{Digest, Sha256};
use tempfile::TempDir;

const WEIGHTS: &str = "model.safetensors";

/// Every file but the weights holds `{}`, and the pooling file is missing.
struct Hub {
    weights: Vec<u8>,
    etag: Option<&'static str>,
    takes_ranges: bool,
    /// The bytes of the weights that it sends before it hangs up.
    cut_after: usize,
    /// Where each answer with the weights started.
    starts: Vec<usize>,
}

impl Hub {
    fn answer(&mut self, mut stream: TcpStream) -> std::io::Result<()> {
        let lines = BufReader::new(&stream).lines().map_while(Result::ok);
        let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
        let range = head.iter().find_map(|line| {
            let start = line.strip_prefix("range: bytes=")?.strip_suffix('-')?;
            start.parse::<usize>().ok().filter(|_| self.takes_ranges)
        });
        let (total, mut headers) = (self.weights.len(), String::new());
        let (status, body) = if head[0].contains("1_Pooling") {
            (404, &[][..])
        } else if head[0].contains(WEIGHTS) {
            // As the real hub does, to its CDN.
            headers += "location: /blob\r\n";
            (302, &[][..])
        } else if !head[0].contains("/blob") {
            (200, &b"{}"[..])
        } else {
            self.starts.push(range.unwrap_or(0));
            headers.extend(self.etag.map(|etag| format!("etag: {etag}\r\n")));
            match range {
                None => (200, &self.weights[..]),
                Some(start) if start >= total => (416, &[][..]),
                Some(start) => {
                    headers += &format!("content-range: bytes {start}-{}/{total}\r\n", total - 1);
                    (206, &self.weights[start..])
                }
            }
        };
        headers += &format!("content-length: {}\r\nconnection: close", body.len());
        write!(stream, "HTTP/1.1 {status} -\r\n{headers}\r\n\r\n")?;
        stream.write_all(&body[..body.len().min(self.cut_after)])
    }
}

struct Setup {
    hub: Arc<Mutex<Hub>>,
    settings: Settings,
    cache: TempDir,
}

impl Setup {
    /// A hub with 1,000 bytes of weights, and settings that have their checksum.
    fn cutting_after(cut_after: usize) -> Self {
        let weights = Vec::from_iter((0..1000).map(|at| (at % 251) as u8));
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let cache = tempfile::tempdir().unwrap();
        let settings = Settings {
            encoder: "shop/model@v1".into(),
            encoder_sha256: Some(hex::encode(Sha256::digest(&weights))),
            encoder_hub: format!("http://{}/", listener.local_addr().unwrap()),
            cache_dir: Some(cache.path().into()),
            ..Settings::default()
        };
        let hub = Arc::new(Mutex::new(Hub {
            weights,
            etag: None,
            takes_ranges: true,
            cut_after,
            starts: Vec::new(),
        }));
        let served = hub.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                // The client may hang up first.
                let _ = served.lock().unwrap().answer(stream);
            }
        });
        Self {
            hub,
            settings,
            cache,
        }
    }

    fn hub(&self) -> MutexGuard<'_, Hub> {
        self.hub.lock().unwrap()
    }

    fn partial(&self) -> PathBuf {
        let folder = self.cache.path().join("models/shop--model/v1");
        folder.join("model.safetensors.partial")
    }

    /// Fails after five cuts, and then lets the hub answer in full.
    fn give_up(&self) {
        let error = locate(&self.settings).unwrap_err();
        assert!(matches!(error, LoadError::Download { .. }), "{error}");
        assert!(!is_on_disk(&self.settings).unwrap());
        let mut hub = self.hub();
        (hub.cut_after, hub.starts) = (usize::MAX, Vec::new());
    }

    #[track_caller]
    fn downloads_from(&self, starts: &[usize]) {
        let folder = locate(&self.settings).unwrap();
        assert_eq!(fs::read(folder.join(WEIGHTS)).unwrap(), self.hub().weights);
        assert_eq!(self.hub().starts, starts);
        assert!(!self.partial().exists());
    }
}

#[test]
fn a_cut_download_goes_on_at_once() {
    Setup::cutting_after(300).downloads_from(&[0, 300, 600, 900]);
}

#[test]
fn a_later_start_goes_on_where_the_last_gave_up() {
    let setup = Setup::cutting_after(100);
    setup.give_up();
    setup.downloads_from(&[500]);
}

#[test]
fn a_mirror_without_ranges_sends_it_all_again() {
    let setup = Setup::cutting_after(100);
    setup.hub().takes_ranges = false;
    setup.give_up();
    setup.downloads_from(&[0]);
}

#[test]
fn damaged_bytes_on_disk_are_fetched_again() {
    for (kept, starts) in [(500, [500, 0]), (2000, [2000, 0])] {
        let setup = Setup::cutting_after(100);
        setup.give_up();
        fs::write(setup.partial(), vec![0; kept]).unwrap();
        setup.downloads_from(&starts);
    }
}

#[test]
fn without_a_checksum_two_versions_are_never_spliced() {
    for (first, second, starts) in [
        (Some("\"1\""), Some("\"1\""), &[500][..]),
        (Some("\"1\""), Some("\"2\""), &[500, 0]),
        (Some("W/\"1\""), Some("W/\"1\""), &[0]),
        (None, None, &[0]),
    ] {
        let mut setup = Setup::cutting_after(100);
        setup.settings.encoder_sha256 = None;
        setup.hub().etag = first;
        setup.give_up();
        setup.hub().etag = second;
        if starts.contains(&0) {
            setup.hub().weights.reverse();
        }
        setup.downloads_from(starts);
    }
}

#[test]
fn concurrent_starts_download_the_weights_once() {
    let setup = Setup::cutting_after(usize::MAX);
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| setup.downloads_from(&[0]));
        }
    });
}

#[test]
fn a_changed_file_is_refused_and_not_kept() {
    let mut setup = Setup::cutting_after(usize::MAX);
    setup.settings.encoder = DEFAULT_MODEL.into();
    for _ in 0..2 {
        let error = locate(&setup.settings).unwrap_err();
        assert!(matches!(error, LoadError::Checksum { url, .. } if url.ends_with("/config.json")));
    }
}

#[test]
fn the_released_versions_cache_needs_no_download() {
    let mut setup = Setup::cutting_after(usize::MAX);
    setup.settings.encoder = DEFAULT_MODEL.into();
    let folder = setup.cache.path().join(
        "models/sentence-transformers--paraphrase-multilingual-MiniLM-L12-v2/e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    );
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join(WEIGHTS), "").unwrap();
    assert_eq!(locate(&setup.settings).unwrap(), folder);
}
