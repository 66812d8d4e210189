//! The agent's tools. Both only read.

use std::{sync::Arc, time::Duration};

use encoder::Encoder;
use merger::{Lines, Lookups};
use resolver::products::Seen;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use service::tools::{Backend, Caller, Description, Risk, Tool, ToolResult};
use shop::{Currency, Product, Refusal, Shop};
use sqlx::PgPool;
use text::Language;
use tools::failure;

use crate::{Found, Handbook, Question};

const RECENT_PURCHASES: i64 = 12;

pub(crate) struct Desk {
    pub(crate) shop: Arc<dyn Shop>,
    pub(crate) outside_timeout: Option<Duration>,
    pub(crate) purchases: Lookups,
    pub(crate) handbook: Arc<Handbook>,
    pub(crate) encoder: Encoder,
}

/// Each customer's latest orders and their products.
pub(crate) fn purchases(database: PgPool) -> Lookups {
    let select =
        "select order_id, product_id from purchases where customer_id = $1 order by placed_at desc";
    Lookups::spawn(&Lines::new(database), select, RECENT_PURCHASES)
}

impl Backend for Desk {
    type Refusal = Refusal;

    fn timeout(&self) -> Option<Duration> {
        self.outside_timeout
    }
}

pub fn tools() -> [Description; 2] {
    [
        Description::of::<GatherProducts>(),
        Description::of::<SearchHandbook>(),
    ]
}

pub(crate) struct GatherProducts;

#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct Hints {
    pub(crate) words: String,
    /// Products that a reader or a link named.
    pub(crate) ids: Vec<String>,
    pub(crate) shown: Vec<String>,
    pub(crate) focus: Option<String>,
    /// Without a focus, the only product of this order is taken for it.
    pub(crate) order: Option<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct Gathered {
    /// `None` while the shop has no catalogue.
    pub(crate) currency: Option<Currency>,
    pub(crate) focus: Option<Product>,
    pub(crate) shown: Vec<Product>,
    pub(crate) bought: Vec<Product>,
    pub(crate) named: Vec<Product>,
}

impl Gathered {
    pub(crate) fn seen(&self) -> Seen<'_> {
        let Self {
            focus,
            shown,
            bought,
            named,
            ..
        } = self;
        Seen {
            focus: focus.as_ref(),
            shown,
            bought,
            named,
        }
    }
}

impl Tool for GatherProducts {
    type Backend = Desk;
    type Input = Hints;
    type Output = Gathered;

    const NAME: &str = "products.gather";
    const ABOUT: &str = "The products that words may be about, with live prices and stock.";
    const RISK: Risk = Risk::Read;
    const CALLERS: &[&str] = &["consult"];

    async fn run(desk: &Desk, caller: &Caller<'_>, hints: Hints) -> ToolResult<Gathered, Desk> {
        let purchases: Vec<(String, String)> = desk.purchases.read(caller.customer_id).await?;
        let in_order = |order: &String| {
            hints
                .order
                .as_ref()
                .is_some_and(|id| id.eq_ignore_ascii_case(order))
        };
        let ordered: Vec<_> = purchases
            .iter()
            .filter(|(order, _)| in_order(order))
            .collect();
        let focus = hints
            .focus
            .or_else(|| (ordered.len() == 1).then(|| ordered[0].1.clone()));
        let mut bought: Vec<String> = Vec::new();
        for (_, id) in purchases {
            if !bought.contains(&id) {
                bought.push(id);
            }
        }

        let ids: Vec<String> = focus
            .iter()
            .chain(&hints.shown)
            .chain(&bought)
            .chain(&hints.ids)
            .cloned()
            .collect();
        let (known, named, currency) = tokio::try_join!(
            desk.shop.products(&ids),
            desk.shop.products_named(&hints.words),
            desk.shop.currency()
        )
        .map_err(failure)?;
        let product = |id: &String| known.iter().find(|product| product.id == *id).cloned();
        Ok(Gathered {
            currency,
            focus: focus.as_ref().and_then(product),
            shown: hints.shown.iter().filter_map(product).collect(),
            bought: bought.iter().filter_map(product).collect(),
            named: hints.ids.iter().filter_map(product).chain(named).collect(),
        })
    }
}

pub(crate) struct SearchHandbook;

#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct Search {
    pub(crate) question: String,
    pub(crate) language: Language,
    pub(crate) session_id: String,
    /// The version that the session is on.
    pub(crate) version: Option<String>,
    /// The question's vector, which the audit leaves out. Without it the search is by words.
    #[serde(skip)]
    pub(crate) vector: Option<Vec<f32>>,
}

impl Tool for SearchHandbook {
    type Backend = Desk;
    type Input = Search;
    type Output = Found;

    const NAME: &str = "handbook.search";
    const ABOUT: &str = "The sentences of the documents in force that best answer a question.";
    const RISK: Risk = Risk::Read;
    const CALLERS: &[&str] = &["consult"];

    async fn run(desk: &Desk, caller: &Caller<'_>, search: Search) -> ToolResult<Found, Desk> {
        let question = Question::new(&search.question, search.vector.as_deref(), &desk.encoder);
        let session = format!("{}/{}", caller.customer_id, search.session_id);
        let had = search.version.as_deref();
        Ok(desk
            .handbook
            .answer(&question, search.language, &session, had, caller.now))
    }

    fn summary(found: &Found) -> String {
        let quoted = found
            .quotes
            .iter()
            .map(|quote| (&quote.document, quote.number, &quote.headings));
        serde_json::json!([found.version, found.certainty, quoted.collect::<Vec<_>>()]).to_string()
    }
}
