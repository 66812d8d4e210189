//! `floorwalker backup` and `floorwalker restore`. PostgreSQL holds all that must outlive a machine.

use std::{
    fs::{self, File},
    os::unix::fs::OpenOptionsExt,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, anyhow, ensure};
use launcher::{App, database};
use percent_encoding::percent_decode_str;
use reqwest::Url;
use servers::Program;
use service::{Secret, Settings};
use sqlx::{AssertSqlSafe, PgPool};

/// Numbers handed out after the backup are still known outside: a ticket's is its refund's idempotency key.
const SKIP_USED_NUMBERS: &str = "
    select setval(format('%I.%I', schemaname, sequencename), coalesce(last_value, start_value) + 1000000)
    from pg_sequences where schemaname = current_schema";

#[derive(clap::Args)]
pub struct Arguments {
    /// An archive in pg_dump's custom format
    file: PathBuf,
}

pub fn backup(
    app: &dyn App,
    Arguments { file }: Arguments,
    settings: Settings,
) -> anyhow::Result<()> {
    database::ensure_exists(&settings)?;
    let (settings, _servers) = database::as_owner(app, &settings)?;
    let mut dump = client("pg_dump", &settings)?;
    let mut options = File::options();
    let archive = options.write(true).create_new(true).mode(0o600).open(&file);
    let archive = archive.with_context(|| format!("cannot create {}", file.display()))?;
    dump.arg("--format=custom").stdout(archive.try_clone()?);
    if let Err(error) = run(&mut dump).and_then(|()| Ok(archive.sync_all()?)) {
        fs::remove_file(&file)?;
        return Err(error);
    }
    println!("Wrote {}.", file.display());
    Ok(())
}

pub async fn restore(
    app: &dyn App,
    Arguments { file }: Arguments,
    settings: Settings,
) -> anyhow::Result<()> {
    let archive = File::open(&file).with_context(|| format!("cannot read {}", file.display()))?;
    let (settings, _servers) = database::as_owner(app, &settings)?;
    let pool = service::connect_database(&settings).await?;
    let tables =
        sqlx::query_scalar("select count(*) from pg_tables where schemaname = current_schema");
    let tables: i64 = tables.fetch_one(&pool).await?;
    ensure!(
        tables == 0,
        "the database is not empty; restore into a new data directory or a new database"
    );
    create_roles(&file, &pool).await?;
    let mut load = client("pg_restore", &settings)?;
    run(load
        .args(["--no-owner", "--single-transaction"])
        .stdin(archive))?;
    sqlx::query(SKIP_USED_NUMBERS).execute(&pool).await?;
    database::migrate(app, &pool).await?;
    println!("Restored {}.", file.display());
    Ok(())
}

/// Roles belong to the server and are in no archive, but its grants name them. New ones cannot log in.
async fn create_roles(archive: &Path, pool: &PgPool) -> anyhow::Result<()> {
    let mut schema = program("pg_restore")?;
    schema.args(["--schema-only", "--file=-"]);
    let schema = schema.stdin(File::open(archive)?).output()?;
    let schema = String::from_utf8_lossy(&schema.stdout);
    let grants = schema.lines().filter(|line| line.starts_with("GRANT "));
    let roles: Vec<&str> = grants
        .filter_map(|grant| grant.strip_suffix(';')?.rsplit(' ').next())
        .filter(|role| role.starts_with("floorwalker_"))
        .collect();
    let missing = sqlx::query_scalar(
        "select distinct format('create role %I', name) from unnest($1::text[]) as names (name)
         where name not in (select rolname from pg_roles)",
    );
    let statements: Vec<String> = missing.bind(roles).fetch_all(pool).await?;
    for statement in statements {
        sqlx::query(AssertSqlSafe(statement)).execute(pool).await?;
    }
    Ok(())
}

/// One of the programs beside `postgres`.
fn program(name: &str) -> anyhow::Result<Command> {
    let postgres = Program::Postgres.locate(None)?.canonicalize()?;
    Ok(Command::new(postgres.with_file_name(name)))
}

/// A program that connects. The password stays off its command line, which other users can read.
fn client(name: &str, settings: &Settings) -> anyhow::Result<Command> {
    let url = Secret::required(&settings.database_url, "database_url")?;
    let mut url = Url::parse(url).context("database_url is wrong")?;
    let mut command = program(name)?;
    if let Some(password) = url.password() {
        command.env("PGPASSWORD", &*percent_decode_str(password).decode_utf8()?);
        url.set_password(None)
            .map_err(|()| anyhow!("database_url has no host"))?;
    }
    command.args(["--no-password", "--dbname", url.as_str()]);
    Ok(command)
}

fn run(command: &mut Command) -> anyhow::Result<()> {
    let name = command.get_program().display().to_string();
    let status = command
        .status()
        .with_context(|| format!("cannot run {name}"))?;
    ensure!(status.success(), "{name} has failed");
    Ok(())
}
