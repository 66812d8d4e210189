//! What a running service is given: its settings, its connections and its signals.

use std::{sync::Arc, time::Duration};

use anyhow::Context as _;
use async_nats::{ConnectOptions, ServerAddr};
use sqlx::{Connection, PgConnection, PgPool, postgres::PgPoolOptions};
use tokio::time::timeout;

use crate::{Secret, Settings, Signals};

const START_TIMEOUT: Duration = Duration::from_secs(30);
const ACQUIRE_TIMEOUT: Duration = Duration::from_secs(2);
/// A server that misses three of these is left for another.
const NATS_PING: Duration = Duration::from_secs(5);
/// Each attempt to reconnect waits this much longer, up to ten times as long.
const NATS_RETRY: Duration = Duration::from_millis(50);
const IDLE_BEFORE_PING: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub struct Context {
    /// Such as `orchestrator` or `after-sales`.
    pub name: &'static str,
    pub settings: Arc<Settings>,
    pub nats: async_nats::Client,
    pub database: PgPool,
    pub signals: Signals,
}

impl Context {
    pub async fn connect(
        name: &'static str,
        settings: Settings,
        signals: Signals,
    ) -> anyhow::Result<Self> {
        let (nats, database) =
            tokio::try_join!(connect_nats(name, &settings), connect_database(&settings))?;
        crate::schema::check(&database).await?;
        Ok(Self {
            name,
            settings: Arc::new(settings),
            nats,
            database,
            signals,
        })
    }
}

/// The client's own inboxes are below `_INBOX.<name>`, so that its NATS user can be kept from the others'.
pub async fn connect_nats(name: &str, settings: &Settings) -> anyhow::Result<async_nats::Client> {
    let servers = Secret::required(&settings.nats_url, "nats_url")?.split(',');
    let servers: Vec<ServerAddr> = servers
        .map(str::parse)
        .collect::<Result<_, _>>()
        .context("nats_url is wrong")?;
    let mut options = ConnectOptions::new()
        .name(name)
        .ping_interval(NATS_PING)
        .reconnect_delay_callback(|attempt| NATS_RETRY * attempt.saturating_sub(1).min(10) as u32)
        .custom_inbox_prefix(format!("_INBOX.{name}"));
    if let Some((user, password)) = servers
        .iter()
        .find_map(|server| server.username().zip(server.password()))
    {
        options = options.user_and_password(user.into(), password.into());
    }
    options
        .connect(servers)
        .await
        .context("cannot connect to NATS")
}

pub async fn connect_database(settings: &Settings) -> anyhow::Result<PgPool> {
    let url = Secret::required(&settings.database_url, "database_url")?;
    let pool = PgPoolOptions::new()
        .max_connections(settings.database_connections.get())
        // Logging in is slow, and would otherwise fall on the first turn after a lull.
        .min_connections(1)
        .acquire_timeout(ACQUIRE_TIMEOUT)
        // A ping before every query would double the round trips; only a rested connection may have died unseen.
        .test_before_acquire(false)
        .before_acquire(|connection, about| {
            Box::pin(async move {
                if about.idle_for > IDLE_BEFORE_PING {
                    connection.ping().await?;
                }
                Ok(true)
            })
        })
        .connect_lazy(url)
        .context("database_url is wrong")?;
    // The pool would hide the cause behind its timeout, which is also too short for a busy machine's first login.
    let first = async {
        PgConnection::connect(url).await?.close().await?;
        while let Err(sqlx::Error::PoolTimedOut) = pool.acquire().await {}
        anyhow::Ok(())
    };
    let connected = timeout(START_TIMEOUT, first).await;
    let connected = connected.context("no answer").flatten();
    connected.context("cannot connect to PostgreSQL")?;
    Ok(pool)
}
