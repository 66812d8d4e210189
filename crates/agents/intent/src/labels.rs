//! The labels and marks that the code knows by name. `docs/examples.md` has them all.

pub use classifier::OUT_OF_SCOPE;
use protocol::bus::{Mark, Request};
pub use reader::intent_of;

pub const FIND: &str = "product.find";
pub const ASK: &str = "product.ask";
pub const COMPARE: &str = "product.compare";
pub const POLICY: &str = "policy.ask";
pub const CART_ADD: &str = "cart.add";
pub const CART_CHANGE: &str = "cart.change";
pub const CART_VIEW: &str = "cart.view";
pub const PLACE: &str = "order.place";
pub const VIEW: &str = "order.view";
pub const CHANGE: &str = "order.change";
pub const CANCEL: &str = "order.cancel";
pub const COUPON: &str = "coupon.ask";
pub const INVOICE: &str = "invoice.request";
pub const TRACK: &str = "shipment.track";
pub const RETURN: &str = "return.request";
pub const EXCHANGE: &str = "exchange.request";
pub const PROBLEM: &str = "problem.report";
pub const REFUND: &str = "refund.status";
pub const PRICE: &str = "price.protect";
pub const COMPLAINT: &str = "complaint";
pub const HUMAN: &str = "human.request";
pub const SMALLTALK: &str = "smalltalk";

pub const DANGER: &str = "problem.report/danger";
pub const LEGAL: &str = "complaint/legal";
pub const WITHDRAW: &str = "refund.status/withdraw";
/// "Let me think", which withdraws a proposal and only pauses a question.
pub const THINK: &str = "smalltalk/think";
pub const TERMS: &str = "policy.ask/terms";
pub const BUYING: &str = "policy.ask/buying";
pub const MORE: &str = "policy.ask/more";

pub const YES: &str = "reply/yes";
pub const NO: &str = "reply/no";
pub const HEDGE: &str = "reply/hedge";
pub const STOP: &str = "reply/stop";
pub const RESUME: &str = "reply/resume";
pub const FRAGMENT: &str = "reply/fragment";
pub const CORRECTION: &str = "reply/correction";
pub const NEGATION: &str = "reply/negation";
pub const WHY: &str = "reply/why";
pub const BACKGROUND: &str = "reply/background";

pub mod mark {
    pub const ITEM: &str = "item";
    pub const NOT: &str = "not";
    pub const OPTION: &str = "option";
    pub const COUNT: &str = "count";
    pub const ORDER: &str = "order";
    pub const ALL: &str = "all";
    pub const OTHER: &str = "other";
    pub const NUMBER: &str = "number";
    pub const CODE: &str = "code";
    pub const ADDRESS: &str = "address";
    pub const SOURCE: &str = "source";
    pub const PAYMENT: &str = "payment";
    pub const DATE: &str = "date";
    pub const MAX: &str = "max";
    pub const MIN: &str = "min";
    pub const PRICE: &str = "price";
    pub const NOTE: &str = "note";
    pub const STORY: &str = "story";
}

pub trait Labelled {
    fn intent(&self) -> &str;
    fn marked<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = &'a Mark>;

    fn has(&self, kinds: &[&str]) -> bool {
        kinds.iter().any(|kind| self.marked(kind).next().is_some())
    }

    /// Whether it says which order or product is meant.
    fn names_a_subject(&self) -> bool {
        self.has(&[mark::ITEM, mark::NOT, mark::ORDER, mark::OTHER])
    }
}

impl Labelled for Request {
    fn intent(&self) -> &str {
        intent_of(&self.label)
    }

    fn marked<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = &'a Mark> {
        self.marks.iter().filter(move |mark| mark.kind == kind)
    }
}

pub fn is_reply(label: &str) -> bool {
    label.starts_with("reply/")
}

/// Whether it asks the shop for something.
pub fn is_request(label: &str) -> bool {
    !is_reply(label) && !label.starts_with(SMALLTALK) && label != OUT_OF_SCOPE
}

/// Whether it is about products on sale, as against an order already placed.
pub fn is_shopping(intent: &str) -> bool {
    matches!(intent, FIND | ASK | COMPARE | CART_ADD | CART_CHANGE)
}

pub fn is_about_an_order(intent: &str) -> bool {
    is_request(intent)
        && !is_shopping(intent)
        && !matches!(intent, POLICY | CART_VIEW | PLACE | COUPON | HUMAN)
}

/// Whether its flow only tells something, so that a wrong guess costs the shopper no more than a question would.
pub fn only_reads(intent: &str) -> bool {
    matches!(
        intent,
        FIND | ASK | COMPARE | POLICY | CART_VIEW | VIEW | COUPON | TRACK | REFUND
    )
}
