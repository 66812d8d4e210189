//! Telling which of the cart's lines the shopper speaks of.

use resolver::mention::{self, Seen};
use protocol::bus::{Command, Outcome};
use service::Outcomes;
use shop::{Cart, Line, Product};
use text::pattern;
use tools::{memory, slots, trade::ViewCart};

use crate::errand::{Errand, Step};

/// The cart, with its products in the same order, so that "the second" counts through it.
pub struct Basket {
    pub cart: Cart,
    pub products: Vec<Product>,
}

impl Basket {
    pub async fn read(errand: &Errand<'_>) -> Step<Self> {
        let cart = errand.call::<ViewCart>(()).await?;
        let ids = cart
            .bill
            .lines
            .iter()
            .map(|line| line.item.product_id.clone())
            .collect();
        Ok(Self {
            cart,
            products: errand.products(ids).await?,
        })
    }

    pub fn lines_of(&self, is_meant: impl Fn(&str) -> bool) -> Vec<&Line> {
        self.cart
            .bill
            .lines
            .iter()
            .filter(|line| is_meant(&line.item.product_id))
            .collect()
    }

    pub fn named(&self, text: &str) -> Vec<&Line> {
        let named = mention::resolve_all(
            text,
            &Seen {
                shown: &self.products,
                ..Seen::default()
            },
        )
        .0;
        self.lines_of(|id| {
            named
                .iter()
                .flat_map(|meant| meant.candidates())
                .any(|product| product.id == id)
        })
    }

    pub fn in_focus(&self, errand: &Errand<'_>) -> Vec<&Line> {
        self.lines_of(|id| Some(id) == errand.recall(memory::FOCUS))
    }
}

/// "I don't want the shirt" reads alike for a cart and an order. While the shopper is busy with
/// that item in the cart, and says nothing of an order, it is the cart's.
pub async fn claim(errand: &Errand<'_>, detail: &str) -> Step<()> {
    let of_an_order = pattern!(r"(?i)单|发货|退|order|ship|refund").is_match(&errand.text);
    let fresh = errand.asked.is_empty() && errand.slot(slots::ORDER).is_none();
    if of_an_order || !fresh || errand.recall(memory::FOCUS).is_none() {
        return Ok(());
    }
    let basket = Basket::read(errand).await?;
    let meant = match errand.thing() {
        Some(_) => basket.named(&errand.text),
        None => basket.in_focus(errand),
    };
    if meant.is_empty() {
        return Ok(());
    }
    let change = Command::start("cart.change")
        .with(slots::DETAIL, detail)
        .with_text(&errand.text);
    Err(Outcome::done("").then(change).into())
}
