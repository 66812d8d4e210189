//! The shop, as the launcher and the common commands see it.

use admin::Program;
use async_trait::async_trait;
use bytes::Bytes;
use history::personal_data::{Erased, Holding};
use launcher::{App, Service, accounts::WORKER};
use quality::Quality;
use servers::NatsUser;
use service::Settings;
use sqlx::PgPool;
use store::personal_data;
use tools::{SHOP_READS, SHOP_TRADE};

const ENCODING_JOBS: &str = "floorwalker.encode.*";

pub struct Shop;

#[async_trait(?Send)]
impl App for Shop {
    fn dialogue(&self, settings: &Settings) -> anyhow::Result<dialogue::Application> {
        orchestrator::configured_application(settings)
    }

    fn orchestrator(&self) -> Service {
        orchestrator::run
    }

    fn services(&self) -> Vec<(&'static str, Service)> {
        vec![
            (WORKER, worker::run),
            ("intent", intent_agent::run),
            ("recommend", recommend_agent::run),
            ("consult", consult_agent::run),
            ("trade", trade_agent::run),
            ("logistics", logistics_agent::run),
            ("after-sales", after_sales_agent::run),
        ]
    }

    fn grant(&self, user: &mut NatsUser) {
        let service = user.name.as_str();
        if service == WORKER {
            user.subscribe
                .extend([SHOP_READS, SHOP_TRADE].map(String::from));
            user.publish.push("_INBOX.>".into());
        }
        if matches!(
            service,
            WORKER | "intent" | "trade" | "logistics" | "after-sales"
        ) {
            user.publish.push(SHOP_READS.into());
        }
        if matches!(service, WORKER | "trade") {
            user.publish.push(SHOP_TRADE.into());
        }
        if matches!(service, WORKER | "recommend" | "consult") {
            user.publish.push(ENCODING_JOBS.into());
        }
    }

    async fn seed_demo(&self, settings: &Settings, database: &PgPool) -> anyhow::Result<()> {
        store::demo::seed(database, &settings.public_url()).await?;
        crate::kb::seed_demo(database).await
    }

    fn title(&self, settings: &Settings) -> Option<&'static str> {
        settings.demo.then_some("the demo shop")
    }
}

#[async_trait(?Send)]
impl Program for Shop {
    fn tools(&self) -> serde_json::Value {
        let mut tools: Vec<_> = tools::registry().descriptions().cloned().collect();
        tools.extend(consult_agent::tools());
        tools.extend(recommend_agent::descriptions());
        serde_json::json!(tools)
    }

    fn checks(&self, settings: &Settings) -> Vec<(&'static str, anyhow::Result<String>)> {
        crate::checks::all(settings)
    }

    async fn is_demo(&self, database: &PgPool) -> anyhow::Result<bool> {
        Ok(store::demo::is_demo(database).await?)
    }

    async fn store_turns(
        &self,
        settings: &Settings,
        database: &PgPool,
        messages: Vec<Bytes>,
    ) -> anyhow::Result<()> {
        let quality = Quality::new(database.clone(), tools::policy(settings)?.time_zone);
        worker::store_turns(&quality, messages).await
    }

    fn holdings(&self) -> &'static [Holding] {
        personal_data::HOLDINGS
    }

    async fn erase(&self, database: &PgPool, customer_id: &str) -> anyhow::Result<Erased> {
        Ok(personal_data::erase(database, customer_id).await?)
    }
}
