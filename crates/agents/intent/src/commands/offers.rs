//! Picking one of the offered choices in words.

use protocol::bus::{Command, Offer, Request, command::Kind};
use text::{answers, numbers::in_digits};
use tools::slots::{DETAIL, ITEMS, ORDER, OTHER, PRODUCT, REASON, WHICH_ORDER};

use crate::{labels::*, scene::Scene};

/// The offer whose label or number is the whole message. It needs no reader.
pub fn by_label_or_number(typed: &str, scene: &Scene) -> Option<Command> {
    let offers = Some(scene.offers()).filter(|it| !it.is_empty() && scene.proposing().is_none())?;
    let plain = text::normalize(typed);
    let is_label =
        |offer: &Offer| text::words(&text::normalize(&offer.label)).eq(text::words(&plain));
    let by_number = || answers::bare_number(&in_digits(&plain))?.checked_sub(1);
    offers
        .get(offers.iter().position(is_label).or_else(by_number)?)?
        .command
        .clone()
}

/// The offer that a bare answer picks: by a yes or a no, by its place, or by its words.
pub fn picked(request: &Request, scene: &Scene) -> Option<Command> {
    let offers = scene.offers();
    let asks_if_faulty = scene.question().is_some_and(|it| it.slot == REASON) && offers.len() == 2;
    // Beside a list of products, "the second one" is a product and not a next step.
    let is_about_products = scene.question().is_none() && scene.topic().is_some_and(is_shopping);
    let index = match &*request.label {
        // Whoever gives a reason has answered in their own words.
        _ if !request.reason.is_empty() => None,
        YES if asks_if_faulty || offers.len() == 1 && scene.situation.other_flows.is_empty() => {
            Some(0)
        }
        NO if asks_if_faulty => Some(1),
        FRAGMENT if !request.has(&[mark::NOT, mark::OTHER, mark::ALL]) && !is_about_products => {
            by_place(request)
                .or_else(|| by_words(request, offers).filter(|_| request.marks.len() < 2))
        }
        _ => None,
    };
    offers.get(index?)?.command.clone()
}

/// A count or an option beside the place is more than a pick.
fn by_place(request: &Request) -> Option<usize> {
    let only_picks =
        request.marked(mark::ITEM).nth(1).is_none() && !request.has(&[mark::COUNT, mark::OPTION]);
    let place = answers::position(&in_digits(&text::normalize(&request.words)));
    place.filter(|_| only_picks)?.checked_sub(1)
}

/// The one label that has all of the answer's words, or all that are marked.
fn by_words(request: &Request, offers: &[Offer]) -> Option<usize> {
    let said = request.marks.first().map_or(&request.words, |it| &it.words);
    let said = text::normalize(said);
    let has_all = |(_, offer): &(usize, &Offer)| {
        let label = text::normalize(&offer.label);
        text::words(&said).all(|word| text::words(&label).any(|own| own == word))
    };
    let mut fitting = offers.iter().enumerate().filter(has_all);
    let (only, _) = fitting
        .next()
        .filter(|_| text::words(&said).next().is_some())?;
    fitting.next().is_none().then_some(only)
}

/// Adds the slots of an offer to start the same flow, since the offer knows what it is about.
pub fn completed(wanted: Command, offers: &[Offer]) -> Command {
    let is_alike = |offered: &&Command| {
        let detail = offered.slots.get(DETAIL);
        (offered.kind(), &offered.name) == (Kind::Start, &wanted.name)
            && detail.is_none_or(|detail| Some(detail) == wanted.slots.get(DETAIL))
    };
    let mut alike = offers
        .iter()
        .filter_map(|it| it.command.as_ref())
        .filter(is_alike);
    let subjects = [ORDER, WHICH_ORDER, PRODUCT, ITEMS, OTHER];
    let has_its_own = subjects.iter().any(|slot| wanted.slots.contains_key(*slot));
    match (alike.next(), alike.next()) {
        (Some(offered), None) if !has_its_own => {
            let mut slots = offered.slots.clone();
            slots.extend(wanted.slots);
            Command { slots, ..wanted }
        }
        _ => wanted,
    }
}
