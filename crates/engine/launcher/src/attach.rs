//! The servers of a data directory that exists, for commands that would only seem to work on new, empty ones.

use anyhow::ensure;
use servers::{DataDir, Needs, OWNER, Program, Servers};
use service::{Settings, private::fill};

/// Fills in the URLs of the `wanted` servers that the settings leave out. They hold while the result lives, and no
/// account changes.
pub fn attach(
    settings: &mut Settings,
    wanted: &[Program],
    nats_user: &str,
) -> anyhow::Result<Option<Servers>> {
    let lacks = |program, url: &Option<_>| wanted.contains(&program) && url.is_none();
    let nats = lacks(Program::Nats, &settings.nats_url);
    let redis = lacks(Program::Redis, &settings.redis_url);
    let postgres = lacks(Program::Postgres, &settings.database_url);
    let unset = [
        (nats, "nats_url"),
        (redis, "redis_url"),
        (postgres, "database_url"),
    ];
    let unset = Vec::from_iter(unset.iter().filter(|it| it.0).map(|it| it.1));
    if unset.is_empty() {
        return Ok(None);
    }
    ensure_data_dir(settings, &unset.join(" and "))?;
    let needs = Needs {
        nats: nats.then(Vec::new),
        redis,
        postgres: postgres.then(Vec::new),
    };
    let servers = Servers::start(&DataDir::open(&settings.data_dir)?, &needs)?;
    if nats {
        fill(&mut settings.nats_url, || servers.nats_url(nats_user))?;
    }
    if redis {
        fill(&mut settings.redis_url, || servers.redis_url())?;
    }
    if postgres {
        fill(&mut settings.database_url, || servers.postgres_url(OWNER))?;
    }
    Ok(Some(servers))
}

/// `otherwise` names the settings that would do in its place.
pub fn ensure_data_dir(settings: &Settings, otherwise: &str) -> anyhow::Result<()> {
    ensure!(
        settings.data_dir.is_dir(),
        "there is no data directory {}; give --data-dir, or set {otherwise}",
        settings.data_dir.display()
    );
    Ok(())
}
