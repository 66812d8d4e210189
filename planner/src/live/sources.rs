//! Servers and folders that answer with JSON, tried in order.

use std::{io::ErrorKind, path::PathBuf, sync::Arc, time::Duration};

use anyhow::Context as _;
use outbound::{Client, Policy, Rate, Repeat};
use reqwest::Url;
use serde::de::DeserializeOwned;
use service::Secret;
use tokio::time::{Instant, timeout};

const MAX_BYTES: usize = 2 << 20;

enum Source {
    Server(Url, Box<Client>),
    Folder(PathBuf),
}

#[derive(Clone)]
pub struct Sources(Arc<[Source]>);

pub struct Query {
    path: Vec<String>,
    parameters: Vec<(&'static str, String)>,
    /// For all of the sources together.
    time: Duration,
}

impl Query {
    pub fn new(path: &[&str], parameters: &[(&'static str, &str)], time: Duration) -> Self {
        let parameters = parameters
            .iter()
            .map(|(name, value)| (*name, (*value).to_owned()));
        Self {
            path: path.iter().map(|part| (*part).to_owned()).collect(),
            parameters: parameters.collect(),
            time,
        }
    }
}

impl Sources {
    pub fn new(setting: &str, addresses: &[Secret], rate: Option<Rate>) -> anyhow::Result<Self> {
        let source = |address: &str| {
            if !address.contains("://") {
                let folder = Some(PathBuf::from(address)).filter(|folder| folder.is_dir());
                return folder.map(Source::Folder).with_context(|| {
                    format!("{setting} takes URLs or folders that exist, or off")
                });
            }
            let client = Client::new(Policy {
                retries: 0,
                max_bytes: MAX_BYTES,
                rate,
                ..Policy::default()
            })?;
            Ok(Source::Server(
                address
                    .parse()
                    .with_context(|| format!("{setting} has a wrong URL"))?,
                client.into(),
            ))
        };
        let addresses = addresses
            .iter()
            .map(Secret::expose)
            .filter(|address| *address != "off");
        Ok(Self(addresses.map(source).collect::<anyhow::Result<_>>()?))
    }

    /// The first answer that `accept` takes. `absent` is the answer when every source says that there is no such thing.
    pub async fn first<A: DeserializeOwned, T>(
        self,
        query: Query,
        absent: Option<T>,
        accept: impl Fn(A) -> Result<T, String>,
    ) -> Option<T> {
        let (deadline, mut has_failed) = (Instant::now() + query.time, false);
        for (index, source) in self.0.iter().enumerate() {
            // A source that hangs must leave time for the next.
            let share =
                deadline.saturating_duration_since(Instant::now()) / (self.0.len() - index) as u32;
            let fetched = timeout(share, source.fetch(&query))
                .await
                .unwrap_or_else(|elapsed| Err(elapsed.to_string()));
            let read = |bytes: Vec<u8>| {
                serde_json::from_slice(&bytes)
                    .map_err(|error| error.to_string())
                    .and_then(&accept)
            };
            match fetched.and_then(|bytes| bytes.map(read).transpose()) {
                Ok(Some(answer)) => return Some(answer),
                Ok(None) => {}
                Err(cause) => {
                    tracing::warn!(
                        source = index + 1,
                        path = query.path.join("/"),
                        "discarded: {cause}"
                    );
                    has_failed = true;
                }
            }
        }
        absent.filter(|_| !has_failed)
    }
}

impl Source {
    /// `None` when there is no such thing.
    async fn fetch(&self, query: &Query) -> Result<Option<Vec<u8>>, String> {
        match self {
            Self::Server(base, client) => {
                let mut url = base.clone();
                url.path_segments_mut()
                    .map_err(|()| "its URL has no path")?
                    .pop_if_empty()
                    .extend(&query.path);
                match client
                    .send(client.get(url).query(&query.parameters), Repeat::Safe)
                    .await
                {
                    Ok(answer) => Ok(Some(answer.body)),
                    Err(error) if error.status() == Some(404) => Ok(None),
                    Err(error) => Err(error.to_string()),
                }
            }
            Self::Folder(folder) => {
                match tokio::fs::read(folder.join(query.path.join("/"))).await {
                    Ok(bytes) if bytes.len() > MAX_BYTES => {
                        Err(format!("the file is over {MAX_BYTES} bytes"))
                    }
                    Ok(bytes) => Ok(Some(bytes)),
                    Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
                    Err(error) => Err(error.to_string()),
                }
            }
        }
    }
}
