//! "The second one", "the last", "最便宜那个": products picked out of the list just shown.

use std::sync::LazyLock;

use regex::Regex;
use shop::Product;

use super::{Meant, Mention, name::Name, tokens::Clause};

static POSITION: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?x)
        (?:前|(?:first|top)\s)(?<leading>[两二三四2-4]|two|three|four)[个款]?
      | (?:后|last\s)(?<trailing>[两二三2-3]|two|three)[个款]?
      | 倒数第(?<backwards>[一二三1-3])[个款]?
      | 第\s?(?<zh>[一二两三四五六七八九1-9])(?:\s?[个款件台双只种]|$|[^天次年代0-9])
      | (?:\#|number\s|no\.\s?|option\s|item\s)(?<numbered>[1-9]|one|two|three|four|five)(?-u:\b)
      | ^(?<bare>[1-9])[.。]?$
      | (?-u:\b)(?<en>first|second|third|fourth|fifth|sixth|1st|2nd|3rd|[4-9]th)(?-u:\b)
            (?<idiom>[\s-](?:time|use|hand|day|gen|aid|device|party))?
      | (?<last>最后(?:一|那)|the\slast(?:\sone|(?-u:\b))|last\sone|latter)(?<past>\s(?:time|order))?
      | (?<first>former|头一[个款]|前者) | (?<latter>后者)
      | (?<middle>middle\sone|中间(?:那|的))
      | (?<cheap>最便宜|便宜(?:点)?(?:的?那|的[吧就来拿要])|价格最低|cheapest|cheap(?:er)?\sone|cheaper\sof|least\sexpensive|lowest.price)
      | (?<dear>最贵|贵(?:点)?(?:的?那|的[吧就来拿要])|价格最高|(?:most|more)\sexpensive|priciest|pricier|dearest|dearer\sone)
      | (?<light>最轻的?那|轻(?:点)?(?:的?那|的[吧就来拿要])|the\slighte(?:r|st)\sone)
      | (?<price>[0-9]{2,6})(?:[块元]?(?:的|那)|(?:\syuan)?\sone)";
    Regex::new(pattern).expect("the pattern is valid")
});

/// A noun after the position narrows the list first: "the second kettle".
pub(super) fn find<'a>(clause: &Clause, shown: &'a [Product], names: &[Name]) -> Vec<Mention<'a>> {
    let mut mentions = Vec::new();
    for found in POSITION.captures_iter(&clause.text) {
        let has = |group| found.name(group).is_some();
        let number = |group| found.name(group).and_then(|digits| number(digits.as_str()));
        if has("idiom") || has("past") {
            continue;
        }
        let mut tokens = clause.tokens_within(found.get_match().range());
        let next = (tokens.end..).find(|&at| !clause.is_filler(at));
        let following: Vec<_> = names
            .iter()
            .filter(|n| Some(n.tokens.start) == next)
            .collect();
        let fits = |p: &&Product| following.iter().any(|name| name.product.id == p.id);
        let mut list: Vec<&Product> = shown.iter().filter(fits).collect();
        if list.is_empty() {
            list = shown.iter().collect();
        } else {
            tokens.end = following
                .iter()
                .map(|name| name.tokens.end)
                .fold(tokens.end, usize::max);
        }
        let price = |product: &&Product| product.cheapest().map(|variant| variant.price);
        let nth = ["zh", "en", "numbered", "bare"]
            .into_iter()
            .find_map(number);
        let picked: Vec<&Product> = if let Some(count) = number("leading") {
            list.into_iter().take(count).collect()
        } else if let Some(count) = number("trailing") {
            list.split_off(list.len().saturating_sub(count))
        } else if has("cheap") {
            list.into_iter().min_by_key(price).into_iter().collect()
        } else if has("dear") {
            list.into_iter().max_by_key(price).into_iter().collect()
        } else if has("light") {
            let weighed = list
                .into_iter()
                .filter_map(|product| Some((grams(product)?, product)));
            let lightest = weighed.min_by(|a, b| a.0.total_cmp(&b.0));
            lightest.map(|(_, product)| product).into_iter().collect()
        } else if let Some(said) = found.name("price") {
            // The currency is unknown here, and most have a hundred minor units or none.
            let said = said.as_str().parse::<i64>().ok();
            list.retain(|product| [said, said.map(|major| 100 * major)].contains(&price(product)));
            list
        } else {
            let from_end = number("backwards").or((has("last") || has("latter")).then_some(1));
            let at = match (nth, from_end) {
                (Some(nth), _) => Some(nth - 1),
                (_, Some(back)) => list.len().checked_sub(back),
                _ => Some(if has("middle") { list.len() / 2 } else { 0 }),
            };
            at.and_then(|at| list.get(at).copied())
                .into_iter()
                .collect()
        };
        mentions.extend(picked.into_iter().map(|product| Mention {
            meant: Meant::Named(product),
            tokens: tokens.clone(),
            is_subject: true,
        }));
    }
    mentions
}

fn grams(product: &Product) -> Option<f32> {
    let is_weight = |name: &str| name == "重量" || name.eq_ignore_ascii_case("weight");
    let weight = product
        .attributes
        .iter()
        .find(|it| it.name.versions().any(is_weight))?;
    let value = weight.value.versions().next()?.to_lowercase();
    let (number, unit) = value.split_at(value.find(|c: char| c.is_alphabetic())?);
    let scale = match unit.trim() {
        "g" | "克" => 1.0,
        "kg" | "千克" | "公斤" => 1000.0,
        _ => return None,
    };
    Some(number.trim().parse::<f32>().ok()? * scale)
}

fn number(word: &str) -> Option<usize> {
    const NUMBERS: [&str; 9] = [
        "一 one first",
        "二 两 two second",
        "三 three third",
        "四 four fourth",
        "五 five fifth",
        "六 sixth",
        "七",
        "八",
        "九",
    ];
    let spelled = NUMBERS
        .iter()
        .position(|forms| forms.split(' ').any(|form| form == word));
    spelled
        .map(|at| at + 1)
        .or_else(|| word.get(..1)?.parse().ok())
}
