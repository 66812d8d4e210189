//! `floorwalker customer`: export or erase one customer, in PostgreSQL, Redis and JetStream.

use std::collections::BTreeMap;

use anyhow::{Context, ensure};
use async_nats::jetstream::{self, consumer::pull::OrderedConfig, stream::Stream};
use futures::StreamExt;
use history::personal_data;
use launcher::{attach::attach, database};
use runtime::StoredSessions;
use servers::{OPERATOR, Program};
use service::Settings;
use sqlx::PgPool;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print everything that is stored about a customer, as JSON
    Export {
        /// The customer's id, or a guest's with its `guest:`
        id: String,
    },
    /// Erase a customer for good, keeping the financial records under a random alias
    Erase {
        /// The customer's id, or a guest's with its `guest:`
        id: String,
    },
}

pub async fn run(
    app: &dyn crate::Program,
    command: Command,
    mut settings: Settings,
) -> anyhow::Result<()> {
    let _servers = attach(&mut settings, &[Program::Nats, Program::Redis], OPERATOR)?;
    database::with(app, &settings, async |pool| {
        for table in personal_data::uncovered_tables(pool, app.holdings()).await? {
            eprintln!("floorwalker: the table {table} has a customer's column and no rule, so it is left out");
        }
        let stores = Stores {
            pool,
            turns: service::turn_stream(&jetstream::new(
                service::connect_nats(OPERATOR, &settings).await?,
            ), &settings)
            .await?,
            sessions: StoredSessions::open(&settings).await?,
            app,
            settings: &settings,
        };
        match &command {
            Command::Export { id } => stores.export(id).await,
            Command::Erase { id } => stores.erase(id).await,
        }
    })
    .await
}

struct Stores<'a> {
    pool: &'a PgPool,
    turns: Stream,
    sessions: StoredSessions,
    app: &'a dyn crate::Program,
    settings: &'a Settings,
}

impl Stores<'_> {
    async fn export(&self, id: &str) -> anyhow::Result<()> {
        self.store_stream(id).await?;
        let tables = personal_data::export(self.pool, self.app.holdings(), id).await?;
        ensure!(!tables.is_empty(), "nothing is stored about {id:?}");
        let mut sessions = BTreeMap::new();
        for session_id in personal_data::sessions(self.pool, id).await? {
            if let Some(mut dialogue) = self.sessions.read(id, &session_id).await? {
                // They are stored encoded, and the recorded turns show them.
                dialogue.transitions.clear();
                sessions.insert(session_id, dialogue);
            }
        }
        let export =
            serde_json::json!({ "customerId": id, "tables": tables, "openSessions": sessions });
        Ok(serde_json::to_writer_pretty(std::io::stdout().lock(), &export).map(|()| println!())?)
    }

    /// PostgreSQL goes last, because it names the sessions: a run that fails halfway can be repeated.
    async fn erase(&self, id: &str) -> anyhow::Result<()> {
        let messages = self.store_stream(id).await?;
        for &sequence in &messages {
            self.turns.delete_message(sequence).await?;
        }
        let mut sessions = 0;
        for session_id in personal_data::sessions(self.pool, id).await? {
            sessions += usize::from(self.sessions.erase(id, &session_id).await?);
        }
        let erased = self.app.erase(self.pool, id).await?;
        if erased.deleted.is_empty() && erased.kept.is_empty() {
            println!("Nothing is stored about {id:?}.");
            return Ok(());
        }
        let list = |rows: &BTreeMap<&str, u64>| {
            Vec::from_iter(rows.iter().map(|(table, rows)| format!("{table} {rows}"))).join(", ")
        };
        println!("JetStream messages deleted: {}", messages.len());
        println!("Redis sessions deleted: {sessions}");
        println!("PostgreSQL rows deleted: {}", list(&erased.deleted));
        if !erased.kept.is_empty() {
            println!(
                "Financial records kept under {}: {}",
                erased.alias,
                list(&erased.kept)
            );
        }
        if let Some(remark) = erased.remark {
            println!("{remark}");
        }
        Ok(())
    }

    /// Makes sure that PostgreSQL has every message with a turn of the customer's, whether or not a worker
    /// runs, and returns their sequence numbers. Deleting one then loses nobody else's turn.
    async fn store_stream(&self, id: &str) -> anyhow::Result<Vec<u64>> {
        let consumer = self.turns.create_consumer(OrderedConfig::default()).await?;
        let (mut found, mut pending) = (Vec::new(), consumer.cached_info().num_pending);
        let mut messages = consumer.messages().await?;
        while pending > 0 {
            let message = messages
                .next()
                .await
                .context("the stream of turns has closed")??;
            let info = message.info().map_err(anyhow::Error::from_boxed)?;
            pending = info.pending.min(pending - 1);
            if history::turns::mentions(&message.payload, id) {
                self.app
                    .store_turns(self.settings, self.pool, vec![message.payload.clone()])
                    .await?;
                found.push(info.stream_sequence);
            }
        }
        Ok(found)
    }
}
