//! Hiding personal details in raw text. Order numbers, tax numbers and prices are left alone.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

/// Runs of digits, letters and the signs inside numbers, full-width ones too. A run is judged
/// whole, so the digits in `FW10002345` or in a tax number are not mistaken for a phone number.
static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    let digit = "[0-9０-９]";
    pattern(&format!(
        r"[A-Za-z]*[+(]?{digit}(?:(?:[ -]|\) ?| \()?{digit})*[0-9A-Za-z]*"
    ))
});
/// A passport number looks like many an order number, so it counts only near its name.
static PASSPORT: LazyLock<Regex> = LazyLock::new(|| {
    let number = "(?:[A-Za-z][0-9]{7,8}|[A-Za-z]{2}[0-9]{6,7}|[A-Z0-9]{2}[0-9][A-Z0-9]{5}[0-9])";
    let one = format!(r"(?-u:\b){number}(?-u:\b)");
    pattern(&format!(
        "((?:护照|護照|(?i-u:passport))[^0-9]{{0,30}}?){one}(?:[^0-9]{{1,16}}?{one})*"
    ))
});
static EMAIL: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"[A-Za-z0-9._%+-]+@[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)+"));
static ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
    let (han, number) = ("[一-鿿]", "[0-9０-９A-Za-z一二三四五六七八九十百-]+");
    let regions = format!("(?:{han}{{2,3}}[省市区县镇乡])*");
    let place = format!("{han}{{2,6}}?(?:路|街|街道|大道|巷|胡同|村|小区|花园|大厦|公寓|广场|苑)");
    let door = format!(" ?{number} ?(?:号楼|号院|号|弄|栋|幢|座|单元|层|楼|室|组)");
    let chinese = format!("{regions}(?:{place}(?:{door})+)+(?: ?[0-9]{{3,4}})?");
    let street = "street|st|road|rd|avenue|ave|lane|ln|boulevard|blvd|crescent|terrace";
    // These are everyday words too, so they count only with capitals.
    let capitalised = "(?:[A-Z][a-z]+ ){1,3}(?:Drive|Dr|Way|Court|Ct|Close|Place|Square|Parkway)";
    let flat = "(?i:(?:apt|apartment|flat|unit|suite|room)[ .#]*[0-9]+[a-z]?)";
    let postcode =
        "(?:, ?[A-Za-z ]{2,20}){0,2},? (?:[0-9]{5,6}|[A-Z]{1,2}[0-9][0-9A-Z]? [0-9][A-Z]{2})";
    let english = format!(
        r"(?:{flat},? )?[0-9]{{1,5}}[A-Za-z]?,? (?:(?i-u:(?:[a-z0-9']+ ){{1,3}}(?:{street}))|{capitalised})(?-u:\b)(?:,? {flat})?(?:{postcode})?"
    );
    pattern(&format!("{chinese}|{english}"))
});

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

/// Hides bank card, passport and Chinese identity numbers, which are never needed and must not be stored.
pub fn cards(text: &str) -> Cow<'_, str> {
    let digits = text.chars().filter_map(digit).take(15).count();
    let masked = match digits {
        ..4 => return text.into(),
        4..15 => text.into(),
        _ => replace_numbers(text, |number| number.secret()),
    };
    then(masked, |text| PASSPORT.replace_all(text, "$1[passport]"))
}

/// Also hides phone numbers, e-mail addresses and street addresses, for text that leaves the shop.
/// Addresses are found by their usual shapes, so one without a house number is missed.
pub fn personal(text: &str) -> Cow<'_, str> {
    let masked = then(EMAIL.replace_all(text, "[email]"), |text| {
        replace_numbers(text, |number| {
            number.secret().or(number.is_phone().then_some("[phone]"))
        })
    });
    then(masked, |text| ADDRESS.replace_all(text, "[address]"))
}

fn then<'a>(text: Cow<'a, str>, next: impl Fn(&str) -> Cow<'_, str>) -> Cow<'a, str> {
    match next(&text) {
        Cow::Owned(changed) => changed.into(),
        Cow::Borrowed(_) => text,
    }
}

/// Spaces may join one number's groups or part two numbers, so the longest reading goes first.
fn replace_numbers(text: &str, mask: fn(&Number) -> Option<&'static str>) -> Cow<'_, str> {
    const MOST_GROUPS: usize = 6;
    NUMBER.replace_all(text, |run: &Captures| {
        let groups: Vec<&str> = run[0].split(' ').collect();
        let (mut rest, mut output) = (&groups[..], Vec::new());
        while let Some(&first) = rest.first() {
            let masked = (1..=rest.len().min(MOST_GROUPS))
                .rev()
                .find_map(|count| Some((count, mask(&Number::new(&rest[..count].join(" ")))?)));
            let (count, shown) = masked.unwrap_or((1, first));
            output.push(shown);
            rest = &rest[count..];
        }
        output.join(" ")
    })
}

fn digit(c: char) -> Option<u32> {
    c.to_digit(10).or_else(|| {
        ('０'..='９')
            .contains(&c)
            .then(|| u32::from(c) - u32::from('０'))
    })
}

struct Number<'a> {
    written: &'a str,
    /// An identity number's final X is 10. Empty when any other letter is present.
    digits: Vec<u32>,
}

impl<'a> Number<'a> {
    fn new(written: &'a str) -> Self {
        let body = written.strip_suffix(['x', 'X']).unwrap_or(written);
        let last = (body.len() < written.len()).then_some(10);
        let digits = body.chars().filter_map(digit).chain(last);
        let lettered = body.contains(|c: char| c.is_ascii_alphabetic());
        Self {
            written,
            digits: if lettered {
                Vec::new()
            } else {
                digits.collect()
            },
        }
    }

    fn secret(&self) -> Option<&'static str> {
        if self.is_identity() {
            Some("[id]")
        } else {
            self.is_card().then_some("[card]")
        }
    }

    /// A region, a date of birth, and four more. A mistyped one is no less private, so the check
    /// digit is not tested. Tax numbers start with 9 and so have no region.
    fn is_identity(&self) -> bool {
        let value = |range: std::ops::Range<usize>| {
            self.digits[range]
                .iter()
                .fold(0, |sum, digit| sum * 10 + digit)
        };
        self.digits.len() == 18
            && (11..=83).contains(&value(0..2))
            && (1900..2100).contains(&value(6..10))
            && (1..=12).contains(&value(10..12))
            && (1..=31).contains(&value(12..14))
    }

    /// A card network's first digit, and the Luhn check.
    fn is_card(&self) -> bool {
        let luhn = self.digits.iter().rev().enumerate().map(|(place, &digit)| {
            if place % 2 == 1 {
                digit * 2 / 10 + digit * 2 % 10
            } else {
                digit
            }
        });
        (15..=19).contains(&self.digits.len())
            && (2..=6).contains(&self.digits[0])
            && luhn.sum::<u32>().is_multiple_of(10)
    }

    fn is_phone(&self) -> bool {
        let groups = self
            .written
            .split([' ', '-', '(', ')'])
            .filter(|group| !group.is_empty());
        let shape: Vec<usize> = groups.map(|group| group.chars().count()).collect();
        match (self.digits.len(), &self.digits[..]) {
            (8..=15, _) if self.written.starts_with('+') => true,
            (11, [1, 3..=9, ..]) | (13, [8, 6, 1, ..]) | (10..=12, [0, ..]) => true,
            (10, _) => matches!(shape[..], [10] | [3, 3, 4]),
            _ => matches!(shape[..], [1, 3, 3, 4]) && !self.digits.is_empty(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cards_and_identity_numbers_go_and_the_rest_stays() {
        for (raw, masked) in [
            ("退到4111 1111 1111 1111吧", "退到[card]吧"),
            ("护照号E12345678，妈妈的是EA1234567", "护照号[passport]"),
            (
                "Passport no. 533380006, 7 days",
                "Passport no. [passport], 7 days",
            ),
            ("护照办好了，预算15000", "护照办好了，预算15000"),
            ("4111-1111-1111-1111 12 28", "[card] 12 28"),
            (
                "身份证11010519491231002X，电话13812345678",
                "身份证[id]，电话13812345678",
            ),
        ] {
            assert_eq!(cards(raw), masked);
        }
    }

    #[test]
    fn personal_details_go() {
        for (raw, masked) in [
            ("FW10002345 13812345678", "FW10002345 [phone]"),
            (
                "电话１３８１２３４５６７８或021-61234567",
                "电话[phone]或[phone]",
            ),
            ("+44 20 7946 0958 or (415) 555-0134", "[phone] or [phone]"),
            ("mail jo.b@example.com.", "mail [email]."),
            (
                "地址：上海市浦东新区世纪大道100号3栋502，谢谢",
                "地址：[address]，谢谢",
            ),
            (
                "send to Flat 2, 14 Mill Road, Leeds LS1 4AB please",
                "send to [address] please",
            ),
            ("move it to 88 oak st apt 4b", "move it to [address]"),
        ] {
            assert_eq!(personal(raw), masked);
        }
    }

    #[test]
    fn what_the_shop_needs_stays() {
        for text in [
            "FW10002345 SF1234567890123 ¥1,999.00 on 2027-01-05 10:30",
            "税号91310115MA1K3YJ12X 或 911100001000012345",
            "sizes 38 39 40 41 42, 2 TB hard drive, 适合走路穿的42号",
        ] {
            assert_eq!(personal(text), text);
        }
    }
}
