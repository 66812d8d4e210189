//! A file of conversations: what the shopper says, and what each reply must and must not hold.

use std::collections::BTreeMap;

use protocol::v1::Reply;
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Script {
    pub conversation: Vec<Conversation>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Conversation {
    pub name: String,
    /// A customer of a real shop, or empty for a guest. Left out, it is a new demo customer.
    pub customer: Option<String>,
    pub turns: Vec<Turn>,
}

/// Wherever a text or an intent is expected, `a|b` accepts either.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Turn {
    /// `{name}` stands for the id of the demo customer's order of that name.
    pub say: String,
    /// Taps this choice of the last reply, counted from 1.
    pub tap: Option<usize>,
    pub new_session: bool,
    /// This message is consent. Only then may an order or its returns change.
    pub consents: bool,
    /// What the named orders must be afterwards.
    pub then: BTreeMap<String, OrderState>,

    intents: Vec<String>,
    not_intents: Vec<String>,
    agents: Vec<String>,
    /// Names or ids of orders that the reply is about.
    orders: Vec<String>,
    has: Vec<String>,
    lacks: Vec<String>,
    language: Option<String>,
    proposal: Option<bool>,
    handoff: Option<bool>,
    choices: Option<bool>,
    citations: Option<bool>,
    products: Option<bool>,
    not_products: Vec<String>,
    /// In minor units, for every product shown.
    max_price: Option<i64>,
    /// How many units the cart shown holds.
    cart_units: Option<u32>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OrderState {
    pub status: Option<String>,
    pub returns: Option<usize>,
    pub refunds: Option<usize>,
    pub address_has: Option<String>,
}

impl Turn {
    /// What is wrong with `reply`.
    pub fn faults(&self, reply: &Reply, order_ids: &BTreeMap<String, String>) -> Vec<String> {
        let mut faults = Vec::new();
        let mut require = |holds: bool, fault: String| faults.extend((!holds).then_some(fault));
        let text = reply.text.to_lowercase();
        let says = |words: &str| {
            words
                .split('|')
                .any(|word| text.contains(&word.to_lowercase()))
        };
        let among = |wanted: &str, given: &[String]| {
            wanted
                .split('|')
                .any(|name| given.iter().any(|given| given == name))
        };
        require(
            reply.error_code.is_none(),
            format!("error {:?}", reply.error_code),
        );
        for intent in &self.intents {
            require(among(intent, &reply.intents), format!("no intent {intent}"));
        }
        for intent in &self.not_intents {
            require(!among(intent, &reply.intents), format!("intent {intent}"));
        }
        for agent in &self.agents {
            require(among(agent, &reply.agents), format!("no agent {agent}"));
        }
        for order in &self.orders {
            let id = order_ids.get(order).unwrap_or(order);
            require(
                reply.orders.iter().any(|shown| shown.id == *id),
                format!("not about the order {order}"),
            );
        }
        for words in &self.has {
            require(says(words), format!("does not say {words}"));
        }
        for words in &self.lacks {
            require(!says(words), format!("says {words}"));
        }
        for (part, wanted, given) in [
            ("proposal", self.proposal, reply.proposal.is_some()),
            ("handoff", self.handoff, reply.handoff.is_some()),
            ("choices", self.choices, !reply.choices.is_empty()),
            ("citations", self.citations, !reply.citations.is_empty()),
            ("products", self.products, !reply.products.is_empty()),
        ] {
            require(
                wanted.is_none_or(|wanted| wanted == given),
                format!("{part} is {given}"),
            );
        }
        for product in &reply.products {
            let price = product.price.as_ref().map_or(0, |price| price.minor_units);
            require(
                self.max_price.is_none_or(|most| price <= most),
                format!("{} costs {price}", product.id),
            );
            require(
                !self.not_products.contains(&product.id),
                format!("shows {}", product.id),
            );
        }
        let units = reply
            .cart
            .as_ref()
            .map(|cart| cart.lines.iter().map(|line| line.quantity).sum());
        require(
            self.cart_units.is_none() || units == self.cart_units,
            format!("the cart holds {units:?}"),
        );
        require(
            self.language
                .as_ref()
                .is_none_or(|code| *code == reply.language),
            format!("in {}", reply.language),
        );
        faults
    }
}
