//! Works out which product and which question, then has it answered.

use protocol::bus::{Command, Outcome};
use resolver::{products::Meant, variants};
use serde_json::json;
use service::{AgentError, Outcomes, Task};
use shop::{Currency, Product};
use text::context;
use tools::{
    cards, memory, products,
    slots::{self, Mention},
};

use crate::{
    Certainty,
    agent::{Consult, ids_as_json, without_items},
    answer::Inquiry,
    asking::Asking,
    question::is_general,
    topics::Topics,
};

const MAX_CHOICES: usize = 5;
const MAX_QUESTION_CHARS: usize = 300;
/// The last question, for the answer to "which product?" and for "and the other one?".
const QUESTION: &str = "question";

pub async fn act(agent: &Consult, task: &Task) -> Result<Outcome, AgentError> {
    agent.ask(task).await
}

impl Consult {
    async fn ask(&self, task: &Task) -> Result<Outcome, AgentError> {
        let mut items = products::requested(task);
        let gathered = self.gather(task, &items).await?;
        let Some(currency) = gathered.currency else {
            return Ok(Outcome::done(task.say(
                &self.texts,
                "no_catalogue",
                context!(),
            )?));
        };
        let seen = gathered.seen();
        if !task.asked.is_empty() && items[0].words.is_empty() && items[0].id.is_empty() {
            items[0].words = task.text.clone();
            items[0].id = seen
                .find_loosely(&task.text)
                .one()
                .map(|it| it.id.clone())
                .unwrap_or_default();
        }
        let named = products::meant(task, items, &seen);
        let question = question(task, &named);
        let detail = task.slot(slots::DETAIL).unwrap_or_default();
        let (inquiry, asking) = (
            Inquiry {
                question: &question,
                detail,
            },
            Asking::new(&question),
        );

        let mut all: Vec<&Product> = Vec::new();
        for product in named.iter().flat_map(|(_, meant)| meant.candidates()) {
            if !all.contains(product) {
                all.push(product);
            }
        }
        let among = |list: &[Product]| all.iter().all(|product| list.contains(product));
        // A few short answers are quicker than a question.
        let is_brief = all.len() <= MAX_CHOICES
            && (named.len() > 1
                || (among(seen.shown) || !among(seen.bought))
                    && task.asked.is_empty()
                    && (!is_general(&Topics::of(&question))
                        || !matches!(detail, "" | "spec" | "use")));
        let outcome = match all[..] {
            [] => {
                self.about_nothing_known(task, &named[0].0, seen.bought, &asking)
                    .await?
            }
            [only] => {
                self.about_one(task, only, &inquiry, &asking, currency)
                    .await?
            }
            _ if is_brief => {
                self.about_each(task, &all, &inquiry, &asking, currency)
                    .await?
            }
            _ => self.which_one(task, &all)?,
        };
        let mut remarks = Vec::new();
        for (item, meant) in named.iter().filter(|_| !all.is_empty()) {
            remarks.extend(self.remark(task, item, meant)?);
        }
        let outcome = outcome
            .show(|reply| reply.text = [remarks, vec![reply.text.clone()]].concat().join("\n"));
        // With no list in view, "the other one" is the product before this.
        let outcome = match (seen.shown, seen.focus, &all[..]) {
            ([], Some(before), [only]) if before != *only => {
                outcome.remember(memory::SHOWN, ids_as_json(&[before, only]))
            }
            _ => outcome,
        };
        Ok(without_items(outcome).keep(QUESTION, &question))
    }

    /// Says by what a product was picked, or that one of several was not found.
    pub(crate) fn remark(
        &self,
        task: &Task,
        item: &Mention,
        meant: &Meant<'_>,
    ) -> Result<Option<String>, AgentError> {
        let language = task.language();
        let (key, values) = match meant {
            Meant::Best(product, by) => (
                "picked",
                context!(title => product.title.get(language), name => by.name.get(language), value => by.value.get(language)),
            ),
            Meant::Unknown if !item.words.is_empty() => {
                ("not_found", context!(words => &item.words))
            }
            _ => return Ok(None),
        };
        task.say(&self.texts, key, values).map(Some)
    }

    async fn about_one(
        &self,
        task: &Task,
        product: &Product,
        inquiry: &Inquiry<'_>,
        asking: &Asking<'_>,
        currency: Currency,
    ) -> Result<Outcome, AgentError> {
        let answer = self
            .answer(task, product, inquiry, asking, currency)
            .await?;
        if answer.certainty != Certainty::Answers {
            if let Some(outcome) = self
                .answer_as_a_rule(task, asking, answer.certainty)
                .await?
            {
                return Ok(outcome.remember(memory::FOCUS, &product.id));
            }
            self.usage
                .listing_is_silent(task, &product.id, inquiry.question);
        }
        Ok(answer.into_outcome(task, product, currency))
    }

    /// Warranty and delivery are asked about a product, and written down for the whole shop.
    async fn answer_as_a_rule(
        &self,
        task: &Task,
        asking: &Asking<'_>,
        of_the_listing: Certainty,
    ) -> Result<Option<Outcome>, AgentError> {
        if !Topics::of(asking.text).names_a_rule() {
            // With the product's name, so that a passage about other goods is not taken for this one's.
            return match of_the_listing {
                Certainty::Unrelated if task.asked.is_empty() => {
                    self.answer_if_sure(task, &Asking::new(&task.text)).await
                }
                _ => Ok(None),
            };
        }
        let found = self.search_handbook(task, asking).await?;
        let answers = found.on_topic && found.certainty == Certainty::Answers;
        answers
            .then(|| self.quote_handbook(task, found))
            .transpose()
    }

    async fn about_each(
        &self,
        task: &Task,
        products: &[&Product],
        inquiry: &Inquiry<'_>,
        asking: &Asking<'_>,
        currency: Currency,
    ) -> Result<Outcome, AgentError> {
        let (mut texts, mut citations, mut certainty) =
            (Vec::new(), Vec::new(), Certainty::Unrelated);
        for product in products {
            let answer = self
                .answer(task, product, inquiry, asking, currency)
                .await?;
            certainty = certainty.max(answer.certainty);
            texts.push(answer.text);
            citations.extend(answer.citations);
        }
        if certainty != Certainty::Answers {
            if let Some(outcome) = self.answer_as_a_rule(task, asking, certainty).await? {
                return Ok(outcome);
            }
            products
                .iter()
                .for_each(|p| self.usage.listing_is_silent(task, &p.id, inquiry.question));
        }
        let outcome =
            Outcome::done(texts.join("\n")).remember(memory::SHOWN, ids_as_json(products));
        let outcome = Outcome {
            unhelpful: certainty == Certainty::Unrelated,
            ..outcome
        };
        Ok(outcome.remember(memory::FOCUS, "").show(|reply| {
            reply.products.extend(
                products
                    .iter()
                    .map(|p| cards::product(p, currency, task.language())),
            );
            reply.citations = citations;
        }))
    }

    async fn about_nothing_known(
        &self,
        task: &Task,
        item: &Mention,
        bought: &[Product],
        asking: &Asking<'_>,
    ) -> Result<Outcome, AgentError> {
        if let Some(outcome) = self
            .answer_as_a_rule(task, asking, Certainty::Unrelated)
            .await?
        {
            return Ok(outcome);
        }
        // No title has these words, but a search by meaning may find it, or say that it is not sold.
        if !item.words.is_empty() {
            let search =
                Command::start("product.find").with(slots::ITEMS, json!([item]).to_string());
            return Ok(Outcome::done("").then(search.with_text(&item.words)));
        }
        self.which_one(task, &bought.iter().collect::<Vec<_>>())
    }

    fn which_one(&self, task: &Task, products: &[&Product]) -> Result<Outcome, AgentError> {
        let products = &products[..products.len().min(MAX_CHOICES)];
        let offers = products.iter().map(|product| {
            Command::fill(slots::PRODUCT, &product.id)
                .offered_as(product.title.get(task.language()))
        });
        let text = task.say(
            &self.texts,
            "which_product",
            context!(choices => products.len()),
        )?;
        let outcome = Outcome::ask(text, slots::PRODUCT, offers.collect());
        Ok(outcome
            .remember(memory::SHOWN, ids_as_json(products))
            .remember(memory::FOCUS, ""))
    }
}

/// What is asked, without the products' names. A message that only names another product asks the last question again.
fn question(task: &Task, named: &[(Mention, Meant<'_>)]) -> String {
    let rest = products::rest(task, named.iter().map(|(item, _)| item));
    let topics = Topics::of(&rest);
    let pointers = [slots::ITEMS, slots::PRODUCT, slots::OTHER];
    let points = pointers.iter().any(|slot| task.slot(slot).is_some());
    let mut question = match task.slot(QUESTION) {
        Some(last)
            if !task.asked.is_empty() || topics.is_empty() && (points || is_general(&topics)) =>
        {
            last.to_owned()
        }
        _ => rest.chars().take(MAX_QUESTION_CHARS).collect(),
    };
    // "Is the white one in stock?" asks about the white.
    if let [(item, Meant::One(product))] = named
        && matches!(task.slot(slots::DETAIL), Some("stock" | "price"))
    {
        let options = variants::within(product, &item.words);
        question = [vec![question], options].concat().join(" ");
    }
    question
}
