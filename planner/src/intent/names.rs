//! The guide's cities, regions and places, by every name that they have, and by near misses of those.

use std::{collections::HashMap, ops::Range};

use itinerary::Guide;
use pinyin::ToPinyin;
use text::{
    Localized,
    phrases::{Phrases, Span},
};

use super::examples::is_familiar;
use crate::words::words_in;

/// Shorter names are one slip away from too many words.
const SHORTEST_MISSPELT: usize = 5;
const SHORTEST_WITH_TWO_SLIPS: usize = 10;
const SHORTEST_PINYIN: usize = 6;
/// In characters. A shorter name sounds like too many words.
const HOMOPHONES: Range<usize> = 3..8;
const MOST_WORDS: usize = 3;

#[derive(Clone, Debug, Default)]
pub struct Named {
    pub city: Option<String>,
    /// The cities of a country or region.
    pub region: Vec<String>,
    /// Several places may share a name.
    pub places: Vec<String>,
    /// A name that the guide lacks.
    pub elsewhere: Option<String>,
}

#[derive(Default)]
pub struct Names {
    exact: Phrases<Named>,
    /// The names in Latin letters, without spaces.
    spellings: Vec<String>,
    /// The Chinese names, by their pinyin.
    sounds: HashMap<String, String>,
}

impl Names {
    pub fn of(guide: &Guide) -> Self {
        fn all<'a>(name: &'a Localized, aliases: &'a [String]) -> impl Iterator<Item = &'a str> {
            name.versions().chain(aliases.iter().map(String::as_str))
        }
        let mut names = Self::default();
        for place in &guide.places {
            for name in all(&place.name, &place.aliases) {
                names.add(name, |named| named.places.push(place.id.clone()));
            }
        }
        for city in &guide.cities {
            for name in all(&city.name, &city.aliases) {
                names.add(name, |named| named.city = Some(city.id.clone()));
            }
            for name in &city.regions {
                names.add(name, |named| named.region.push(city.id.clone()));
            }
        }
        names
    }

    fn add(&mut self, name: &str, mean: impl Fn(&mut Named)) {
        let name = text::normalize(name);
        mean(self.exact.entry(&name));
        match sound(&name).filter(|sound| sound.len() >= SHORTEST_PINYIN) {
            Some(sound) => {
                mean(self.exact.entry(&sound));
                self.sounds.insert(sound, name);
            }
            None if name.is_ascii() => self.spellings.push(name.replace([' ', '-', '\''], "")),
            None => {}
        }
    }

    pub fn spans(&self, plain: &str) -> Vec<Span<'_, Named>> {
        self.exact.spans(plain)
    }

    /// The places of the one name that starts with these words, as 环球影城 does with 环球.
    pub fn completed(&self, start: &str) -> Option<&Named> {
        let start = start.replace(' ', "");
        let mut names = self
            .sounds
            .values()
            .chain(&self.spellings)
            .filter(|name| name.starts_with(&start));
        let name = names
            .next()
            .filter(|first| names.all(|other| other == *first))?;
        self.exact
            .spans(name)
            .first()?
            .value
            .filter(|named| !named.places.is_empty())
    }

    /// Normalised text with the names that it misspells put right.
    pub fn mended(&self, plain: &str) -> String {
        let mut text = plain.to_owned();
        for (bytes, name) in self.misspelt(plain).into_iter().rev() {
            text.replace_range(bytes, name);
        }
        let mut chars: Vec<char> = text.chars().collect();
        for length in HOMOPHONES {
            for start in 0..(chars.len() + 1).saturating_sub(length) {
                let run = &mut chars[start..start + length];
                let name =
                    sound(&String::from_iter(run.iter())).and_then(|sound| self.sounds.get(&sound));
                if let Some(name) = name.filter(|name| name.chars().count() == length) {
                    run.copy_from_slice(&Vec::from_iter(name.chars()));
                }
            }
        }
        String::from_iter(chars)
    }

    /// Each unfamiliar word that, alone or with its neighbours, is a slip away from a name.
    fn misspelt(&self, plain: &str) -> Vec<(Range<usize>, &str)> {
        let (spans, mut found) = (self.spans(plain), Vec::<(Range<usize>, &str)>::new());
        for (index, span) in spans.iter().enumerate() {
            let word = &plain[span.bytes.clone()];
            if span.value.is_some()
                || !word.is_ascii()
                || is_familiar(word)
                || words_in(word).next().is_some()
            {
                continue;
            }
            let runs = (index.saturating_sub(MOST_WORDS - 1)..=index)
                .flat_map(|first| {
                    (index..spans.len().min(first + MOST_WORDS)).map(move |last| (first, last))
                })
                .map(|(first, last)| spans[first].bytes.start..spans[last].bytes.end)
                .filter(|bytes| {
                    found
                        .last()
                        .is_none_or(|(taken, _)| taken.end <= bytes.start)
                });
            let nearest = runs
                .filter_map(|bytes| Some((self.nearest(&plain[bytes.clone()])?, bytes)))
                .min_by_key(|((slips, name), _)| (*slips, usize::MAX - name.len()));
            found.extend(nearest.map(|((_, name), bytes)| (bytes, name)));
        }
        found
    }

    /// With the number of slips. The first letter must be right.
    fn nearest(&self, words: &str) -> Option<(usize, &str)> {
        let typed = words.replace([' ', '-', '\''], "");
        if typed.len() < SHORTEST_MISSPELT || !typed.bytes().all(|byte| byte.is_ascii_alphabetic())
        {
            return None;
        }
        let allowed = 1 + usize::from(typed.len() >= SHORTEST_WITH_TWO_SLIPS);
        self.spellings
            .iter()
            .filter(|name| {
                name.starts_with(&typed[..1]) && name.len().abs_diff(typed.len()) <= allowed
            })
            .map(|name| (strsim::osa_distance(name, &typed), name.as_str()))
            .filter(|(slips, _)| *slips <= allowed)
            .min()
    }
}

/// Toneless pinyin, for a text of Chinese characters alone.
fn sound(text: &str) -> Option<String> {
    text.to_pinyin()
        .map(|syllable| Some(syllable?.plain()))
        .collect()
}
