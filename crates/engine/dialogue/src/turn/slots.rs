//! How a flow takes in a command's slots and words.

use std::collections::BTreeMap;

use protocol::bus::Flow;

use crate::application::Conventions;

const MAX_SLOTS: usize = 32;
const MAX_EARLIER_WORDS: usize = 3;
const MAX_KEPT_BYTES: usize = 1024;

type Slots = BTreeMap<String, String>;

impl Conventions {
    /// Whether `slots` name a subject other than the flow's.
    pub(super) fn names_another(&self, slots: &Slots, flow: &Flow) -> bool {
        let mut naming = self
            .subject
            .iter()
            .filter(|slot| !self.pointing.contains(slot));
        naming.any(|slot| {
            slots
                .get(slot)
                .is_some_and(|value| flow.slots.get(slot) != Some(value))
        })
    }

    /// Makes room for a correction: when it names another subject, the old one goes.
    pub(super) fn forget_subject(&self, slots: &Slots, flow: &mut Flow, rejected: bool) {
        if !self.names_another(slots, flow) {
            return;
        }
        let old = std::mem::take(&mut flow.slots);
        for (slot, value) in old {
            if let Some(place) = self
                .rejected
                .get(&slot)
                .filter(|_| rejected && !slots.contains_key(&slot))
            {
                flow.slots.insert(place.clone(), value);
            } else if !self.subject.contains(&slot) {
                flow.slots.insert(slot, value);
            }
        }
    }

    /// What a new flow takes over from the one that it continues.
    pub(super) fn inherit(&self, from: &Flow, into: &mut Flow) {
        into.slots = from.slots.clone();
        into.said = from.said.clone();
        if from.name == into.name {
            into.fruitless = from.fruitless;
        } else {
            into.slots.retain(|slot, _| !self.private.contains(slot));
        }
    }
}

/// An empty value removes its slot.
pub(super) fn merge(flow: &mut Flow, slots: Slots) {
    for (slot, value) in slots {
        if value.is_empty() {
            flow.slots.remove(&slot);
        } else if flow.slots.len() < MAX_SLOTS || flow.slots.contains_key(&slot) {
            flow.slots.insert(slot, value);
        }
    }
}

pub(super) fn hear(flow: &mut Flow, text: String) {
    let surplus = flow.said.len().saturating_sub(MAX_EARLIER_WORDS);
    flow.said.drain(..surplus);
    flow.said.push(text);
}

/// Bounds a flow that is about to be stored.
pub(super) fn trim(flow: &mut Flow) {
    for words in &mut flow.said {
        words.truncate(kept(words).len());
    }
}

/// As much of a text as a session stores.
pub(super) fn kept(words: &str) -> &str {
    &words[..words.floor_char_boundary(MAX_KEPT_BYTES)]
}
