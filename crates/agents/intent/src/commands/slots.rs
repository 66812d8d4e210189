//! A request's marks, as the slots that agents read.

use std::collections::BTreeMap;

use protocol::bus::{Mark, Request};
use text::{answers, dates::dates, numbers::in_digits};
use tools::slots::{self, Mention};

use super::budget;
use crate::{labels::*, plain, scene::Scene};

/// The marks that travel as they were typed, or as the id that the reader found.
const AS_SAID: [(&str, &str); 9] = [
    (mark::ALL, slots::ALL),
    (mark::OTHER, slots::OTHER),
    (mark::NUMBER, slots::NUMBER),
    (mark::CODE, slots::CODE),
    (mark::ADDRESS, slots::ADDRESS),
    (mark::SOURCE, slots::ADDRESS_OF),
    (mark::PAYMENT, slots::PAYMENT),
    (mark::NOTE, slots::NOTE),
    (mark::STORY, slots::BACKGROUND),
];

pub fn of(request: &Request, scene: &Scene) -> BTreeMap<String, String> {
    let mut found = BTreeMap::new();
    let mut set = |slot: &str, value: String| {
        found.extend((!value.is_empty()).then(|| (slot.to_owned(), value)));
    };
    let (intent, detail) = request
        .label
        .split_once('/')
        .unwrap_or((&request.label, ""));
    if !is_reply(&request.label) {
        set(slots::DETAIL, detail.into());
    }
    if !is_shopping(intent) {
        set(slots::REASON, reason(request).into());
    }
    for (kind, slot) in AS_SAID {
        set(slot, lines(request.marked(kind).map(id_or_words)));
    }
    let numbers = order_numbers(request);
    // An answer that names several orders chooses them all.
    let are_chosen = numbers.len() > 1 && request.label == FRAGMENT && !request.has(&[mark::ITEM]);
    let first = numbers.first().filter(|_| !are_chosen);
    set(slots::ORDER, first.cloned().unwrap_or_default());
    let described = request
        .marked(mark::ORDER)
        .filter(|it| number_of(it).is_none());
    set(slots::WHICH_ORDER, lines(described.map(id_or_words)));
    set(
        slots::PRODUCT,
        plain::linked_product(&request.words).unwrap_or_default(),
    );

    let mut items = items(request);
    if let [only] = &mut items[..] {
        set(slots::WANTED, std::mem::take(&mut only.wanted).join("\n"));
        set(slots::HOW_MANY, std::mem::take(&mut only.how_many));
    }
    items.retain(|item| !item.words.is_empty());
    if are_chosen {
        items = request.marked(mark::ORDER).map(mention).collect();
    }
    set(slots::ITEMS, json(&items));
    set(
        slots::NOT_ITEMS,
        json(&Vec::from_iter(request.marked(mark::NOT).map(mention))),
    );

    let when = text::normalize(&lines(request.marked(mark::DATE).map(id_or_words)));
    if !when.is_empty() {
        set(slots::WHEN, when.clone());
        let date = dates(&when, scene.today).future;
        set(
            slots::DATE,
            date.map(|it| it.to_string()).unwrap_or_default(),
        );
    }
    let [min, max] = budget::of(request).map(|it| it.map(|it| it.to_string()).unwrap_or_default());
    set(slots::BUDGET_MIN, min);
    set(slots::BUDGET_MAX, max);
    found
}

/// A report of a problem states its reason by its kind.
fn reason(request: &Request) -> &str {
    match &*request.label {
        _ if !request.reason.is_empty() => &request.reason,
        "problem.report/broken" => "defect",
        "problem.report/wrong" => "wrong_item",
        "problem.report/missing" => "missing",
        _ => "",
    }
}

pub fn order_numbers(request: &Request) -> Vec<String> {
    let mut numbers = Vec::new();
    for number in request.marked(mark::ORDER).filter_map(number_of) {
        if !numbers.contains(&number) {
            numbers.push(number);
        }
    }
    numbers
}

fn number_of(order: &Mark) -> Option<String> {
    let seen = Some(order.id.clone()).filter(|id| !id.is_empty());
    seen.or_else(|| plain::id_in(&order.words))
}

/// Whether it is "the second one", or a number too small for a budget.
pub fn picks_from_a_list(request: &Request) -> bool {
    let plain = text::normalize(&request.words);
    let digits = in_digits(&plain);
    answers::position(&digits).is_some() || answers::bare_number(&digits).is_some_and(|it| it < 10)
}

/// Each item with its count and options. With no item, one that has no words.
fn items(request: &Request) -> Vec<Mention> {
    let mut items = vec![Mention::default()];
    for (at, mark) in request.marks.iter().enumerate() {
        let is_named = items.last().is_some_and(|it| !it.words.is_empty());
        if is_named && (mark.kind == mark::ITEM || leads_an_item(request, at)) {
            items.push(Mention::default());
        }
        let item = items.last_mut().expect("there is always one");
        match &*mark.kind {
            mark::ITEM => (item.words, item.id) = (mark.words.clone(), mark.id.clone()),
            mark::COUNT => item.how_many.clone_from(&mark.words),
            mark::OPTION => item.wanted.push(mark.words.clone()),
            _ => {}
        }
    }
    // An item that is named twice is one.
    let mut distinct: Vec<Mention> = Vec::new();
    for item in items {
        let is_same = |other: &&mut Mention| {
            other.id == item.id
                && other.words.eq_ignore_ascii_case(&item.words)
                && (other.wanted.is_empty() || item.wanted.is_empty())
        };
        match distinct.iter_mut().find(is_same) {
            Some(same) => {
                same.wanted.extend(item.wanted);
                if same.how_many.is_empty() {
                    same.how_many = item.how_many;
                }
            }
            None => distinct.push(item),
        }
    }
    distinct
}

/// Whether the count or option at this place stands before its item, as in "two of the mugs" and "a blue mug".
fn leads_an_item(request: &Request, at: usize) -> bool {
    let (mark, later) = (&request.marks[at], &request.marks[at + 1..]);
    let Some(item) = later
        .iter()
        .find(|it| it.kind != mark::OPTION)
        .filter(|it| it.kind == mark::ITEM)
    else {
        return false;
    };
    let afters = request
        .words
        .match_indices(&mark.words)
        .map(|(start, words)| &request.words[start + words.len()..]);
    let mut gaps = afters.filter_map(|after| Some(&after[..after.find(&item.words)?]));
    let longest_gap = match &*mark.kind {
        _ if !item.id.is_empty() => return false,
        mark::COUNT => 12,
        mark::OPTION => 3,
        _ => return false,
    };
    gaps.any(|gap| {
        gap.len() <= longest_gap
            && !gap.contains([',', '，', '、', '和'])
            && !gap.contains(" and ")
            && (gap.is_ascii() || !gap.contains(' '))
    })
}

fn mention(mark: &Mark) -> Mention {
    Mention {
        words: mark.words.clone(),
        id: mark.id.clone(),
        ..Mention::default()
    }
}

fn id_or_words(mark: &Mark) -> &str {
    if mark.id.is_empty() {
        &mark.words
    } else {
        &mark.id
    }
}

fn lines<'a>(values: impl Iterator<Item = &'a str>) -> String {
    Vec::from_iter(values).join("\n")
}

fn json(mentions: &[Mention]) -> String {
    let json = (!mentions.is_empty()).then(|| serde_json::to_string(mentions).ok());
    json.flatten().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn items_of(words: &str, marks: &[(&str, &str)]) -> Vec<String> {
        let marks = marks.iter().map(|(kind, words)| Mark {
            kind: (*kind).into(),
            words: (*words).into(),
            id: String::new(),
        });
        let request = Request {
            words: words.into(),
            marks: marks.collect(),
            ..Request::default()
        };
        let items = items(&request).into_iter();
        items
            .map(|it| format!("{}:{}:{}", it.words, it.how_many, it.wanted.join("+")))
            .collect()
    }

    #[test]
    fn each_item_keeps_its_own_count_and_options() {
        let marks = [
            ("item", "lamp"),
            ("option", "red"),
            ("count", "two"),
            ("item", "mugs"),
            ("option", "blue"),
        ];
        assert_eq!(
            items_of("the lamp in red and two of the mugs in blue", &marks),
            ["lamp::red", "mugs:two:blue"]
        );
        let marks = [
            ("item", "杯子"),
            ("count", "两个"),
            ("item", "台灯"),
            ("count", "一个"),
        ];
        assert_eq!(
            items_of("杯子两个，台灯一个", &marks),
            ["杯子:两个:", "台灯:一个:"]
        );
    }
}
