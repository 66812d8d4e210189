//! Fills the settings that were not given from the data directory: its private servers and its generated keys.

use servers::{DataDir, NatsUser, Needs, Servers};

use crate::{Secret, Settings};

/// The service that holds the sessions and the keys.
pub const ORCHESTRATOR: &str = "orchestrator";
pub const GATEWAY_KEY: &str = "gateway-key";
pub const STAFF_KEY: &str = "staff-key";

/// A service's PostgreSQL role.
pub fn role(service: &str) -> String {
    format!("floorwalker_{}", service.replace('-', "_"))
}

/// The servers whose URLs the settings leave out, with these accounts.
pub fn needs(settings: &Settings, users: Vec<NatsUser>, roles: Vec<String>) -> Needs {
    Needs {
        nats: settings.nats_url.is_none().then_some(users),
        redis: settings.redis_url.is_none(),
        postgres: settings.database_url.is_none().then_some(roles),
    }
}

/// A service's settings, with its own accounts on the private servers.
pub fn complete(
    service: &str,
    mut settings: Settings,
    data: &DataDir,
    servers: &Servers,
) -> Result<Settings, servers::Error> {
    fill(&mut settings.nats_url, || servers.nats_url(service))?;
    fill(&mut settings.database_url, || {
        servers.postgres_url(&role(service))
    })?;
    if service == ORCHESTRATOR {
        fill(&mut settings.redis_url, || servers.redis_url())?;
        fill_keys(&mut settings, data)?;
    }
    Ok(settings)
}

/// Generates the orchestrator's keys that were not given.
pub fn fill_keys(settings: &mut Settings, data: &DataDir) -> Result<(), servers::Error> {
    if settings.gateway_keys.is_empty() {
        settings.gateway_keys.push(data.secret(GATEWAY_KEY)?.into());
    }
    if settings.staff_keys.is_empty() {
        settings
            .staff_keys
            .push(format!("admin:{}", data.secret(STAFF_KEY)?).into());
    }
    fill(&mut settings.token_secret, || data.secret("token-secret"))
}

/// Sets a setting that was not given.
pub fn fill(
    setting: &mut Option<Secret>,
    value: impl FnOnce() -> Result<String, servers::Error>,
) -> Result<(), servers::Error> {
    if setting.is_none() {
        *setting = Some(value()?.into());
    }
    Ok(())
}

/// Lets a service's own binary use a data directory that `floorwalker up` or `floorwalker migrate` has made.
/// Without one, every URL and key must be given.
pub(crate) fn attach(
    service: &str,
    settings: Settings,
) -> Result<(Settings, Option<Servers>), servers::Error> {
    if !settings.data_dir.is_dir() {
        return Ok((settings, None));
    }
    let data = DataDir::open(&settings.data_dir)?;
    let mut needs = needs(&settings, Vec::new(), Vec::new());
    needs.redis &= service == ORCHESTRATOR;
    let servers = Servers::start(&data, &needs)?;
    Ok((complete(service, settings, &data, &servers)?, Some(servers)))
}
