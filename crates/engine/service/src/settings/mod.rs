//! The settings that every application has. They come from one TOML file, then `FLOORWALKER_*` variables.

mod given;
pub mod parse;
mod secret;

use std::{net::SocketAddr, num::NonZeroU32, path::PathBuf, time::Duration};

use clap::{ArgAction, Args};
use text::Language;

pub use self::secret::Secret;
use self::{
    given::Given,
    parse::{duration, folder, key, language, name, named_key, origin},
};

/// Each field is a key of the file and, in capitals after `FLOORWALKER_`, a variable.
#[derive(Clone, Debug, Args)]
#[group(skip)]
pub struct Settings {
    /// Where the orchestrator serves gRPC, HTTP and the pages.
    #[arg(long, default_value = "127.0.0.1:8080")]
    pub listen: SocketAddr,
    /// Where a service's own binary answers /healthz, /readyz and /metrics, with no key.
    #[arg(long)]
    pub health_listen: Option<SocketAddr>,
    /// The orchestrator's address as shoppers reach it, for links. Defaults to `listen`.
    #[arg(long)]
    pub public_url: Option<String>,
    /// How old a gRPC connection gets before its client is asked to reconnect, and so finds new replicas.
    #[arg(long, default_value = "5m", value_parser = duration)]
    pub connection_lifetime: Duration,
    /// How long an HTTP/1 connection may take to send its next request's headers, and then its body. Keep it above your proxy's idle time.
    #[arg(long, default_value = "2m", value_parser = duration)]
    pub read_timeout: Duration,
    /// Connections that an orchestrator holds at once. The next wait to be accepted.
    #[arg(long, default_value = "30000")]
    pub connections_at_once: NonZeroU32,
    /// Where the private servers keep their data.
    #[arg(long, default_value = ".floorwalker")]
    pub data_dir: PathBuf,
    /// nats://USER:PASSWORD@HOST:PORT, or several with commas.
    #[arg(long)]
    pub nats_url: Option<Secret>,
    /// On a NATS cluster, the copies of each stream, such as 3.
    #[arg(long, value_parser = clap::value_parser!(u8).range(1..=5))]
    pub nats_replicas: Option<u8>,
    /// redis://:PASSWORD@HOST:PORT, or with commas a primary and its replicas, or a cluster's nodes.
    #[arg(long)]
    pub redis_url: Option<Secret>,
    /// Whether `redis_url` names a Redis Cluster.
    #[arg(long, default_value = "false", action = ArgAction::Set)]
    pub redis_cluster: bool,
    /// postgres://ROLE:PASSWORD@HOST:PORT/DATABASE
    #[arg(long)]
    pub database_url: Option<Secret>,
    /// Connections to PostgreSQL for each service.
    #[arg(long, default_value = "6")]
    pub database_connections: NonZeroU32,
    /// Threads for each service. One is cheapest; add replicas for more.
    #[arg(long, default_value = "1")]
    pub threads: NonZeroU32,
    /// error, warn, info, debug or trace.
    #[arg(long, default_value = "info")]
    pub log_level: tracing::Level,

    /// Keys with which gateways authenticate. List two while rotating.
    #[arg(long, value_delimiter = ',', value_parser = key)]
    pub gateway_keys: Vec<Secret>,
    /// Keys for the staff API, each as NAME:KEY.
    #[arg(long, value_delimiter = ',', value_parser = named_key)]
    pub staff_keys: Vec<Secret>,
    /// The key of Alertmanager's webhook, with which alerts open breakers. Without it they are refused.
    #[arg(long, value_parser = key)]
    pub alert_key: Option<Secret>,
    /// How long a member of staff stays signed in.
    #[arg(long, default_value = "12h", value_parser = duration)]
    pub staff_session_lifetime: Duration,
    /// When staff answer, such as "Mon-Fri 09:00-18:00, Sat 10:00-16:00 Asia/Shanghai". Unset, at any hour.
    #[arg(long)]
    pub opening_hours: Option<String>,
    /// How long a claimed case's holder may stay silent before it goes back to the queue.
    #[arg(long, default_value = "10m", value_parser = duration)]
    pub claim_lifetime: Duration,
    /// Where the worker posts word of waiting cases and tickets.
    #[arg(long)]
    pub staff_webhook_url: Option<Secret>,
    /// Signs what is posted to `staff_webhook_url`.
    #[arg(long, value_parser = key)]
    pub staff_webhook_secret: Option<Secret>,
    /// Signs shoppers' tokens. While rotating this or a webhook's secret, list the new one and then the old.
    #[arg(long, value_parser = key)]
    pub token_secret: Option<Secret>,
    /// How long a shopper's token lasts.
    #[arg(long, default_value = "1h", value_parser = duration)]
    pub token_lifetime: Duration,
    /// Origins whose pages may call the API.
    #[arg(long, value_delimiter = ',', value_parser = origin)]
    pub cors_origins: Vec<String>,
    /// Messages that one customer may send in a minute, on each replica.
    #[arg(long, default_value = "240")]
    pub messages_a_minute: NonZeroU32,

    /// The language of a session until its shopper shows one: zh or en.
    #[arg(long, default_value = "zh", value_parser = language)]
    pub language: Language,
    /// A folder of reply texts that override the built-in ones.
    #[arg(long, value_parser = folder)]
    pub texts_dir: Option<PathBuf>,
    /// How long an idle session is remembered.
    #[arg(long, default_value = "48h", value_parser = duration)]
    pub session_lifetime: Duration,
    /// How long a session is idle before its lasting facts go to long-term memory.
    #[arg(long, default_value = "10m", value_parser = duration)]
    pub session_idle: Duration,
    /// How long recorded turns are kept.
    #[arg(long, default_value = "2160h", value_parser = duration)]
    pub history_lifetime: Duration,
    /// How long the audit of writes, consents, and the notes on finished tickets are kept.
    #[arg(long, default_value = "17520h", value_parser = duration)]
    pub record_lifetime: Duration,
    /// How long a proposal waits for consent.
    #[arg(long, default_value = "15m", value_parser = duration)]
    pub proposal_lifetime: Duration,
    /// How long an agent has for its first part, and for each gap after it.
    #[arg(long, default_value = "3s", value_parser = duration)]
    pub agent_timeout: Duration,
    /// How long all of a turn's calls may take.
    #[arg(long, default_value = "20s", value_parser = duration)]
    pub turn_timeout: Duration,
    /// Turns that an orchestrator always takes at once, unless it is falling behind. It takes more while it keeps up.
    #[arg(long, default_value = "1024")]
    pub turns_at_once: NonZeroU32,
    /// The most calls that an agent works on at once, not counting those that wait for a model. The rest queue.
    #[arg(long, default_value = "64")]
    pub calls_at_once: NonZeroU32,
    /// Makes an agent the candidate AGENT.VERSION, which gets calls only in a trial.
    #[arg(long, value_parser = name)]
    pub agent_version: Option<String>,
    /// Your own agents, which get accounts on the servers.
    #[arg(long, value_delimiter = ',', value_parser = name)]
    pub extra_agents: Vec<String>,
    /// A folder of flows to add, each a folder NAME or a file NAME.toml. One with a built-in flow's name replaces it.
    #[arg(long, value_parser = folder)]
    pub flows_dir: Option<PathBuf>,
    /// Failures in a row that open an agent's breaker.
    #[arg(long, default_value = "5")]
    pub breaker_failures: NonZeroU32,
    /// How long an open breaker waits before it lets a probe through.
    #[arg(long, default_value = "5s", value_parser = duration)]
    pub breaker_pause: Duration,

    /// Whether this is the demo, where anyone may become a customer.
    #[arg(long, default_value = "false", action = ArgAction::Set)]
    pub demo: bool,

    #[command(flatten)]
    pub encoder: encoder::Settings,
    #[command(flatten)]
    pub llm: llm::Settings,
    /// The language-model provider's API key.
    #[arg(long)]
    pub llm_key: Option<Secret>,

    #[arg(skip)]
    given: Given,
}

impl Settings {
    /// Refuses a setting that is wrong, or that neither these nor the application's own, `A`, know.
    pub fn load<A: Args>() -> anyhow::Result<Self> {
        let given = Given::read()?;
        given.check::<All<A>>()?;
        Self::from_given(given)
    }

    pub fn from_sources(
        file: &str,
        variables: impl IntoIterator<Item = (String, String)>,
    ) -> anyhow::Result<Self> {
        Self::from_given(Given::new(file, variables)?)
    }

    fn from_given(given: Given) -> anyhow::Result<Self> {
        let settings = given.parse()?;
        Ok(Self { given, ..settings })
    }

    /// An application's own settings, from the same sources. They are parsed anew, so ask once.
    pub fn section<A: Args>(&self) -> anyhow::Result<A> {
        self.given.parse()
    }

    /// The key, default and meaning of every setting, with the application's own.
    pub fn describe<A: Args>() -> Vec<[String; 3]> {
        let describe = |argument: &clap::Arg| {
            let default = argument.get_default_values().first();
            [
                argument.get_id().to_string(),
                default
                    .map(|value| value.to_string_lossy().into_owned())
                    .unwrap_or_default(),
                argument
                    .get_help()
                    .map(ToString::to_string)
                    .unwrap_or_default(),
            ]
        };
        let all = given::command::<All<A>>();
        all.get_arguments().map(describe).collect()
    }

    /// A model gets only part of an agent's time, so that the local answer is never late.
    pub fn connect_llm(&self) -> Result<Option<llm::Llm>, llm::Error> {
        let deadlines = llm::Deadlines {
            part: self.agent_timeout * 3 / 4,
            total: self.turn_timeout / 2,
        };
        llm::Llm::new(
            &self.llm,
            self.llm_key.as_ref().map(Secret::expose),
            deadlines,
        )
    }

    pub fn public_url(&self) -> String {
        match &self.public_url {
            Some(url) => url.trim_end_matches('/').to_owned(),
            None => format!("http://{}", self.listen),
        }
    }
}

#[derive(Args)]
struct All<A: Args> {
    #[command(flatten)]
    common: Settings,
    #[command(flatten)]
    own: A,
}
