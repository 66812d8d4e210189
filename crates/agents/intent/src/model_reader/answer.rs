//! A model's answer, and what of it can be believed.

use protocol::bus::{Mark, Reading, Request};
use schemars::JsonSchema;
use serde::Deserialize;

use super::View;
use crate::{examples::SCHEME, labels::*};

const MAX_REQUESTS: usize = 6;
/// Against a local reading this sure, a model is believed only if it names the local reader's second choice.
const LOCAL_HOLDS_ABOVE: f32 = 0.97;

#[derive(Deserialize, JsonSchema)]
pub struct Answer {
    #[schemars(length(max = 6))]
    r: Vec<Said>,
    #[serde(default)]
    pub angry: bool,
}

#[derive(Deserialize, JsonSchema)]
struct Said {
    l: String,
    #[serde(default)]
    m: Vec<Vec<String>>,
    #[serde(default)]
    why: String,
    #[serde(default)]
    from: String,
    #[serde(default)]
    q: String,
}

impl Answer {
    /// `None` if any label is unknown, or contradicts a local reading that is beyond doubt.
    pub fn checked(self, view: &View, local: &Reading) -> Option<Vec<Request>> {
        let is_known = |said: &Said| {
            let mut labels = SCHEME.labels.iter();
            labels.any(|it| *it == said.l || intent_of(it) == said.l)
                || view.own_flows.contains_key(&said.l)
        };
        if !(1..=MAX_REQUESTS).contains(&self.r.len()) || !self.r.iter().all(is_known) {
            return None;
        }
        if let [sure] = &local.requests[..]
            && sure.confidence > LOCAL_HOLDS_ABOVE
            && only_reads(sure.intent())
            && !self
                .r
                .iter()
                .any(|said| only_reads(intent_of(&said.l)) || is_reply(&said.l))
        {
            return None;
        }
        // A yes from a model can do nothing, so it must not displace an errand.
        if self.r.iter().all(|said| said.l == YES)
            && local.requests.iter().all(|it| is_request(&it.label))
        {
            return None;
        }
        let parts = parts(view.message, &self.r);
        let requests = self.r.iter().zip(parts).map(|(said, part)| {
            let marks = said.m.iter().flat_map(|mark| checked(mark, view, local));
            let asks =
                matches!(intent_of(&said.l), FIND | ASK | COMPARE | POLICY) && !said.q.is_empty();
            Request {
                label: said.l.clone(),
                words: if asks { &said.q } else { part }.into(),
                marks: marks.collect(),
                reason: SCHEME
                    .reasons
                    .iter()
                    .find(|it| **it == said.why)
                    .cloned()
                    .unwrap_or_default(),
                confidence: 1.0,
                rival: String::new(),
            }
        });
        Some(requests.collect())
    }
}

/// Each request's words. Where the model's cuts cannot be found, each has the whole message.
fn parts<'a>(message: &'a str, requests: &[Said]) -> Vec<&'a str> {
    let mut starts = vec![0];
    for said in &requests[1..] {
        let after = starts[starts.len() - 1];
        match message[after..].find(&said.from).filter(|at| *at > 0) {
            Some(at) => starts.push(after + at),
            None => return vec![message; requests.len()],
        }
    }
    starts.push(message.len());
    starts
        .array_windows()
        .map(|[start, end]| message[*start..*end].trim())
        .collect()
}

/// A handle must be in the scene, and a value in the shopper's words or among the options shown.
fn checked(said: &[String], view: &View, local: &Reading) -> Vec<Mark> {
    let ([kind, words] | [kind, words, _]) = said else {
        return Vec::new();
    };
    // The model saw only a stand-in for an address.
    if kind == mark::ADDRESS {
        let found = local
            .requests
            .iter()
            .flat_map(|it| it.marked(mark::ADDRESS));
        return found.cloned().collect();
    }
    let handle = said.get(2).unwrap_or(words);
    let id = view.id_of(kind, handle);
    let is_backed = match kind.as_str() {
        mark::ALL | mark::OTHER | mark::SOURCE => true,
        mark::OPTION => view.was_said(words) || view.has_option(words),
        mark::COUNT | mark::MAX | mark::MIN | mark::PRICE => {
            view.was_said(words) || view.was_counted(words)
        }
        _ => view.was_said(words),
    };
    let mark = Mark {
        kind: kind.clone(),
        words: words.clone(),
        id: id.clone().unwrap_or_default(),
    };
    let is_kept = SCHEME.marks.contains(kind) && !words.is_empty() && (id.is_some() || is_backed);
    Vec::from_iter(is_kept.then_some(mark))
}
