//! `floorwalker secrets`: the files that Compose and the Kubernetes overlays read.

use std::{
    fs::{self, Permissions},
    os::unix::fs::PermissionsExt,
    path::PathBuf,
};

use anyhow::{Context, anyhow, ensure};
use clap::ValueEnum;
use launcher::accounts::{self, REPLAY};
use reqwest::Url;
use servers::{DataDir, Needs, OWNER, Program, REDIS_USER};
use service::{
    Secret, Settings,
    private::{self, ORCHESTRATOR},
};
use tools::settings::{BackEnd, ShopSettings};

#[derive(clap::Args)]
pub struct Arguments {
    /// The folder to write. Run again, it keeps the passwords that it has generated
    folder: PathBuf,
}

/// The servers are at `nats_url`, `redis_url` and `database_url`, or else on hosts named after them.
pub fn run(Arguments { folder }: Arguments, mut settings: Settings) -> anyhow::Result<()> {
    let data = DataDir::open(&folder)?;
    ensure!(
        fs::metadata(&folder)?.permissions().mode() & 0o077 == 0,
        "other users can open {}; name a new folder",
        folder.display()
    );
    private::fill_keys(&mut settings, &data)?;
    let needs = Needs {
        nats: Some(accounts::nats_users(&crate::Shop, &settings)),
        redis: true,
        postgres: Some(accounts::roles(&crate::Shop, &settings)),
    };
    let mut files = Vec::new();
    for (name, text) in needs.configuration(&data)? {
        files.push((name.to_owned(), text));
    }

    let given = |url: &Option<Secret>| url.as_ref().map(|url| url.expose().to_owned());
    let login =
        |urls: &str, server, user: &str| with_login(urls, user, &data.password(server, user)?);
    let nats = given(&settings.nats_url).unwrap_or("nats://nats:4222".into());
    let redis = given(&settings.redis_url).map_or_else(
        || login("redis://redis:6379", Program::Redis, REDIS_USER),
        Ok,
    )?;
    let owner = given(&settings.database_url).map_or_else(
        || {
            login(
                "postgres://postgres:5432/floorwalker",
                Program::Postgres,
                OWNER,
            )
        },
        Ok,
    )?;

    let password = data.password(Program::Postgres, OWNER)?;
    files.push((
        "postgres.env".into(),
        format!("POSTGRES_USER={OWNER}\nPOSTGRES_PASSWORD={password}\n"),
    ));
    files.push(("migrate.env".into(), variable("DATABASE_URL", &owner)));
    let replay = variable("NATS_URL", &login(&nats, Program::Nats, REPLAY)?);
    files.push((format!("{REPLAY}.env"), replay));
    let own: ShopSettings = settings.section()?;
    let outside = own.shop != BackEnd::BuiltIn;
    for service in accounts::services(&crate::Shop, &settings) {
        let mut text = variable("NATS_URL", &login(&nats, Program::Nats, service)?);
        text += &variable(
            "DATABASE_URL",
            &login(&owner, Program::Postgres, &private::role(service))?,
        );
        if let Some(shop) = own.shop.to_possible_value().filter(|_| outside) {
            text += &variable("SHOP", shop.get_name());
        }
        if service == accounts::WORKER && outside {
            text += &variable("SHOP_URL", Secret::required(&own.shop_url, "shop_url")?);
            text += &variable("SHOP_KEY", Secret::required(&own.shop_key, "shop_key")?);
        }
        if service == ORCHESTRATOR {
            text += &variable("REDIS_URL", &redis);
            text += &variable("GATEWAY_KEYS", &joined(&settings.gateway_keys));
            text += &variable("STAFF_KEYS", &joined(&settings.staff_keys));
            text += &variable("TOKEN_SECRET", &joined(settings.token_secret.as_slice()));
        }
        files.push((format!("{}.env", binary(service)), text));
    }

    for (name, text) in &files {
        let path = folder.join(name);
        fs::write(&path, text).with_context(|| format!("cannot write {}", path.display()))?;
        // The folder keeps others out. A container's own user must be able to read a file mounted from it.
        fs::set_permissions(&path, Permissions::from_mode(0o644))?;
    }
    println!("Wrote {} files to {}.", files.len(), folder.display());
    Ok(())
}

fn binary(service: &str) -> String {
    match service {
        ORCHESTRATOR | accounts::WORKER => service.to_owned(),
        agent => format!("{agent}-agent"),
    }
}

fn variable(name: &str, value: &str) -> String {
    format!("FLOORWALKER_{name}={value}\n")
}

fn joined(keys: &[Secret]) -> String {
    keys.iter()
        .map(Secret::expose)
        .collect::<Vec<_>>()
        .join(",")
}

/// Each URL of a list with commas, as this user.
fn with_login(urls: &str, user: &str, password: &str) -> anyhow::Result<String> {
    let one = |url| {
        let mut url = Url::parse(url).context("a server's URL is wrong")?;
        let set = url.set_username(user).and(url.set_password(Some(password)));
        set.map_err(|()| anyhow!("a server's URL has no host"))?;
        Ok(url.to_string())
    };
    let urls: anyhow::Result<Vec<_>> = urls.split(',').map(one).collect();
    Ok(urls?.join(","))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_login_replaces_the_owners_and_keeps_the_rest() {
        let urls = "postgres://owner:secret@db:1/shop?sslmode=verify-full,tls://other:2";
        assert_eq!(
            with_login(urls, "me", "pw").unwrap(),
            "postgres://me:pw@db:1/shop?sslmode=verify-full,tls://me:pw@other:2"
        );
        assert!(with_login("db:1", "me", "pw").is_err());
    }
}
