//! Which items a shopper's words name.

use std::{cell::RefCell, hash::BuildHasher, ops::Range, rc::Rc};

use foldhash::HashMap;
use pinyin::ToPinyin;
use shop::Item;
use text::is_han;

/// Only this many words of a clause are read, one bit each.
const MAX_WORDS: usize = 128;
const MAX_CACHED_ITEMS: usize = 4096;

/// Words that titles hold and that shoppers use without meaning a product.
const FILLER: &[&str] = &[
    "all", "and", "any", "are", "back", "box", "can", "day", "delivery", "fast", "for", "free",
    "from", "get", "good", "home", "item", "large", "last", "long", "medium", "new", "not", "now",
    "off", "one", "order", "other", "out", "pack", "package", "pair", "parcel", "piece", "product",
    "quick", "return", "set", "size", "small", "the", "time", "two", "use", "with", "you", "your",
    "一个", "一件", "东西", "产品", "其他", "包装", "包裹", "包邮", "发货", "可以", "商品", "快递",
    "快速", "新款", "正品", "物流", "订单", "质量", "退货",
];
/// A noun of one character counts only between these, so that 包裹 and 包邮 name no bag.
const BEFORE_A_NOUN: &str = "的个那这我把双件条只台本顶块张副支退换查下是买和跟";
const AFTER_A_NOUN: &str = "呢到还怎什能不坏破太了有是啥咋没吧啊呀吗的也和跟在都子给想要发";

/// A text as words run together, so that `back pack`, `T-shirt` and `tshirts` need no rules.
pub(super) struct Phrase {
    joined: String,
    /// Where each word starts, and where the last one ends.
    bounds: Vec<usize>,
}

impl Phrase {
    pub(super) fn new(text: &str) -> Self {
        Self::of(
            text::words(&text::normalize(text))
                .take(MAX_WORDS)
                .map(singular),
        )
    }

    fn of(words: impl Iterator<Item = impl AsRef<str>>) -> Self {
        let mut phrase = Self {
            joined: String::with_capacity(64),
            bounds: vec![0],
        };
        for word in words {
            phrase.joined.push_str(word.as_ref());
            phrase.bounds.push(phrase.joined.len());
        }
        phrase
    }

    fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    fn slice(&self, words: Range<usize>) -> &str {
        &self.joined[self.bounds[words.start]..self.bounds[words.end]]
    }

    fn words(&self) -> impl Iterator<Item = &str> {
        self.bounds
            .windows(2)
            .map(|word| &self.joined[word[0]..word[1]])
    }

    /// The same words as they sound.
    fn spoken(&self) -> Self {
        Self::of(
            self.words()
                .map(|word| match word.to_pinyin().next().flatten() {
                    Some(sound) => sound.plain(),
                    None => word,
                }),
        )
    }

    /// The runs of whole words that spell `term`.
    fn find<'a>(&'a self, term: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
        let starts = self.bounds[..self.len()].iter().enumerate();
        starts
            .filter(move |(_, at)| self.joined[**at..].starts_with(term))
            .filter_map(move |(first, at)| {
                Some(first..self.bounds.binary_search(&(at + term.len())).ok()?)
            })
    }

    pub(super) fn has_any(&self, terms: &[&str]) -> bool {
        terms.iter().any(|term| self.find(term).next().is_some())
    }

    pub(super) fn has_before(&self, at: u32, term: &str) -> bool {
        self.find(term).any(|words| words.end == at as usize)
    }

    fn cover(&self, terms: &[String]) -> u128 {
        let found = terms.iter().flat_map(|term| self.find(term));
        found
            .filter(|words| self.stands_alone(words))
            .fold(0, |all, words| all | bits(words))
    }

    fn stands_alone(&self, words: &Range<usize>) -> bool {
        let is_border = |at: Option<usize>, borders: &str| {
            let word = at
                .filter(|at| *at < self.len())
                .map(|at| self.slice(at..at + 1));
            word.is_none_or(|word| !word.starts_with(is_han) || borders.contains(word))
        };
        words.len() > 1
            || !self.slice(words.clone()).starts_with(is_han)
            || is_border(words.start.checked_sub(1), BEFORE_A_NOUN)
                && is_border(Some(words.end), AFTER_A_NOUN)
    }
}

fn bits(words: Range<usize>) -> u128 {
    words.fold(0, |all, word| all | 1 << word)
}

fn singular(word: &str) -> &str {
    let word = word.strip_suffix("'s").unwrap_or(word);
    if ["ches", "shes", "sses", "xes"]
        .iter()
        .any(|ending| word.ends_with(ending))
    {
        return &word[..word.len() - 2];
    }
    word.strip_suffix('s')
        .filter(|stem| stem.len() > 2 && !stem.ends_with('s'))
        .unwrap_or(word)
}

/// The words by which an item may be known.
#[derive(Default)]
struct ItemWords {
    /// What it is.
    nouns: Vec<String>,
    /// The Chinese nouns, each with its pinyin.
    sounds: Vec<(String, String)>,
    /// The rest of its title, which may as well describe something else.
    hints: Vec<String>,
    options: Vec<String>,
}

impl ItemWords {
    /// Tracking is the commonest turn, and normalising titles would be most of its work.
    fn cached(item: &Item) -> Rc<Self> {
        thread_local! {
            static CACHE: RefCell<HashMap<u64, Rc<ItemWords>>> = RefCell::default();
        }
        CACHE.with_borrow_mut(|cache| {
            if cache.len() >= MAX_CACHED_ITEMS {
                cache.clear();
            }
            let words = (&item.title, &item.category, &item.keywords, &item.options);
            let key = cache.hasher().hash_one(words);
            cache
                .entry(key)
                .or_insert_with(|| Rc::new(Self::new(item)))
                .clone()
        })
    }

    fn new(item: &Item) -> Self {
        let mut known = Self::default();
        let names = item
            .keywords
            .iter()
            .map(String::as_str)
            .chain(item.category.versions());
        names.for_each(|name| known.add_noun(&Phrase::new(name)));
        for title in item.title.versions().map(Phrase::new) {
            known.add_noun(&title);
            // Both languages put the noun last.
            let head = |words| Phrase::of(title.words().skip(title.len().saturating_sub(words)));
            known.add_noun(&head(2));
            let last = head(1);
            if last.joined.len() > 3 && last.joined.bytes().all(|c| c.is_ascii_alphabetic()) {
                known.add_noun(&last);
            }
        }
        let values = item
            .options
            .iter()
            .flat_map(|option| option.value.versions());
        known.options = values.map(|value| Phrase::new(value).joined).collect();
        for terms in [&mut known.nouns, &mut known.hints, &mut known.options] {
            terms.retain(|term| !term.is_empty() && !FILLER.contains(&term.as_str()));
            terms.sort_unstable();
            terms.dedup();
        }
        known
    }

    fn add_noun(&mut self, noun: &Phrase) {
        self.nouns.push(noun.joined.clone());
        if noun.len() > 1 && noun.joined.contains(is_han) {
            self.sounds
                .push((noun.joined.clone(), noun.spoken().joined));
        }
        for (at, word) in noun.words().enumerate() {
            if word.starts_with(is_han) {
                self.hints
                    .push(noun.slice(at..noun.len().min(at + 2)).into());
            } else if word.len() > 2 || word.len() == 2 && word.contains(char::is_numeric) {
                self.hints.push(word.into());
            }
        }
    }

    /// The words of `phrase` that are a noun mistyped, in pinyin, or with a homophone.
    fn misspelt(&self, phrase: &Phrase, spoken: &Phrase) -> u128 {
        let by_sound = self.sounds.iter().flat_map(|(noun, sound)| {
            spoken.find(sound).filter(|words| {
                let typed = phrase.slice(words.clone());
                typed.is_ascii() || typed.chars().any(|c| noun.contains(c))
            })
        });
        let by_spelling = phrase.words().enumerate().filter_map(|(at, word)| {
            self.nouns
                .iter()
                .any(|noun| is_typo(word, noun))
                .then_some(at..at + 1)
        });
        by_sound
            .chain(by_spelling)
            .fold(0, |all, words| all | bits(words))
    }
}

fn is_typo(word: &str, noun: &str) -> bool {
    let slips = if noun.len() >= 9 { 2 } else { 1 };
    let close = noun.len() >= 5
        && word.len().abs_diff(noun.len()) <= slips
        && word.bytes().next() == noun.bytes().next()
        && word.is_ascii()
        && strsim::osa_distance(word, noun) <= slips;
    // A short word with another letter in it is another word: `short` is no shirt.
    close && (noun.len() > 5 || word.chars().all(|letter| noun.contains(letter)))
}

/// The words of a phrase that one item accounts for.
#[derive(Clone, Copy)]
struct Cover {
    nouns: u128,
    all: u128,
}

impl Cover {
    fn is_outdone_by(self, other: Self) -> bool {
        let within = |inner: u128, outer: u128| inner != outer && inner & outer == inner;
        within(self.all, other.all) || self.all == other.all && within(self.nouns, other.nouns)
    }
}

/// The candidates that a phrase names best.
pub(super) enum Named<T> {
    /// By a word for what they are, each with the place of that word.
    Surely(Vec<(T, u32)>),
    /// By some other word of their titles. Empty when nothing matches.
    Perhaps(Vec<T>),
}

impl<T> Named<T> {
    pub(super) fn into_vec(self) -> Vec<T> {
        match self {
            Self::Surely(found) => found.into_iter().map(|(one, _)| one).collect(),
            Self::Perhaps(found) => found,
        }
    }
}

pub(super) fn named<'a, T: Copy>(
    phrase: &Phrase,
    candidates: &[T],
    item: impl Fn(T) -> &'a Item,
) -> Named<T> {
    let known: Vec<_> = candidates
        .iter()
        .map(|one| ItemWords::cached(item(*one)))
        .collect();
    let mut nouns: Vec<u128> = known
        .iter()
        .map(|known| phrase.cover(&known.nouns))
        .collect();
    if nouns.iter().all(|words| *words == 0) {
        let spoken = phrase.spoken();
        nouns = known
            .iter()
            .map(|known| known.misspelt(phrase, &spoken))
            .collect();
    }
    let surely = nouns.iter().any(|words| *words != 0);
    let covers: Vec<(T, Cover)> = (candidates.iter().zip(known).zip(nouns))
        .filter(|(_, nouns)| !surely || *nouns != 0)
        .filter_map(|((candidate, known), nouns)| {
            let words = nouns | phrase.cover(&known.hints);
            let all = words | phrase.cover(&known.options);
            (words != 0).then_some((*candidate, Cover { nouns, all }))
        })
        .collect();
    let best = covers
        .iter()
        .filter(|(_, cover)| !covers.iter().any(|(_, other)| cover.is_outdone_by(*other)))
        .map(|(candidate, cover)| (*candidate, cover.nouns.trailing_zeros()));
    if surely {
        Named::Surely(best.collect())
    } else {
        Named::Perhaps(best.map(|(candidate, _)| candidate).collect())
    }
}

/// Whether the noun that ends `thing` is a word for `item`: a wireless mouse is no wireless
/// keyboard.
pub(super) fn could_be(thing: &Phrase, item: &Item) -> bool {
    let known = ItemWords::cached(item);
    let words = thing.cover(&known.nouns) | thing.cover(&known.hints);
    let is_in = |title| thing.len() > 1 && Phrase::new(title).has_any(&[&thing.joined]);
    words & bits(thing.len().saturating_sub(1)..thing.len()) != 0
        || item.title.versions().any(is_in)
}
