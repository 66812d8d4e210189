//! A finding in words and cards. Every fact in them comes from a listing.

use std::sync::Arc;

use finder::{
    Direction, Finding, Limit, Listing, Note, Shelves, Wish, label, standouts, telling_attributes,
};
use protocol::{
    bus::{Command, Outcome},
    v1::ProductCard,
};
use service::{AgentError, Outcomes, Task};
use shop::{Currency, Money};
use text::{Language, Texts, Value, context};
use tools::{cards, slots};

use crate::tools::Found;

/// The slot of a tapped kind of product, in words.
pub const KIND: &str = "kind";
/// The slot of a tapped limit to drop, by its place in the wish.
pub const DROP: &str = "drop";

const FACTS: usize = 3;
/// A longer description is a page, and no reason.
const MAX_DESCRIPTION_WIDTH: usize = 130;

type Said = Result<String, AgentError>;

pub struct Replier<'a> {
    pub task: &'a Task,
    pub texts: &'a Texts,
    pub shelves: &'a Shelves,
    pub wish: &'a Wish,
    pub currency: Currency,
}

impl Replier<'_> {
    pub fn answer(&self, found: &Found, avoided: &[Arc<Listing>]) -> Result<Outcome, AgentError> {
        let (goods, terms) = (self.goods(&[]), self.terms(&self.wish.limits)?);
        let again = || Command::start(&self.task.flow);
        Ok(match &found.finding {
            Finding::Products(listings, note) => {
                self.list(listings, note.as_ref(), avoided, found.recalled.as_deref())?
            }
            Finding::WhichKind(kinds) => {
                let offers = kinds
                    .iter()
                    .map(|kind| self.shelves.name(kind, self.language()));
                let offers = offers.map(|kind| again().with(KIND, &kind).offered_as(kind));
                Outcome::ask(
                    self.say("which_kind", context! { terms })?,
                    slots::ITEMS,
                    Vec::new(),
                )
                .offer(offers.collect())
            }
            Finding::NotSold => Outcome {
                unhelpful: true,
                ..Outcome::done(self.say("not_sold", context! { said => goods })?)
            },
            Finding::SoldOut(listing) => {
                Outcome::done(self.say("sold_out", context! { title => self.title(listing) })?)
            }
            Finding::NoOthers => Outcome::done(self.say("no_others", context! { goods, terms })?),
            Finding::OutOfReach(limit, cheapest) => {
                let is_ceiling = |price: &i64| matches!(limit, Limit::Budget { max: Some(max), .. } if price > max);
                let from = cheapest.filter(is_ceiling).map(|price| self.price(price));
                let text = self.say("out_of_reach", context! { goods, terms, cheapest => from })?;
                let at = self
                    .wish
                    .limits
                    .iter()
                    .position(|own| own == limit)
                    .unwrap_or_default();
                let drop = self.say("drop", context! { limit => self.limit(limit)? })?;
                let offer = cheapest.map(|_| again().with(DROP, at.to_string()).offered_as(drop));
                offer
                    .into_iter()
                    .fold(Outcome::done(text), |outcome, offer| {
                        outcome.offer(vec![offer])
                    })
            }
        })
    }

    fn list(
        &self,
        listings: &[Arc<Listing>],
        note: Option<&Note>,
        avoided: &[Arc<Listing>],
        recalled: Option<&str>,
    ) -> Result<Outcome, AgentError> {
        let standouts = standouts(listings, self.wish);
        let (mut items, mut claims, mut cards) = (Vec::new(), Vec::new(), Vec::new());
        for (at, listing) in listings.iter().enumerate() {
            let variant = listing
                .offer(&self.wish.limits)
                .or(listing.product.cheapest());
            let minor_units = variant
                .ok_or_else(|| AgentError::failed("a product has no variant"))?
                .price;
            let (title, price, details) = (
                self.title(listing),
                self.price(minor_units),
                self.details(listing, listings)?,
            );
            let standout = standouts.iter().find(|standout| standout.at == at);
            let claim = standout
                .map(|standout| self.direction("claim", &standout.direction))
                .transpose()?;
            let uses: Vec<String> = self
                .wish
                .uses()
                .filter(|need| listing.has(need))
                .map(|need| label(need, self.language()).into())
                .collect();
            cards.push(ProductCard {
                price: Some(cards::money(Money::new(minor_units, self.currency))),
                reason: self.say(
                    "reason",
                    context! { uses, claim => claim.clone(), details => &details, price => &price },
                )?,
                ..cards::product(&listing.product, self.currency, self.language())
            });
            claims.extend(claim.map(|claim| context! { number => at + 1, claim }));
            items.push(context! { title, price, details });
        }
        let opening = self.opening(listings, note)?;
        let mut text = self
            .say("list", context! { opening, items, standouts => claims })?
            .trim_end()
            .to_owned();
        let is_alike = |avoided: &&Arc<Listing>| {
            listings
                .iter()
                .any(|listing| listing.kind() == avoided.kind())
        };
        let titles: Vec<String> = avoided
            .iter()
            .filter(is_alike)
            .map(|listing| self.title(listing).into())
            .collect();
        if !titles.is_empty() && self.wish.seen.is_empty() {
            text = format!("{text}\n{}", self.say("avoided", context! { titles })?);
        }
        if let Some(said) = recalled.filter(|_| self.wish.seen.is_empty()) {
            text = format!("{text}\n{}", self.say("recalled", context! { said })?);
        }
        Ok(Outcome::done(text).show(|reply| reply.products = cards))
    }

    fn opening(&self, listings: &[Arc<Listing>], note: Option<&Note>) -> Said {
        let (wish, goods, language) = (self.wish, self.goods(listings), self.language());
        let count = listings.len();
        let like = wish.like.as_ref().and_then(|id| self.shelves.index.get(id));
        match (note, like) {
            (Some(Note::SoldOut(listing)), _) => self.say(
                "opening.sold_out",
                context! { count, title => self.title(listing) },
            ),
            (Some(Note::Wider(kind)), _) => self.say(
                "opening.wider",
                context! { goods, wider => label(kind, language) },
            ),
            (Some(Note::NotListedFor(need)), _) => {
                let limits = wish
                    .limits
                    .iter()
                    .map(|limit| self.limit(limit))
                    .collect::<Result<Vec<_>, _>>()?;
                self.say(
                    "opening.not_listed_for",
                    context! { goods, limits, use => label(need, language) },
                )
            }
            (Some(Note::Furthest(direction)), _) => {
                let terms =
                    self.terms(wish.limits.split_last().map_or(&[], |(_, earlier)| earlier))?;
                self.say(
                    "opening.furthest",
                    context! { goods, terms, claim => self.direction("claim", direction)? },
                )
            }
            (Some(Note::Unmeasured(measure)), _) => self.say(
                "opening.unmeasured",
                context! { measure => label(measure, language) },
            ),
            (None, Some(like)) => self.say(
                "opening.like",
                context! { count, title => self.title(&like) },
            ),
            (None, None) => self.say(
                "opening.found",
                context! { count, goods, terms => self.terms(&wish.limits)? },
            ),
        }
    }

    fn details(&self, listing: &Listing, all: &[Arc<Listing>]) -> Said {
        let language = self.language();
        let description = &listing.product.description;
        let description = if language == Language::Zh {
            &description.zh
        } else {
            &description.en
        };
        let description =
            Some(description.as_str()).filter(|text| text::width(text) <= MAX_DESCRIPTION_WIDTH);
        let fact = |name: &str, value: &str| context! { name, value };
        let attributes = telling_attributes(listing, all, self.wish, FACTS).into_iter();
        let mut facts: Vec<Value> = attributes
            .map(|found| fact(found.name.get(language), found.value.get(language)))
            .collect();
        if let Some(axis) = resolver::variants::axes(&listing.product)
            .first()
            .filter(|_| facts.len() < FACTS - 1)
        {
            let on_sale = axis.iter().filter(|option| {
                listing
                    .offers(&self.wish.limits)
                    .any(|variant| variant.options.contains(option))
            });
            let values: Vec<&str> = on_sale
                .take(5)
                .map(|option| option.value.get(language))
                .collect();
            facts.extend(
                (!values.is_empty()).then(|| fact(axis[0].name.get(language), &values.join(" / "))),
            );
        }
        self.say(
            "details",
            context! { description => description.unwrap_or_default(), facts },
        )
    }

    fn terms(&self, limits: &[Limit]) -> Result<Vec<String>, AgentError> {
        let uses = self.wish.uses().map(|need| {
            self.say(
                "limit.use",
                context! { name => label(need, self.language()) },
            )
        });
        uses.chain(limits.iter().map(|limit| self.limit(limit)))
            .collect()
    }

    fn limit(&self, limit: &Limit) -> Said {
        let name = |id: &Arc<str>| self.shelves.name(id, self.language());
        match limit {
            Limit::Budget { min, max } => {
                let [min, max] = [min, max].map(|bound| bound.map(|minor| self.price(minor)));
                self.say("limit.budget", context! { min, max })
            }
            Limit::Colour(ids) | Limit::Brand(ids) => self.say(
                "limit.any_of",
                context! { names => ids.iter().map(name).collect::<Vec<_>>() },
            ),
            Limit::NotColour(id) | Limit::NotBrand(id) | Limit::Without(id) => {
                self.say("limit.not", context! { name => name(id) })
            }
            Limit::Size(size) => self.say("limit.size", context! { name => size }),
            Limit::Feature(id) => Ok(name(id)),
            Limit::Amount { measure, said, .. } => self.say(
                "limit.amount",
                context! { said, measure => measure.as_ref().map(name).unwrap_or_default() },
            ),
            Limit::Beyond { direction, .. } => self.direction("beyond", direction),
        }
    }

    fn direction(&self, table: &str, Direction { measure, up }: &Direction) -> Said {
        let key = match &**measure {
            own @ ("price" | "weight" | "battery" | "sales") => own,
            "size" | "screen" | "capacity" | "memory" | "storage" | "thickness" => "size",
            _ => "other",
        };
        self.say(
            &format!("{table}.{key}"),
            context! { up => *up, measure => label(measure, self.language()) },
        )
    }

    /// Chinese repeats the shopper's own word. English needs a plural, which the word list has.
    /// Of several kinds, only those among `shown` are named.
    fn goods(&self, shown: &[Arc<Listing>]) -> String {
        let name = |(kind, said): &(Arc<str>, String)| match self.language() {
            Language::Zh
                if said.chars().all(text::is_han) && !said.is_empty() && !said.ends_with('的') =>
            {
                said.clone()
            }
            Language::En if said.is_ascii() && said.ends_with('s') => said.clone(),
            language => self.shelves.name(kind, language),
        };
        let kinds = &self.wish.kinds;
        let is_named = |(kind, _): &&(Arc<str>, String)| {
            kinds.len() == 1 || shown.is_empty() || shown.iter().any(|listing| listing.is_a(kind))
        };
        kinds
            .iter()
            .filter(is_named)
            .map(name)
            .collect::<Vec<_>>()
            .join(" / ")
    }

    fn title<'a>(&self, listing: &'a Listing) -> &'a str {
        listing.product.title.get(self.language())
    }

    fn price(&self, minor: i64) -> String {
        Money::new(minor, self.currency).format(self.language())
    }

    fn language(&self) -> Language {
        self.task.language()
    }

    fn say(&self, key: &str, values: Value) -> Said {
        self.task.say(self.texts, key, values)
    }
}
