//! Settings come from one TOML file, then `FLOORWALKER_*` variables, then the command line.

use std::{
    collections::BTreeMap, env, fmt, fs, net::SocketAddr, num::NonZeroU32, path::PathBuf,
    str::FromStr, time::Duration,
};

use anyhow::{Context, anyhow, bail, ensure};
use clap::{ArgAction, CommandFactory, Parser};
use text::Language;

const PREFIX: &str = "FLOORWALKER_";
const FILE_VARIABLE: &str = "FLOORWALKER_CONFIG";
const DEFAULT_FILE: &str = "floorwalker.toml";
const MIN_KEY_LENGTH: usize = 24;

/// Each field is a key of the file and, in capitals after `FLOORWALKER_`, a variable.
#[derive(Clone, Debug, Parser)]
#[command(no_binary_name = true, disable_help_flag = true)]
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
    /// Where the private servers keep their data.
    #[arg(long, default_value = ".floorwalker")]
    pub data_dir: PathBuf,
    /// nats://USER:PASSWORD@HOST:PORT, or several with commas.
    #[arg(long)]
    pub nats_url: Option<Secret>,
    /// On a NATS cluster, the copies that the worker keeps of each stream, such as 3.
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
    #[arg(long, value_delimiter = ',', value_parser = key)]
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
    #[arg(long, value_delimiter = ',')]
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
    /// A folder of flows to add, each NAME.toml. One with a built-in flow's name replaces it.
    #[arg(long, value_parser = folder)]
    pub flows_dir: Option<PathBuf>,
    /// Failures in a row that open an agent's breaker.
    #[arg(long, default_value = "5")]
    pub breaker_failures: NonZeroU32,
    /// How long an open breaker waits before it lets a probe through.
    #[arg(long, default_value = "5s", value_parser = duration)]
    pub breaker_pause: Duration,

    /// Whether this is the demo shop, where anyone may become a customer.
    #[arg(long, default_value = "false", action = ArgAction::Set)]
    pub demo: bool,
    /// Demo customers that may be made in a minute, on each replica.
    #[arg(long, default_value = "2000")]
    pub demo_customers_a_minute: NonZeroU32,
    /// Where the orders are: built-in, grpc, medusa or shopify. Every service needs it.
    #[arg(long, default_value = "built-in", value_parser = back_end)]
    pub shop: BackEnd,
    /// The outside shop's address. Only the worker needs it.
    #[arg(long)]
    pub shop_url: Option<Secret>,
    /// The outside shop's key or access token. Only the worker needs it.
    #[arg(long)]
    pub shop_key: Option<Secret>,
    /// How often the outside shop's catalogue is copied.
    #[arg(long, default_value = "10m", value_parser = duration)]
    pub shop_sync_every: Duration,
    /// The after-sales policy: china, eu or a file. The demo has its own.
    #[arg(long)]
    pub policy: Option<String>,
    /// Where the worker posts approved refunds. Without it they wait, except in the demo.
    #[arg(long)]
    pub refund_webhook_url: Option<Secret>,
    /// Signs what is posted to `refund_webhook_url`.
    #[arg(long, value_parser = key)]
    pub refund_webhook_secret: Option<Secret>,
    /// Checks the signatures of carrier events.
    #[arg(long, value_parser = key)]
    pub carrier_secret: Option<Secret>,
    /// Signs the payment page's reports. Without it they are refused.
    #[arg(long, value_parser = key)]
    pub payment_secret: Option<Secret>,
    /// More examples for the intent classifier, as CSV of text,label.
    #[arg(long)]
    pub intent_examples: Option<PathBuf>,

    /// The travel planner's Open-Meteo servers, tried in order, or off.
    #[arg(
        long,
        value_delimiter = ',',
        default_value = "https://api.open-meteo.com"
    )]
    pub travel_weather: Vec<Secret>,
    /// The travel planner's Frankfurter servers, tried in order, or off.
    #[arg(
        long,
        value_delimiter = ',',
        default_value = "https://api.frankfurter.dev"
    )]
    pub travel_rates: Vec<Secret>,
    /// URLs or folders with the travel planner's live places, prices and flights, tried in order.
    #[arg(long, value_delimiter = ',')]
    pub travel_feeds: Vec<Secret>,

    #[command(flatten)]
    pub connections: crate::Connections,
    #[command(flatten)]
    pub encoder: encoder_settings::Settings,
    #[command(flatten)]
    pub llm: llm::Settings,
    /// The language-model provider's API key.
    #[arg(long)]
    pub llm_key: Option<Secret>,
    /// A product at this price or more, in whole units of the shop's currency, gets the strong model.
    #[arg(long, default_value = "2000")]
    pub llm_costly_from: u32,
}

impl Settings {
    pub fn load() -> anyhow::Result<Self> {
        let named = env::var_os(FILE_VARIABLE).map(PathBuf::from);
        let path = named.or_else(|| Some(PathBuf::from(DEFAULT_FILE)).filter(|path| path.exists()));
        let file = match path {
            Some(path) => fs::read_to_string(&path)
                .with_context(|| format!("cannot read {}", path.display()))?,
            None => String::new(),
        };
        let variables = env::vars_os().filter_map(|(name, value)| {
            Some((name.into_string().ok()?, value.into_string().ok()?))
        });
        Self::from_sources(&file, variables)
    }

    pub fn from_sources(
        file: &str,
        variables: impl IntoIterator<Item = (String, String)>,
    ) -> anyhow::Result<Self> {
        let mut given = BTreeMap::new();
        for (key, value) in file
            .parse::<toml::Table>()
            .context("the settings file is not valid TOML")?
        {
            let origin = format!("{key} in the settings file");
            given.insert(key, (origin, plain(value)));
        }
        for (name, value) in variables {
            if let Some(key) = name
                .strip_prefix(PREFIX)
                .filter(|_| name != FILE_VARIABLE && !value.is_empty())
            {
                given.insert(key.to_lowercase(), (name.clone(), value));
            }
        }
        let command = Self::command();
        let mut arguments = Vec::new();
        for (key, (origin, value)) in given {
            let known = command
                .get_arguments()
                .find(|known| known.get_id() == key.as_str());
            let Some(flag) = known.and_then(clap::Arg::get_long) else {
                bail!("{origin} is not a setting; `floorwalker settings` lists them");
            };
            if value.is_empty() {
                continue;
            }
            let argument = format!("--{flag}={value}");
            // Tried alone, so that the error names the setting and not its value, which may be a secret.
            if let Err(error) = Self::try_parse_from([&argument])
                && error.kind() != clap::error::ErrorKind::MissingRequiredArgument
            {
                let cause = std::error::Error::source(&error)
                    .map_or_else(|| error.kind().to_string(), ToString::to_string);
                bail!("{origin} is wrong: {cause}");
            }
            arguments.push(argument);
        }
        Ok(Self::try_parse_from(arguments)?)
    }

    /// Every setting's key, default and meaning.
    pub fn describe() -> Vec<[String; 3]> {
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
        Self::command().get_arguments().map(describe).collect()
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

    /// The name and text of each flow in `flows_dir`.
    pub fn own_flows(&self) -> anyhow::Result<Vec<(String, String)>> {
        let mut flows = Vec::new();
        for entry in self
            .flows_dir
            .as_ref()
            .map(fs::read_dir)
            .transpose()?
            .into_iter()
            .flatten()
        {
            let entry = entry?;
            if let Some(name) = entry.file_name().to_string_lossy().strip_suffix(".toml") {
                let source = fs::read_to_string(entry.path());
                flows.push((
                    name.into(),
                    source.with_context(|| format!("cannot read the flow {name}"))?,
                ));
            }
        }
        Ok(flows)
    }

    /// How long a tool may wait for an outside shop: most of its agent's time. `None` for the built-in one.
    pub fn outside_timeout(&self) -> Option<Duration> {
        (self.shop != BackEnd::BuiltIn).then(|| self.agent_timeout * 5 / 6)
    }

    pub fn public_url(&self) -> String {
        match &self.public_url {
            Some(url) => url.trim_end_matches('/').to_owned(),
            None => format!("http://{}", self.listen),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum BackEnd {
    BuiltIn,
    Grpc,
    Medusa,
    Shopify,
}

/// A value that logs and errors never show.
#[derive(Clone, PartialEq, Eq)]
pub struct Secret(String);

impl Secret {
    pub fn expose(&self) -> &str {
        &self.0
    }

    /// A secret that is being rotated lists several keys, the newest first.
    pub fn keys(secret: &str) -> impl Iterator<Item = &str> {
        secret.split(',').filter(|key| !key.is_empty())
    }

    /// The value of a setting that has no default.
    pub fn required<'a>(value: &'a Option<Self>, key: &str) -> anyhow::Result<&'a str> {
        let missing = || {
            anyhow!(
                "set {key} in the settings file, or {PREFIX}{}",
                key.to_uppercase()
            )
        };
        value.as_ref().map(Self::expose).ok_or_else(missing)
    }
}

impl From<String> for Secret {
    fn from(value: String) -> Self {
        Self(value)
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("***")
    }
}

fn plain(value: toml::Value) -> String {
    match value {
        toml::Value::String(text) => text,
        toml::Value::Array(values) => values.into_iter().map(plain).collect::<Vec<_>>().join(","),
        other => other.to_string(),
    }
}

pub(crate) fn key(value: &str) -> anyhow::Result<Secret> {
    ensure!(
        value.split(',').all(|key| key.len() >= MIN_KEY_LENGTH),
        "a key needs {MIN_KEY_LENGTH} characters or more"
    );
    Ok(Secret(value.into()))
}

fn name(value: &str) -> anyhow::Result<String> {
    ensure!(
        protocol::subjects::is_name(value),
        "write 1 to 32 small letters, digits and hyphens"
    );
    Ok(value.into())
}

pub(crate) fn duration(value: &str) -> anyhow::Result<Duration> {
    let duration = jiff::SignedDuration::from_str(value)
        .ok()
        .filter(|duration| duration.is_positive());
    Ok(duration
        .context("write a duration such as 500ms, 3s, 15m or 48h")?
        .unsigned_abs())
}

fn back_end(value: &str) -> anyhow::Result<BackEnd> {
    let known = clap::ValueEnum::from_str(value, true).ok();
    known.context("the shop must be built-in, grpc, medusa or shopify")
}

fn language(value: &str) -> anyhow::Result<Language> {
    Language::from_tag(value).context("the language must be zh or en")
}

fn folder(value: &str) -> anyhow::Result<PathBuf> {
    Some(PathBuf::from(value))
        .filter(|path| path.is_dir())
        .context("there is no such folder")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn load(file: &str, name: &str, value: &str) -> Result<Settings, String> {
        Settings::from_sources(file, [(name.to_owned(), value.to_owned())])
            .map_err(|error| error.to_string())
    }

    #[test]
    fn a_variable_beats_the_file() {
        let file =
            "agent_timeout = '1s'\ncors_origins = ['https://a.example', 'https://b.example']";
        let settings = load(file, "FLOORWALKER_AGENT_TIMEOUT", "250ms").unwrap();
        assert_eq!(settings.agent_timeout, Duration::from_millis(250));
        assert_eq!(settings.cors_origins.len(), 2);
    }

    #[test]
    fn a_wrong_or_unknown_setting_is_named_without_its_value() {
        assert!(
            load("lisen = 1", "HOME", "x")
                .unwrap_err()
                .starts_with("lisen in the settings file is not a setting")
        );
        assert!(
            load("", "FLOORWALKER_NATS", "x")
                .unwrap_err()
                .starts_with("FLOORWALKER_NATS is not a setting")
        );
        assert_eq!(
            load("", "FLOORWALKER_TOKEN_SECRET", "hunter2").unwrap_err(),
            "FLOORWALKER_TOKEN_SECRET is wrong: a key needs 24 characters or more"
        );
    }
}
