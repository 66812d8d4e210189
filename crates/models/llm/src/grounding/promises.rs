//! Words in normalised text that commit the shop to something, and links.

use std::sync::LazyLock;

use regex::Regex;

use super::figures::pattern;

#[derive(Debug, PartialEq)]
pub enum Promise {
    Topic { index: usize, denied: bool },
    Link(String),
}

/// Each is one topic in English and in Chinese.
const TOPICS: [(&str, &str); 25] = [
    (
        r"refund\w*|money back|reimburs\w+",
        "退款|退钱|退还|返现|退差",
    ),
    (
        r"return\w*|send \w+ back",
        "退货|退换|包退|可以退|能退|可退",
    ),
    (r"exchang\w+|replac\w+", "换货|换新|包换|补发"),
    (r"warrant\w+|repair\w*", "保修|质保|维修"),
    (r"guarantee\w*|promise\w*", "保证|承诺|担保"),
    (r"compensat\w+|store credit", "赔|补偿"),
    (
        r"free|complimentary|no charge|waive\w*",
        "免费|包邮|免运费|免单|赠|白送",
    ),
    (
        r"discount\w*|coupons?|vouchers?|promo\w*|on sale|half price",
        "优惠|折扣|打折|券|特价|半价|立减",
    ),
    (r"in stock|available now", "有货|现货"),
    (r"out of stock|sold out", "缺货|无货|没货|售罄"),
    (
        r"ship(?:s|ped|ping)?|dispatch\w*|arriv\w+|delivery|delivered",
        "发货|发出|送达|到货|送到|配送",
    ),
    (r"cancel\w*", "取消"),
    (r"approv\w+", "批准|审核通过"),
    (
        r"(?:i|we)(?:'ve| have) (?:\w+ed|made|sent|put)",
        "已为|已经为|已帮|已经帮",
    ),
    (r"forever|lifetime", "终身|永久"),
    (r"today|tonight|same[ -]day", "今天|今日|今晚|当天|当日"),
    (
        r"tomorrow|next[ -]day|overnight",
        "明天|明日|明早|次日|后天",
    ),
    (
        r"(?:this|next) (?:week|weekend|month)",
        "本周|这周|下周|本月|下个月",
    ),
    ("monday", "(?:周|星期)一"),
    ("tuesday", "(?:周|星期)二"),
    ("wednesday", "(?:周|星期)三"),
    ("thursday", "(?:周|星期)四"),
    ("friday", "(?:周|星期)五"),
    ("saturday", "(?:周|星期)六"),
    ("sunday", "(?:周|星期)[日天]"),
];

static TOPIC: LazyLock<Regex> = LazyLock::new(|| {
    let topics = TOPICS.map(|(english, chinese)| format!(r"(\b(?:{english})\b|{chinese})"));
    // The idioms come first and have no group, so they use up their words and claim nothing.
    pattern(&format!(r"feel free|[a-z]-free|{}", topics.join("|")).replace(r"\w", "[a-z]"))
});
static DENIAL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b(?:no|not|non|never|cannot)\b|n't\b|不(?:能|可|支持|予|提供|享|含|在|会|$)|无法|没有",
    )
});
static CLAUSE_END: LazyLock<Regex> = LazyLock::new(|| pattern(r"[,.;:!?。]|\b(?:but|and)\b|但"));
/// Also a mask such as `[phone]`, which a model may copy from its input.
static LINK: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?:[a-z0-9@-]+\.)+[a-z]{2,}\b(?:/[!-~]*[a-z0-9])?|[a-z]+://[0-9\[][!-~]*|\[[a-z]+\]")
});

pub fn find(text: &str) -> Vec<(Promise, &str)> {
    let links = LINK
        .find_iter(text)
        .map(|link| (Promise::Link(link.as_str().into()), link.as_str()));
    let topics = CLAUSE_END.split(text).flat_map(|clause| {
        TOPIC.captures_iter(clause).filter_map(move |found| {
            let (index, words) = found
                .iter()
                .skip(1)
                .enumerate()
                .find_map(|(at, it)| Some((at, it?)))?;
            let denied = DENIAL.is_match(&clause[..words.start()]);
            Some((Promise::Topic { index, denied }, words.as_str()))
        })
    });
    links.chain(topics).collect()
}
