//! Swapping goods for another variant, or for a new one.

use resolver::{
    pick::{Found, Pick},
    wanted::{self, Wanted},
};
use protocol::bus::{Command, Outcome};
use service::Outcomes;
use shop::{
    Item, Product, Refusal, Variant, describe_options,
    policy::{Reason, Right},
    ticket::{Obstacle, Request, TicketKind},
};
use text::{context, pattern};
use tools::{exchange_request::ListReplacements, slots, which::MAX_OFFERS};

use crate::{Answer, errand::Errand, units::UNITS};

/// What shoppers call an option, beside the name that the catalogue gives it.
const OPTION_WORDS: [&[&str]; 2] = [
    &["size", "尺码", "尺寸", "码", "大小"],
    &["colour", "color", "颜色"],
];

pub async fn act(errand: &Errand<'_>) -> Answer {
    match errand.task.action.as_str() {
        "apply" => errand.open_ticket().await,
        _ => errand.exchange().await,
    }
}

impl Errand<'_> {
    async fn exchange(&self) -> Answer {
        let rights = [Right::NoReason, Right::DefectExchange];
        let pick = self.pick(|order, line| {
            self.is_claimable(order, line, &rights) || self.is_regretted(order)
        });
        let found = match pick {
            Pick::One(found) | Pick::Unfit(found) => found,
            Pick::Several(all) => match self.only_one_with_such_a_variant(&all).await? {
                Some(found) => found,
                None => return self.ask_which("which.exchange", Pick::Several(all)),
            },
            unclear => return self.ask_which("which.exchange", unclear),
        };
        let outcome = self.exchange_line(&found).await?;
        Ok(
            match self
                .stated_reason()
                .filter(|reason| reason.is_sellers_fault())
            {
                Some(fault) => self.about_unwanted(&found, Some(fault), outcome),
                None => self.about(&found, outcome),
            },
        )
    }

    /// "Can I have it in L" names no item, but only one of theirs may come in sizes.
    async fn only_one_with_such_a_variant<'f>(
        &self,
        found: &[Found<'f>],
    ) -> Answer<Option<Found<'f>>> {
        let (words, mut matching) = (self.words(), Vec::new());
        for found in found.iter().take(MAX_OFFERS) {
            let Some(product) = self.product(found).await? else {
                continue;
            };
            let item = &found.line.item;
            let named = matches!(
                wanted::variant(&product, &words, Some(&item.options)),
                Wanted::One(_)
            );
            if named || self.option_spoken_of(item).is_some() {
                matching.push(*found);
            }
        }
        Ok(matching
            .pop()
            .filter(|_| matching.is_empty() && found.len() <= MAX_OFFERS))
    }

    async fn product(&self, found: &Found<'_>) -> Answer<Option<Product>> {
        let id = found.line.item.product_id.clone();
        Ok(self
            .agent
            .gate
            .call::<ListReplacements>(self.task, id)
            .await?)
    }

    async fn exchange_line(&self, found: &Found<'_>) -> Answer {
        let mut request = self.request(TicketKind::Exchange, Some(found));
        // Until they say how many, it is enough that one can be exchanged.
        request.items[0].quantity.get_or_insert(1);
        let product = self.product(found).await?.unwrap_or_default();
        let wanted = self.wanted(&product, &found.line.item, &request);
        if let Wanted::One(variant) = wanted {
            request.items[0].variant_id = Some(variant.id.clone());
        }
        // With no variant named, the quote is for the same one, which only a fault allows.
        let question = match self.quote(request.clone()).await? {
            Ok(terms) => return self.propose_for(found, terms).await,
            Err(Refusal::OutOfStock { .. })
                if matches!(wanted, Wanted::One(_)) || is_fault(&request) =>
            {
                "variant.sold_out"
            }
            Err(Refusal::Ticket(Obstacle::SameVariant)) if wanted == Wanted::NotSold => {
                "variant.not_sold"
            }
            Err(Refusal::Ticket(Obstacle::SameVariant)) => "variant.which",
            Err(refusal) => return self.explain(found, &request, refusal),
        };
        let among = match wanted {
            Wanted::Open(variants) if question == "variant.which" => variants,
            _ => product.variants.iter().collect(),
        };
        self.ask_for_variant(found, &request, question, among)
    }

    fn wanted<'p>(&self, product: &'p Product, item: &Item, request: &Request) -> Wanted<'p> {
        // "I got black and ordered white" asks for what was ordered, not for black.
        let as_ordered =
            request.reason == Some(Reason::WrongItem) && self.task.asked != slots::VARIANT;
        let tapped = self
            .task
            .slot(slots::VARIANT)
            .and_then(|id| product.variant(id));
        let tapped = tapped.or(product.variant(&item.variant_id).filter(|_| as_ordered));
        // A count, given in answer, is not a size.
        let is_count = self.task.asked == UNITS;
        match tapped {
            Some(variant) if is_count => Wanted::One(variant),
            None if is_count => {
                wanted::variant(product, &self.task.earlier.join("\n"), Some(&item.options))
            }
            Some(variant) if as_ordered => Wanted::One(variant),
            Some(variant) => {
                match wanted::variant(product, &self.task.text, Some(&variant.options)) {
                    corrected @ Wanted::One(_) => corrected,
                    _ => Wanted::One(variant),
                }
            }
            None => {
                let read = |words: &str| wanted::variant(product, words, Some(&item.options));
                let starts_over = pattern!(r"(?i)算了|never ?mind|forget|scrap|on second thought");
                match read(&self.task.text) {
                    afresh @ Wanted::One(_) if starts_over.is_match(&self.task.text) => afresh,
                    _ => read(&self.words()),
                }
            }
        }
    }

    fn ask_for_variant(
        &self,
        found: &Found<'_>,
        request: &Request,
        question: &str,
        mut variants: Vec<&Variant>,
    ) -> Answer {
        let item = &found.line.item;
        let goods = context! { goods => self.name(found) };
        let needed = request.items[0].quantity.unwrap_or(1);
        variants.retain(|variant| variant.id != item.variant_id && variant.has(needed));
        if variants.is_empty() {
            let give_back = self.offer(
                "return",
                self.remedy("return.request", found, request.reason),
            )?;
            let outcome = Outcome::done(self.say("variant.no_other", goods)?);
            return Ok(outcome.offer(vec![give_back, self.offer_a_person()?]));
        }
        // Those that change only what was spoken of, or else as little as possible.
        let spoken_of = self.option_spoken_of(item);
        let changes = |variant: &Variant| {
            let options = item.options.iter().enumerate();
            options
                .filter(|(at, option)| Some(*at) != spoken_of && !variant.options.contains(option))
                .count()
        };
        let fewest = variants.iter().map(|variant| changes(variant)).min();
        let offers = variants
            .iter()
            .filter(|variant| Some(changes(variant)) == fewest)
            .take(MAX_OFFERS)
            .map(|variant| {
                Command::fill(slots::VARIANT, &variant.id)
                    .offered_as(describe_options(&variant.options, self.task.language()))
            });
        Ok(Outcome::ask(
            self.say(question, goods)?,
            slots::VARIANT,
            offers.collect(),
        ))
    }

    /// The place among the item's options of the one that the shopper wants changed.
    fn option_spoken_of(&self, item: &Item) -> Option<usize> {
        let mut words = text::normalize(&self.words());
        if self.stated_reason() == Some(Reason::Size) {
            words.push_str(" size");
        }
        item.options.iter().position(|option| {
            option.name.versions().map(text::normalize).any(|name| {
                let synonyms = OPTION_WORDS
                    .iter()
                    .filter(|row| row.contains(&name.as_str()));
                words.contains(&name)
                    || synonyms
                        .flat_map(|row| *row)
                        .any(|word| words.contains(word))
            })
        })
    }
}

fn is_fault(request: &Request) -> bool {
    request.reason.is_some_and(Reason::is_sellers_fault)
}
