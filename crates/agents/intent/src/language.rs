//! Which language a message shows, and the reading of pinyin. Both are learnt from the examples.

use classifier::Example;
use foldhash::{HashMap, HashSet};
use pinyin::ToPinyin;
use protocol::bus::Reading;
use text::{Language, is_han};

use crate::{labels::FRAGMENT, plain::plain, scene::Scene};

/// Typed alike by speakers of either language.
const NEUTRAL: [&str; 16] = [
    "ok", "okay", "okk", "yes", "no", "http", "xs", "xl", "xxl", "xxxl", "pro", "max", "plus",
    "mini", "vip", "app",
];

const LONGEST_SYLLABLE: usize = 6;
const MAX_PINYIN_LETTERS: usize = 80;
/// Stands before a text's first character.
const START: char = ' ';

#[derive(Default)]
pub struct Languages {
    english: HashSet<String>,
    /// The characters of each toneless syllable.
    syllables: HashMap<&'static str, Vec<char>>,
    characters: HashMap<char, u32>,
    pairs: HashMap<(char, char), u32>,
}

impl Languages {
    pub fn learn<'a>(examples: impl Iterator<Item = &'a Example>) -> Self {
        let examples = Vec::from_iter(examples);
        let mut learnt = Self::default();
        for text in examples
            .iter()
            .map(|example| &example.text)
            .filter(|text| !text.is_ascii())
        {
            *learnt.characters.entry(START).or_default() += 1;
            text.chars()
                .filter(|&c| is_han(c))
                .fold(START, |before, c| {
                    *learnt.characters.entry(c).or_default() += 1;
                    *learnt.pairs.entry((before, c)).or_default() += 1;
                    c
                });
        }
        for &c in learnt.characters.keys() {
            // The dictionary's first reading is the rarer one in a shop.
            let syllable = if c == '还' {
                Some("hai")
            } else {
                c.to_pinyin().map(|pinyin| pinyin.plain())
            };
            syllable
                .into_iter()
                .for_each(|syllable| learnt.syllables.entry(syllable).or_default().push(c));
        }
        learnt
            .syllables
            .values_mut()
            .for_each(|characters| characters.sort_unstable());
        let latin = examples
            .iter()
            .map(|example| &example.text)
            .filter(|text| text.is_ascii());
        let is_pinyin = |text: &str| text::words(text).all(|word| learnt.spell(word).is_some());
        let english = latin
            .filter(|text| !is_pinyin(text))
            .flat_map(|text| text::words(text));
        learnt.english = english.map(String::from).collect();
        learnt
    }

    /// `None` when the words would be typed alike in both, as with a number, a size, a product's name or an address.
    /// Any other language in Latin letters is answered in English.
    pub fn shown_by(&self, reading: &Reading, scene: &Scene) -> Option<Language> {
        let mut text = String::new();
        for request in &reading.requests {
            if request.label == FRAGMENT && scene.question().is_some_and(|it| it.free_text) {
                continue;
            }
            // A product's name in Chinese does show that language.
            let foreign = request
                .marks
                .iter()
                .filter(|it| it.words.is_ascii() || it.kind == "address");
            let own = foreign.fold(request.words.clone(), |words, mark| {
                words
                    .to_lowercase()
                    .replacen(&mark.words.to_lowercase(), " ", 1)
            });
            text = text + " " + &plain(&own);
        }
        let text = text.trim();
        let is_latin = |word: &&str| {
            word.len() > 1
                && word
                    .chars()
                    .all(|c| c == '\'' || c.is_alphabetic() && !is_han(c))
                && !NEUTRAL.contains(word)
        };
        let latin = text::words(text).filter(is_latin);
        let english = latin
            .clone()
            .filter(|word| self.english.contains(*word))
            .count();
        // An English sentence may quote a Chinese name or address.
        let quotes_chinese = || {
            english >= 3
                && text.starts_with(|c: char| c.is_ascii_alphabetic())
                && !text.contains(['吗', '我', '的', '了', '么'])
        };
        if text.contains(is_han) && !quotes_chinese() {
            Some(Language::Zh)
        } else {
            (english > 0 || latin.count() > 2).then_some(Language::En)
        }
    }

    /// The Chinese that a message in pinyin spells.
    pub fn in_characters(&self, typed: &str) -> Option<String> {
        let is_latin = typed.len() <= MAX_PINYIN_LETTERS
            && typed
                .bytes()
                .all(|byte| byte.is_ascii() && !byte.is_ascii_digit());
        let letters = Some(typed).filter(|_| is_latin)?.to_ascii_lowercase();
        let words = text::words(&letters);
        let english = words
            .clone()
            .filter(|&word| self.english.contains(word))
            .count();
        if 3 * english > 2 * words.clone().count() {
            return None;
        }
        words
            .clone()
            .try_for_each(|word| self.spell(word).map(drop))?;
        let spelt: Vec<char> = self.spell(&words.collect::<String>())?;
        // Most names and many English words can be cut into syllables, but not into known words.
        let known = spelt
            .windows(2)
            .filter(|pair| {
                self.pairs
                    .get(&(pair[0], pair[1]))
                    .is_some_and(|&count| count > 2)
            })
            .count();
        (known > 0 && 2 * known >= spelt.len() - 1).then(|| spelt.into_iter().collect())
    }

    /// The likeliest characters for a run of syllables, by the pairs that the examples hold.
    fn spell(&self, letters: &str) -> Option<Vec<char>> {
        let count = |c: char| self.characters.get(&c).map_or(1.0, |&count| count as f32);
        let total = 10.0 * count(START);
        // For each length of prefix, the best spelling that ends in each character.
        let mut best: Vec<Vec<(f32, Vec<char>)>> = vec![Vec::new(); letters.len() + 1];
        best[0].push((0.0, vec![START]));
        for end in 1..=letters.len() {
            for start in end.saturating_sub(LONGEST_SYLLABLE)..end {
                for &c in self
                    .syllables
                    .get(letters.get(start..end)?)
                    .into_iter()
                    .flatten()
                {
                    let scored = best[start].iter().map(|(score, spelt)| {
                        let before = spelt[spelt.len() - 1];
                        let pair = self
                            .pairs
                            .get(&(before, c))
                            .map_or(0.0, |&count| count as f32);
                        (
                            score + (0.9 * pair / count(before) + 0.1 * count(c) / total).ln(),
                            spelt,
                        )
                    });
                    let extended = scored
                        .max_by(|a, b| a.0.total_cmp(&b.0))
                        .map(|(score, spelt)| (score, [spelt, &[c][..]].concat()));
                    best[end].extend(extended);
                }
            }
        }
        let (_, spelt) = best.pop()?.into_iter().max_by(|a, b| a.0.total_cmp(&b.0))?;
        Some(spelt[1..].to_vec())
    }
}
