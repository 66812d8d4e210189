//! The local reader: a tuned encoder that cuts a message into requests, labels each, and marks the words that matter.
//!
//! It knows no shop. An application brings weights that were trained on its own [`Scheme`] and examples.

mod folded;
mod head;
mod marks;
mod tags;

use std::{ops::Range, sync::Arc};

use encoder::{Encoder, LoadError, Settings, Token, Tuned, Tuning, mean_row};
use protocol::bus::{Reading, Request, reading};
use serde::Deserialize;

use crate::{
    folded::Folded,
    head::{Head, best, softmax},
};

/// The rest of a longer message belongs, unread, to its last request.
const MAX_TOKENS: usize = 254;
const WIDTH: usize = 384;
/// A request that is cut in two does more harm than two that are read as one.
const BEGINS_ABOVE: f32 = 0.7;
/// A second reading that is less likely than this is not worth offering.
const RIVAL_ABOVE: f32 = 0.12;

/// What a reader is told, and what it can say.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct Scheme {
    pub labels: Vec<String>,
    pub reasons: Vec<String>,
    pub marks: Vec<String>,
    pub acts: Vec<String>,
    pub flows: Vec<String>,
}

impl Scheme {
    /// The one that these weights were trained on.
    pub fn of(tuning: &Tuning) -> Result<Self, LoadError> {
        serde_json::from_str(tuning.note("scheme"))
            .map_err(|error| LoadError::Unsupported(format!("the reader's scheme: {error}")))
    }
}

/// What was said last, in the scheme's words. One that it lacks counts as its first.
#[derive(Clone, Copy, Debug, Default)]
pub struct Prompted<'a> {
    pub act: &'a str,
    pub flow: &'a str,
}

/// A label without its detail. Each kind of reply stands alone, as they mean different things.
pub fn intent_of(label: &str) -> &str {
    match label.split_once('/') {
        Some((intent, _)) if intent != "reply" => intent,
        _ => label,
    }
}

/// Takes the likeliest intent, and then its likeliest detail.
pub fn labelled<'a>(labels: impl Iterator<Item = (&'a str, f32)>) -> Request {
    // Each intent's probability, with its likeliest label and that one's.
    let mut intents: Vec<(f32, &str, f32)> = Vec::new();
    for (label, share) in labels {
        let intent = intent_of(label);
        match intents.iter_mut().rfind(|it| intent_of(it.1) == intent) {
            Some(known) if share > known.2 => *known = (known.0 + share, label, share),
            Some(known) => known.0 += share,
            None => intents.push((share, label, share)),
        }
    }
    intents.sort_by(|a, b| b.0.total_cmp(&a.0));
    let (confidence, label, _) = intents.first().copied().unwrap_or_default();
    let rival = intents.get(1).filter(|rival| rival.0 > RIVAL_ABOVE);
    Request {
        label: label.into(),
        confidence,
        rival: rival.map_or("", |rival| rival.1).into(),
        ..Request::default()
    }
}

pub struct Reader {
    tuned: Tuned,
    scheme: Scheme,
    acts: Vec<f32>,
    flows: Vec<f32>,
    label: Head,
    reason: Head,
    angry: Head,
    begins: Head,
    tag: Head,
}

impl Reader {
    /// Waits for the model, however long the network is down. The `encoder` setting may name
    /// another model for search, and then the default one is fetched as well.
    pub async fn load(tuning: Tuning, settings: &Settings) -> Result<Arc<Self>, LoadError> {
        let unready = |error: encoder::Error| LoadError::Setting(error.to_string());
        let mut model = Encoder::shared(settings).eventually_ready().await;
        if !settings.is_off() && !model.as_ref().is_ok_and(|model| tuning.fits(model)) {
            tracing::info!("the reader needs the default encoder, beside the one for search");
            let default = Settings {
                encoder: encoder::DEFAULT_MODEL.into(),
                encoder_sha256: None,
                ..settings.clone()
            };
            model = Encoder::start(default).eventually_ready().await;
        }
        let scheme = Scheme::of(&tuning)?;
        let head = |name, outputs| Head::read(&tuning, name, outputs);
        Ok(Arc::new(Self {
            acts: tuning.read("acts", &[scheme.acts.len(), WIDTH])?,
            flows: tuning.read("flows", &[scheme.flows.len(), WIDTH])?,
            label: head("label", scheme.labels.len())?,
            reason: head("reason", scheme.reasons.len())?,
            angry: head("angry", 1)?,
            begins: head("begins", 1)?,
            tag: head("tag", 1 + 2 * scheme.marks.len())?,
            scheme,
            tuned: Tuned::start(model.map_err(unready)?, tuning, settings.encoder_threads).await?,
        }))
    }

    /// Fails only when the encoder is too busy.
    pub async fn read(&self, typed: &str, after: Prompted<'_>) -> Result<Reading, encoder::Error> {
        let folded = Folded::of(typed);
        let (tokens, states) = self.states(&folded, after).await?;
        let rows: Vec<&[f32]> = states.chunks_exact(WIDTH).collect();
        let start_of = |token: usize| match tokens.get(token) {
            _ if token == 0 => 0,
            Some(token) => folded.in_typed(token.bytes.start),
            None => typed.len(),
        };
        let request = |run: Range<usize>| {
            let mean = mean_row(&states[run.start * WIDTH..run.end * WIDTH], WIDTH);
            let labels = self.scheme.labels.iter().map(String::as_str);
            let tags = tags::likeliest(rows[run.clone()].iter().map(|row| self.tag.scores(row)));
            let tagged = tokens[run.clone()].iter().zip(tags);
            let tagged = tagged.map(|(token, tag)| (folded.range_in_typed(&token.bytes), tag));
            Request {
                words: typed[start_of(run.start)..start_of(run.end)].trim().into(),
                marks: marks::of(typed, tagged, &self.scheme.marks),
                reason: self.scheme.reasons[best(&self.reason.scores(&mean))].clone(),
                ..labelled(labels.zip(softmax(self.label.scores(&mean))))
            }
        };
        Ok(Reading {
            requests: self.runs(&rows).into_iter().map(request).collect(),
            angry: !rows.is_empty() && self.angry.scores(&mean_row(&states, WIDTH))[0] > 0.0,
            reader: reading::Reader::Encoder.into(),
        })
    }

    /// Each label's score for the whole text, to hold this forward pass to the one that trained it.
    pub async fn scores(
        &self,
        text: &str,
        after: Prompted<'_>,
    ) -> Result<Vec<f32>, encoder::Error> {
        let (_, states) = self.states(&Folded::of(text), after).await?;
        Ok(self.label.scores(&mean_row(&states, WIDTH)))
    }

    async fn states(
        &self,
        folded: &Folded,
        after: Prompted<'_>,
    ) -> Result<(Vec<Token>, Vec<f32>), encoder::Error> {
        let mut tokens = self.tuned.tokens(&folded.text);
        tokens.truncate(MAX_TOKENS);
        let row = |names: &[String], name| {
            WIDTH * names.iter().position(|it| it == name).unwrap_or_default()
        };
        let act = &self.acts[row(&self.scheme.acts, after.act)..][..WIDTH];
        let flow = &self.flows[row(&self.scheme.flows, after.flow)..];
        let added = act.iter().zip(flow).map(|(act, flow)| act + flow).collect();
        let states = self.tuned.states(&tokens, added).await?;
        Ok((tokens, states))
    }

    /// The tokens of each request. Of neighbours that may each begin one, the first does.
    fn runs(&self, rows: &[&[f32]]) -> Vec<Range<usize>> {
        let mut runs: Vec<Range<usize>> = Vec::new();
        for (at, row) in rows.iter().enumerate() {
            match runs.last_mut() {
                Some(run)
                    if run.len() < 2 && at > 1 || self.begins.scores(row)[0] < BEGINS_ABOVE =>
                {
                    run.end += 1
                }
                _ => runs.push(at..at + 1),
            }
        }
        runs
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_intent_is_as_likely_as_its_details_together() {
        let labels = [
            ("pay", 0.4),
            ("cart/add", 0.2),
            ("cart/view", 0.3),
            ("reply/no", 0.1),
        ];
        let request = labelled(labels.into_iter());
        assert_eq!(
            (&*request.label, request.confidence, &*request.rival),
            ("cart/view", 0.5, "pay")
        );
    }
}
