//! What an exchange could send.

use service::tools::{Caller, Registry, Risk, Tool};
use shop::Product;

use crate::{Store, StoreResult, failure};

pub fn register(registry: Registry<Store>) -> Registry<Store> {
    registry.with::<ListReplacements>()
}

pub struct ListReplacements;

impl Tool for ListReplacements {
    type Backend = Store;
    type Input = Vec<String>;
    type Output = Vec<Product>;

    const NAME: &'static str = "tickets.replacements";
    const ABOUT: &'static str =
        "Products by their ids, with the variants that an exchange could send";
    const RISK: Risk = Risk::Read;
    const CALLERS: &'static [&'static str] = &["after-sales"];

    async fn run(store: &Store, _: &Caller<'_>, ids: Vec<String>) -> StoreResult<Vec<Product>> {
        store.shop.products(&ids).await.map_err(failure)
    }
}
