//! Addresses that run from the house number up to the country.

use text::{is_han, pattern, phrases::listed};

use super::{
    AddressWords, PLACES, after_lead_in,
    shapes::{
        capitalised_start, is_a_code, is_a_full_name, is_a_name, is_capitalised, kind_of_street,
        pieces, postcode,
    },
    street, tidy, units,
};

pub fn read(text: &str, is_asked_for: bool, words: &mut AddressWords) {
    let (found, text) = units::western(text);
    words.units.extend(found);
    let Some(street) = street::find(&text, is_asked_for, !words.units.is_empty()) else {
        return read_fragment(&text, is_asked_for, words);
    };
    read_before_street(&text[..street.start], is_asked_for, words);
    words.given.line1 = tidy(&text[street.clone()]).into();
    read_after_street(&text[street.end..], words);
}

fn read_before_street(text: &str, is_asked_for: bool, words: &mut AddressWords) {
    let Some(piece) = pieces(text).last() else {
        return;
    };
    let name = after_lead_in(piece);
    let is_addressee = is_asked_for || name != piece;
    let name = name.strip_suffix(" at").unwrap_or(name);
    if is_a_full_name(name) {
        words.name(name);
    } else if is_addressee && is_a_name(name) && name != "at" && kind_of_street(name).is_none() {
        words.unplaced.push(name.into());
    }
}

/// Towns, a state and a postcode; then perhaps a country, a name, and talk.
pub fn read_after_street(text: &str, words: &mut AddressWords) {
    let mut towns: Vec<&str> = Vec::new();
    let mut pieces: Vec<&str> = pieces(text).collect();
    pieces.reverse();
    while let Some(piece) = pieces.pop() {
        let piece = piece.strip_prefix("in ").unwrap_or(piece);
        let given = &mut words.given;
        let is_past_the_town = !given.postcode.is_empty() && !towns.is_empty();
        if piece.starts_with('#') {
            let (flat, rest) = piece.split_once(' ').unwrap_or((piece, ""));
            given.add_to_line2(flat);
            pieces.extend(Some(rest).filter(|rest| !rest.is_empty()));
        } else if let Some(found) = postcode(piece).filter(|_| given.postcode.is_empty()) {
            let before = after_lead_in(&piece[..found.start]);
            towns.extend(Some(before).filter(|town| is_a_name(town) && !names_a_postcode(town)));
            given.postcode = piece[found.clone()].to_uppercase();
            pieces.extend(Some(tidy(&piece[found.end..])).filter(|rest| !rest.is_empty()));
        } else if !towns.is_empty()
            && listed(&PLACES.countries).any(|name| name.eq_ignore_ascii_case(piece))
        {
            given.country = piece.into();
        } else if !is_a_name(piece) {
            // "Leeds and leave it in the porch"
            let town = capitalised_start(piece).filter(|_| towns.is_empty());
            towns.extend(town);
            let talk = text::range_in(text, piece).start + town.map_or(0, str::len);
            words.remark = tidy(&text[talk..]).into();
            break;
        } else if is_past_the_town && is_a_full_name(piece) {
            words.name(piece);
        } else if is_past_the_town {
            words.unplaced.push(piece.into());
        } else if piece.contains(|c: char| c.is_ascii_digit()) || kind_of_street(piece).is_some() {
            given.add_to_line2(piece);
        } else {
            towns.push(piece);
        }
    }
    place_towns(towns, words);
}

fn place_towns(mut towns: Vec<&str>, words: &mut AddressWords) {
    // "Austin TX" is two.
    if let Some((town, state)) = towns.last().and_then(|last| last.rsplit_once(' '))
        && (state.len() == 2 || state.len() == 3 && is_a_code(state) && !is_a_code(town))
    {
        towns.pop();
        towns.extend([town, state]);
    }
    // With no postcode to close the address, what follows the town may be a county or a person.
    while words.given.postcode.is_empty()
        && towns.len() > 1
        && let Some(unsure) = towns.pop_if(|last| last.contains(' '))
    {
        words.unplaced.push(unsure.into());
    }
    let given = &mut words.given;
    if towns.len() > 1 {
        given.region = towns.pop().unwrap_or_default().into();
    }
    given.city = towns.pop().unwrap_or_default().into();
    towns
        .into_iter()
        .for_each(|district| given.add_to_line2(district));
}

/// With no street, only a postcode that is called one or stands alone, or a name beside a phone number.
fn read_fragment(text: &str, is_asked_for: bool, words: &mut AddressWords) {
    for piece in pieces(text) {
        let value = after_lead_in(piece);
        let found = postcode(piece).map(|found| &piece[found]);
        let is_in_digits = value.bytes().all(|byte| byte.is_ascii_digit());
        if let Some(found) =
            found.filter(|found| names_a_postcode(text) || *found == value && !is_in_digits)
        {
            words.given.postcode = found.to_uppercase();
        } else if !words.given.phone.is_empty() && is_a_full_name(value) {
            words.name(value);
        } else if !text.contains(is_han) && !value.contains(|c: char| c.is_ascii_digit()) {
            // A sentence's first word has a capital anyway.
            let is_a_town =
                is_capitalised(value) && (is_asked_for || text::range_in(text, value).start > 0);
            words.is_partial |= is_a_town && is_a_name(value) || kind_of_street(piece).is_some();
        }
    }
}

fn names_a_postcode(text: &str) -> bool {
    pattern!(r"(?i)\b(?:zip|post(?:al)? ?code)").is_match(text)
}
