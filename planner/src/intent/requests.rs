//! Reads a message as one request, or as several.

use std::ops::Range;

use classifier::Classifier;
use jiff::civil::Date;
use text::pattern;

use super::{
    earlier::Earlier,
    examples::generalised,
    masked::Masked,
    odds::odds,
    request::{CHANGE, FRAGMENT, NEW, REVISE, Request, SPEND},
};
use crate::{
    heard::Last,
    words::{WORDS, Word},
};

/// A clause this sure of its label is a request of its own.
const STANDS_ALONE: f32 = 0.55;
/// How much of its flow's probability a label can claim.
const FLOW_SHARE: f32 = 0.7;
/// A turn's steps suffice for this many requests.
const MAX_REQUESTS: usize = 2;
const MAX_CHANGES: usize = 4;

#[derive(Clone, Copy)]
pub struct Reader<'a> {
    pub classifier: &'a Classifier,
    pub earlier: &'a Earlier,
    pub today: Date,
}

impl Reader<'_> {
    pub async fn read(self, masked: &Masked) -> Request {
        let heard = masked.hear(self.today);
        let mut reading = self.classifier.read(&generalised(&masked.text)).await;
        let labels = reading.head_mut(0);
        labels.weigh(|label| odds(label, &masked.text, &heard, self.earlier));
        let (label, confidence) = labels.top();
        let mut request = Request {
            label: String::new(),
            confidence,
            heard,
            text: masked.text.clone(),
        };
        request.relabel(label);
        request.confidence =
            confidence.max(labels.sum(|other| other.starts_with(request.flow())) * FLOW_SHARE);
        request
    }

    /// Each complete in itself. Changes that follow one another are one request, and so are expenses.
    pub async fn requests(self, masked: &Masked, whole: Request) -> Vec<Request> {
        let (mut earlier, mut requests) = (self.earlier.clone(), Vec::<Request>::new());
        let parts = self.parts(masked, whole).await;
        for (index, mut part) in parts.into_iter().enumerate() {
            if index > 0 {
                if part.label == "trip.change/add"
                    && !part.heard.names_a_day()
                    && earlier.last.label == "trip.change/remove"
                {
                    part.heard
                        .day_numbers
                        .clone_from(&earlier.last.heard.day_numbers);
                }
                // A later expense of the same message corrects no earlier one.
                if earlier.last.label.starts_with(SPEND) {
                    earlier.last.label.clear();
                }
            }
            for request in earlier.complete(part) {
                earlier.last = Last::new(request.flow(), &request.heard);
                match requests.last_mut() {
                    Some(first)
                        if first.label == "info.ask/place"
                            && request.label == first.label
                            && request.heard.places == first.heard.places => {}
                    Some(first)
                        if first.flow() == request.flow()
                            && matches!(first.flow(), CHANGE | SPEND) =>
                    {
                        first.heard.also.push(request.heard);
                        first.heard.also.truncate(MAX_CHANGES - 1);
                    }
                    _ => requests.push(request),
                }
            }
        }
        requests.truncate(MAX_REQUESTS);
        requests
    }

    /// Clauses that stand alone each start a part, and the others belong to the part before them.
    async fn parts(self, masked: &Masked, whole: Request) -> Vec<Request> {
        let starts = clause_starts(masked, whole.label == SPEND);
        let is_one_swap = whole.label == "trip.change/swap"
            && masked.names.len() == 2
            && whole.heard.day_numbers.len() < 2;
        if starts.len() < 2
            || is_one_swap
            || matches!(whole.flow(), "trip.emergency" | "budget.trim")
        {
            return vec![whole];
        }
        let mut leads: Vec<(usize, Request)> = Vec::new();
        for bytes in between(&starts, masked.text.len()) {
            let joint = pattern!(r"(?:[ ,.。;!]|\b(?:and|then|also|plus)\b|然后|顺便|另外|并且)*$")
                .find(&masked.text[bytes.clone()]);
            let end = joint.map_or(bytes.end, |joint| bytes.start + joint.start());
            let mut clause = self.read(&masked.part(bytes.start..end)).await;
            let before = leads.last().map(|(_, before)| before);
            if whole.label == SPEND && clause.heard.amount.is_some() {
                clause.relabel(SPEND);
                clause.confidence = 1.0;
            } else if let Some(before) = before.filter(|before| repeats(&clause, before)) {
                clause.relabel(&before.label);
                clause.confidence = 1.0;
            }
            if starts_a_part(&clause, before, &whole) {
                leads.push((if leads.is_empty() { 0 } else { bytes.start }, clause));
            }
        }
        if leads.len() < 2 {
            return vec![whole];
        }
        let starts: Vec<_> = leads.iter().map(|(start, _)| *start).collect();
        let reread = |((_, mut part), bytes): ((usize, Request), Range<usize>)| {
            part.heard = masked.part(bytes).hear(self.today);
            part.relabel(&part.label.clone());
            part
        };
        leads
            .into_iter()
            .zip(between(&starts, masked.text.len()))
            .map(reread)
            .collect()
    }
}

fn between(starts: &[usize], end: usize) -> Vec<Range<usize>> {
    let ends = starts.iter().skip(1).copied().chain([end]);
    starts
        .iter()
        .zip(ends)
        .map(|(start, end)| *start..end)
        .collect()
}

/// After each pause, and where one change or expense runs on into the next.
fn clause_starts(masked: &Masked, lists_expenses: bool) -> Vec<usize> {
    let text = &masked.text;
    let run_on = pattern!(
        r"[@%了掉] ?(第\d+天.|再?(?:加上?[@%]|加[个1]|增加[@%]|删[掉除]?[@%]|去掉[@%]|把[@%第]|预算))|(?:[@%]|day \d+) ((?:add|remove|drop|skip|move|swap|put|delete) )"
    );
    let mut starts: Vec<usize> = masked.clauses().iter().map(|bytes| bytes.start).collect();
    starts.extend(
        run_on
            .captures_iter(text)
            .filter_map(|found| Some(found.get(1).or(found.get(2))?.start())),
    );
    let is_digit = |c: char| c.is_ascii_digit();
    let spans = WORDS.spans(text).into_iter();
    let mut kinds = spans
        .filter(|span| {
            span.value
                .is_some_and(|words| words.iter().any(|word| matches!(word, Word::Category(_))))
        })
        .map(|span| span.bytes.start);
    // "Lunch 20 taxi 15", but not "20 on lunch".
    if lists_expenses
        && kinds
            .next()
            .is_some_and(|first| !text[..first].contains(is_digit))
    {
        let is_between_amounts = |at: &usize| {
            pattern!(r"\d[^\d,]{0,8}$").is_match(&text[..*at]) && text[*at..].contains(is_digit)
        };
        starts.extend(kinds.filter(is_between_amounts));
    }
    starts.sort_unstable();
    starts.dedup();
    starts
}

/// Whether it leaves out the verb of the change before it, as in "add A on day 2 and B on day 3".
fn repeats(clause: &Request, before: &Request) -> bool {
    let is_verbless = pattern!(
        r"^(?:(?:the |a )?[@%] (?:on|to|for|from) [^,]{3,18}|第\d+天 ?去?[@%]|[@%] ?第\d+天)$"
    )
    .is_match(&clause.text);
    before.flow() == CHANGE
        && before.heard.names_a_day()
        && clause.heard.names_a_day()
        && (is_verbless || clause.label == FRAGMENT && clause.heard.has_subject())
}

fn starts_a_part(clause: &Request, before: Option<&Request>, whole: &Request) -> bool {
    let (heard, label) = (&clause.heard, clause.label.as_str());
    let before = before.map_or("", |before| before.label.as_str());
    if clause.confidence < STANDS_ALONE {
        return false;
    }
    // A new trip's wishes sound like changes, and only a question is another request.
    if before == NEW || whole.label == NEW {
        return label == NEW && before.is_empty()
            || label.starts_with("info.ask")
                && pattern!("天气|下雨|气温|汇率|weather|rain|exchange").is_match(&clause.text);
    }
    match clause.flow() {
        CHANGE => heard.has_subject() || heard.names_a_day() || heard.clock.is_some(),
        SPEND => heard.amount.is_some(),
        "trip.plan" => {
            let wants_more = !heard.likes.is_empty()
                && !before.ends_with("add")
                && pattern!(r"多|\bmore\b").is_match(&clause.text);
            label == REVISE && before != REVISE && (heard.has_terms() || wants_more)
        }
        "info.ask" | "trip.show" | "trip.undo" | "budget.view" => label != before,
        _ => false,
    }
}
