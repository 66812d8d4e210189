//! Why the shopper is unhappy with an item. It decides which right applies, and who pays the postage.

use classifier::Reading;

use crate::labels::{EXCHANGE, LABEL, REASON, RETURN};
use crate::pattern;

const UNSTATED_ABOVE: f32 = 0.55;
const SURE_ABOVE: f32 = 0.8;

/// Whether it asks for a remedy, and the encoder might give another reason.
pub fn is_in_doubt(reading: &Reading) -> bool {
    matches!(reading.head(LABEL).top().0, RETURN | EXCHANGE)
        && reading.head(REASON).top().1 < SURE_ABOVE
}

/// A report of a problem states its reason even in words that the reason head does not know.
pub fn stated(plain: &str, reading: &Reading) -> Option<String> {
    // To n-grams, "not faulty" is much like "faulty", and a fault that nobody claimed must not reach a ticket.
    let denies_a_fault = pattern!(
        r"没(?:有|啥|什么)?(?:毛病|坏|故障|质量问题)|不是(?:质量问题|坏)|质量(?:没|没有|没啥)问题|(?:not|n'?t|nothing(?: is|'s)?) (?:even |actually |really )?(?:faulty|defective|broken|damaged)|nothing(?: is|'s)? wrong with|\bno (?:fault|defect)s?\b"
    );
    let asks = pattern!(r"有没有|是不是");
    if denies_a_fault.is_match(plain) && !asks.is_match(plain) {
        return Some("changed_mind".into());
    }
    let reasons = reading.head(REASON);
    let stated = reasons.iter().filter(|(reason, _)| !reason.is_empty());
    let likeliest = stated
        .max_by(|a, b| a.1.total_cmp(&b.1))
        .map(|(reason, _)| reason);
    let implied = match reading.head(LABEL).top().0 {
        "problem.report/broken" => Some("defect"),
        "problem.report/wrong" => Some("wrong_item"),
        "problem.report/missing" => Some("missing"),
        _ => None,
    };
    likeliest
        .filter(|_| reasons.probability("") < UNSTATED_ABOVE)
        .or(implied)
        .map(String::from)
}
