//! Whether a message shows that the reply before it fell short.

use protocol::bus::TurnRecord;
use protocol::v1::Reply;
use text::{normalize, stem};

pub const REPHRASED: &str = "rephrased";
pub const ASKED_AGAIN: &str = "asked_again";
pub const FOLLOW_UP: &str = "follow_up";

const CUES: &str = include_str!("cues.txt");
const SAME_ABOVE: f32 = 0.85;
const ALIKE_ABOVE: f32 = 0.45;
/// A later message is a new visit, and no comment on the reply.
const MAX_PAUSE_MILLIS: i64 = 10 * 60 * 1000;
const SMALLTALK: &str = "smalltalk";
const OUT_OF_SCOPE: &str = "out_of_scope";

/// A message and the reply to it.
struct Exchange<'a> {
    words: String,
    terms: Vec<String>,
    intent: &'a str,
    reply: &'a Reply,
}

/// The reason to review `earlier`, if `later` gives one. When `later` came `mid_flow` it is an answer
/// to a question, and naturally repeats words of the request.
pub fn judge(earlier: &TurnRecord, later: &TurnRecord, mid_flow: bool) -> Option<&'static str> {
    if later.started_at != earlier.started_at || later.at - earlier.at > MAX_PAUSE_MILLIS {
        return None;
    }
    let (first, second) = (Exchange::of(earlier)?, Exchange::of(later)?);
    let alike = likeness(&first.terms, &second.terms);
    let same_intent = first.intent == second.intent;
    let same_subject = subject(first.reply) == subject(second.reply);
    let was_not_understood = matches!(&*earlier.chat, "unclear" | "clarify");
    // Saying "add one more" or "show me others" twice asks for two things.
    let got_further = same_intent
        && first.reply.text != second.reply.text
        && (!same_subject || second.reply.cart.is_some());

    if has_cue(REPHRASED, &second.words) {
        Some(REPHRASED)
    } else if second.intent == SMALLTALK || got_further {
        None
    } else if alike >= SAME_ABOVE
        && (!mid_flow || first.words == second.words && first.reply.text == second.reply.text)
    {
        Some(ASKED_AGAIN)
    } else if mid_flow {
        None
    } else if was_not_understood
        || first.intent == OUT_OF_SCOPE && !same_intent && alike > 0.0
        || alike >= ALIKE_ABOVE && (!same_intent || first.reply.text == second.reply.text)
    {
        Some(REPHRASED)
    } else {
        let presses_on = alike >= ALIKE_ABOVE || has_cue(FOLLOW_UP, &second.words);
        let was_answered = !first.reply.agents.is_empty();
        (was_answered && presses_on && (same_intent || subject(second.reply).is_empty()))
            .then_some(FOLLOW_UP)
    }
}

impl<'a> Exchange<'a> {
    /// None for a tap or a photo.
    fn of(record: &'a TurnRecord) -> Option<Self> {
        let (words, reply) = (
            normalize(&record.request.as_ref()?.text),
            record.reply.as_ref()?,
        );
        let mut terms = text::terms(&words);
        let filler: Vec<_> = section("filler")
            .flat_map(str::split_whitespace)
            .map(stem)
            .collect();
        terms.retain(|term| !filler.iter().any(|word| word == term));
        let intent = reply.intents.first()?;
        (!words.is_empty()).then_some(Self {
            words,
            terms,
            intent,
            reply,
        })
    }
}

/// The orders and products that a reply is about.
fn subject(reply: &Reply) -> Vec<&str> {
    let orders = reply.orders.iter().map(|order| order.id.as_str());
    orders
        .chain(reply.products.iter().map(|product| product.id.as_str()))
        .collect()
}

/// Dice's coefficient, from 0 to 1.
fn likeness(first: &[String], second: &[String]) -> f32 {
    let shared = first
        .iter()
        .filter(|term| second.binary_search(term).is_ok());
    2.0 * shared.count() as f32 / (first.len() + second.len()).max(1) as f32
}

fn section(name: &str) -> impl Iterator<Item = &'static str> {
    let from_heading = CUES
        .lines()
        .skip_while(move |line| line.trim_matches(['[', ']']) != name);
    from_heading
        .skip(1)
        .take_while(|line| !line.starts_with('['))
}

fn has_cue(reason: &str, words: &str) -> bool {
    let is_letter = |c: char| c.is_ascii_alphabetic();
    let stands_alone = |(at, cue): (usize, &str)| {
        !cue.is_ascii()
            || !words[..at].ends_with(is_letter) && !words[at + cue.len()..].starts_with(is_letter)
    };
    section(reason)
        .flat_map(|line| line.split('|'))
        .any(|cue| words.match_indices(cue).any(stands_alone))
}

#[cfg(test)]
mod tests {
    use protocol::v1::{OrderCard, SendRequest};

    use super::*;

    /// From `words | intent | the order that the reply is about | the reply`.
    fn turn(line: &str) -> TurnRecord {
        let [words, intent, order, reply] = line.split('|').map(str::trim).collect::<Vec<_>>()[..]
        else {
            panic!("{line}")
        };
        let orders = order.split_whitespace().map(|id| OrderCard {
            id: id.into(),
            ..Default::default()
        });
        TurnRecord {
            request: Some(SendRequest {
                text: words.into(),
                ..Default::default()
            }),
            reply: Some(Reply {
                text: reply.into(),
                intents: vec![intent.into()],
                agents: Vec::from_iter(intent.contains('.').then(|| "agent".into())),
                orders: orders.collect(),
                ..Default::default()
            }),
            chat: if reply == "unclear" {
                reply.into()
            } else {
                String::new()
            },
            ..Default::default()
        }
    }

    #[test]
    #[rustfmt::skip]
    fn a_message_judges_the_reply_before_it() {
        let cases = [
            ("where is my keyboard | shipment.track | 1 | a", "Where is my keyboard?? | shipment.track | 1 | a", Some(ASKED_AGAIN)),
            ("键盘到哪了 | shipment.track | 1 | a", "我的键盘到哪了 | shipment.track | 1 | a", Some(ASKED_AGAIN)),
            ("stop the bag | order.view | 1 | a", "no, I mean cancel it | order.cancel | 1 | b", Some(REPHRASED)),
            ("运费险 | order.view | | a", "我是问退货运费谁出 | policy.ask | | b", Some(REPHRASED)),
            ("wher parsel | out_of_scope | | unclear", "track my order | shipment.track | 1 | b", Some(REPHRASED)),
            ("can I return shoes | policy.ask | | a", "but who pays the postage | policy.ask | | b", Some(FOLLOW_UP)),
            ("键盘发货了吗 | shipment.track | 1 | a", "到底哪天送到 | shipment.track | 1 | b", Some(FOLLOW_UP)),
            ("where is my keyboard | shipment.track | 1 | a", "where is my laptop | shipment.track | 2 | b", None),
            ("show me others | product.find | 1 | a", "show me others | product.find | 2 | b", None),
            ("where is my keyboard | shipment.track | 1 | a", "I need an invoice | invoice.request | 1 | b", None),
            ("wher parsel | out_of_scope | | unclear", "bye | smalltalk | | b", None),
            ("hello | smalltalk | | a", "the taxi meant delay, track it | shipment.track | 1 | b", None),
        ];
        for (earlier, later, expected) in cases {
            assert_eq!(judge(&turn(earlier), &turn(later), false), expected, "{later}");
        }
    }

    #[test]
    fn an_answer_to_a_question_and_a_later_visit_judge_nothing() {
        let earlier = turn("return the blue shirt | return.request | | which one?");
        assert_eq!(
            judge(
                &earlier,
                &turn("the blue shirt | return.request | | why?"),
                true
            ),
            None
        );
        let next_day = TurnRecord {
            at: 86_400_000,
            ..earlier.clone()
        };
        assert_eq!(judge(&earlier, &next_day, false), None);
    }
}
