//! Finds the street in an address that starts with it.

use std::ops::Range;

use text::pattern;

use super::{
    after_lead_in, is_talk,
    shapes::{is_a_name, is_capitalised, kind_of_street, pieces, postcode},
    tidy,
};

/// Of several, as in "not 12 Mill Lane but 3 Ash Grove, Hull", the last that has a town.
pub fn find(text: &str, is_asked_for: bool, has_a_unit: bool) -> Option<Range<usize>> {
    let numbered = pattern!(
        r"(?i)\b(?:(p\.? ?o\.? ?box ?#?\d+)|(?:no\.? ?)?\d{1,6}[a-z]?(?:[-/]\d+[a-z]?)?,?(?: (?:\p{Latin}{1,2}\.|\p{Latin}[\p{Latin}'-]*|\d+(?:st|nd|rd|th)))+\b)"
    );
    let streets = numbered.captures_iter(text).filter_map(|found| {
        let whole = found.get_match().range();
        match found.get(1) {
            Some(_) => Some(whole),
            None if text[..whole.start].ends_with('#') => None,
            None => street_in(text, whole, is_asked_for),
        }
    });
    // In "Hauptstraße 5, 10115 Berlin" the number before a name is the postcode.
    let (doubtful, streets): (Vec<_>, Vec<_>) =
        streets.partition(|street| postcode(text).is_some_and(|code| code.start == street.start));
    let has_a_town = |street: &&Range<usize>| {
        pieces(&text[street.end..])
            .next()
            .is_some_and(|town| !is_talk(town))
    };
    let meant = streets.iter().rfind(has_a_town).or(streets.last()).cloned();
    meant
        .or_else(|| unnumbered(text, has_a_unit))
        .or(doubtful.first().cloned())
}

/// How much of a number and the words after it is a street, if any.
fn street_in(text: &str, words: Range<usize>, is_asked_for: bool) -> Option<Range<usize>> {
    let (all, after) = (&text[words.clone()], &text[words.end..]);
    let code = postcode(text).filter(|code| code.start >= words.end);
    let runs_on_to_a_postcode = code
        .as_ref()
        .is_some_and(|code| code.start == words.end + 1);
    let length = match kind_of_street(all) {
        Some(length) => length,
        // "27 Deansgate Manchester M3 4EN" ends in its town. With more words, the town is asked for.
        None if runs_on_to_a_postcode => match all.split(' ').collect::<Vec<_>>()[..] {
            [_, _, town]
                if pieces(after).count() == 1
                    && postcode(after).is_some_and(|code| tidy(&after[code.end..]).is_empty()) =>
            {
                all.len() - town.len() - 1
            }
            _ => all.len(),
        },
        // Without "Road" or the like, only the town that follows shows that it is a street.
        None => {
            let town = pieces(after.strip_prefix([',', '\n'])?).next()?;
            let is_addressed = is_asked_for || code.is_some();
            (is_addressed || is_capitalised(all.split_once(' ')?.1) && is_capitalised(town))
                .then_some(all.len())?
        }
    };
    let street = &all[..length];
    let (_, name) = street.split_once(' ')?;
    let is_named = is_a_name(name) || runs_on_to_a_postcode && !is_talk(name);
    (is_named && after_lead_in(street) == tidy(street)).then(|| words.start..words.start + length)
}

/// "Hauptstraße 5, 10115 Berlin", or a house with a name: "The Old Rectory, Stoke Ash, Eye IP23 7EW".
fn unnumbered(text: &str, has_a_unit: bool) -> Option<Range<usize>> {
    let pieces = pieces(&text[..postcode(text)?.start]).map(after_lead_in);
    let named = |piece: &&str| piece.starts_with(char::is_uppercase) && !is_talk(piece);
    let pieces: Vec<&str> = pieces.filter(named).collect();
    let ends_in_a_number = |piece: &str| {
        let split = piece.rsplit_once(' ');
        split.is_some_and(|(_, number)| number.starts_with(|c: char| c.is_ascii_digit()))
    };
    let street = match pieces[..] {
        [.., last] if ends_in_a_number(last) => last,
        [estate, _, ..] if has_a_unit => estate,
        [house, _, _, ..] if kind_of_street(house).is_none() => house,
        _ => return None,
    };
    Some(text::range_in(text, street))
}
