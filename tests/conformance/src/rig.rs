//! A private database, and each service's way into it under its own role.

use std::{sync::Arc, time::Duration};

use jiff::Timestamp;
use servers::{DataDir, Needs, OWNER, Servers};
use service::{private::role, tools::Gate};
use shop::{
    Order, Payment, Payments, ShopResult,
    policy::Policy,
    ticket::{Action, Decision, TicketState, Tickets},
};
use sqlx::PgPool;
use store::{PgShop, decide};
use tools::Store;

const SERVICES: [&str; 4] = ["trade", "after-sales", "orchestrator", "worker"];
const PROPOSAL_LIFETIME: Duration = Duration::from_secs(600);

pub struct Rig {
    pub owner: PgShop,
    pub trade: Gate<Store>,
    pub after_sales: Gate<Store>,
    pub orchestrator: PgShop,
    worker: PgShop,
    _servers: Servers,
    _folder: tempfile::TempDir,
}

impl Rig {
    pub async fn start() -> anyhow::Result<Self> {
        let folder = tempfile::tempdir()?;
        let needs = Needs {
            postgres: Some(SERVICES.map(role).to_vec()),
            ..Needs::default()
        };
        let servers = Servers::start(&DataDir::open(folder.path())?, &needs)?;
        let connect = |role: &str| {
            anyhow::Ok(PgShop::new(PgPool::connect_lazy(
                &servers.postgres_url(role)?,
            )?))
        };
        let owner = connect(OWNER)?;
        sqlx::migrate!("../../migrations").run(owner.pool()).await?;
        let policy = Arc::new(Policy::parse(include_str!("../policy.toml"))?);
        let gate = |service| {
            let shop = connect(&role(service))?;
            let (pool, policy) = (shop.pool().clone(), policy.clone());
            let store = Store {
                passes: store::passes::Passes::new(pool.clone()),
                notices: store::notices::Notices::new(pool.clone()),
                built_in: Some(shop.clone()),
                shop: Arc::new(shop),
                policy,
                outside_timeout: None,
            };
            anyhow::Ok(Gate::for_service(service, store, pool, PROPOSAL_LIFETIME))
        };
        Ok(Self {
            owner,
            trade: gate("trade")?,
            after_sales: gate("after-sales")?,
            orchestrator: connect(&role("orchestrator"))?,
            worker: connect(&role("worker"))?,
            _servers: servers,
            _folder: folder,
        })
    }

    /// The benchmark moves money at once. Here the payment provider reports what a change left
    /// due, and staff approve what it left owed.
    pub async fn move_money(&self, order: &Order) -> ShopResult<()> {
        let (due, now) = (order.sale.due()?, Timestamp::now());
        if let Some(way) = order.sale.pays_with().filter(|_| due.is_positive()) {
            let id = format!("{}-{}", order.id, order.sale.payments.len());
            let payment = Payment {
                refunded_elsewhere: 0,
                id,
                kind: way.kind,
                method_id: way.method_id,
                amount: due,
                at: now,
            };
            self.orchestrator
                .record_payment(&order.id, &payment, now)
                .await?;
        }
        let approval = Decision::new(Action::Approve, "staff", "");
        for ticket in self.orchestrator.order_tickets(&order.id).await? {
            if ticket.state == TicketState::PendingReview {
                let mut db = self.orchestrator.pool().begin().await?;
                decide(&mut db, &ticket.id, approval, now).await?;
                db.commit().await?;
            }
        }
        for ticket in self.worker.claim_payouts(10, now).await? {
            self.worker.record_payout(&ticket.id, "paid", now).await?;
        }
        Ok(())
    }
}
