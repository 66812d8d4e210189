//! Words in normalised text that commit the speaker to something, and links.

use std::sync::LazyLock;

use regex::Regex;

use super::figures::pattern;

#[derive(Debug, PartialEq)]
pub enum Promise {
    Topic { index: usize, denied: bool },
    Link(String),
}

/// What any assistant could promise. Each is one topic in English and in Chinese.
const GENERAL: [(&str, &str); 13] = [
    (r"guarantee\w*|promise\w*", "保证|承诺|担保"),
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

/// The topics on which a sentence makes a promise: dates, guarantees, deeds done, and the application's own.
pub struct Promises(Regex);

impl Promises {
    /// Each of `topics` is a pattern in English and one in Chinese, and `idioms` use the same words to promise nothing.
    /// Panics on an invalid pattern. None may have a capturing group.
    pub fn new(topics: &[(&str, &str)], idioms: &[&str]) -> Self {
        let topics = topics.iter().chain(&GENERAL);
        let topics = topics.map(|(english, chinese)| format!(r"(\b(?:{english})\b|{chinese})"));
        // The idioms come first and have no group, so they use up their words and claim nothing.
        let idioms = idioms.iter().map(ToString::to_string);
        let all = Vec::from_iter(idioms.chain(topics)).join("|");
        Self(pattern(&all.replace(r"\w", "[a-z]")))
    }

    pub(super) fn find<'a>(&self, text: &'a str) -> Vec<(Promise, &'a str)> {
        let links = LINK
            .find_iter(text)
            .map(|link| (Promise::Link(link.as_str().into()), link.as_str()));
        let topics = CLAUSE_END.split(text).flat_map(|clause| {
            self.0.captures_iter(clause).filter_map(move |found| {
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
}
