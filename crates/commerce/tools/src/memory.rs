//! The fields of a session's memory. The orchestrator's `memory.toml` says who reads and writes each.

/// The ids of the products last shown, as a JSON list.
pub const SHOWN: &str = "shown";
/// The id of the product last talked about.
pub const FOCUS: &str = "focus";
/// The ids of the orders last listed, as a JSON list.
pub const SHOWN_ORDERS: &str = "shown_orders";
/// The id of the order last talked about.
pub const LAST_ORDER: &str = "last_order";
/// The needs and limits of the last search.
pub const SEARCH: &str = "search";
/// The ids of products that the shopper was unhappy with, as a JSON list.
pub const AVOID: &str = "avoid";
/// The last refund talked about, as it was shown.
pub const REFUND_AMOUNT: &str = "refund_amount";
/// The fault last reported and what it was in, as JSON.
pub const FAULT: &str = "fault";
/// The ids of photos that no ticket has taken yet, as a JSON list.
pub const PHOTOS: &str = "photos";
/// The shopper's last five messages, as a JSON list.
pub const MESSAGES: &str = "messages";
/// The start of the last five replies, likewise.
pub const REPLIES: &str = "replies";
/// The version of the knowledge base that the session is on.
pub const KNOWLEDGE_VERSION: &str = "knowledge_version";
