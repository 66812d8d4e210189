//! The slots that more than one agent knows. Values are text, and a slot with several has one to a line.
//!
//! A flow keeps a slot until a later message, a tap or its agent replaces it.

use serde::{Deserialize, Serialize};
use service::Task;

/// The finer kind of the intent, such as `address` for `order.change`.
pub const DETAIL: &str = "detail";
/// The [`DETAIL`] with which a search that found nothing goes to the documents, and comes back if they have nothing either.
pub const UNSOLD: &str = "unsold";
/// Why an item is unwanted, such as `defect` or `size`.
pub const REASON: &str = "reason";
/// An order's id, or its number as typed.
pub const ORDER: &str = "order";
/// Other words that tell the order apart: "last", "yesterday", "Ohio", "unpaid".
pub const WHICH_ORDER: &str = "which_order";
/// The variant's id of a line of the cart.
pub const LINE: &str = "line";
/// A product id, from a link or a tap.
pub const PRODUCT: &str = "product";
pub const VARIANT: &str = "variant";
/// The [`Mention`]s of what the request is about, as JSON.
pub const ITEMS: &str = "items";
/// Likewise for what is spared, or not meant.
pub const NOT_ITEMS: &str = "not_items";
/// The options wanted, unless several items each have their own: "blue", "a size up", "cheapest".
pub const WANTED: &str = "wanted";
/// Likewise the count: "two", "one more".
pub const HOW_MANY: &str = "how_many";
/// Set by "all", "both" or "the whole order".
pub const ALL: &str = "all";
/// Set when the message turns from the thing in hand: "the other one", "something else".
pub const OTHER: &str = "other";
/// Set when an answer to a proposal adds to it, and replaces nothing: "and the rug too".
pub const ADDS: &str = "adds";
/// A ticket's or a parcel's number.
pub const NUMBER: &str = "number";
/// A coupon's code.
pub const CODE: &str = "code";
/// A new address, or parts of one.
pub const ADDRESS: &str = "address";
/// Words for the record to take an address from, or that order's id.
pub const ADDRESS_OF: &str = "address_of";
/// Words for a way to pay, or a saved method's id.
pub const PAYMENT: &str = "payment";
/// The text of a note.
pub const NOTE: &str = "note_text";
/// YYYY-MM-DD, today or later.
pub const DATE: &str = "date";
/// Decimal major units.
pub const BUDGET_MIN: &str = "budget_min";
pub const BUDGET_MAX: &str = "budget_max";
/// The clauses of a search or a question that name products which are not wanted.
pub const BACKGROUND: &str = "background";
/// Words for the day or time that is wanted.
pub const WHEN: &str = "when";
/// On a question that is put to the documents in case they answer it: the intent to report if they do not.
pub const LAST_RESORT: &str = "last_resort";
/// Beside a question about the rules, the kind of errand that it follows: `return`, `exchange` or `repair`.
pub const ERRAND: &str = "errand";

/// A product or a purchase, as the shopper spoke of it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Mention {
    /// Such as "red kettle" or "second one".
    pub words: String,
    /// From a reader that could see it: a product's id, or an order's id and a line's number as `ORDER/LINE`.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub id: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub wanted: Vec<String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub how_many: String,
}

/// The mentions in the slot [`ITEMS`] or [`NOT_ITEMS`].
pub fn mentions(task: &Task, slot: &str) -> Vec<Mention> {
    let json = task.slot(slot).unwrap_or_default();
    serde_json::from_str(json).unwrap_or_default()
}

/// The message without its background, if it has any.
pub fn core(task: &Task) -> Option<String> {
    let clauses = task.slot(BACKGROUND)?.lines();
    let core = clauses.fold(task.text.clone(), |text, clause| {
        text.replacen(clause, "", 1)
    });
    (core != task.text).then_some(core)
}
