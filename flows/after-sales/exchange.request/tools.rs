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
    type Input = String;
    type Output = Option<Product>;

    const NAME: &'static str = "tickets.replacements";
    const ABOUT: &'static str =
        "A product by its id, with the variants that an exchange could send";
    const RISK: Risk = Risk::Read;
    const CALLERS: &'static [&'static str] = &["after-sales"];

    async fn run(store: &Store, _: &Caller<'_>, id: String) -> StoreResult<Option<Product>> {
        Ok(store.shop.products(&[id]).await.map_err(failure)?.pop())
    }
}
