//! One question about one product: its price, stock, size, reviews, or a fact from its listing.

use protocol::{bus::Outcome, v1::Citation};
use resolver::variants;
use retrieval::keywords;
use service::{AgentError, Outcomes, Task};
use shop::{Currency, Product};
use text::{Serde, Value, context};
use tools::{cards, memory};

use crate::{
    Certainty, Fact, Question, Source, agent::Consult, asking::Asking, listing::facts,
    offer::Offer, question::is_general, sizing, topics::Topics,
};

const OVERVIEW_SPECIFICATIONS: usize = 6;

pub(crate) struct Inquiry<'a> {
    /// Without the product's name.
    pub(crate) question: &'a str,
    /// Its kind as the reader took it: spec, price, stock, size, use or reviews.
    pub(crate) detail: &'a str,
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
        let unhelpful = self.certainty == Certainty::Unrelated;
        Outcome {
            unhelpful,
            ..Outcome::done(self.text)
        }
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
    /// The words decide only where the reader named no kind, or a fact that is nothing but one of these topics.
    fn of(product: &Product, inquiry: &Inquiry) -> Self {
        let topics = Topics::of(inquiry.question);
        let names_a_variant =
            variants::fitting(product, inquiry.question).len() != product.variants.len();
        // "Does the colour fade?" has a topic of stock, and is not about stock.
        let plain = keywords(&topics.rest).len() <= usize::from(names_a_variant);
        let only = |topic| plain && topics.has(topic);
        match inquiry.detail {
            _ if topics.has("overview") && is_general(&topics) => Self::Overview,
            _ if only("stock") || only("colour") => Self::Stock,
            _ if only("price") => Self::Price,
            "price" => Self::Price,
            "stock" => Self::Stock,
            "size" => Self::Size,
            "reviews" => Self::Reviews,
            _ if only("sizing") => Self::Size,
            _ if only("reviews") => Self::Reviews,
            _ if names_a_variant && plain && topics.is_empty() => Self::Stock,
            _ if is_general(&topics) => Self::Overview,
            _ => Self::Fact,
        }
    }
}

impl Consult {
    pub(crate) async fn answer(
        &self,
        task: &Task,
        product: &Product,
        inquiry: &Inquiry<'_>,
        asking: &Asking<'_>,
        currency: Currency,
    ) -> Result<Answer, AgentError> {
        let (question, language) = (inquiry.question, task.language());
        let offer = || Serde(Offer::new(product, question, currency, language));
        let from = |source| {
            facts(product, language)
                .into_iter()
                .filter(move |fact| fact.source == source)
        };
        match Kind::of(product, inquiry) {
            Kind::Fact => self.search_listing(task, product, asking).await,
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
            Kind::Size => {
                let by_the_guide = self.size(task, product, question, currency)?;
                if by_the_guide.certainty == Certainty::Answers {
                    return Ok(by_the_guide);
                }
                let fact = self.search_listing(task, product, asking).await?;
                Ok(if fact.certainty == Certainty::Answers {
                    fact
                } else {
                    by_the_guide
                })
            }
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
            Kind::Overview => {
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
