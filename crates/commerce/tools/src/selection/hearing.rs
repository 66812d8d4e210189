//! What a message does to the wishes: it answers, amends, adds, replaces or narrows.

use resolver::{
    names_something,
    orders::{Found, Reference},
};

use super::{EVERY, Grain, Selection, Wish};
use crate::{slots, which};

impl Wish {
    pub(super) fn amend(&mut self, by: Self) {
        self.later.extend(by.later);
        for (own, new) in [
            (&mut self.how_many, by.how_many),
            (&mut self.variant, by.variant),
        ] {
            if !new.is_empty() {
                *own = new;
            }
        }
    }

    fn has_details(&self) -> bool {
        !(self.later.is_empty() && self.how_many.is_empty() && self.variant.is_empty())
    }
}

impl<'a> Selection<'a> {
    pub(super) fn hear(&mut self) {
        let (said, asked) = (self.said(), self.task.asked.as_str());
        let open = self.wishes.iter().position(|wish| wish.asked);
        match open {
            _ if self.wishes.is_empty() => self.wishes = said,
            Some(at) if !said[0].to.among.is_empty() => self.hear_which(at, said),
            Some(at) if [slots::VARIANT, slots::HOW_MANY].contains(&asked) => {
                self.hear_detail(at, said)
            }
            _ => self.hear_change(open, said),
        }
        for wish in &mut self.wishes {
            (wish.asked, wish.served) = (false, false);
        }
    }

    /// One wish for each item in the message, or else one for all that it says.
    fn said(&self) -> Vec<Wish> {
        let (task, references) = (self.task, which::references(self.task));
        let slot = |name| task.slot(name).unwrap_or_default();
        let is_alone = references.len() == 1;
        let all = is_alone && task.slot(slots::ALL).is_some();
        let wishes = references.into_iter().map(|(mut to, mention)| {
            let (mut later, mut how_many) = (mention.wanted, mention.how_many);
            if later.is_empty() {
                later = slot(slots::WANTED).lines().map(String::from).collect();
            }
            if how_many.is_empty() && is_alone {
                how_many = slot(slots::HOW_MANY).into();
            }
            // Where nothing is to change, "the blue one" can only say which.
            if matches!(self.grain, Grain::Lines | Grain::OrdersOrLines) && to.answer.is_empty() {
                to.options.clone_from(&later);
            }
            let is_narrowed =
                !to.which.is_empty() || !to.among.is_empty() || names_something(&to.item);
            Wish {
                whole: all,
                each: all && is_narrowed,
                variant: slot(slots::VARIANT).into(),
                to,
                later,
                how_many,
                ..Wish::default()
            }
        });
        wishes.collect()
    }

    /// The answer takes the place of the wish that was unclear, and keeps what was said of that.
    fn hear_which(&mut self, at: usize, mut said: Vec<Wish>) {
        if let Some(only) = self.described_by_all(&said) {
            said.truncate(1);
            said[0].to = Reference::to(only.id());
        }
        let mut old = self.wishes[at].clone();
        let new = said[0].clone();
        old.to.spared.extend(new.to.spared.clone());
        old.to = Reference {
            spared: old.to.spared,
            ..new.to.clone()
        };
        (old.whole, old.each) = (old.whole || new.whole, new.each);
        // In an answer that is taken whole, "blue" or "2" says which.
        if new.to.answer.is_empty() {
            old.amend(new);
        }
        said[0] = old;
        self.wishes.splice(at..=at, said);
    }

    /// "The 15-inch with 32GB" may be marked as two things, and is one.
    fn described_by_all(&self, said: &[Wish]) -> Option<Found<'a>> {
        let pools = said.iter().map(|wish| self.purchases.named(&wish.to).ok());
        let pools: Vec<_> = pools.collect::<Option<_>>()?;
        let is_in_all = |found: &&Found| pools.iter().all(|pool| pool.contains(found));
        match Vec::from_iter(pools[0].iter().filter(is_in_all))[..] {
            [only] if said.len() > 1 => Some(*only),
            _ => None,
        }
    }

    /// Marks that name no purchase are part of the answer, as in "the blue one" or "the second".
    fn hear_detail(&mut self, at: usize, said: Vec<Wish>) {
        let task = self.task;
        let mut is_answered = false;
        for mut wish in said {
            let mut named = self.purchases.alike(&wish.to.item);
            named.extend(
                self.purchases
                    .lines()
                    .into_iter()
                    .filter(|it| it.id() == wish.to.id),
            );
            let same = self.wishes_for(&named);
            if !named.is_empty() && !same.contains(&at) {
                is_answered = true;
                match same.first() {
                    Some(&other) => self.wishes[other].amend(wish),
                    None => self.wishes.push(wish),
                }
                continue;
            }
            if task.asked == slots::HOW_MANY {
                if wish.how_many.is_empty() && !is_answered {
                    wish.how_many = if wish.whole {
                        EVERY.into()
                    } else {
                        task.text.clone()
                    };
                    wish.later.clear();
                }
            } else if wish.later.is_empty() && wish.variant.is_empty() && !is_answered {
                // A size is easily marked as a count.
                let answer = vec![task.text.clone()];
                let line = self.found(&self.wishes[at]);
                if wish.how_many.is_empty() || line.is_some_and(|it| self.comes_in(&it, &answer)) {
                    (wish.later, wish.how_many) = (answer, String::new());
                }
            }
            is_answered = true;
            self.wishes[at].amend(wish);
        }
        self.drop_spared();
    }

    fn hear_change(&mut self, open: Option<usize>, said: Vec<Wish>) {
        let task = self.task;
        // Only what the shopper was shown can be replaced. The other orders' wishes wait their turn.
        let any_served = self.wishes.iter().any(|wish| wish.served);
        let mut doomed: Vec<bool> = self
            .wishes
            .iter()
            .map(|it| it.served || !any_served)
            .collect();
        let shown = self
            .wishes
            .iter()
            .zip(&doomed)
            .filter(|(_, doomed)| **doomed);
        let shown: Vec<String> = shown.map(|(wish, _)| wish.to.id.clone()).collect();
        let spares = !said[0].to.spared.is_empty();
        let (mut replaces, mut new) = (false, Vec::new());
        for mut wish in said {
            let names_an_item = names_something(&wish.to.item) || !wish.to.id.is_empty();
            let same = match self.purchases.named(&wish.to) {
                Ok(named) if wish.to.points() && !wish.to.other && !wish.whole => {
                    self.wishes_for(&named)
                }
                _ => Vec::new(),
            };
            if !same.is_empty() {
                replaces |= !wish.has_details();
                same.iter().for_each(|&at| doomed[at] = false);
                let among = if names_an_item { &same[..1] } else { &same[..] };
                self.amend_one_of(among, open, wish);
            } else if wish.to.points() {
                replaces = true;
                if wish.to.other {
                    wish.to.spared.extend(shown.clone());
                }
                new.push(wish);
            } else if wish.whole {
                let held = self.purchases.called(shown.first().map_or("", |id| id));
                wish.to.id = held
                    .first()
                    .map(|it| it.order.id.clone())
                    .unwrap_or_default();
                new.push(wish);
            } else {
                let all: Vec<usize> = (0..self.wishes.len()).filter(|&at| doomed[at]).collect();
                self.amend_one_of(&all, open, wish);
            }
        }
        let adds = task.slot(slots::ADDS).is_some() || !task.asked.is_empty();
        if replaces && !adds && !spares {
            let mut doomed = doomed.into_iter();
            self.wishes.retain(|_| doomed.next() == Some(false));
        }
        self.drop_spared();
        self.wishes.extend(new);
        if self.wishes.is_empty() {
            let mut wish = self.said().swap_remove(0);
            wish.to.other = true;
            self.wishes.push(wish);
        }
    }

    /// Options and counts that name no item go to the one asked about, or else to one that they suit.
    fn amend_one_of(&mut self, among: &[usize], open: Option<usize>, by: Wish) {
        let suits = |at: &&usize| {
            self.found(&self.wishes[**at])
                .is_some_and(|found| match by.later[..] {
                    [] => found.line.quantity > 1,
                    _ => self.comes_in(&found, &by.later),
                })
        };
        let asked = among.iter().filter(|at| Some(**at) == open).find(suits);
        if let Some(&at) = asked.or(among.iter().rfind(suits)).or(among.last()) {
            self.wishes[at].amend(by);
        }
    }

    fn drop_spared(&mut self) {
        let (to, _) = which::references(self.task).swap_remove(0);
        let spared: Vec<_> = to
            .spared
            .iter()
            .flat_map(|it| self.purchases.called(it))
            .collect();
        self.wishes
            .retain(|wish| !spared.iter().any(|found| found.is(&wish.to.id)));
    }

    fn wishes_for(&self, lines: &[Found<'_>]) -> Vec<usize> {
        let is_among = |at: &usize| lines.iter().any(|found| found.is(&self.wishes[*at].to.id));
        (0..self.wishes.len()).filter(is_among).collect()
    }
}
