//! How the conversation, and what the classifier cannot know, bear on each label.

use crate::context::Context;
use crate::cues::{Cue, Cues};
use crate::labels::*;
use crate::vocabulary::{Naming, Thing};

/// How many times likelier than usual each label is.
pub fn odds<'a>(
    context: &'a Context,
    cues: &Cues,
    things: &[Thing],
    has_order_number: bool,
) -> impl Fn(&str) -> f32 + 'a {
    let is_a_question = cues.has(Cue::Question);
    let is_hypothetical = cues.has(Cue::Suppose) && is_a_question;
    let is_general = cues.has(Cue::General) && !cues.has(Cue::Points);
    let names_a_product = !things.is_empty();
    let names_a_model = things.iter().any(|thing| thing.naming == Naming::Name);
    let named = cues.actions().find(|&flow| !cues.refuses(flow));
    let has_no_subject = !names_a_product && !cues.has(Cue::Points) && !context.has_products;
    let has_no_shop_word = has_no_subject && named.is_none() && !cues.has(Cue::Order);
    let is_only_a_name = cues.only_name(things, &[]);
    let compares = cues.has(Cue::Compares) && things.len() + usize::from(context.has_products) > 1;
    let rules_one_out = cues.any(&[Cue::Excludes, Cue::Rejects]);
    let refused: Vec<_> = cues.refused().collect();
    let (active, topic) = (context.active(), context.topic());
    let is_shopping_now = topic.is_some_and(is_shopping);
    let is_after_sales = matches!(topic, Some(PROBLEM | COMPLAINT | RETURN | EXCHANGE));
    let is_waiting = active.is_some() || !context.offers().is_empty();
    move |label| {
        let intent = intent_of(label);
        let by_kind = match intent {
            // Whoever quotes an order's number is not browsing, chatting or asking in general.
            OUT_OF_SCOPE | SMALLTALK | BACKGROUND | FIND | ASK | COMPARE | CART_VIEW | PLACE
            | POLICY
                if has_order_number && !is_hypothetical =>
            {
                0.05
            }
            YES | NO | HEDGE if context.proposing().is_some() => 4.0,
            YES | NO if is_waiting => 2.0,
            HEDGE => 0.2,
            FRAGMENT if is_only_a_name => 1000.0,
            FRAGMENT | CORRECTION if is_waiting => 3.0,
            FRAGMENT if has_order_number => 0.15,
            FRAGMENT | CORRECTION if topic.is_some() => 1.5,
            FRAGMENT | CORRECTION => 0.4,
            STOP if active.is_some() => 3.0,
            RESUME if !context.situation.other_flows.is_empty() => 3.0,
            OUT_OF_SCOPE if names_a_product || context.question().is_some() => 0.3,
            OUT_OF_SCOPE if has_no_shop_word && !is_waiting => 2.5,
            COMPARE if compares => 12.0,
            ASK | COMPARE if has_no_subject => 0.4,
            POLICY if is_hypothetical => 5.0,
            POLICY if is_general && !names_a_product => 4.0,
            POLICY if names_a_product => 0.5,
            NEGATION if !refused.is_empty() => {
                if named.is_some() {
                    0.1
                } else {
                    4.0
                }
            }
            _ if !refused.is_empty() && named == Some(intent) => 5.0,
            _ if refused.contains(&intent) => 0.05,
            CART_ADD
                if named != Some(CART_ADD)
                    && (rules_one_out || is_after_sales && !names_a_model) =>
            {
                0.1
            }
            CART_ADD if named == Some(CART_ADD) && context.has_products && active.is_none() => 6.0,
            // "Make it blue" changes whatever is being talked about.
            CART_CHANGE if topic.is_some_and(is_about_an_order) && !names_a_product => 0.05,
            CART_ADD | ASK if names_a_model => 3.0,
            FIND if names_a_model && is_a_question => 0.3,

            FIND if label == REFINE && !context.has_products && topic != Some(FIND) => 0.6,
            _ if active == Some(intent) => 3.0,
            FIND if label == REFINE && !names_a_product => 3.0,
            FIND if label == REFINE => 2.0,
            ASK | COMPARE | CART_ADD if is_shopping_now => 2.0,
            CART_ADD if named == Some(CART_ADD) && names_a_product => 6.0,
            EXCHANGE if topic == Some(CART_ADD) && !context.has_orders => 0.1,
            CART_CHANGE if topic == Some(CART_ADD) && named == Some(EXCHANGE) => 50.0,
            CART_CHANGE | PLACE
                if matches!(topic, Some(CART_ADD | CART_VIEW | CART_CHANGE | COUPON)) =>
            {
                3.0
            }
            RETURN | EXCHANGE if is_after_sales => {
                if named == Some(intent) {
                    10.0
                } else {
                    2.0
                }
            }
            // "Where do I send it?" follows up the request just made.
            REFUND if is_after_sales && active.is_none() && !names_a_product => 3.0,
            TRACK if is_after_sales && !names_a_product && !has_order_number => 0.4,
            PRICE if topic == Some(FIND) && !names_a_product && !has_order_number => 0.3,
            EXPEDITE | PARCEL_PROBLEM if topic == Some(TRACK) => 1.5,
            _ if topic == Some(intent) => {
                if names_a_product {
                    1.5
                } else {
                    3.0
                }
            }
            _ => 1.0,
        };
        let is_out_of_place = is_shopping(intent) && context.has_orders && !context.has_products;
        by_kind
            * if is_out_of_place && intent != FIND {
                0.7
            } else {
                1.0
            }
    }
}
