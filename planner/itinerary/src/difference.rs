//! What differs between two versions of a plan.

use text::Localized;

use crate::{Day, Minutes, Plan};

#[derive(Clone, Debug, PartialEq)]
pub struct DayChange<'a> {
    /// From 0.
    pub day: usize,
    pub added: Vec<&'a Localized>,
    pub removed: Vec<&'a Localized>,
    /// The old hotel and the new one, on the first day of the change.
    pub hotel: Option<[&'a Localized; 2]>,
    pub start: Option<Minutes>,
}

/// The days that both have, and whose sights, hotel or start differ.
pub fn difference<'a>(before: &'a Plan, after: &'a Plan) -> Vec<DayChange<'a>> {
    let only_in = |day: &'a Day, other: &Day| -> Vec<_> {
        let sights = day.sights().filter(|place| !other.visits(&place.id));
        sights.map(|place| &place.name).collect()
    };
    let mut last_hotels = None;
    let mut changes = Vec::new();
    for (day, (old, new)) in before.days.iter().zip(&after.days).enumerate() {
        let hotels = Some([&old.hotel.name, &new.hotel.name]).filter(|[old, new]| old != new);
        let change = DayChange {
            day,
            added: only_in(new, old),
            removed: only_in(old, new),
            hotel: hotels.filter(|_| hotels != last_hotels),
            start: Some(new.start).filter(|start| *start != old.start),
        };
        last_hotels = hotels;
        if !change.added.is_empty()
            || !change.removed.is_empty()
            || change.hotel.is_some()
            || change.start.is_some()
        {
            changes.push(change);
        }
    }
    changes
}
