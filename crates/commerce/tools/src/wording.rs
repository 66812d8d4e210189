//! Dates and lists as a shopper reads them.

use jiff::{Timestamp, civil::Date};
use shop::{Item, policy::Policy};
use text::Language;

/// `1月5日` or `5 Jan`, with the year once it is half a year from `today`.
pub fn day(date: Date, today: Date, language: Language) -> String {
    let far = (date - today).get_days().abs() > 182;
    let format = match (language, far) {
        (Language::Zh, false) => "%-m月%-d日",
        (Language::Zh, true) => "%Y年%-m月%-d日",
        (Language::En, false) => "%-d %b",
        (Language::En, true) => "%-d %b %Y",
    };
    date.strftime(format).to_string()
}

/// The day and time in the shop's time zone.
pub fn moment(at: Timestamp, policy: &Policy, today: Date, language: Language) -> String {
    let at = policy.time_zone.to_datetime(at);
    format!(
        "{} {:02}:{:02}",
        day(at.date(), today, language),
        at.hour(),
        at.minute()
    )
}

/// Items and their quantities, such as `Mug (White) ×2, Kettle`.
pub fn items<'a>(items: impl IntoIterator<Item = (&'a Item, u32)>, language: Language) -> String {
    let names = items.into_iter().map(|(item, quantity)| match quantity {
        0 | 1 => item.name(language),
        _ => format!("{} ×{quantity}", item.name(language)),
    });
    list(names, language)
}

pub fn list(names: impl Iterator<Item = String>, language: Language) -> String {
    names.collect::<Vec<_>>().join(if language == Language::Zh {
        "、"
    } else {
        ", "
    })
}

/// The name by which an enum's variant is stored, and by which its text is found.
pub fn code(variant: impl serde::Serialize) -> String {
    serde_json::json!(variant)
        .as_str()
        .unwrap_or_default()
        .to_owned()
}
