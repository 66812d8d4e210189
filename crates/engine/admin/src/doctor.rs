//! `floorwalker doctor`: tries the settings, the servers and the models, and says what to mend.

use std::{net::TcpListener, time::Duration};

use anyhow::{Context as _, Result, ensure};
use encoder::Encoder;
use futures::TryStreamExt;
use launcher::attach::attach;
use llm::{Allowance, Prompt, Spent, Tier};
use schemars::JsonSchema;
use serde::Deserialize;
use servers::{DataDir, OPERATOR, Program};
use service::{Secret, Settings, private::ORCHESTRATOR, schema};

const OLDEST_POSTGRES: i32 = 15;
const CHECK_LIMIT: Duration = Duration::from_secs(60);

#[derive(Default)]
struct Visit {
    faults: u32,
}

impl Visit {
    async fn check(&mut self, what: &str, finding: impl Future<Output = Result<String>>) {
        let finding = tokio::time::timeout(CHECK_LIMIT, finding).await;
        match finding.context("no answer").flatten() {
            Ok(finding) => println!("ok      {what:<15} {finding}"),
            Err(error) => {
                self.faults += 1;
                println!("FAILED  {what:<15} {error:#}");
            }
        }
    }
}

pub async fn run(app: &dyn crate::Program, mut settings: Settings) -> Result<()> {
    let mut visit = Visit::default();
    for (what, finding) in app.checks(&settings) {
        visit.check(what, async { finding }).await;
    }
    visit.check("address", async { address(&settings) }).await;

    let all = [Program::Nats, Program::Redis, Program::Postgres];
    let _servers = match settings.data_dir.is_dir() {
        true => attach(&mut settings, &all, OPERATOR)?,
        false => None,
    };
    let nats = server(&settings.nats_url, Program::Nats, nats(&settings));
    visit.check("NATS", nats).await;
    let redis = server(&settings.redis_url, Program::Redis, redis(&settings));
    visit.check("Redis", redis).await;
    let postgres = server(
        &settings.database_url,
        Program::Postgres,
        postgres(&settings),
    );
    visit.check("PostgreSQL", postgres).await;
    visit.check("encoder", encoder(&settings)).await;
    visit.check("language model", model(&settings)).await;
    ensure!(visit.faults == 0, "{} of the checks failed", visit.faults);
    Ok(())
}

fn address(settings: &Settings) -> Result<String> {
    let listen = settings.listen;
    if settings.data_dir.is_dir()
        && let Some(address) = DataDir::open(&settings.data_dir)?.announced()?
    {
        return Ok(format!("`floorwalker up` serves {address}"));
    }
    ensure!(
        !listen.ip().is_unspecified() || settings.public_url.is_some(),
        "links would name {listen}; set public_url"
    );
    TcpListener::bind(listen).with_context(|| format!("cannot listen on {listen}"))?;
    Ok(format!("{listen} is free"))
}

async fn server(
    url: &Option<Secret>,
    private: Program,
    finding: impl Future<Output = Result<String>>,
) -> Result<String> {
    match url {
        Some(_) => finding.await,
        None => Ok(format!(
            "`up` will start {}",
            private.locate(None)?.display()
        )),
    }
}

async fn nats(settings: &Settings) -> Result<String> {
    let client = service::connect_nats(ORCHESTRATOR, settings).await?;
    let server = client.server_info();
    ensure!(server.jetstream, "JetStream is off");
    ensure!(server.max_payload >= 1 << 20, "max_payload is under 1 MiB");
    let jetstream = async_nats::jetstream::new(client);
    let names: Result<Vec<String>, _> = jetstream.stream_names().try_collect().await;
    let streams = names.context("JetStream does not answer")?.len();
    let single = settings.nats_replicas.unwrap_or(1) == 1;
    ensure!(
        single || server.cluster.is_some(),
        "nats_replicas needs a cluster"
    );
    Ok(format!("{}, with {streams} streams", server.version))
}

async fn redis(settings: &Settings) -> Result<String> {
    runtime::check_redis(settings).await?;
    Ok("runs a script that writes".into())
}

async fn postgres(settings: &Settings) -> Result<String> {
    let database = service::connect_database(settings).await?;
    let about = "select current_setting('server_version_num')::int / 10000, current_setting('server_encoding')";
    let (version, encoding): (i32, String) = sqlx::query_as(about).fetch_one(&database).await?;
    ensure!(
        version >= OLDEST_POSTGRES,
        "{version} is older than {OLDEST_POSTGRES}"
    );
    ensure!(
        encoding == "UTF8",
        "the database is in {encoding}, not UTF8"
    );
    schema::check(&database).await?;
    Ok(format!(
        "{version}, with schema version {}",
        schema::VERSION
    ))
}

async fn encoder(settings: &Settings) -> Result<String> {
    if settings.encoder.is_off() {
        return Ok("off, so messages are matched by their words alone".into());
    }
    let name = &settings.encoder.encoder;
    if !encoder::is_on_disk(&settings.encoder)? {
        return Ok(format!("the first start will download {name}"));
    }
    let encoder = Encoder::start(settings.encoder.clone());
    encoder.ready().await?;
    let dimensions = encoder.query("hello").await?.len();
    Ok(format!("{name} gives {dimensions} dimensions"))
}

#[derive(Deserialize, JsonSchema)]
struct Echo {
    word: String,
}

async fn model(settings: &Settings) -> Result<String> {
    let Some(llm) = settings.connect_llm()? else {
        return Ok("none is set".into());
    };
    let mut answers = Vec::new();
    for tier in [Tier::Small, Tier::Strong] {
        if llm.has(tier) {
            let prompt = Prompt::new(tier, "Repeat the word.", serde_json::json!({"word": "ok"}));
            let echo = llm.ask(&prompt, &Allowance::new(Spent::default())).await;
            let Echo { word } = echo.with_context(|| format!("the {} model", tier.name()))?;
            answers.push(format!("the {} model answers {word:?}", tier.name()));
        }
    }
    Ok(answers.join("; "))
}
