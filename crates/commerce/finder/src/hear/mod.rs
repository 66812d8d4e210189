//! What one message says about the product that is wished for.

mod amounts;
mod scope;

use std::sync::{Arc, LazyLock};

use regex::Regex;
use text::is_han;

use self::scope::{Word, words};
use crate::lexicon::{Class, Lexicon, Term, respell, with_wider};
use crate::listing::compound;
use crate::{Direction, Limit};

/// More unknown words than this tell a story, and name no product.
const MAX_NAME_WORDS: usize = 4;

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a valid pattern")
}

static CHILD_AGE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(^|[^0-9二三四五六七八九十])([1-9]|1[0-2]|[一二两三四五六七八九十])( ?周?岁|[ -]?(years?|yrs?)[ -]old)",
    )
});
/// "500 tops" is a budget, and no clothes.
static AT_MOST: LazyLock<Regex> = LazyLock::new(|| pattern(r"([0-9]{3}|yuan|rmb|bucks|quid) tops"));

/// In 买个风扇算了 the last word refuses nothing.
static MIGHT_AS_WELL: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"((?:干脆|[买弄整换来]个)[^ ,]{1,12})算了"));

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Heard {
    /// The kinds asked for, with the words that named each.
    pub kinds: Vec<(Arc<str>, String)>,
    /// Whether those are named only in passing, as in "it has to work with a stylus".
    pub in_passing: bool,
    /// Purposes and leanings.
    pub needs: Vec<Arc<str>>,
    pub limits: Vec<Limit>,
    /// "Lighter", or "light".
    pub directions: Vec<Direction>,
    /// "The lightest".
    pub superlative: bool,
    /// Words that no list knows, which may name a product.
    pub names: Vec<String>,
    /// Unknown words, and kinds, that tell what the product is for.
    pub asides: Vec<String>,
    /// It asks for "something".
    pub vague: bool,
    pub wants_others: bool,
    pub wants_another_brand: bool,
    /// It withdraws a limit: "any colour", 预算不限.
    pub lifts: Option<Class>,
    /// The message without what it rules out.
    pub wanted_text: String,
}

impl Heard {
    /// Takes what is sought from the words that the reader marked as that. Other goods in the message only tell of it.
    pub fn seek(&mut self, items: impl Iterator<Item = Self>) {
        let (mut kinds, mut names) = (Vec::new(), Vec::new());
        for item in items.filter(|item| !item.vague) {
            kinds.extend(item.kinds);
            names.extend(item.names);
        }
        if kinds.is_empty() && (names.is_empty() || self.kinds.is_empty()) {
            return;
        }
        let is_within = |(own, said): &(Arc<str>, String)| {
            kinds.iter().any(|(kind, marked)| {
                with_wider(own).contains(kind) || said.contains(marked.as_str())
            })
        };
        // A mark may be cut short, so a narrower kind in the message stands.
        if kinds.len() != 1 || self.kinds.is_empty() || !self.kinds.iter().all(is_within) {
            let others = std::mem::replace(&mut self.kinds, kinds);
            let others = others
                .into_iter()
                .filter(|other| !self.kinds.contains(other));
            self.asides.extend(others.map(|(kind, _)| kind.to_string()));
        }
        let story = std::mem::replace(&mut self.names, names);
        self.asides
            .extend(story.into_iter().filter(|word| !self.names.contains(word)));
        self.in_passing = false;
    }

    /// Adds the limits of what the reader marked as ruled out.
    pub fn refuse(&mut self, refused: Vec<Self>) {
        for limit in refused
            .into_iter()
            .filter_map(|heard| heard.limits.into_iter().next())
        {
            let is_sought = matches!(&limit, Limit::Without(id) if self.kinds.iter().any(|(kind, _)| with_wider(kind).contains(id)));
            if !is_sought {
                self.limits.retain(|earlier| !limit.replaces(earlier));
                self.limits.push(limit);
            }
        }
    }

    /// What a request says by itself. The `whole` message, with its background, fills in the kind or the purpose.
    pub fn against(self, whole: Self) -> Self {
        if self.kinds.is_empty() && !whole.kinds.is_empty() {
            return Self {
                limits: self.limits,
                in_passing: true,
                ..whole
            };
        }
        let needs = if self.kinds.is_empty() && self.needs.is_empty() {
            whole.needs
        } else {
            self.needs
        };
        Self {
            needs,
            wanted_text: whole.wanted_text,
            ..self
        }
    }

    pub(crate) fn new(message: &str, lexicon: &Lexicon) -> Self {
        let mut heard = Self::default();
        let mut text = CHILD_AGE
            .replace(&text::normalize(message), "$1 children ")
            .into_owned();
        text = AT_MOST.replace(&text, "$1 max").into_owned();
        text = MIGHT_AS_WELL.replace(&text, "$1").into_owned();
        let amounts = heard.take_sizes_and_amounts(&mut text, lexicon);
        let terms = lexicon.read(&text);
        let clauses = terms.split(|term| term.class == Class::Stop);
        let clauses: Vec<Vec<Word>> = clauses.map(|clause| words(&text, clause)).collect();
        heard.hear_kinds(&clauses);
        heard.wanted_text = format!("{text} {amounts}");

        for clause in &clauses {
            for at in 0..clause.len() {
                heard.hear(clause, at);
            }
            for word in clause.iter().filter(|word| word.negated) {
                heard
                    .wanted_text
                    .replace_range(word.term.span.clone(), &" ".repeat(word.said.len()));
            }
        }
        heard
    }

    fn hear_kinds(&mut self, clauses: &[Vec<Word>]) {
        // Each with whether it is an aside, and whether "and" joins it to the one before.
        let mut named: Vec<(Arc<str>, String, bool, bool)> = Vec::new();
        for clause in clauses {
            for (at, word) in clause.iter().enumerate().filter(|(_, word)| !word.negated) {
                let (next, previous) =
                    (clause.get(at + 1), at.checked_sub(1).map(|at| &clause[at]));
                let (id, said) = match (word.term.class, next.map(|next| (next.term.class, next))) {
                    (Class::Thing, Some((Class::Part, part))) => {
                        let gap = if part.said.starts_with(is_han) {
                            ""
                        } else {
                            " "
                        };
                        (
                            compound(&word.term.id, &part.term.id),
                            [word.said, part.said].join(gap),
                        )
                    }
                    (Class::Thing | Class::Department, Some((Class::Thing, _))) => continue,
                    (Class::Thing | Class::Department, _) => {
                        (word.term.id.clone(), word.said.into())
                    }
                    (Class::Part, _)
                        if previous.is_none_or(|p| p.term.class != Class::Thing)
                            && word.said.chars().count() > 1 =>
                    {
                        let fitted = clause
                            .iter()
                            .find(|other| other.aside && other.term.class == Class::Thing);
                        let id = fitted.map_or(word.term.id.clone(), |goods| {
                            compound(&goods.term.id, &word.term.id)
                        });
                        (id, word.said.into())
                    }
                    _ => continue,
                };
                let since = clause[..at]
                    .iter()
                    .rev()
                    .take_while(|word| !word.term.class.is_goods());
                let joined = since.into_iter().any(|word| word.term.class == Class::And);
                named.push((id, said, word.aside, joined));
            }
        }
        let all = || clauses.iter().flatten();
        let unknown = || {
            all().filter(|word| {
                word.term.class == Class::Unknown && !word.aside && is_wordy(word.said)
            })
        };
        if named.iter().any(|(.., aside, _)| !aside) {
            named.retain(|(.., aside, _)| !aside);
        } else if let Some(found) = unknown()
            .take(MAX_NAME_WORDS)
            .find_map(|word| Some((respell(word.said)?, word.said)))
        {
            named = vec![(found.0, found.1.into(), false, false)];
        } else if (1..=MAX_NAME_WORDS).contains(&unknown().count())
            || all().any(|word| word.term.class == Class::Vague)
        {
            self.asides
                .extend(named.drain(..).map(|(kind, ..)| kind.to_string()));
        }
        self.in_passing = named.iter().all(|(.., aside, _)| *aside);
        // "My phone is old, I need a charger" ends on what is wanted. "A suitcase, carry-on size"
        // narrows it, and "a laptop, a computer for work" does not widen it.
        for (id, said, _, joined) in named {
            if !joined
                && self
                    .kinds
                    .iter()
                    .any(|(kind, _)| with_wider(kind).contains(&id))
            {
                continue;
            }
            if !joined {
                self.kinds.clear();
            }
            self.kinds.push((id, said));
        }
    }

    fn hear(&mut self, clause: &[Word], at: usize) {
        let word = &clause[at];
        let id = word.term.id.clone();
        let has = |class| clause.iter().any(|word| word.term.class == class);
        match (word.term.class, word.negated) {
            (Class::Use | Class::Taste, false) => {
                self.vague |= &*id == "gifts";
                self.needs.push(id);
            }
            (Class::Feature, false) => self.limits.push(Limit::Feature(id)),
            (Class::Feature | Class::Use | Class::Thing, true) => {
                self.limits.push(Limit::Without(id))
            }
            (Class::Colour, true) => self.limits.push(Limit::NotColour(id)),
            (Class::Colour, false) => match self.limits.last_mut() {
                Some(Limit::Colour(any)) => any.push(id),
                _ => self.limits.push(Limit::Colour(vec![id])),
            },
            (Class::Brand, true) => self.limits.push(Limit::NotBrand(id)),
            (Class::Brand, false) if self.is_of_other_goods(clause, at) => {}
            (Class::Brand, false) => match self.limits.last_mut() {
                Some(Limit::Brand(any)) => any.push(id),
                _ => self.limits.push(Limit::Brand(vec![id])),
            },
            (Class::Maker, negated) => {
                self.wants_another_brand |= (negated || has(Class::Others) || has(Class::Not))
                    && !has(Class::Brand)
                    && !has(Class::Any)
            }
            (Class::More | Class::Less, _) => self.hear_direction(clause, at),
            (Class::Others, _) => match clause[at + 1..].first().map(|next| next.term) {
                Some(next) if next.class == Class::Measure => self.directions.push(Direction {
                    measure: next.id.clone(),
                    up: true,
                }),
                Some(next)
                    if !matches!(
                        next.class,
                        Class::Filler | Class::Of | Class::Thing | Class::Maker
                    ) && word.said == "more" => {}
                _ => self.wants_others = true,
            },
            (Class::Any, _) => {
                let says = |words: &[&str]| {
                    clause
                        .iter()
                        .any(|word| words.iter().any(|w| word.said.contains(w)))
                };
                self.lifts = Some(match () {
                    () if says(&["colo", "色"]) => Class::Colour,
                    () if says(&["brand", "牌"]) => Class::Brand,
                    () => Class::Measure,
                });
            }
            (Class::Vague, _) => self.vague = true,
            (Class::Unknown, true) if is_wordy(word.said) => self.limits.push(Limit::Without(id)),
            (Class::Unknown, false) if is_wordy(word.said) && word.aside => {
                self.asides.push(word.said.into())
            }
            (Class::Unknown, false) if is_wordy(word.said) => self.names.push(word.said.into()),
            _ => {}
        }
    }

    /// The brand of "a charger for my iPhone" is not the charger's.
    fn is_of_other_goods(&self, clause: &[Word], at: usize) -> bool {
        let next = clause.get(at + 1).map(|next| next.term);
        let other = |term: &Term| {
            term.class == Class::Thing && self.kinds.iter().all(|(kind, _)| *kind != term.id)
        };
        let follows_for = clause[..at]
            .iter()
            .rev()
            .find(|word| word.term.class != Class::Filler);
        !self.kinds.is_empty()
            && (next.is_some_and(other)
                || follows_for.is_some_and(|word| word.term.class == Class::For))
    }

    fn hear_direction(&mut self, clause: &[Word], at: usize) {
        let word = &clause[at];
        let before = |class| {
            clause[at.saturating_sub(2)..at]
                .iter()
                .any(|word| word.term.class == class)
        };
        let near = clause
            .iter()
            .enumerate()
            .filter(|(other, word)| word.term.class == Class::Measure && other.abs_diff(at) <= 3);
        let measure = match near.min_by_key(|(other, _)| other.abs_diff(at)) {
            Some((_, named)) if &*word.term.id == "size" => named.term.id.clone(),
            // Alone, "long" and "better" say nothing that can be counted.
            _ if &*word.term.id == "size"
                && !["big", "larg", "small", "tiny", "大", "小"]
                    .iter()
                    .any(|w| word.said.starts_with(w)) =>
            {
                return;
            }
            _ => word.term.id.clone(),
        };
        let complains =
            before(Class::Too) || clause.get(at + 1).is_some_and(|next| next.said == "了");
        let turned = word.negated || complains || before(Class::Least);
        self.superlative |=
            word.said.ends_with("est") || before(Class::Most) || before(Class::Least);
        self.directions.retain(|earlier| earlier.measure != measure);
        self.directions.push(Direction {
            measure,
            up: (word.term.class == Class::More) != turned,
        });
    }
}

fn is_wordy(said: &str) -> bool {
    said.chars().count() > 1 && said.starts_with(char::is_alphabetic)
}
