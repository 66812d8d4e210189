//! One question about one product: its price, stock, size, reviews, or a fact from its listing.

use resolver::wanted::{self, Wanted};
use protocol::{bus::Outcome, v1::Citation};
use retrieval::keywords;
use serde::{Deserialize, Serialize};
use service::{AgentError, Outcomes, Task};
use shop::{Currency, Product};
use text::{Serde, Value, context};
use tools::{cards, memory};

use crate::{
    Certainty, Fact, Question, Source, agent::Consult, asking::Asking, listing::facts,
    offer::Offer, question::is_general, sizing, topics::Topics,
};

const OVERVIEW_SPECIFICATIONS: usize = 6;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Inquiry {
    /// Without the product's name.
    pub(crate) question: String,
    /// The intent agent's guess at its kind: spec, price, stock, size, use or reviews.
    pub(crate) detail: String,
    /// The start of the clause, to tell whether it is still the latest.
    pub(crate) said: String,
}

pub(crate) struct Answer {
    pub(crate) text: String,
    pub(crate) citations: Vec<Citation>,
    pub(crate) certainty: Certainty,
}

impl Answer {
    pub(crate) fn into_outcome(
        self,
        task: &Task,
        product: &Product,
        currency: Currency,
    ) -> Outcome {
        Outcome::done(self.text)
            .remember(memory::FOCUS, &product.id)
            .show(|reply| {
                reply
                    .products
                    .push(cards::product(product, currency, task.language()));
                reply.citations = self.citations;
            })
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Price,
    Stock,
    Size,
    Reviews,
    Overview,
    Fact,
}

impl Kind {
    fn guessed(inquiry: &Inquiry) -> Self {
        match inquiry.detail.as_str() {
            "price" => Self::Price,
            "stock" => Self::Stock,
            "size" => Self::Size,
            "reviews" => Self::Reviews,
            _ => Self::Fact,
        }
    }

    /// The words outrank the intent agent's guess, which settles what they leave open.
    fn of(product: &Product, inquiry: &Inquiry) -> Self {
        let (topics, guess) = (Topics::of(&inquiry.question), Self::guessed(inquiry));
        let names_a_variant = wanted::variant(product, &inquiry.question, None) == Wanted::NotSold
            || product
                .variants
                .iter()
                .any(|v| wanted::names_any(&inquiry.question, &v.options));
        let other_words = keywords(&topics.rest).len();
        // "Does the colour fade?" has a topic of stock, and is not about stock.
        let plain = other_words <= usize::from(names_a_variant);
        let says = |topic, kind| topics.has(topic) && (plain || guess == kind);
        if says("price", Self::Price) {
            Self::Price
        } else if topics.has("stock") || says("colour", Self::Stock) {
            Self::Stock
        } else if topics.has("sizing")
            || sizing::states_a_measure(&inquiry.question) && guess == Self::Size
        {
            if guess == Self::Stock {
                Self::Stock
            } else {
                Self::Size
            }
        } else if says("reviews", Self::Reviews) {
            Self::Reviews
        } else if names_a_variant
            && (plain && topics.is_empty() || matches!(guess, Self::Price | Self::Stock))
        {
            if guess == Self::Price {
                Self::Price
            } else {
                Self::Stock
            }
        } else if is_general(&topics) {
            if guess == Self::Fact || topics.has("overview") {
                Self::Overview
            } else {
                guess
            }
        } else {
            Self::Fact
        }
    }
}

impl Consult {
    pub(crate) async fn answer(
        &self,
        task: &Task,
        product: &Product,
        inquiry: &Inquiry,
        asking: &Asking<'_>,
        currency: Currency,
    ) -> Result<Answer, AgentError> {
        let (question, language) = (inquiry.question.as_str(), task.language());
        let mut kind = Kind::of(product, inquiry);
        if kind == Kind::Fact {
            let answer = self.search_listing(task, product, asking).await?;
            kind = Kind::guessed(inquiry);
            // A question with a topic of its own is about that, whatever was guessed.
            let has_a_topic = !Topics::of(question).leading().is_empty();
            if kind == Kind::Fact || answer.certainty == Certainty::Answers || has_a_topic {
                return Ok(answer);
            }
        }
        let offer = || Serde(Offer::new(product, question, currency, language));
        let from = |source| {
            facts(product, language)
                .into_iter()
                .filter(move |fact| fact.source == source)
        };
        match kind {
            Kind::Price => self.word(
                task,
                product,
                "price",
                Vec::new(),
                context!(offer => offer()),
            ),
            Kind::Stock => self.word(
                task,
                product,
                "stock",
                Vec::new(),
                context!(offer => offer()),
            ),
            Kind::Size => self.size(task, product, question, currency),
            Kind::Reviews => {
                let stars = product
                    .reviews
                    .iter()
                    .map(|review| f64::from(review.rating));
                let stars = format!(
                    "{:.1}",
                    stars.sum::<f64>() / product.reviews.len().max(1) as f64
                );
                // The best and the worst, so that the sample flatters nothing.
                let best = product
                    .reviews
                    .iter()
                    .rev()
                    .max_by_key(|review| review.rating);
                let worst = product
                    .reviews
                    .iter()
                    .rev()
                    .min_by_key(|review| review.rating);
                let quote = |review: &shop::Review| {
                    Fact::new(Source::Review, "", review.text.get(language))
                };
                let mut quoted: Vec<_> = best.into_iter().chain(worst).map(quote).collect();
                quoted.dedup();
                self.word(
                    task,
                    product,
                    "reviews",
                    quoted,
                    context!(stars, count => product.reviews.len()),
                )
            }
            Kind::Overview | Kind::Fact => {
                let quoted = from(Source::Description).take(2);
                let quoted =
                    quoted.chain(from(Source::Specification).take(OVERVIEW_SPECIFICATIONS));
                let how_to = from(Source::Faq).take(if inquiry.detail == "use" { 2 } else { 0 });
                self.word(
                    task,
                    product,
                    "overview",
                    quoted.chain(how_to).collect(),
                    context!(offer => offer()),
                )
            }
        }
    }

    pub(crate) async fn search_listing(
        &self,
        task: &Task,
        product: &Product,
        asking: &Asking<'_>,
    ) -> Result<Answer, AgentError> {
        let listing = self.listings.get(product, task.language());
        // Most questions are a topic and nothing else, and need no vectors.
        let by_words = Question::new(asking.text, None, &self.encoder);
        let (mut certainty, mut quoted) = listing.answer(&by_words);
        if !by_words.is_only_about(quoted.first().map_or("", |fact| &fact.label))
            && listing.encode(&self.encoder).await.is_ok()
        {
            let vector = asking.vector(&self.encoder).await;
            let question = Question::new(asking.text, vector, &self.encoder);
            (certainty, quoted) = listing.answer(&question);
        }
        let answer = match certainty {
            Certainty::Answers => self.word(task, product, "facts", quoted, context!()),
            Certainty::Near => self.word(task, product, "near", quoted, context!()),
            Certainty::Unrelated => self.word(task, product, "unknown", Vec::new(), context!()),
        };
        Ok(Answer {
            certainty,
            ..answer?
        })
    }

    fn size(
        &self,
        task: &Task,
        product: &Product,
        question: &str,
        currency: Currency,
    ) -> Result<Answer, AgentError> {
        let mut guides = facts(product, task.language());
        guides.retain(|fact| Topics::of(&fact.label).has("sizing"));
        let sizes: Vec<_> = guides
            .iter()
            .flat_map(|guide| sizing::sizes_for(&guide.text, question))
            .collect();
        let certainty = if guides.is_empty() {
            Certainty::Unrelated
        } else {
            Certainty::Answers
        };
        let offer = Serde(Offer::new(product, "", currency, task.language()));
        Ok(Answer {
            certainty,
            ..self.word(task, product, "size", guides, context!(sizes, offer))?
        })
    }

    /// Renders the text `product.<key>`, and cites the facts that it quotes.
    fn word(
        &self,
        task: &Task,
        product: &Product,
        key: &str,
        facts: Vec<Fact>,
        more: Value,
    ) -> Result<Answer, AgentError> {
        let title = product.title.get(task.language());
        let values = context!(title, facts => Serde(&facts), ..more);
        let text = task.say(&self.texts, &format!("product.{key}"), values)?;
        let cite = |fact: Fact| {
            let heading = task.say(
                &self.texts,
                "product.source",
                context!(fact => Serde(&fact)),
            )?;
            Ok(Citation {
                source: title.to_owned(),
                heading,
                text: fact.text,
                page: None,
            })
        };
        let citations = facts
            .into_iter()
            .map(cite)
            .collect::<Result<_, AgentError>>()?;
        Ok(Answer {
            text,
            citations,
            certainty: Certainty::Answers,
        })
    }
}
