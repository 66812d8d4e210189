//! What the settings file and the variables say, before it has a type.

use std::{collections::BTreeMap, env, fs, path::PathBuf};

use anyhow::{Context, bail, ensure};
use clap::{Arg, Args, Command, error::ErrorKind};

use super::Secret;

pub(super) const PREFIX: &str = "FLOORWALKER_";
const FILE_VARIABLE: &str = "FLOORWALKER_CONFIG";
const DEFAULT_FILE: &str = "floorwalker.toml";

/// Each key's origin and value.
#[derive(Clone, Debug, Default)]
pub(super) struct Given(BTreeMap<String, (String, Secret)>);

impl Given {
    pub fn read() -> anyhow::Result<Self> {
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
        Self::new(&file, variables)
    }

    pub fn new(
        file: &str,
        variables: impl IntoIterator<Item = (String, String)>,
    ) -> anyhow::Result<Self> {
        let mut given = BTreeMap::new();
        for (key, value) in table(file)? {
            let origin = format!("{key} in the settings file");
            given.insert(key, (origin, plain(value).into()));
        }
        for (name, value) in variables {
            if let Some(key) = name
                .strip_prefix(PREFIX)
                .filter(|_| name != FILE_VARIABLE && !value.is_empty())
            {
                given.insert(key.to_lowercase(), (name.clone(), value.into()));
            }
        }
        Ok(Self(given))
    }

    /// Whether every key is one of `T`'s, with a good value.
    pub fn check<T: Args>(&self) -> anyhow::Result<()> {
        let command = command::<T>();
        for (key, (origin, _)) in &self.0 {
            ensure!(
                flag(&command, key).is_some(),
                "{origin} is not a setting; `floorwalker settings` lists them"
            );
        }
        self.parse::<T>().map(drop)
    }

    /// Reads the keys that `T` knows.
    pub fn parse<T: Args>(&self) -> anyhow::Result<T> {
        let mut command = command::<T>();
        let mut arguments = Vec::new();
        for (key, (origin, value)) in &self.0 {
            let value = value.expose();
            let Some(flag) = flag(&command, key).filter(|_| !value.is_empty()) else {
                continue;
            };
            let argument = format!("--{flag}={value}");
            // Tried alone, so that the error names the setting and not its value, which may be a secret.
            if let Err(error) = command.try_get_matches_from_mut([&argument])
                && error.kind() != ErrorKind::MissingRequiredArgument
            {
                let cause = std::error::Error::source(&error)
                    .map_or_else(|| error.kind().to_string(), ToString::to_string);
                bail!("{origin} is wrong: {cause}");
            }
            arguments.push(argument);
        }
        let matches = command.try_get_matches_from(arguments)?;
        Ok(T::from_arg_matches(&matches)?)
    }
}

pub(super) fn command<T: Args>() -> Command {
    let bare = Command::new("settings").no_binary_name(true);
    T::augment_args(bare.disable_help_flag(true))
}

fn flag<'a>(command: &'a Command, key: &str) -> Option<&'a str> {
    let known = command.get_arguments().find(|known| known.get_id() == key);
    known.and_then(Arg::get_long)
}

/// The parser's own error would quote the line, which may hold a secret.
fn table(file: &str) -> anyhow::Result<toml::Table> {
    file.parse().or_else(|error: toml::de::Error| {
        let before = file.bytes().take(error.span().map_or(0, |span| span.start));
        let line = before.filter(|&byte| byte == b'\n').count() + 1;
        bail!(
            "the settings file is not valid TOML: line {line}: {}",
            error.message()
        )
    })
}

fn plain(value: toml::Value) -> String {
    match value {
        toml::Value::String(text) => text,
        toml::Value::Array(values) => values.into_iter().map(plain).collect::<Vec<_>>().join(","),
        other => other.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::{Settings, settings::All};

    #[derive(Args)]
    struct Own {
        #[arg(long)]
        shelves: Option<u8>,
    }

    fn load(file: &str, name: &str, value: &str) -> Result<Settings, String> {
        let load = || {
            let given = Given::new(file, [(name.to_owned(), value.to_owned())])?;
            given.check::<All<Own>>()?;
            Settings::from_given(given)
        };
        load().map_err(|error| format!("{error:#}"))
    }

    #[test]
    fn an_application_adds_its_own() {
        let settings = load("shelves = 3", "FLOORWALKER_DEMO", "true").unwrap();
        assert_eq!(settings.section::<Own>().unwrap().shelves, Some(3));
        let error = load("shelves = 300", "HOME", "x").unwrap_err();
        assert!(error.starts_with("shelves in the settings file is wrong"));
    }

    #[test]
    fn a_broken_file_is_not_quoted() {
        let error = load("demo = true\ntoken_secret = 'hunter2", "HOME", "x").unwrap_err();
        assert!(error.contains("line 2") && !error.contains("hunter2"));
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
