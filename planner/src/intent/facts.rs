//! The names and listed words of a message, and whether each is wanted.

use itinerary::{Category, Pace, Tier};
use jiff::civil::Date;
use text::pattern;

use super::{
    figures::Figures,
    masked::{CITY, Masked, PLACE},
    names::Named,
};
use crate::{
    heard::Heard,
    words::{Role, WORDS, Word},
};

const MAX_MENTIONS: usize = 12;

impl Masked {
    pub fn hear(&self, today: Date) -> Heard {
        let mut heard = Heard::default();
        let mut names = self
            .text
            .match_indices([CITY, PLACE])
            .map(|(at, _)| at)
            .zip(&self.names)
            .take(MAX_MENTIONS)
            .peekable();
        // "No temples and shopping" is one refusal, so only punctuation ends a clause here.
        let mut clauses: Vec<std::ops::Range<usize>> = Vec::new();
        for bytes in self.clauses() {
            match clauses.last_mut() {
                Some(last) if self.text[last.end..bytes.start].trim() == "and" => {
                    last.end = bytes.end
                }
                _ => clauses.push(bytes),
            }
        }
        for bytes in clauses {
            let clause = Clause::new(&self.text[bytes.clone()]);
            clause.hear_words(&mut heard, today);
            while let Some((at, named)) = names.next_if(|(at, _)| *at < bytes.end) {
                self.hear_name(
                    &mut heard,
                    at,
                    named,
                    clause.refuses(at.saturating_sub(bytes.start)),
                );
            }
        }
        if !heard.stays.is_empty() && heard.stays.len() < heard.cities.len().max(2) {
            heard.stays.clear();
        }
        heard.new_first = pattern!(
            r"instead of|in place of|rather than|[@%].{0,2}(?:代替|替代|取代)|用[@%].{0,4}(?:替|换)"
        )
        .is_match(&self.text);
        Figures(self.text.clone()).read(&mut heard, today);
        if !heard.stays.is_empty() {
            heard.days = Some(heard.stays.values().map(|days| u32::from(*days)).sum());
        }
        heard
    }

    fn hear_name(&self, heard: &mut Heard, at: usize, named: &Named, refused: bool) {
        let (before, after) = (&self.text[..at], &self.text[at + 1..]);
        match &named.city {
            None if named.elsewhere.is_some() => {
                if !is_origin(before, after) {
                    heard.elsewhere.clone_from(&named.elsewhere);
                }
            }
            Some(city) if is_origin(before, after) => heard.origin = Some(city.clone()),
            Some(city) if refused => heard.not_cities.push(city.clone()),
            Some(city) => {
                let ahead = pattern!(r"(\d\d?) (?:days? |nights? )?(?:in )?$").captures(before);
                let days = ahead.or_else(|| {
                    pattern!(r"^ ?(?:[玩待住呆]|for )?(\d\d?)(?:天| days?)").captures(after)
                });
                heard
                    .stays
                    .extend(days.and_then(|days| Some((city.clone(), days[1].parse().ok()?))));
                if !heard.cities.contains(city) {
                    heard.cities.push(city.clone());
                }
            }
            None if named.region.is_empty() => (if refused {
                &mut heard.not_places
            } else {
                &mut heard.places
            })
            .push(named.places.clone()),
            None if refused || is_origin(before, after) => {}
            // "Japan, the Kansai area" means the smaller.
            None if named.region.iter().all(|city| heard.region.contains(city)) => {
                heard.region.clone_from(&named.region)
            }
            None => heard.region.extend(named.region.iter().cloned()),
        }
    }
}

fn is_origin(before: &str, after: &str) -> bool {
    pattern!(r"(?:从|\b(?:from|out of) |我们?[住家]在?|人在|来自|\b(?:live|based) in )$")
        .is_match(before)
        || pattern!("^(?:出发|起飞|飞[%@])").is_match(after)
}

struct Clause<'a> {
    text: &'a str,
    words: Vec<(std::ops::Range<usize>, &'static Word)>,
}

impl<'a> Clause<'a> {
    fn new(text: &'a str) -> Self {
        let spans = WORDS.spans(text).into_iter();
        let words = spans.flat_map(|span| {
            span.value
                .into_iter()
                .flatten()
                .map(move |word| (span.bytes.clone(), word))
        });
        Self {
            text,
            words: words.collect(),
        }
    }

    fn has(&self, wanted: &Word) -> bool {
        self.words.iter().any(|(_, word)| *word == wanted)
    }

    fn refuses(&self, at: usize) -> bool {
        let roles = || {
            self.words.iter().filter(|(_, word)| {
                matches!(word, Word::Role(Role::Not | Role::NotAfter | Role::But))
            })
        };
        // "Not day 2" refuses the figure alone.
        let is_spent = |end: usize| {
            pattern!(r"^ ?(?:第|day |[$¥€£])?\d+(?:天|个人| days?| nights?| people|[ ,]|$)")
                .is_match(&self.text[end..])
        };
        let before = roles()
            .rfind(|(bytes, _)| bytes.start < at)
            .filter(|(bytes, _)| !is_spent(bytes.end))
            .map(|(_, word)| *word);
        let after = roles()
            .find(|(bytes, _)| bytes.start > at)
            .map(|(_, word)| *word);
        before == Some(&Word::Role(Role::Not)) || after == Some(&Word::Role(Role::NotAfter))
    }

    /// Whether the companion that is named at `bytes` is not coming.
    fn stays_home(&self, bytes: &std::ops::Range<usize>) -> bool {
        pattern!(r"(?:不带我?|\b(?:without|no|not (?:taking|bringing))(?: my| the| our)? )$").is_match(&self.text[..bytes.start])
            || pattern!(r"^.{0,3}(?:[去来]不[了成]|不去了|不来|不跟)|^ (?:can't|cannot|isn't|aren't|won't|is not|are not|is no longer)(?: be)? (?:com|make it|go|join)|^ (?:is|are) staying|^ (?:dropped|backed|pulled) out")
                .is_match(&self.text[bytes.end..])
    }

    fn hear_words(&self, heard: &mut Heard, today: Date) {
        let [lodging, food] =
            [Category::Lodging, Category::Food].map(|category| self.has(&Word::Category(category)));
        for (bytes, word) in &self.words {
            let refused = self.refuses(bytes.start);
            match **word {
                Word::Taste(taste) => {
                    let tastes = if refused {
                        &mut heard.dislikes
                    } else {
                        &mut heard.likes
                    };
                    if !tastes.contains(&taste) && !self.text[bytes.clone()].eq("family") {
                        tastes.push(taste);
                    }
                }
                Word::Pace(pace) => heard.pace = Some(if refused { Pace::Slow } else { pace }),
                Word::Company(company) if self.stays_home(bytes) => heard.not_company.push(company),
                Word::Company(company) => heard.company.push(company),
                Word::Tier(tier) => {
                    let tier = Some(if refused { Tier::Standard } else { tier });
                    heard.lodging = tier.filter(|_| lodging || !food).or(heard.lodging);
                    heard.dining = tier.filter(|_| food || !lodging).or(heard.dining);
                }
                Word::Category(category) => {
                    heard.category = heard.category.or(Some(category));
                    let is_paid = refused
                        || pattern!("已经|[买订]好|[买订]了|另算|already|booked|separate|covered")
                            .is_match(self.text);
                    if category == Category::Flights
                        && (is_paid || pattern!("含|包括|算上|includ").is_match(self.text))
                    {
                        heard.flights = Some(!is_paid);
                    }
                }
                Word::Currency(currency) => heard.currencies.push(currency),
                Word::Season(ref start) => {
                    let [this, next] =
                        [0, 1].map(|years| format!("{}-{start}", today.year() + years));
                    let dates = [start, &this, &next]
                        .into_iter()
                        .filter_map(|date| date.parse().ok());
                    heard.date = dates
                        .chain(heard.date)
                        .filter(|date: &Date| *date > today)
                        .min();
                }
                Word::Role(role @ (Role::Indoor | Role::Outdoor)) => {
                    heard.indoor = Some(role == Role::Indoor)
                }
                Word::Role(role @ (Role::Morning | Role::Afternoon)) => {
                    heard.morning = Some(role == Role::Morning)
                }
                Word::Diet(diet) => heard.diets.push(diet),
                Word::Role(_) => {}
            }
        }
    }
}
