//! A stretch of a message, and what the classifier makes of it.

use std::time::Instant;

use classifier::{Classifier, Distribution, Reading};

use crate::context::Context;
use crate::cues::{Cue, Cues};
use crate::labels::{self, DANGER, LABEL, LEGAL, MOOD, intent_of};
use crate::meanings::Meanings;
use crate::plain::Plain;
use crate::vocabulary::{ProductWords, Thing};
use crate::{priors, reason};

/// The n-grams answer alone when only the kind of an intent is in doubt.
const SURE_OF_INTENT: f32 = 0.85;
/// Or when it is this likely, and so many times likelier than the next.
const CLEAR_LEAD: (f32, f32) = (0.7, 5.0);
/// The same beside an order's number, which rules out most of what the n-grams confuse.
const CLEAR_LEAD_ON_AN_ORDER: (f32, f32) = (0.5, 3.0);
/// "Quick one" or 麻烦问一下 has no more words than this.
const FILLER_WORDS: usize = 5;
const NEGATED_ABOVE: f32 = 0.5;
const ANGRY_ABOVE: f32 = 0.6;
/// Missing a danger costs far more than fetching a person for nothing.
const ALARMING_ABOVE: f32 = 0.45;
/// With a word of danger or law in it, a clause needs only to be this likely a grievance.
const GRIEVANCE_ABOVE: f32 = 0.3;

#[derive(Clone, Debug)]
pub struct Clause {
    pub typed: String,
    pub plain: Plain,
    pub cues: Cues,
    pub things: Vec<Thing>,
    pub reading: Reading,
    /// The likeliest intent, or kind of reply.
    pub intent: String,
    pub confidence: f32,
    /// Why an item is unwanted, if it says.
    pub reason: Option<String>,
}

#[derive(Clone, Copy)]
pub struct Reader<'a> {
    pub classifier: &'a Classifier,
    pub meanings: &'a Meanings,
    pub vocabulary: &'a ProductWords,
    pub context: &'a Context<'a>,
    /// After this the n-grams answer alone, which is better than a timeout.
    pub encodes_until: Instant,
}

impl Reader<'_> {
    /// The cascade. The conversation counts before the n-grams are asked whether they are sure.
    pub async fn read(&self, typed: &str) -> Clause {
        self.cascade(typed, false).await
    }

    /// Reads a part of a message that has been read as a whole, so that its filler is not worth encoding.
    pub async fn read_part(&self, typed: &str) -> Clause {
        self.cascade(typed, true).await
    }

    async fn cascade(&self, typed: &str, is_a_part: bool) -> Clause {
        let plain = Plain::of(typed);
        let (cues, things) = (Cues::of(&plain.text), self.vocabulary.things(&plain.text));
        let odds = priors::odds(self.context, &cues, &things, plain.order.is_some());
        let weighed = |mut reading: Reading| {
            reading.head_mut(LABEL).weigh(&odds);
            reading
        };
        let mut reading = weighed(self.classifier.quick(&plain.text));
        let is_filler = is_a_part
            && things.is_empty()
            && cues.actions().next().is_none()
            && !cues.any(&[Cue::Danger, Cue::Legal, Cue::Negation, Cue::Suppose])
            && (text::words(&plain.text).count() <= FILLER_WORDS || plain.is_only_a_reference());
        let lead = plain
            .order
            .as_ref()
            .map_or(CLEAR_LEAD, |_| CLEAR_LEAD_ON_AN_ORDER);
        let is_sure = is_filler || is_settled(&reading, lead) && !reason::is_in_doubt(&reading);
        if !is_sure
            && Instant::now() < self.encodes_until
            && let Some(meaning) = self.meanings.of(typed, self.classifier).await
        {
            reading = weighed(self.classifier.careful(&plain.text, &meaning));
        }
        // A product that is often complained of is no complaint by itself.
        let is_only_a_name = cues.only_name(
            &things,
            &[Cue::Definite, Cue::Points, Cue::Polite, Cue::Order],
        );
        let typed = typed.to_owned();
        let mut clause = Clause {
            reason: reason::stated(&plain.text, &reading).filter(|_| !is_only_a_name),
            typed,
            plain,
            cues,
            things,
            reading,
            intent: String::new(),
            confidence: 0.0,
        };
        clause.settle();
        clause
    }
}

impl Clause {
    pub fn labels(&self) -> &Distribution {
        self.reading.head(LABEL)
    }

    /// Applies further evidence, as odds for each intent.
    pub fn weigh(&mut self, odds: impl Fn(&str) -> f32) {
        self.reading
            .head_mut(LABEL)
            .weigh(|label| odds(intent_of(label)));
        self.settle();
    }

    /// Takes the labels of `core`, and keeps its own words.
    pub fn read_as(&mut self, core: &Self) {
        *self.reading.head_mut(LABEL) = core.labels().clone();
        self.settle();
    }

    fn settle(&mut self) {
        let (top, probability) = self.labels().top();
        let (intent, confidence) = if probability > 0.5 {
            (intent_of(top), self.probability(intent_of(top)))
        } else {
            self.ranked()[0]
        };
        (self.intent, self.confidence) = (intent.to_owned(), confidence);
    }

    /// Intents and kinds of reply, likeliest first.
    pub fn ranked(&self) -> Vec<(&str, f32)> {
        let mut ranked = self.labels().groups();
        ranked.retain(|&(group, _)| group != "reply");
        ranked.extend(
            self.labels()
                .iter()
                .filter(|(label, _)| labels::is_reply(label)),
        );
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        ranked
    }

    pub fn probability(&self, intent: &str) -> f32 {
        let is_a_kind = |rest: &str| rest.is_empty() || rest.starts_with('/');
        self.labels()
            .sum(|label| label.strip_prefix(intent).is_some_and(is_a_kind))
    }

    pub fn is_request(&self) -> bool {
        labels::is_request(&self.intent)
    }

    /// The likeliest kind of `intent`, such as `address` for `order.change`. Alarms are left to
    /// [`Self::alarm`].
    pub fn detail(&self, intent: &str) -> Option<&str> {
        let details = self
            .labels()
            .iter()
            .filter(|&(label, _)| label != DANGER && label != LEGAL);
        let details = details
            .filter_map(|(label, p)| Some((label.strip_prefix(intent)?.strip_prefix('/')?, p)));
        details
            .max_by(|a, b| a.1.total_cmp(&b.1))
            .map(|(detail, _)| detail)
    }

    /// The likeliest of the labels of `intent`, with or without a detail.
    pub fn likeliest_kind(&self, intent: &str) -> &str {
        let kinds = self.labels().iter();
        let kinds = kinds.filter(|&(label, _)| intent_of(label) == intent);
        let likeliest = kinds.max_by(|a, b| a.1.total_cmp(&b.1));
        likeliest.map_or("", |(label, _)| label)
    }

    /// Whether it only says what is not wanted.
    pub fn is_negated(&self) -> bool {
        self.cues.has(Cue::Negation) && self.probability(labels::NEGATION) > NEGATED_ABOVE
    }

    /// Whether no word of it asks for anything.
    pub fn is_a_statement(&self) -> bool {
        !self.cues.any(&[Cue::Question, Cue::Asks]) && self.cues.actions().next().is_none()
    }

    /// Too short to be trusted as a request, unless it names an action or asks something.
    pub fn is_a_scrap(&self) -> bool {
        text::words(&self.plain.text).count() <= 3
            && self.is_a_statement()
            && self.intent != labels::HUMAN
    }

    pub fn is_angry(&self) -> bool {
        self.reading.head(MOOD).probability("angry") > ANGRY_ABOVE
    }

    /// The label of a danger or a legal threat.
    pub fn alarm(&self) -> Option<&'static str> {
        let grievances = [
            labels::PROBLEM,
            labels::COMPLAINT,
            labels::RETURN,
            labels::EXCHANGE,
            labels::REFUND,
            labels::HUMAN,
        ];
        let is_grievance = || {
            grievances
                .iter()
                .map(|intent| self.probability(intent))
                .sum::<f32>()
                > GRIEVANCE_ABOVE
        };
        let is_raised = |&(label, cue): &(&str, Cue)| {
            self.labels().probability(label) > ALARMING_ABOVE
                || self.cues.has(cue) && is_grievance()
        };
        [(DANGER, Cue::Danger), (LEGAL, Cue::Legal)]
            .into_iter()
            .find(is_raised)
            .map(|(label, _)| label)
    }

    /// Whether it asks for the errand `flow` in so many words.
    pub fn names_the_errand(&self, flow: &str) -> bool {
        self.cues.restates(flow) || self.cues.actions().any(|named| named == flow)
    }

    /// Whether it takes back a request for a return or a refund.
    pub fn withdraws(&self) -> bool {
        self.labels().top().0 == labels::WITHDRAW || self.cues.restates(labels::REFUND)
    }

    /// Whether it says no to the errand `flow`.
    pub fn refuses(&self, flow: &str) -> bool {
        let says_no = matches!(
            self.intent.as_str(),
            labels::NO | labels::STOP | labels::NEGATION
        );
        says_no && self.cues.has(Cue::Negation)
            || self.cues.refuses(flow)
            || self.withdraws() && flow != labels::REFUND
    }

    /// "Cancel" by itself, which in the middle of another errand means that errand.
    pub fn is_bare_cancel(&self) -> bool {
        let cancels = self.cues.actions().any(|named| named == labels::CANCEL);
        cancels
            && self.cues.spans.len() <= 2
            && self.things.is_empty()
            && self.plain.order.is_none()
            && !self.cues.has(Cue::Order)
    }
}

/// Whether the encoder would seldom change the n-grams' intent.
fn is_settled(reading: &Reading, (least, lead): (f32, f32)) -> bool {
    reading.is_sure()
        || match reading.head(LABEL).groups()[..] {
            // Which kind of reply it is matters, so their sum settles nothing.
            [("reply", _), ..] => reading.head(LABEL).top().1 > SURE_OF_INTENT,
            [(_, first), (_, second), ..] => {
                first > SURE_OF_INTENT || first > least && first > lead * second
            }
            _ => true,
        }
}
