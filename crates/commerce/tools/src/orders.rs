//! Reading the caller's orders.

use resolver::orders::{Pick, Purchases, Reference};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use service::{
    Task,
    tools::{Caller, Risk, Tool},
};
use shop::{Order, RECENT_ORDERS};

use crate::{Store, StoreResult, failure, memory, selection, which};

/// For each way of asking for them.
const MAX_OLDER: usize = 16;

pub struct ListOrders;

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Listing {
    /// Orders to include even if they are not recent.
    pub numbers: Vec<String>,
    /// Purchases to look for among the older orders, if no recent one has them.
    #[schemars(with = "Vec<serde_json::Value>")]
    pub named: Vec<Reference>,
}

impl Listing {
    pub fn for_task(task: &Task) -> Self {
        let mut named: Vec<_> = which::references(task)
            .into_iter()
            .map(|(to, _)| to)
            .collect();
        let mut numbers = selection::held_ids(task);
        numbers.extend(
            named
                .iter()
                .flat_map(|to| [to.id.clone(), to.number.clone()]),
        );
        numbers.extend(task.recall(memory::LAST_ORDER).map(String::from));
        for id in &mut numbers {
            if let Some((order, _)) = id
                .rsplit_once('/')
                .filter(|(_, line)| line.parse::<u8>().is_ok())
            {
                *id = order.into();
            }
        }
        numbers.retain(|number| !number.is_empty());
        numbers.dedup();
        named.retain(Reference::points);
        Self { numbers, named }
    }
}

impl Tool for ListOrders {
    type Backend = Store;
    type Input = Listing;
    type Output = Vec<Order>;

    const NAME: &'static str = "orders.list";
    const ABOUT: &'static str =
        "The caller's recent orders, newest first, and older ones by number or name";
    const RISK: Risk = Risk::Read;
    const CALLERS: &'static [&'static str] = &["intent", "trade", "logistics", "after-sales"];

    async fn run(store: &Store, caller: &Caller<'_>, input: Listing) -> StoreResult<Vec<Order>> {
        if let Some(pass) = store.pass(caller).await? {
            return Ok(Vec::from_iter(
                store.reachable_order(caller, &pass.order_id).await?,
            ));
        }
        let mut orders = store
            .shop
            .recent_orders(caller.customer_id)
            .await
            .map_err(failure)?;
        if (orders.len() as i64) < RECENT_ORDERS {
            return Ok(orders);
        }
        for number in input.numbers.into_iter().take(MAX_OLDER) {
            if !orders
                .iter()
                .any(|order| order.id.eq_ignore_ascii_case(&number))
            {
                orders.extend(GetOrder::run(store, caller, number).await?);
            }
        }
        let mut missing = input.named;
        missing.retain(|to| purchases(store, caller, &orders).named(to).is_err());
        if let Some(shop) = store.built_in.as_ref().filter(|_| !missing.is_empty()) {
            let older = shop
                .older_orders(caller.customer_id)
                .await
                .map_err(failure)?;
            for to in missing {
                let found = match purchases(store, caller, &older).order(&to, |_| true) {
                    Pick::One(found) => vec![found],
                    Pick::Unclear(unclear) if unclear.missing.is_none() => unclear.found,
                    _ => Vec::new(),
                };
                orders.extend(
                    found
                        .iter()
                        .take(MAX_OLDER)
                        .map(|found| found.order.clone()),
                );
            }
        }
        orders.sort_by(|a, b| (b.placed_at, &b.id).cmp(&(a.placed_at, &a.id)));
        orders.dedup_by(|a, b| a.id == b.id);
        Ok(orders)
    }
}

fn purchases<'a>(store: &Store, caller: &Caller<'_>, orders: &'a [Order]) -> Purchases<'a> {
    Purchases {
        orders,
        now: caller.now.to_zoned_datetime(store.policy.time_zone.clone()),
        in_hand: String::new(),
        binds: false,
        listed: Vec::new(),
    }
}

pub struct GetOrder;

impl Tool for GetOrder {
    type Backend = Store;
    type Input = String;
    type Output = Option<Order>;

    const NAME: &'static str = "orders.get";
    const ABOUT: &'static str = "The caller's order with exactly this id";
    const RISK: Risk = Risk::Read;
    const CALLERS: &'static [&'static str] = &["logistics"];

    async fn run(store: &Store, caller: &Caller<'_>, id: String) -> StoreResult<Option<Order>> {
        store.reachable_order(caller, &id).await
    }
}
