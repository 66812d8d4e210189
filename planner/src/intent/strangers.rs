//! Names that the guide lacks, known by where they stand and by being unfamiliar.

use std::ops::Range;

use text::pattern;

use super::{
    examples::is_familiar,
    masked::{CITY, PLACE},
};
use crate::words::WORDS;

/// Each with its sign. Beside a name that the guide has, only what plainly is a name counts.
pub fn strangers(masked: &str, typed: &str) -> Vec<(Range<usize>, char)> {
    let english = pattern!(
        r"(?x)\b(?:(?<city>(?:trip|go|going|travel[a-z]*|fly[a-z]*|heading|off|holiday|vacation)\ to|(?:days?|weeks?|nights?|weekend|weather|holiday|vacation|honeymoon|hotels?)\ in)
        |(?<place>add|include|remove|drop|skip|delete|replace|visit|visiting)|(?<weak>to|in|plan|see|about|is|does|move|swap|cancel))\ (?:the\ )?|(?<list>%(?:\ and|,)\ |@\ (?:with|for)\ )"
    );
    let chinese = pattern!(
        r"(?<place>加上|加1?个|增加|添加|删掉|删除|去掉|不去|换成|把)|(?<city>[想要]去|[去飞]|规划|%和|^)"
    );
    let (stands_alone, mut found) = (
        !masked.contains([CITY, PLACE]),
        Vec::<(Range<usize>, char)>::new(),
    );
    for cue in english
        .captures_iter(masked)
        .chain(chinese.captures_iter(masked))
    {
        let (words, start) = (cue.get_match().as_str(), cue.get_match().end());
        let is_city = cue.name("city").is_some()
            || ["to ", "in ", "plan ", "%"]
                .iter()
                .any(|lead| words.starts_with(lead));
        let is_weak = cue.name("weak").or(cue.name("list")).is_some();
        let name = if masked[start..].starts_with(text::is_han) {
            in_chinese(&masked[start..], words, is_city, stands_alone)
        } else if words.ends_with(' ') {
            in_english(&masked[start..], typed, stands_alone && !is_weak)
        } else {
            None
        };
        let bytes = name.map(|length| start..start + length);
        let is_free = |bytes: &Range<usize>| {
            found
                .iter()
                .all(|(taken, _)| taken.end <= bytes.start || bytes.end <= taken.start)
        };
        if let Some(bytes) = bytes.filter(is_free) {
            found.push((bytes, if is_city { CITY } else { PLACE }));
        }
    }
    found.sort_by_key(|(bytes, _)| bytes.start);
    found
}

/// The length of the name that `text` starts with.
fn in_english(text: &str, typed: &str, may_be_lower_case: bool) -> Option<usize> {
    let has_capital = |word: &str| {
        let is_it =
            |other: &str| other.eq_ignore_ascii_case(word) && other.starts_with(char::is_uppercase);
        typed.contains(char::is_lowercase) && text::words(typed).any(is_it)
    };
    let is_a_month =
        |word: &str| pattern!("^(?:jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)$").is_match(word);
    let is_strange = |word: &str| {
        word.len() > 2 && !(is_familiar(word) || is_a_month(word) || starts_with_a_word(word))
    };
    let run = pattern!(r"^[a-z']+(?: [a-z']+){0,3}\b")
        .find(text)?
        .as_str();
    let first = run.split(' ').next()?;
    let goes_on = |word: &&str| {
        word.len() > 1
            && *word != "day"
            && (has_capital(word) || !has_capital(first) && is_strange(word))
    };
    let length: usize = run
        .split(' ')
        .take_while(goes_on)
        .map(|word| word.len() + 1)
        .sum();
    let length = length.checked_sub(1)?;
    // A verb, as in "going to rent a bike", has more after it.
    let ends_a_phrase =
        pattern!(r"^(?:$|[,.!?]| (?:for|in|next|with|this|on|to|from|and|please|day|\d))")
            .is_match(&text[length..]);
    (is_strange(first) && (has_capital(first) || may_be_lower_case && ends_a_phrase))
        .then_some(length)
}

fn in_chinese(text: &str, cue: &str, is_city: bool, stands_alone: bool) -> Option<usize> {
    let name = pattern!(r"^[一-龥--[的了吗吧呢啊呀玩看逛去到在和跟个些点有没不是很太再还也都就想要能我你这那哪啥么第把加删换挪移改放旅之自度攻行天]]{2,7}").find(text)?.as_str();
    let after = &text[name.len()..];
    let is_a_sight = name.ends_with([
        '寺', '塔', '馆', '山', '湖', '园', '宫', '城', '街', '岛', '桥', '庙', '社',
    ]);
    let is_a_trip = pattern!(
        r"^ ?(?:玩|旅[游行]|自由行|度假|之旅|\d\d?(?:天|日[游行])|的?(?:行程|攻略)|有什么好|天气)"
    )
    .is_match(after);
    let fits = match cue {
        "" => {
            is_a_trip
                && stands_alone
                && name.chars().count() <= 4
                && !pattern!(r"^ ?(?:\d+天|玩|的?行程)").is_match(after)
        }
        "把" => {
            after.starts_with(['加', '删', '去', '挪', '移', '换']) && (is_a_sight || stands_alone)
        }
        _ if is_city => {
            let is_a_goal = is_a_trip || after.is_empty() && cue != "去";
            is_a_sight || is_a_goal && (stands_alone || !cue.ends_with('去'))
        }
        _ => !after.starts_with('的') && (is_a_sight || stands_alone),
    };
    let first_pair: String = name.chars().take(2).collect();
    (fits && !is_familiar(&first_pair) && !starts_with_a_word(name)).then_some(name.len())
}

fn starts_with_a_word(text: &str) -> bool {
    WORDS
        .spans(text)
        .first()
        .is_some_and(|span| span.value.is_some())
}
