//! The closed list of plain yeses: no typed message consents to a proposal without one.

use std::{collections::BTreeMap, sync::LazyLock};

use crate::phrases::{Phrases, Span, listed};

/// "Yes, go ahead" is two. A third makes a sentence, such as the doubtful 好是好.
const MAX_YESES: usize = 2;
/// No plain yes is longer, however polite.
const MAX_BYTES: usize = 120;
/// Any other mark may change the meaning, as a question mark or 👎 does.
const HARMLESS_MARKS: &str = " ,.!~-'\"。、🙏😊🙂";
const APPROVING_MARKS: &str = "👍👌✅✔";
const SKIN_TONES: std::ops::RangeInclusive<char> = '\u{1f3fb}'..='\u{1f3ff}';

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Yes {
    /// Such as "ok", which may only mean "I hear you".
    Casual,
    Explicit,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Role {
    #[default]
    Courtesy,
    Yes(Yes),
    /// Names the proposed action, and counts only after a yes.
    Affirmation,
    OtherAction,
}

static LISTS: LazyLock<BTreeMap<String, String>> =
    LazyLock::new(|| toml::from_str(include_str!("../words/yes.toml")).expect("valid lists"));

static ROLES: LazyLock<Phrases<Role>> = LazyLock::new(|| {
    let mut roles = Phrases::default();
    for (list, role) in [
        ("explicit", Role::Yes(Yes::Explicit)),
        ("casual", Role::Yes(Yes::Casual)),
        ("courtesies", Role::Courtesy),
    ] {
        listed(&LISTS[list]).for_each(|phrase| *roles.entry(phrase) = role);
    }
    roles
});

/// Whether a longer message has an explicit yes, asks nothing, and has none of the words for `others`
/// actions than the proposed one, whose words are `own`.
pub fn has_explicit_yes<'a>(
    typed: &str,
    own: &[String],
    others: impl Iterator<Item = &'a String>,
) -> bool {
    let (plain, mut roles) = (crate::normalize(typed), ROLES.clone());
    others.for_each(|phrase| *roles.entry(phrase) = Role::OtherAction);
    own.iter()
        .for_each(|phrase| *roles.entry(phrase) = Role::Affirmation);
    let spans = roles.spans(&plain);
    let has = |role| spans.iter().any(|span| span.value == Some(&role));
    // A single character is as often a part of another word, unless it opens the message.
    let is_explicit = |span: &Span<Role>| {
        span.value == Some(&Role::Yes(Yes::Explicit))
            && (span.bytes.start == 0 || plain[span.bytes.clone()].chars().nth(1).is_some())
    };
    spans.iter().any(is_explicit) && !has(Role::OtherAction) && !plain.contains('?')
}

/// Whether the whole message is a listed yes, with any courtesies. One of `affirmations`, the
/// words for what is proposed, may follow it.
pub fn plain_yes(typed: &str, affirmations: &[String]) -> Option<Yes> {
    if typed.len() > MAX_BYTES {
        return None;
    }
    let plain = crate::normalize(typed);
    let approves = |c| APPROVING_MARKS.contains(c);
    let is_harmless = |c: char| {
        c.is_alphanumeric() || HARMLESS_MARKS.contains(c) || approves(c) || SKIN_TONES.contains(&c)
    };
    let trails_off = plain.contains("..") || plain.contains("。。");
    if trails_off || !plain.chars().all(is_harmless) {
        return None;
    }
    let mut roles = ROLES.clone();
    for phrase in affirmations {
        *roles.entry(phrase) = Role::Affirmation;
    }
    let spans = roles.spans(&plain);
    let said = spans
        .iter()
        .map(|span| Some((*span.value?, &plain[span.bytes.clone()])));
    let mut said: Vec<(Role, &str)> = said.collect::<Option<_>>()?;
    said.retain(|(role, _)| *role != Role::Courtesy);
    said.dedup();
    let affirms = said.pop_if(|(role, _)| *role == Role::Affirmation);
    let yeses = said.iter().map(|(role, _)| match role {
        Role::Yes(yes) => Some(*yes),
        _ => None,
    });
    match yeses.collect::<Option<Vec<_>>>()?.as_slice() {
        [] => (affirms.is_none() && plain.contains(approves)).then_some(Yes::Casual),
        yeses if yeses.len() > MAX_YESES => None,
        _ if affirms.is_some() => Some(Yes::Explicit),
        yeses => yeses.iter().max().copied(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(typed: &str) -> Option<Yes> {
        plain_yes(typed, &["cancel it".into(), "取消".into()])
    }

    #[test]
    fn a_listed_yes_may_have_courtesies_and_the_proposed_action() {
        for typed in [
            "YES!",
            "yes please, go ahead",
            "確認",
            "确认取消",
            "ok, cancel it",
            "对对对",
        ] {
            assert_eq!(read(typed), Some(Yes::Explicit), "{typed}");
        }
        for typed in [
            "ok",
            "好的，谢谢",
            "嗯嗯",
            "ok ok ok",
            "👍🏽",
            "perfect, sounds good",
        ] {
            assert_eq!(read(typed), Some(Yes::Casual), "{typed}");
        }
    }

    #[test]
    fn a_longer_yes_must_be_explicit_and_name_no_other_action() {
        let (own, others) = (["cancel it".into()], ["return it".into()]);
        let has = |typed| has_explicit_yes(typed, &own, others.iter());
        assert!(has("Yes, cancel it, I ordered it by mistake") && has("是的 我买重了"));
        for typed in [
            "ok, I ordered it by mistake",
            "yes return it",
            "yes? why",
            "我还是要吧",
        ] {
            assert!(!has(typed), "{typed}");
        }
    }

    #[test]
    fn anything_more_or_less_is_no_yes() {
        let others = "|thanks|perfect|🙏|ok?|yes 👎|ok...|好…|可以吗|好是好|可是|是吧|行了|yeah right|i'm ok|\
            cancel it|cancel it, ok|yes return it|yes if it is free|yes 2|go ahead with the order|不 好";
        for typed in others.split('|') {
            assert_eq!(read(typed), None, "{typed}");
        }
    }
}
