//! The clauses of a message that only tell a story around its request.

use crate::clause::{Clause, Reader};
use crate::cues::Cue;
use crate::labels::*;
use crate::message::{Message, Part};
use crate::split::Joint;

const BACKGROUND_ABOVE: f32 = 0.5;
/// A clause as short as this, such as "in white", is more likely a term than a story.
const SHORT_WORDS: usize = 4;

impl Message {
    /// A story sways the reading of `clause`, which is made of `members`.
    pub async fn read_without_story(
        &self,
        clause: &mut Clause,
        members: &[usize],
        reader: Reader<'_>,
    ) {
        let core = members
            .iter()
            .copied()
            .filter(|&member| !self.is_background(member));
        let core = Vec::from_iter(core);
        match core[..] {
            _ if core.is_empty() || core.len() == members.len() => {}
            [only] => clause.read_as(&self.parts[only].clause),
            _ => clause.read_as(&reader.read(&self.text_of(&core)).await),
        }
    }

    /// Whether the only products of a request about an order are in its story: "it cost more than my bike".
    pub fn names_things_in_passing(&self, request: &Clause) -> bool {
        let clauses = self.parts.iter().map(|part| &part.clause);
        let mut naming = clauses
            .filter(|clause| !clause.things.is_empty())
            .peekable();
        let is_the_point = |clause: &Clause| {
            clause.intent == request.intent
                || clause.intent == FRAGMENT
                || clause.intent == PROBLEM && request.intent != REFUND
        };
        naming.peek().is_some() && !naming.any(is_the_point)
    }

    /// Beside a change to the cart, "I'll be in thick socks" is no search for socks.
    fn is_a_remark(&self, index: usize) -> bool {
        let clause = &self.parts[index].clause;
        matches!(clause.intent.as_str(), FIND | CART_ADD)
            && clause.is_a_statement()
            && !clause.cues.any(&[Cue::Wish, Cue::SameKind])
            && self.parts[index + 1..].iter().any(|part| {
                part.joint == Joint::Pause
                    && part.clause.intent == CART_CHANGE
                    && part.clause.things.is_empty()
            })
    }

    /// Beside a search, a woe that names no purchase is why they are shopping: "the dog sheds everywhere".
    fn is_a_grumble(&self, index: usize) -> bool {
        let names_a_purchase = |part: &Part| {
            !part.clause.things.is_empty()
                || part.clause.plain.order.is_some()
                || part
                    .clause
                    .cues
                    .any(&[Cue::Points, Cue::SameKind, Cue::Order])
        };
        let has = |intents: &[&str]| {
            self.parts
                .iter()
                .any(|part| intents.contains(&&*part.clause.intent))
        };
        matches!(
            self.parts[index].clause.intent.as_str(),
            PROBLEM | COMPLAINT
        ) && !self.parts[index.saturating_sub(1)..=index]
            .iter()
            .any(names_a_purchase)
            && has(&[FIND])
            && !has(&[RETURN, EXCHANGE])
    }

    fn is_background(&self, index: usize) -> bool {
        self.parts[index].clause.probability(BACKGROUND) > BACKGROUND_ABOVE
            || self.only_sounds_like_a_request(index)
    }

    pub fn only_sounds_like_a_request(&self, index: usize) -> bool {
        self.is_a_grumble(index) || self.is_a_remark(index)
    }

    /// The parts of a request about products that only set its scene. Their products and words would mislead it.
    pub fn background(&self, request: &Clause) -> Vec<&str> {
        let clause = |index: usize| &self.parts[index].clause;
        let inside =
            (0..self.parts.len()).filter(|&index| request.typed.contains(&clause(index).typed));
        let asks = |index| clause(index).cues.has(Cue::Question);
        let has_a_question = request.intent == ASK && inside.clone().any(asks);
        let (background, rest): (Vec<_>, Vec<_>) = inside.partition(|&index| {
            let is_alien = !is_shopping(&clause(index).intent) && clause(index).intent != FRAGMENT;
            let is_a_story = text::words(&clause(index).plain.text).count() > SHORT_WORDS
                || (index..self.parts.len()).any(|later| self.is_background(later))
                    && clause(index).things.is_empty();
            self.is_background(index)
                || is_a_story
                    && !asks(index)
                    && (has_a_question || is_alien && clause(index).is_a_statement())
        });
        let background = background
            .into_iter()
            .filter(|_| rest.iter().any(|&index| clause(index).is_request()));
        background.map(|index| &*clause(index).typed).collect()
    }
}
