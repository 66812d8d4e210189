//! What a shop holds of a customer beside their conversations: where it is, how long it stays, and its erasure.

mod erase;
mod holdings;
mod retention;

pub use self::{erase::erase, holdings::HOLDINGS, retention::sweep};

/// How the random id starts that an erased customer's financial records are filed under.
const ALIAS_PREFIX: &str = "erased:";
