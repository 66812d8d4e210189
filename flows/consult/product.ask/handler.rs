//! Works out which product and which question, then has it answered.

use resolver::mention::{self, Meant};
use protocol::bus::{Command, Outcome};
use service::{AgentError, Outcomes, Task};
use shop::{Currency, Product};
use text::{context, normalize};
use tools::{cards, memory, slots};

use crate::{
    Certainty,
    agent::{Consult, ids_as_json},
    answer::Inquiry,
    asking::Asking,
    question::is_general,
    topics::Topics,
};

const MAX_CHOICES: usize = 5;
/// Holds the question while the shopper says which product it is about.
const PENDING: &str = "question";

pub async fn act(agent: &Consult, task: &Task) -> Result<Outcome, AgentError> {
    agent.ask(task).await
}

impl Consult {
    async fn ask(&self, task: &Task) -> Result<Outcome, AgentError> {
        let gathered = self.gather(task, &task.text).await?;
        let Some(currency) = gathered.currency else {
            return Ok(Outcome::done(task.say(
                &self.texts,
                "no_catalogue",
                context!(),
            )?));
        };
        let (mut meant, mut rest) = mention::resolve(&task.text, &gathered.seen());
        let core = slots::core(task);
        if let Some(core) = &core {
            let (named, question) = mention::resolve(core, &gathered.seen());
            rest = question;
            if matches!(named, Meant::Named(_)) {
                meant = named;
            }
        }
        if let Some(chosen) = gathered
            .focus
            .as_ref()
            .filter(|p| task.slot(slots::PRODUCT) == Some(&p.id))
        {
            meant = Meant::Named(chosen);
        }
        let inquiry = inquiry(task, rest.clone());
        // An answer to "which one?", or "and this one?", says less than the question.
        let asking = if task.asked.is_empty() && inquiry.question == rest && core.is_none() {
            Asking::within(task, &inquiry.question)
        } else {
            Asking::new(&inquiry.question)
        };
        let among = |list: &[Product], products: &[&Product]| {
            products
                .iter()
                .all(|product| list.iter().any(|listed| listed.id == product.id))
        };
        let outcome = match meant {
            Meant::Named(product) | Meant::Implied(product) => {
                self.about_one(task, product, &inquiry, &asking, currency)
                    .await?
            }
            // A few short answers are quicker than a question.
            Meant::Several(products)
                if products.len() <= MAX_CHOICES
                    && (among(&gathered.shown, &products)
                        || !among(&gathered.bought, &products))
                    && task.asked.is_empty()
                    && !is_general(&Topics::of(&inquiry.question)) =>
            {
                self.about_each(task, &products, &inquiry, &asking, currency)
                    .await?
            }
            Meant::Several(products) => self.which_one(task, &products, &inquiry)?,
            Meant::Unknown => {
                self.about_nothing_known(task, &gathered.bought, &inquiry, &asking)
                    .await?
            }
        };
        let inquiry = serde_json::to_string(&inquiry).map_err(AgentError::failed)?;
        Ok(outcome.remember(memory::PRODUCT_QUESTION, inquiry))
    }

    async fn about_one(
        &self,
        task: &Task,
        product: &Product,
        inquiry: &Inquiry,
        asking: &Asking<'_>,
        currency: Currency,
    ) -> Result<Outcome, AgentError> {
        let answer = self
            .answer(task, product, inquiry, asking, currency)
            .await?;
        if answer.certainty != Certainty::Answers {
            if let Some(outcome) = self.answer_as_a_rule(task, asking).await? {
                return Ok(outcome.remember(memory::FOCUS, &product.id));
            }
            self.usage
                .listing_is_silent(task, &product.id, &inquiry.question);
        }
        Ok(answer.into_outcome(task, product, currency))
    }

    /// Warranty and delivery are asked about a product, and written down for the whole shop.
    async fn answer_as_a_rule(
        &self,
        task: &Task,
        asking: &Asking<'_>,
    ) -> Result<Option<Outcome>, AgentError> {
        if !Topics::of(asking.text).names_a_rule() {
            return Ok(None);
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
        inquiry: &Inquiry,
        asking: &Asking<'_>,
        currency: Currency,
    ) -> Result<Outcome, AgentError> {
        let (mut texts, mut citations, mut answered) = (Vec::new(), Vec::new(), false);
        for product in products {
            let answer = self
                .answer(task, product, inquiry, asking, currency)
                .await?;
            answered |= answer.certainty == Certainty::Answers;
            texts.push(answer.text);
            citations.extend(answer.citations);
        }
        if !answered {
            if let Some(outcome) = self.answer_as_a_rule(task, asking).await? {
                return Ok(outcome);
            }
            products
                .iter()
                .for_each(|p| self.usage.listing_is_silent(task, &p.id, &inquiry.question));
        }
        let outcome =
            Outcome::done(texts.join("\n")).remember(memory::SHOWN, ids_as_json(products));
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
        bought: &[Product],
        inquiry: &Inquiry,
        asking: &Asking<'_>,
    ) -> Result<Outcome, AgentError> {
        if let Some(outcome) = self.answer_as_a_rule(task, asking).await? {
            return Ok(outcome);
        }
        // No title has these words, but a search by meaning may find it, or say that it is not sold.
        if let Some(thing) = task.slot(slots::THING) {
            let search = Command::start("product.find")
                .with(slots::THING, thing)
                .with_text(thing);
            return Ok(Outcome::done("").then(search));
        }
        self.which_one(task, &bought.iter().collect::<Vec<_>>(), inquiry)
    }

    fn which_one(
        &self,
        task: &Task,
        products: &[&Product],
        inquiry: &Inquiry,
    ) -> Result<Outcome, AgentError> {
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
            .keep(PENDING, &inquiry.question)
            .remember(memory::SHOWN, ids_as_json(products))
            .remember(memory::FOCUS, ""))
    }
}

fn inquiry(task: &Task, rest: String) -> Inquiry {
    let said: String = normalize(&task.text).chars().take(40).collect();
    let detail = task.slot(slots::DETAIL).unwrap_or_default().to_owned();
    if let Some(question) = task.slot(PENDING).filter(|_| !task.asked.is_empty()) {
        return Inquiry {
            question: format!("{question} {rest}").trim().to_owned(),
            detail,
            said,
        };
    }
    // "And the other one?" repeats the question before it.
    let last: Inquiry = task.recall_json(memory::PRODUCT_QUESTION);
    let messages: Vec<String> = task.recall_json(memory::MESSAGES);
    let is_latest = messages
        .iter()
        .rev()
        .take(2)
        .any(|message| normalize(message).contains(&last.said));
    let topics = Topics::of(&rest);
    let follows_on = rest.contains('呢')
        || ["and", "what about", "how about"]
            .iter()
            .any(|lead| rest.starts_with(lead));
    if (follows_on || rest.is_empty()) && topics.is_empty() && is_general(&topics) {
        // With no question to repeat, it asks for an overview, whatever kind was guessed.
        let repeated = Some(last).filter(|_| follows_on && is_latest);
        return Inquiry {
            said,
            ..repeated.unwrap_or_default()
        };
    }
    Inquiry {
        question: rest.chars().take(300).collect(),
        detail,
        said,
    }
}
