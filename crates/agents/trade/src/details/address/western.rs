//! Addresses that run from the house number up to the country.

use std::ops::Range;

use text::{is_han, pattern, phrases::listed};

use super::{AddressWords, PLACES, after_lead_in, is_talk, tidy, units};

const MAX_NAME_WORDS: usize = 4;

pub fn read(text: &str, is_asked_for: bool, words: &mut AddressWords) {
    let (found, text) = units::western(text);
    words.units.extend(found);
    let Some(street) = street(&text, is_asked_for) else {
        return read_fragment(&text, is_asked_for, words);
    };
    read_before_street(&text[..street.start], is_asked_for, words);
    words.given.line1 = tidy(&text[street.clone()]).into();
    read_after_street(&text[street.end..], words);
}

/// A post-office box, or a house number and the street's name.
fn street(text: &str, is_asked_for: bool) -> Option<Range<usize>> {
    let numbered = pattern!(
        r"(?i)\b(?:(p\.? ?o\.? ?box ?#?\d+)|(?:no\.? ?)?\d{1,6}[a-z]?(?:[-/]\d+[a-z]?)?,?(?: (?:\p{Latin}{1,2}\.|\p{Latin}[\p{Latin}'-]*|\d+(?:st|nd|rd|th)))+\b)"
    );
    let is_addressed = is_asked_for || postcode(text).is_some();
    let by_number = numbered.captures_iter(text).find_map(|found| {
        let whole = found.get_match();
        if found.get(1).is_some() {
            return Some(whole.range());
        }
        let length = kind_of_street(whole.as_str()).unwrap_or(whole.len());
        let (street, rest) = text[whole.start()..].split_at(length);
        let (_, name) = street.split_once(' ')?;
        // Without "Road" or the like, only the town that follows shows that it is a street.
        let town = rest
            .strip_prefix([',', '\n'])
            .and_then(|rest| pieces(rest).next());
        let is_shaped = length < whole.len()
            || kind_of_street(street).is_some()
            || town
                .is_some_and(|town| is_addressed || is_capitalised(name) && is_capitalised(town));
        (is_shaped && is_a_name(name) && after_lead_in(street) == tidy(street))
            .then(|| whole.start()..whole.start() + length)
    });
    // In "Hauptstraße 5, 10115 Berlin" the number before a name is the postcode.
    match by_number {
        Some(street) if postcode(text).is_none_or(|code| code.start != street.start) => {
            Some(street)
        }
        doubtful => unnumbered_street(text).or(doubtful),
    }
}

/// "Hauptstraße 5, 10115 Berlin", or a house with a name: "Rose Cottage, Mill Lane, Leeds LS1 4AB".
fn unnumbered_street(text: &str) -> Option<Range<usize>> {
    let pieces: Vec<&str> = pieces(&text[..postcode(text)?.start]).collect();
    let ends_in_a_number = |piece: &&&str| {
        let split = piece.rsplit_once(' ');
        split.is_some_and(|(name, number)| {
            is_capitalised(name) && number.starts_with(|c: char| c.is_ascii_digit())
        })
    };
    let pieces: Vec<&str> = pieces.into_iter().map(after_lead_in).collect();
    let house = pieces.array_windows().find_map(|[house, street]| {
        (kind_of_street(street).is_some() && is_capitalised(house)).then_some(house)
    });
    let street = house.or(pieces.last().filter(ends_in_a_number))?;
    Some(text::range_in(text, street))
}

/// Where a street's name ends, if it ends in a word such as "Road", and perhaps a direction.
fn kind_of_street(text: &str) -> Option<usize> {
    let kinds = pattern!(
        r"(?i)\pL\.? (?:street|st|road|rd|avenue|ave|lane|ln|drive|dr|boulevard|blvd|highway|hwy|parkway|pkwy)\b(?: (?:[ns][ew]?|[ew])\b)?"
    );
    kinds.find(text).map(|found| found.end())
}

/// British, Canadian, or in digits.
fn postcode(text: &str) -> Option<Range<usize>> {
    let postcodes = pattern!(
        r"(?i)\b(?:[a-z]{1,2}\d[a-z\d]? ?\d[a-z]{2}|[a-z]\d[a-z] ?\d[a-z]\d|\d{5}-\d{4}|\d{4,6})\b"
    );
    postcodes.find_iter(text).last().map(|found| found.range())
}

/// Cuts at commas, and at full stops that end a sentence and not an abbreviation.
fn pieces(text: &str) -> impl Iterator<Item = &str> {
    let clauses = text.split(|c| ",;!?\n，。；()".contains(c) || is_han(c));
    let sentences = clauses.flat_map(|clause| {
        let stops = clause.match_indices(". ").map(|(at, _)| at).filter(|at| {
            let word = clause[..*at].rsplit([' ', '.']).next().unwrap_or_default();
            word.len() > 2 || word.len() == 2 && is_a_code(word)
        });
        let mut start = 0;
        stops
            .chain([clause.len()])
            .map(move |end| &clause[std::mem::replace(&mut start, end)..end])
    });
    sentences.map(tidy).filter(|piece| !piece.is_empty())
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
    } else if is_addressee && is_a_name(name) && name != "at" {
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
        if let Some(found) =
            postcode(piece).filter(|_| given.postcode.is_empty() && !piece.starts_with('#'))
        {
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

/// Whether it could name a person or a place.
fn is_a_name(piece: &str) -> bool {
    let words = piece.split_whitespace().count();
    // "Ring the bell" is a sentence, while "Stoke on Trent" ends as it starts.
    let ends = [piece.split(' ').next(), piece.rsplit(' ').next()];
    let is_a_sentence = matches!(ends, [Some(first), Some(last)] if first.starts_with(char::is_uppercase) && last.starts_with(char::is_lowercase));
    (1..=MAX_NAME_WORDS).contains(&words) && !is_talk(piece) && !is_a_sentence
}

fn is_a_full_name(piece: &str) -> bool {
    is_a_name(piece)
        && piece.contains(' ')
        && is_capitalised(piece)
        && kind_of_street(piece).is_none()
}

fn is_capitalised(piece: &str) -> bool {
    capitalised_start(piece) == Some(piece)
}

fn capitalised_start(piece: &str) -> Option<&str> {
    let words = piece
        .split(' ')
        .take_while(|word| word.starts_with(char::is_uppercase) && *word != "I");
    words
        .last()
        .map(|last| &piece[..text::range_in(piece, last).end])
}

fn is_a_code(word: &str) -> bool {
    !word.contains(char::is_lowercase)
}
