//! The agent's tools.

use std::{sync::Arc, time::Duration};

use arc_swap::ArcSwap;
use encoder::Encoder;
use finder::{Finding, Leanings, Listing, Search, Shelves, Wish};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use service::tools::{Backend, Caller, Description, Risk, Tool, ToolError, ToolResult};
use shop::{Currency, Refusal, Shop};
use store::profile::{Forecast, Profiles, Trends, facts};
use tools::failure;

const SHOWN: usize = 3;
/// A sale may pass between a search and its reading of live stock. The search then runs again.
const MAX_SEARCHES: usize = 3;

pub fn descriptions() -> Vec<Description> {
    vec![
        Description::of::<ShopCurrency>(),
        Description::of::<FindProducts>(),
    ]
}

pub struct Showroom {
    pub shop: Arc<dyn Shop>,
    pub outside_timeout: Option<Duration>,
    pub shelves: Arc<Shelves>,
    pub encoder: Encoder,
    pub profiles: Profiles,
    pub trends: Arc<ArcSwap<Trends>>,
}

impl Backend for Showroom {
    type Refusal = Refusal;

    fn timeout(&self) -> Option<Duration> {
        self.outside_timeout
    }
}

pub struct ShopCurrency;

impl Tool for ShopCurrency {
    type Backend = Showroom;
    type Input = ();
    type Output = Option<Currency>;

    const NAME: &str = "shop.currency";
    const ABOUT: &str = "The currency that the shop sells in, once it has a catalogue.";
    const RISK: Risk = Risk::Read;
    const CALLERS: &[&str] = &["recommend"];

    async fn run(
        showroom: &Showroom,
        _: &Caller<'_>,
        (): (),
    ) -> ToolResult<Self::Output, Showroom> {
        showroom.shop.currency().await.map_err(failure)
    }
}

pub struct FindProducts;

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct ProductSearch {
    pub wish: Wish,
    /// The ids of products to leave out.
    pub avoid: Vec<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Found {
    pub finding: Finding,
    /// What the shopper once said that the first product meets.
    pub recalled: Option<String>,
}

impl Tool for FindProducts {
    type Backend = Showroom;
    type Input = ProductSearch;
    type Output = Found;

    const NAME: &str = "products.find";
    const ABOUT: &str =
        "Up to three products that fit a wish, with live prices and stock, or why none does.";
    const RISK: Risk = Risk::Read;
    const CALLERS: &[&str] = &["recommend"];

    async fn run(
        showroom: &Showroom,
        caller: &Caller<'_>,
        ProductSearch { wish, avoid }: ProductSearch,
    ) -> ToolResult<Found, Showroom> {
        let Showroom {
            shop,
            shelves,
            encoder,
            profiles,
            trends,
            ..
        } = showroom;
        let (facts, orders) = tokio::try_join!(
            profiles.facts(caller.customer_id),
            profiles.baskets(caller.customer_id)
        )?;
        // Preferences are recalled by their likeness to the wish.
        let has_preferences = facts
            .iter()
            .any(|fact| fact.kind == facts::Kind::Preference);
        let vector = match has_preferences || !wish.is_plain() {
            true => encoder.query(&wish.text).await.ok(),
            false => None,
        };
        let model = encoder.model().ok();
        let meaning = model
            .as_ref()
            .map(|model| model.id())
            .zip(vector.as_deref());
        let forecast = Forecast::new(trends.load_full(), &orders, caller.now);
        let leanings = Leanings::recall(facts, forecast, &wish, meaning);
        let search = Search {
            shelves,
            wish: &wish,
            vector: vector.as_deref().filter(|_| !wish.is_plain()),
            avoid: &avoid,
            leanings: &leanings,
            count: SHOWN,
        };
        for _ in 0..MAX_SEARCHES {
            let finding = search.run();
            let listings = finding.listings();
            let live = shop.products(&ids(listings)).await.map_err(failure)?;
            let changed: Vec<_> = live
                .into_iter()
                .filter(|live| !listings.iter().any(|listing| listing.sells_as(live)))
                .collect();
            if changed.is_empty() {
                let recalled = listings
                    .first()
                    .and_then(|first| leanings.met_by(first).next());
                return Ok(Found {
                    recalled: recalled.map(|fact| fact.text.clone()),
                    finding,
                });
            }
            changed.into_iter().for_each(|live| shelves.stock(live));
        }
        Err(ToolError::Unavailable(
            "prices or stock keep changing".into(),
        ))
    }

    fn summary(found: &Found) -> String {
        format!("{:?}", ids(found.finding.listings()))
    }
}

fn ids(listings: &[Arc<Listing>]) -> Vec<String> {
    listings
        .iter()
        .map(|listing| listing.product.id.clone())
        .collect()
}
