//! Addresses that run from the province down to the room.

use shop::Address;
use text::{is_han, pattern};

use super::{AddressWords, PLACES, after_lead_in, captured, is_talk, opening, tidy, units};

const SURNAMES: &str = "王李张刘陈杨黄赵吴周徐孙马朱胡郭何高林罗郑梁谢宋唐许韩冯邓曹彭曾肖田董袁潘于蒋蔡余杜叶程苏魏吕丁任沈姚卢姜崔钟谭陆汪范金石廖贾夏韦傅方白邹孟熊秦邱江尹薛闫段雷侯龙史陶黎贺顾毛郝龚邵万钱严覃武戴莫孔向汤欧";
const MAX_NAME_CHARS: usize = 4;

pub fn read(text: &str, words: &mut AddressWords) {
    // An address that is copied from a shop's app has labels, such as 所在地区：.
    let text = &*pattern!(r"\p{Han}{2,4}(?:地区|地址)[:：]").replace_all(text, " ");
    let pieces = text.split(|c: char| c.is_whitespace() || ",，;；。!！?？".contains(c));
    let pieces: Vec<&str> = pieces.map(tidy).filter(|piece| !piece.is_empty()).collect();
    let start = pieces
        .iter()
        .position(|piece| starts_a_place(after_lead_in(piece)));
    let (before, from) = pieces.split_at(start.unwrap_or(pieces.len()));
    // A bare name counts only beside a place or a phone number, where it can be nothing else.
    if start.is_some() || !words.given.phone.is_empty() {
        let names = before
            .iter()
            .filter_map(|piece| as_name(after_lead_in(piece)));
        names.for_each(|name| words.name(name));
    }
    let Some((first, mut after)) = from.split_first() else {
        words.units = units::chinese(text);
        // Words before a building and its room name another estate.
        words.is_partial = pieces
            .iter()
            .map(|piece| after_lead_in(piece))
            .any(|piece| piece.starts_with(is_han) && units::chinese(piece).len() > 1);
        let postcode = pattern!(r"邮(?:政)?编码?\D{0,4}(\d{6})\b");
        words.given.postcode = captured(postcode, text).unwrap_or_default().into();
        return;
    };
    let mut place = after_lead_in(first).to_owned();
    while let Some((piece, rest)) = after
        .split_first()
        .filter(|(piece, _)| goes_on(&place, piece))
    {
        place.push_str(piece);
        after = rest;
    }
    let place = without_names(&place, words);
    if !is_complete(place) {
        words.is_partial = true;
        return;
    }
    let Address {
        region,
        city,
        line1,
        ..
    } = split(place);
    (words.given.region, words.given.city, words.given.line1) = (region, city, line1);
    for (at, piece) in after.iter().enumerate() {
        if let Some(name) = as_name(piece) {
            words.name(name);
        } else if is_postcode(piece) {
            words.given.postcode = piece.trim_start_matches(is_han).into();
        } else if is_talk(piece) || piece.chars().count() > MAX_NAME_CHARS {
            words.remark = after[at..].join("，");
            break;
        } else {
            words.unplaced.push((*piece).into());
        }
    }
}

/// The province and city of an answer that may give nothing else, and any district in `line1`.
pub fn town(text: &str) -> Address {
    let province = province(text);
    let rest = &text[province.len()..];
    let city = city(rest).or_else(|| opening(&PLACES.cities, rest));
    city.map_or_else(Address::default, |city| Address {
        region: province.into(),
        city: city.into(),
        line1: rest[city.len()..].into(),
        ..Address::default()
    })
}

pub fn split(place: &str) -> Address {
    let province = province(place);
    let city = city(&place[province.len()..]).unwrap_or_default();
    Address {
        region: province.into(),
        city: city.into(),
        line1: place[province.len() + city.len()..].into(),
        ..Address::default()
    }
}

fn province(place: &str) -> &str {
    let named = pattern!(r"^\p{Han}{2,6}?(?:省|自治区)").find(place);
    let bare =
        || opening(&PLACES.provinces, place).filter(|name| city(&place[name.len()..]).is_some());
    named
        .map(|found| found.as_str())
        .or_else(bare)
        .unwrap_or_default()
}

fn city(place: &str) -> Option<&str> {
    let named = pattern!(r"^[\p{Han}&&[^区路街道镇村]]{2,9}?(?:市|自治州|地区|盟|县)").find(place);
    // In 南京路 and 北京大学 the name is not the city's.
    let bare = opening(&PLACES.cities, place).filter(|name| {
        let rest = &place[name.len()..];
        !rest.starts_with(['市', '县'])
            && mark(rest)
                .or(rest.find(|c| !is_han(c)))
                .is_some_and(|at| rest[..at].chars().count() >= 2)
    });
    bare.or(named.map(|found| found.as_str()))
}

/// Where the first word for a kind of place stands, such as 区 or 路.
fn mark(text: &str) -> Option<usize> {
    let kinds = pattern!(r"[省市区县镇乡村路街巷弄]|大道|大厦|大学|花园|广场|公寓");
    kinds.find(text).map(|found| found.start())
}

fn starts_a_place(piece: &str) -> bool {
    let has_a_name = |at: usize| piece[..at].chars().filter(|c| is_han(*c)).count() >= 2;
    !is_talk(piece) && mark(piece).is_some_and(has_a_name)
        || [&PLACES.provinces, &PLACES.cities]
            .into_iter()
            .filter_map(|list| opening(list, piece))
            .any(|name| name == piece || piece.contains(|c: char| c.is_ascii_digit()))
}

/// Whether a piece belongs to the place before it, as in "云栖路 18 号".
fn goes_on(place: &str, piece: &str) -> bool {
    let is_numbered = piece.contains(|c: char| c.is_ascii_digit()) && !is_postcode(piece);
    let counts = units::chinese(&format!("1{piece}")).len() == 1
        && place.ends_with(|c: char| c.is_ascii_alphanumeric());
    let is_short = piece.chars().filter(|c| is_han(*c)).count() <= MAX_NAME_CHARS;
    !is_talk(piece)
        && as_name(piece).is_none()
        && (starts_a_place(piece) || is_short && (is_numbered || counts) || !is_complete(place))
}

/// A courier needs more than a town.
fn is_complete(place: &str) -> bool {
    let detailed =
        pattern!(r"\p{Nd}|[一二三四五六七八九十]+[号栋幢楼组]|小区|大厦|大学|花园|广场|公寓|村");
    detailed.is_match(place)
}

fn is_postcode(piece: &str) -> bool {
    let digits = piece.trim_start_matches(is_han);
    digits.len() == 6 && digits.bytes().all(|byte| byte.is_ascii_digit())
}

/// Takes off a name that was typed straight before the place, or straight after its last number.
fn without_names<'a>(mut place: &'a str, words: &mut AddressWords) -> &'a str {
    let starts = place.char_indices().skip(2).take(2).map(|(at, _)| at);
    let is_known = |text: &str| {
        [&PLACES.provinces, &PLACES.cities]
            .into_iter()
            .any(|list| opening(list, text).is_some())
    };
    let mut glued = starts.filter(|at| !is_known(place) && is_known(&place[*at..]));
    if let Some(name) = glued.find_map(|at| as_name(&place[..at])) {
        words.name(name);
        place = &place[name.len()..];
    }
    let (numbered, tail) = place.split_at(units::end_of_last(place).unwrap_or(place.len()));
    match as_name(tail) {
        Some(name) if name == tail => words.unplaced.push(name.into()),
        Some(name) => words.name(name),
        None if !words.given.phone.is_empty()
            && words.given.recipient.is_empty()
            && could_be_a_name(tail) =>
        {
            words.unplaced.push(tail.into())
        }
        None => return place,
    }
    numbered
}

fn as_name(piece: &str) -> Option<&str> {
    let name = piece
        .trim_start_matches(['收', '件', '货', '人'])
        .trim_end_matches('收');
    let length = name.chars().count();
    let is_marked =
        name != piece && !is_talk(name) && !piece.ends_with("代收") && !piece.ends_with("签收");
    let is_likely = length <= 3
        && name.starts_with(|c| SURNAMES.contains(c))
        && opening(&PLACES.cities, name) != Some(name)
        && opening(&PLACES.provinces, name) != Some(name);
    (could_be_a_name(name) && (is_marked || is_likely)).then_some(name)
}

fn could_be_a_name(words: &str) -> bool {
    (2..=MAX_NAME_CHARS).contains(&words.chars().count())
        && words.chars().all(is_han)
        && mark(words).is_none()
}
