//! Which products a call is about.

use resolver::{
    Count,
    products::{Meant, Seen},
};
use service::Task;
use shop::Product;

use crate::slots::{self, Mention};

const MAX_ITEMS: usize = 10;

/// The items of a request, each with its options and count. With none marked, there is one without words.
pub fn requested(task: &Task) -> Vec<Mention> {
    let mut items = slots::mentions(task, slots::ITEMS);
    items.truncate(MAX_ITEMS);
    if items.is_empty() {
        items.push(Mention::default());
    }
    if let Some(id) = task.slot(slots::PRODUCT).filter(|_| items.len() == 1) {
        items[0].id = id.into();
    }
    for item in &mut items {
        if item.wanted.is_empty() {
            item.wanted = wanted(task);
        }
        if item.how_many.is_empty() {
            item.how_many = task.slot(slots::HOW_MANY).unwrap_or_default().into();
        }
        item.how_many = whole_count(&task.text, &item.how_many);
    }
    items
}

/// A count's mark may lack the word beside it that makes it a change: "one" of "one more", 一件 of 再来一件.
fn whole_count(text: &str, marked: &str) -> String {
    let wider = text
        .split_once(marked)
        .filter(|_| !marked.is_empty())
        .map(|(before, after)| {
            if marked.starts_with(text::is_han) || before.ends_with(text::is_han) {
                let lead = before
                    .char_indices()
                    .rev()
                    .take(2)
                    .last()
                    .map_or(0, |(at, _)| at);
                format!("{}{marked}", &before[lead..])
            } else {
                format!("{marked} {}", text::words(after).next().unwrap_or_default())
            }
        });
    let is_a_change = |wider: &String| match (Count::read(marked), Count::read(wider)) {
        (Some(Count::Exactly(own)), Some(Count::More(by) | Count::Fewer(by))) => own == by,
        _ => false,
    };
    wider.filter(is_a_change).unwrap_or_else(|| marked.into())
}

/// The options that belong to no one item.
pub fn wanted(task: &Task) -> Vec<String> {
    let marks = task.slot(slots::WANTED).unwrap_or_default();
    marks.lines().map(String::from).collect()
}

/// The words to look candidates up by.
pub fn clause(task: &Task, items: &[Mention]) -> String {
    let marked = items.iter().flat_map(|item| [&*item.words, &*item.id]);
    let marked = marked.collect::<Vec<_>>().join(" ");
    if marked.trim().is_empty() {
        task.text.clone()
    } else {
        marked
    }
}

/// What each item means, without the products that the call rules out.
pub fn meant<'a>(task: &Task, items: Vec<Mention>, seen: &Seen<'a>) -> Vec<(Mention, Meant<'a>)> {
    let excluded = slots::mentions(task, slots::NOT_ITEMS);
    let excluded = excluded.iter().filter_map(|item| find(item, seen).one());
    let turned_from = seen.focus.filter(|_| task.slot(slots::OTHER).is_some());
    let excluded: Vec<&Product> = excluded.chain(turned_from).collect();
    // Once the focus is turned from, or all are meant, it no longer settles a tie.
    let is_wider = task.slot(slots::ALL).is_some() && seen.shown.len() > 1;
    let focus = seen
        .focus
        .filter(|focus| !is_wider && !excluded.contains(focus));
    let seen = &Seen { focus, ..*seen };
    let mut all = Vec::new();
    for item in rejoined(task, items, seen) {
        let item = completed(task, item, seen);
        if item.words.is_empty() && item.id.is_empty() {
            let spotted = seen.spot(&slots::core(task).unwrap_or_else(|| task.text.clone()));
            if let [(product, name)] = &spotted[..]
                && !excluded.contains(product)
            {
                all.push((
                    Mention {
                        words: name.clone(),
                        ..item
                    },
                    Meant::One(product),
                ));
                continue;
            }
        }
        let meant = match find(&item, seen) {
            Meant::Several(mut few) => {
                few.retain(|product| !excluded.contains(product));
                Meant::among(few)
            }
            Meant::One(product) if item.words.is_empty() && excluded.contains(&product) => {
                Meant::Unknown
            }
            meant => meant,
        };
        all.push((item, meant));
    }
    all
}

fn find<'a>(item: &Mention, seen: &Seen<'a>) -> Meant<'a> {
    match seen.by_id(&item.id) {
        Some(product) => Meant::One(product),
        None if item.words.is_empty() && !item.id.is_empty() => seen.find(&item.id),
        None => seen.find(&item.words),
    }
}

/// Gives a mark that names nothing the next word too, if that helps: "whichever lasts" and "longer".
fn completed(task: &Task, mut item: Mention, seen: &Seen<'_>) -> Mention {
    let split = task.text.split_once(&item.words);
    if let Some((_, after)) = split.filter(|_| !item.words.is_empty())
        && find(&item, seen) == Meant::Unknown
        && let Some(next) = text::words(after).next()
    {
        let words = format!(
            "{}{}",
            item.words,
            &after[..text::range_in(after, next).end]
        );
        if seen.find(&words).one().is_some() {
            item.wanted.retain(|option| option != next);
            item.words = words;
        }
    }
    item
}

/// Joins the halves of a name that was marked in two.
fn rejoined(task: &Task, items: Vec<Mention>, seen: &Seen<'_>) -> Vec<Mention> {
    let mut joined: Vec<Mention> = Vec::new();
    for item in items {
        let whole = joined
            .last()
            .filter(|last| last.id.is_empty() && item.id.is_empty())
            .and_then(|last| {
                let mut wholes = ["", " "]
                    .into_iter()
                    .map(|gap| format!("{}{gap}{}", last.words, item.words));
                wholes.find(|whole| task.text.contains(whole) && seen.find(whole) != Meant::Unknown)
            });
        match (joined.last_mut(), whole) {
            (Some(last), Some(whole)) => {
                last.words = whole;
                last.wanted.extend(item.wanted);
                if last.how_many.is_empty() {
                    last.how_many = item.how_many;
                }
            }
            _ => joined.push(item),
        }
    }
    joined
}

/// The message without its background and the words that named these items.
pub fn rest<'m>(task: &Task, items: impl IntoIterator<Item = &'m Mention>) -> String {
    let text = text::normalize(&slots::core(task).unwrap_or_else(|| task.text.clone()));
    let names = items.into_iter().map(|item| text::normalize(&item.words));
    let names = names.filter(|name| !name.is_empty());
    let text = names.fold(text, |text, name| text.replace(&name, " "));
    let words = text.split_whitespace().filter(|word| !word.contains("://"));
    words.collect::<Vec<_>>().join(" ")
}
