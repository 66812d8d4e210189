//! The parsers of addresses and of an invoice's payer.
//!
//! Whatever is read here is shown back in a proposal before it takes effect.

mod address;
#[cfg(test)]
mod fuzzing;
mod payer;

pub use address::{AddressWords, in_fields, names_a_street, part_spoken_of, renumbered};
pub use payer::PayerWords;
use text::{Regex, pattern};

fn captured<'a>(pattern: &Regex, text: &'a str) -> Option<&'a str> {
    Some(
        pattern
            .captures(text)?
            .iter()
            .skip(1)
            .flatten()
            .next()?
            .as_str(),
    )
}

/// Takes punctuation and politeness off the ends of a value.
fn tidy(value: &str) -> &str {
    let edge = |c: char| c.is_whitespace() || ",，.。;；:：!！?？、\"“”「」'‘’~".contains(c);
    let closing = pattern!(
        r"(?i)([\s,，。]*(\bplease|\bthanks|\bthank you|\binstead|谢谢|多谢|可以吗|行吗|好吗|就行|就好|吧|哈|哦))+$"
    );
    let value = value.trim_matches(edge);
    closing
        .find(value)
        .map_or(value, |found| &value[..found.start()])
        .trim_matches(edge)
}

/// An answer that could be a person's name and nothing more.
pub fn bare_name(text: &str) -> Option<&str> {
    let name = pattern!(
        r"^(?:我叫|叫|写|(?i:it's|my name is) )?(\p{Han}{2,4}|\p{L}[\p{L}'.-]*(?: \p{L}[\p{L}'.-]*){0,2})$"
    );
    let reply = pattern!(r"(?i)^(yes|yeah|no|ok|okay|sure|what|why)\b|^[好是不对嗯行没可]");
    captured(name, tidy(text)).filter(|name| name.chars().count() > 1 && !reply.is_match(name))
}
