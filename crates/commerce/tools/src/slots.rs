//! The slots that more than one agent knows. Values are text.

use service::Task;

/// The finer kind of the intent, such as `address` for `order.change`.
pub const DETAIL: &str = "detail";
/// Why an item is unwanted, such as `defect` or `size`.
pub const REASON: &str = "reason";
/// An order id, as typed.
pub const ORDER: &str = "order";
/// The order that a correction turned away from.
pub const NOT_ORDER: &str = "not_order";
/// The number of an order's line.
pub const LINE: &str = "line";
/// A product id, from a link or a tap.
pub const PRODUCT: &str = "product";
pub const VARIANT: &str = "variant";
/// A product noun as typed, even of something that the shop does not sell.
pub const THING: &str = "thing";
pub const NOT_THING: &str = "not_thing";
/// A number from 1, `last`, `newest` or `oldest`.
pub const POSITION: &str = "position";
/// Set when the message says "it" or "this one".
pub const POINTS: &str = "points";
/// Set when the message says "not that one".
pub const REJECTS: &str = "rejects";
/// YYYY-MM-DD, as in "yesterday's order".
pub const PAST_DATE: &str = "past_date";
/// YYYY-MM-DD, today or later.
pub const DATE: &str = "date";
pub const QUANTITY: &str = "quantity";
/// Decimal major units.
pub const BUDGET_MIN: &str = "budget_min";
pub const BUDGET_MAX: &str = "budget_max";
/// Beside a search, the clauses that say what the shopper does not want, as typed.
pub const UNWANTED: &str = "unwanted";
/// The clauses around a request that ask for nothing, as typed, one to a line.
pub const BACKGROUND: &str = "background";
/// Beside a question about the rules, the kind of errand that it follows: `return`, `exchange` or `repair`.
pub const ERRAND: &str = "errand";

/// The message without its background, if it has any.
pub fn core(task: &Task) -> Option<String> {
    let clauses = task.slot(BACKGROUND)?.lines();
    let core = clauses.fold(task.text.clone(), |text, clause| {
        text.replacen(clause, "", 1)
    });
    (core != task.text).then_some(core)
}
