//! A shopper's side of the HTTP API, for the commands that talk to a running Floorwalker.

use std::{process::Stdio, time::Duration};

use anyhow::{Context, bail};
use protocol::v1::{IssueTokenRequest, Reply, SendRequest, SessionEvent, Token};
use reqwest::{Method, RequestBuilder};
use rustix::process::{Pid, Signal, kill_process};
use serde::de::DeserializeOwned;
use servers::DataDir;
use service::{Settings, private::GATEWAY_KEY};

use crate::Program;

const TIMEOUT: Duration = Duration::from_secs(60);

#[derive(clap::Args)]
pub struct Target {
    /// The orchestrator to talk to [default: the data directory's, started if need be]
    #[arg(long)]
    url: Option<String>,
}

pub struct Client {
    http: reqwest::Client,
    url: String,
    gateway_key: Option<String>,
    _own: Option<OwnProcess>,
}

/// A shopper who can send messages.
#[derive(Default, serde::Deserialize)]
#[serde(default)]
pub struct Account {
    pub token: String,
    /// A demo customer's order ids, by name.
    pub orders: std::collections::BTreeMap<String, String>,
}

impl Client {
    pub async fn connect(
        app: &dyn Program,
        target: Target,
        settings: &Settings,
    ) -> anyhow::Result<Self> {
        let mut gateway_key = settings
            .gateway_keys
            .first()
            .map(|key| key.expose().to_owned());
        let (url, own) = match target.url {
            Some(url) => (url.trim_end_matches('/').to_owned(), None),
            None => {
                let data = DataDir::open(&settings.data_dir)?;
                let (address, own) = find_or_start(app, &data, settings).await?;
                gateway_key = Some(gateway_key.map_or_else(|| data.secret(GATEWAY_KEY), Ok)?);
                (format!("http://{address}"), own)
            }
        };
        Ok(Self {
            http: outbound::client().timeout(TIMEOUT).build()?,
            url,
            gateway_key,
            _own: own,
        })
    }

    /// A new demo customer, unless this is no demo.
    pub async fn demo_customer(&self) -> anyhow::Result<Option<Account>> {
        let response = self
            .request(Method::POST, "/v1/demo/customers")
            .send()
            .await?;
        if response.status() == reqwest::StatusCode::NOT_FOUND {
            return Ok(None);
        }
        read(response).await.map(Some)
    }

    /// A new customer of an outside test shop, made by a POST to `url`.
    pub async fn test_customer(&self, url: &str) -> anyhow::Result<Account> {
        #[derive(serde::Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Made {
            customer_id: String,
            orders: std::collections::BTreeMap<String, String>,
        }
        let made = self.http.post(url).timeout(10 * TIMEOUT).send().await?;
        let made: Made = read(made).await?;
        Ok(Account {
            orders: made.orders,
            ..self.sign_in(&made.customer_id).await?
        })
    }

    /// The named customer, or with an empty id a new guest.
    pub async fn sign_in(&self, customer_id: &str) -> anyhow::Result<Account> {
        let key = self
            .gateway_key
            .as_ref()
            .context("set gateway_keys, or FLOORWALKER_GATEWAY_KEYS, to talk to this shop")?;
        let request = self.request(Method::POST, "/v1/tokens").bearer_auth(key);
        let issued: Token = read(
            request
                .json(&IssueTokenRequest {
                    customer_id: customer_id.into(),
                })
                .send()
                .await?,
        )
        .await?;
        Ok(Account {
            token: issued.token,
            ..Account::default()
        })
    }

    pub async fn send(&self, account: &Account, message: &SendRequest) -> anyhow::Result<Reply> {
        read(
            self.request(Method::POST, "/v1/chat/send")
                .bearer_auth(&account.token)
                .json(message)
                .send()
                .await?,
        )
        .await
    }

    pub async fn get<T: DeserializeOwned>(
        &self,
        account: &Account,
        path: &str,
    ) -> anyhow::Result<T> {
        read(
            self.request(Method::GET, path)
                .bearer_auth(&account.token)
                .send()
                .await?,
        )
        .await
    }

    /// Shows the session's events after `cursor` until their stream ends, and moves the cursor on.
    pub async fn follow(
        &self,
        account: &Account,
        session_id: &str,
        cursor: &mut String,
        show: impl Fn(&SessionEvent),
    ) -> anyhow::Result<()> {
        let path = format!("/v1/sessions/{session_id}/events?after={cursor}");
        let request = self.request(Method::GET, &path).bearer_auth(&account.token);
        let mut response = request.send().await?.error_for_status()?;
        let mut unread = Vec::new();
        while let Some(chunk) = response.chunk().await? {
            unread.extend(chunk);
            while let Some(end) = unread.iter().position(|byte| *byte == b'\n') {
                let line: Vec<u8> = unread.drain(..=end).collect();
                if let Some(data) = line.strip_prefix(b"data:") {
                    let event: SessionEvent = serde_json::from_slice(data)?;
                    show(&event);
                    *cursor = event.cursor;
                }
            }
        }
        Ok(())
    }

    fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.http.request(method, format!("{}{path}", self.url))
    }
}

pub fn new_id() -> String {
    format!("{:016x}", rand::random::<u64>())
}

async fn read<T: DeserializeOwned>(response: reqwest::Response) -> anyhow::Result<T> {
    let status = response.status();
    if !status.is_success() {
        bail!("{status}: {}", response.text().await?);
    }
    Ok(response.json().await?)
}

/// An `up` that lasts as long as the command that started it.
struct OwnProcess(std::process::Child);

impl Drop for OwnProcess {
    fn drop(&mut self) {
        if matches!(self.0.try_wait(), Ok(None)) {
            let _ = kill_process(Pid::from_child(&self.0), Signal::TERM);
            let _ = self.0.wait();
        }
    }
}

async fn find_or_start(
    app: &dyn Program,
    data: &DataDir,
    settings: &Settings,
) -> anyhow::Result<(String, Option<OwnProcess>)> {
    if let Some(address) = data.announced()? {
        return Ok((address, None));
    }
    eprintln!(
        "Nothing is running in {}, so Floorwalker starts for this command.",
        data.path().display()
    );
    let demo = settings.demo
        || launcher::database::with(app, settings, async |pool| app.is_demo(pool).await).await?;
    let mut up = std::process::Command::new(std::env::current_exe()?);
    up.args(["up", "--listen", "127.0.0.1:0", "--data-dir"])
        .arg(data.path())
        .args(demo.then_some("--demo"));
    let mut own = OwnProcess(
        up.env("FLOORWALKER_LOG_LEVEL", "error")
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .spawn()?,
    );
    while own.0.try_wait()?.is_none() {
        if let Some(address) = data.announced()? {
            return Ok((address, Some(own)));
        }
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
    bail!("Floorwalker did not start")
}
