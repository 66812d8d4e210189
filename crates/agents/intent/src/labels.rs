//! The labels that the code knows by name, and how intents relate.

/// The classifier's heads.
pub const LABEL: usize = 0;
pub const REASON: usize = 1;
pub const MOOD: usize = 2;

pub use classifier::OUT_OF_SCOPE;

pub const FIND: &str = "product.find";
pub const ASK: &str = "product.ask";
pub const COMPARE: &str = "product.compare";
pub const POLICY: &str = "policy.ask";
pub const CART_ADD: &str = "cart.add";
pub const CART_CHANGE: &str = "cart.change";
pub const CART_VIEW: &str = "cart.view";
pub const PLACE: &str = "order.place";
pub const PAY: &str = "order.pay";
pub const VIEW: &str = "order.view";
pub const CHANGE: &str = "order.change";
pub const CANCEL: &str = "order.cancel";
pub const COUPON: &str = "coupon.ask";
pub const INVOICE: &str = "invoice.request";
pub const TRACK: &str = "shipment.track";
pub const EXPEDITE: &str = "shipment.expedite";
pub const PARCEL_PROBLEM: &str = "shipment.problem";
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
/// A question on what an errand costs, takes or leads to.
pub const TERMS: &str = "policy.ask/terms";
/// A question on delivery or payment.
pub const BUYING: &str = "policy.ask/buying";
pub const REFINE: &str = "product.find/refine";

pub const YES: &str = "reply/yes";
pub const NO: &str = "reply/no";
pub const HEDGE: &str = "reply/hedge";
pub const STOP: &str = "reply/stop";
pub const RESUME: &str = "reply/resume";
pub const FRAGMENT: &str = "reply/fragment";
pub const CORRECTION: &str = "reply/correction";
pub const NEGATION: &str = "reply/negation";
pub const BACKGROUND: &str = "reply/background";

/// A label without its detail. Each kind of reply stands alone, as they mean different things.
pub fn intent_of(label: &str) -> &str {
    match label.split_once('/') {
        Some((intent, _)) if intent != "reply" => intent,
        _ => label,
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

/// Whether `cause`, said beside `request`, is usually its explanation and no request of its own.
pub fn explains(cause: &str, request: &str) -> bool {
    match cause {
        COMPLAINT => true,
        PROBLEM => matches!(
            request,
            RETURN | EXCHANGE | REFUND | HUMAN | POLICY | CHANGE | CANCEL
        ),
        TRACK => matches!(
            request,
            EXPEDITE | PARCEL_PROBLEM | CANCEL | CHANGE | REFUND | RETURN | EXCHANGE | HUMAN
        ),
        PARCEL_PROBLEM => matches!(request, EXPEDITE | CANCEL | RETURN | REFUND | HUMAN),
        RETURN => matches!(request, REFUND | PRICE | EXCHANGE | CANCEL),
        CANCEL => request == REFUND,
        CHANGE => matches!(request, CANCEL | EXCHANGE | INVOICE),
        VIEW => is_about_an_order(request),
        ASK => matches!(
            request,
            FIND | COMPARE | EXCHANGE | RETURN | PRICE | PROBLEM | CART_ADD
        ),
        FIND => matches!(request, COMPARE | CART_ADD),
        COUPON => request == PRICE,
        PAY => matches!(request, CHANGE | COUPON | REFUND),
        EXPEDITE => matches!(request, CANCEL | REFUND | INVOICE),
        _ => false,
    }
}
