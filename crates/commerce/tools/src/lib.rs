//! The shop's tools, and the words that its agents and flows share.

pub mod advisor;
pub mod cards;
mod connected;
pub mod guests;
pub mod memory;
pub mod orders;
pub mod products;
mod promises;
mod relay;
pub mod selection;
pub mod settings;
pub mod slots;
mod store;
pub mod tickets;
pub mod trade;
pub mod which;
pub mod wording;

pub use promises::PROMISES;
pub use relay::{SHOP_READS, SHOP_TRADE};
use service::tools::Registry;
pub use store::{Store, StoreResult, failure, policy};

type Register = fn(Registry<Store>) -> Registry<Store>;

flows::tools!();

/// Every tool that works on the [`Store`].
pub fn registry() -> Registry<Store> {
    let shared = trade::register(Registry::default())
        .with::<advisor::IsVip>()
        .with::<guests::ShowPass>()
        .with::<guests::AskForCode>()
        .with::<guests::TryCode>()
        .with::<orders::ListOrders>()
        .with::<orders::GetOrder>()
        .with::<tickets::ListTickets>()
        .with::<tickets::ListRefundMethods>()
        .with::<tickets::QuoteTicket>()
        .with::<tickets::OpenTicket>()
        .with::<tickets::OpenDeliveryTicket>();
    OF_FLOWS
        .iter()
        .fold(shared, |registry, register| register(registry))
}
