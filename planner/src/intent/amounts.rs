//! Sums of money, and what each is for.

use std::ops::Range;

use money::Currency;
use text::{Regex, pattern};

use super::figures::Figures;
use crate::{
    heard::{Amount, Heard},
    words::{WORDS, Word},
};

/// A number with no currency or word of money beside it is money from here up.
const LEAST_BARE: f64 = 300.0;
/// Likewise in a message that names something to pay for.
const LEAST_BARE_PRICE: f64 = 5.0;
const MOST: f64 = 1e10;

impl Figures {
    /// With `bare`, a number that nothing else has taken.
    pub(super) fn amount(&mut self, heard: &mut Heard, bare: bool) {
        if bare {
            self.take(pattern!(r"\d+月(?:\d\d?(?:-\d\d?)?\b)?|\d+[日个位次张碗杯份]|\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]* \d\d?(?:-\d\d?)?\b|\d+ (?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"));
        }
        let is_priced = heard.category.is_some() && heard.days.is_none()
            || pattern!(r"买了|\bbought\b|(?:是|\bwas|\bmeant) ?\d+[ .。!]*$").is_match(&self.0);
        let least_bare = if is_priced {
            LEAST_BARE_PRICE
        } else {
            LEAST_BARE
        };
        let text = self.0.clone();
        let spans = WORDS.spans(&text);
        let currency_at = |touches: &dyn Fn(&Range<usize>) -> bool| {
            let near = spans.iter().filter(|span| touches(&span.bytes));
            near.filter_map(|span| span.value)
                .flatten()
                .find_map(Word::currency)
        };
        let number = pattern!(
            r"((?:jp|us|hk|nt|\b[acs])?[¥$€£])? ?(?:\d+ ?(?:-|~|到|至|to) ?[¥$€£]?)?(\d+(?:\.\d+)?)多?([¥$€£])?"
        );
        for found in number.captures_iter(&text) {
            let all = found.get_match();
            let (before, after) = (&text[..all.start()], &text[all.end()..]);
            let named = currency_at(&|bytes| (all.end()..=all.end() + 1).contains(&bytes.start));
            let sign = found.get(1).or(found.get(3)).map(|sign| sign.as_str());
            let currency = named
                .or_else(|| currency_of_sign(sign?))
                .or_else(|| currency_at(&|bytes| bytes.end == all.start()));
            let major: f64 = found[2].parse().unwrap_or(0.0);
            let is_cued = pattern!(r"(?:预算|花了?|付了?|用了|人均|经费|budget|spen[dt]|paid|cost|under)[^\d,。]{0,12}$").is_match(before)
                && major >= 10.0
                && !pattern!(r"^ ?-?(?:[天日晚月号]|day|night)").is_match(after);
            if major > MOST || !(currency.is_some() || is_cued || bare && major >= least_bare) {
                continue;
            }
            let around =
                |ahead: &Regex, behind: &Regex| ahead.is_match(before) || behind.is_match(after);
            let less = around(
                pattern!(
                    r"(?:减[少掉]?|降低?|砍掉?|(?:^|[^多至])少花?|(?:cut|lower|reduce|drop)[a-z ]* by) ?$"
                ),
                pattern!(r"^[a-z ]{0,9}less\b"),
            );
            let more = around(
                pattern!(r"(?:加|提高|多给?|another|extra|add|(?:raise|increase|up)[a-z ]* by) ?$"),
                pattern!(r"^[a-z ]{0,9}(?:more|extra)\b"),
            );
            let each_time = pattern!(r"(?:每[天晚]|\b1[天晚]|daily)[^\d,。]{0,10}$");
            heard.amount = Some(Amount {
                major: if less { -major } else { major },
                currency,
                may_be_yen: named.is_none() && sign == Some("¥"),
                each_person: around(
                    pattern!(r"(?:人均|每个?人)[^\d,。]{0,8}$"),
                    pattern!(
                        r"^[^\d,。]{0,10}(?:每人|/人|per (?:person|head)|each(?: ?$|[,.])|a head|\bpp\b)"
                    ),
                ),
                each_day: around(
                    pattern!(r"(?:每天|\b1天|daily)[^\d,。]{0,10}$"),
                    pattern!(r"^[^\d,。]{0,20}(?:\b(?:a|per) day|[/每]天|/day)"),
                ),
                each_night: around(
                    pattern!(r"[每1]晚[^\d,。]{0,10}$"),
                    pattern!(r"^[^\d,。]{0,12}(?:\b(?:a|per) night|[/每1]晚|/night)"),
                ),
                extra: less || more,
            });
            let start = each_time
                .find(before)
                .map_or(all.start(), |each| each.start());
            self.0
                .replace_range(start..all.end(), &" ".repeat(all.end() - start));
        }
        self.take(pattern!(r"\bper day"));
        if heard.amount.is_some_and(|amount| amount.each_night) {
            self.take(pattern!(r"\b1晚"));
        }
    }
}

/// `¥` is the yuan's.
fn currency_of_sign(sign: &str) -> Option<Currency> {
    let code = match sign {
        "¥" => "CNY",
        "jp¥" => "JPY",
        "$" | "us$" => "USD",
        "hk$" => "HKD",
        "nt$" => "TWD",
        "a$" => "AUD",
        "c$" => "CAD",
        "s$" => "SGD",
        "€" => "EUR",
        "£" => "GBP",
        _ => return None,
    };
    code.parse().ok()
}
