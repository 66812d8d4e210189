//! The planner, as the launcher and the common commands see it.

use std::time::Duration;

use admin::Program;
use async_trait::async_trait;
use bytes::Bytes;
use futures::future::LocalBoxFuture;
use history::personal_data::{self, Erased, Holding, own};
use launcher::{App, Service, accounts::WORKER};
use servers::DataDir;
use service::{Context, Serving, Settings, tools::Gate};
use sqlx::{PgPool, migrate::Migration};

use crate::{
    AGENTS, front,
    records::{Records, forget_old, registry},
};

const HOLDINGS: &[Holding] = &[own("trip_expense"), own("trip_version"), own("traveller")];
/// The migrations below this number are the runtime's.
const FIRST_SHOP_MIGRATION: i64 = 10;
/// How the names of the later ones start that the planner needs.
const OUR_MIGRATIONS: [&str; 3] = ["runtime", "travel", "schema version"];

pub struct Planner;

impl App for Planner {
    fn dialogue(&self, _: &Settings) -> anyhow::Result<dialogue::Application> {
        front::application()
    }

    fn orchestrator(&self) -> Service {
        front::orchestrate
    }

    fn services(&self) -> Vec<(&'static str, Service)> {
        let agents = AGENTS.map(|name| (name, crate::run_agent as Service));
        [(WORKER, work as Service)]
            .into_iter()
            .chain(agents)
            .collect()
    }

    fn needs(&self, migration: &Migration) -> bool {
        let is_named = |start| migration.description.starts_with(start);
        migration.version < FIRST_SHOP_MIGRATION || OUR_MIGRATIONS.into_iter().any(is_named)
    }

    fn title(&self, _: &Settings) -> Option<&'static str> {
        Some("the travel planner")
    }

    fn chat_token(&self, settings: &Settings, data: &DataDir) -> anyhow::Result<Option<String>> {
        if settings.demo {
            return Ok(None);
        }
        let mut keyed = settings.clone();
        service::private::fill_keys(&mut keyed, data)?;
        front::guest_token(&keyed).map(Some)
    }
}

#[async_trait(?Send)]
impl Program for Planner {
    fn tools(&self) -> serde_json::Value {
        crate::describe()
    }

    fn checks(&self, _: &Settings) -> Vec<(&'static str, anyhow::Result<String>)> {
        let flows = front::application().map(|loaded| loaded.flows().count());
        vec![(
            "settings",
            flows.map(|count| format!("valid; {count} flows load")),
        )]
    }

    async fn store_turns(
        &self,
        _: &Settings,
        database: &PgPool,
        messages: Vec<Bytes>,
    ) -> anyhow::Result<()> {
        store_turns(database, messages).await
    }

    fn holdings(&self) -> &'static [Holding] {
        HOLDINGS
    }

    async fn erase(&self, database: &PgPool, customer_id: &str) -> anyhow::Result<Erased> {
        let mut db = database.begin().await?;
        // Nothing of a traveller's is kept, so there is no alias.
        let erased = personal_data::erase(&mut db, HOLDINGS, customer_id, "").await?;
        db.commit().await?;
        Ok(erased)
    }
}

fn store_turns(database: &PgPool, messages: Vec<Bytes>) -> LocalBoxFuture<'_, anyhow::Result<()>> {
    Box::pin(async move {
        let mut db = database.begin().await?;
        history::turns::store(&mut db, &messages, None).await?;
        Ok(db.commit().await?)
    })
}

fn work(context: Context) -> Serving {
    Box::pin(async move {
        let database = &context.database;
        let (gate, registry) = (Gate::new(&context, Records(database.clone())), registry());
        let store_turns = |messages| store_turns(database, messages);
        let mut jobs = upkeep::jobs(&context, &gate, &registry, &store_turns)?;
        jobs.every(Duration::from_secs(3600), "drop old trips", || async {
            Ok(forget_old(database).await?)
        });
        jobs.run().await;
        Ok(())
    })
}
