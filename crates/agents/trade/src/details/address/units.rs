//! The numbered parts of an address, which a shopper may correct one at a time.

use std::ops::Range;

use shop::Address;
use text::{Regex, pattern};

use super::captured;

/// A longer message with two numbers is more likely another address.
const MAX_CORRECTION_BYTES: usize = 48;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    House,
    Building,
    Entrance,
    Floor,
    Flat,
    Room,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unit {
    kind: Kind,
    number: String,
    /// As it would be written in an address.
    written: String,
}

/// A unit, and where its number stands in the text.
type Found = (Unit, Range<usize>);

impl Unit {
    fn new(kind: Kind, number: &str, written: String) -> Self {
        let number = number.into();
        Self {
            kind,
            number,
            written,
        }
    }

    /// 42号 may as well be a shoe size or a day.
    pub fn is_unmistakable(&self) -> bool {
        self.kind != Kind::House
    }

    pub fn is_in(&self, address: &Address) -> bool {
        let mut with_it = address.clone();
        self.put_in(&mut with_it);
        with_it == *address
    }

    /// Puts its number in place of the one of its kind, or else adds it.
    pub fn put_in(&self, address: &mut Address) {
        for line in [&mut address.line2, &mut address.line1] {
            let same = |(old, _): &Found| old.kind == self.kind;
            let found = in_chinese(line).chain(in_english(line)).find(same);
            if let Some((_, at)) = found {
                return line.replace_range(at, &self.number);
            }
        }
        address.add_to_line2(&self.written);
    }
}

fn chinese_units() -> &'static Regex {
    pattern!(r"(\d{1,5}|[A-Za-z]\d{0,4}) ?(号楼|单元|[栋幢座楼层室房号])")
}

fn english_units() -> &'static Regex {
    pattern!(
        r"\b((?i:apartment|apt|flat|unit|suite|ste|room|rm|floor|building|bldg|block))\b\.?(?: number| no\.?)?(?: is| to| should be)? ?#?(\d{1,5}[A-Za-z]?(?:/\d)?|[A-H]\d{0,4})\b"
    )
}

fn in_chinese(text: &str) -> impl Iterator<Item = Found> {
    let named = chinese_units().captures_iter(text).filter_map(|found| {
        let kind = match &found[2] {
            "号" => Kind::House,
            "单元" => Kind::Entrance,
            "楼" | "层" => Kind::Floor,
            "室" | "房" => Kind::Room,
            _ => Kind::Building,
        };
        Some((
            Unit::new(kind, &found[1], found[0].into()),
            found.get(1)?.range(),
        ))
    });
    named.chain(bare_room(text))
}

/// The 402 of 3栋402.
fn bare_room(text: &str) -> Option<Found> {
    let rest = text[chinese_units().find_iter(text).last()?.end()..].trim_start();
    let digits = rest.split(|c: char| !c.is_ascii_digit()).next()?;
    let room = Unit::new(Kind::Room, digits, format!("{digits}室"));
    (2..=5)
        .contains(&digits.len())
        .then(|| (room, text::range_in(text, digits)))
}

fn in_english(text: &str) -> impl Iterator<Item = Found> {
    english_units().captures_iter(text).filter_map(|found| {
        let kind = match &*found[1].to_lowercase() {
            "building" | "bldg" | "block" => Kind::Building,
            "floor" => Kind::Floor,
            "room" | "rm" => Kind::Room,
            _ => Kind::Flat,
        };
        let written = format!("{} {}", &found[1], &found[2]);
        Some((Unit::new(kind, &found[2], written), found.get(2)?.range()))
    })
}

pub fn chinese(text: &str) -> Vec<Unit> {
    in_chinese(text).map(|(unit, _)| unit).collect()
}

/// The units, and the text without them.
pub fn western(text: &str) -> (Vec<Unit>, String) {
    let units = in_english(text).map(|(unit, _)| unit).collect();
    (units, english_units().replace_all(text, ",").into())
}

/// Whether a line holds more than numbers of flats and floors.
pub fn names_a_street(line: &str) -> bool {
    let (_, rest) = western(line);
    chinese_units()
        .replace_all(&rest, "")
        .contains(char::is_alphabetic)
}

/// Where the last number of a Chinese place ends, with its 号 or 室.
pub fn end_of_last(place: &str) -> Option<usize> {
    let digit = place.rfind(|c: char| c.is_ascii_digit())? + 1;
    let unit = chinese_units().find_iter(place).last();
    Some(unit.map_or(digit, |unit| unit.end().max(digit)))
}

/// The address with one number corrected, as by "sorry, 1203" or "15, not 12". `None` if it is unclear which.
pub fn renumbered(address: &Address, text: &str) -> Option<Address> {
    let numbers = pattern!(r"\b\d{1,5}\b");
    let mut lines = [address.line1.clone(), address.line2.clone()];
    let old: Vec<(usize, Range<usize>)> = (0..lines.len())
        .flat_map(|line| {
            numbers
                .find_iter(&lines[line])
                .map(move |at| (line, at.range()))
        })
        .collect();
    let written = |(line, at): &(usize, Range<usize>)| &lines[*line][at.clone()];
    let said = numbers.find_iter(text).map(|found| found.as_str());
    let (wrong, new): (Vec<_>, Vec<_>) =
        said.partition(|said| old.iter().any(|old| written(old) == *said));
    let corrects = pattern!(
        r"(?i)(?:^|错|不对|是|改成|\b(?:meant|sorry|oops|is|it'?s|should be)\b\D{0,8}?)\W{0,2}(\d{1,5})\D{0,6}$"
    );
    let mut meant = old.iter().filter(|at| match (&wrong[..], &new[..]) {
        ([wrong], [new]) => {
            written(at) == *wrong
                && new.len() <= wrong.len() + 1
                && text.len() <= MAX_CORRECTION_BYTES
        }
        ([], [new]) => {
            captured(corrects, text).is_some() && (old.len() == 1 || written(at).len() == new.len())
        }
        _ => false,
    });
    let (line, at) = meant.next().filter(|_| meant.next().is_none())?.clone();
    lines[line].replace_range(at, new[0]);
    let [line1, line2] = lines;
    Some(Address {
        line1,
        line2,
        ..address.clone()
    })
}
