//! The words that names are compared by.

use pinyin::ToPinyin;
use text::is_han;

const MAX_TOKENS: usize = 120;
/// Words that tell no thing from another.
const FILLERS: &str = "a an the this that these those my our your his her their it its them of for with and by in on \
    to from one ones item items thing things product products stuff pair please just new both all \
    的 那 这 个 款 件 我 你 们 它 些 了 呢 吧 啊 呀 吗 都 也 就 把 子 色";
const VAGUE_NOUNS: [&str; 3] = ["东西", "商品", "产品"];
/// Fillers only after "this" or "that": 那台 and 台灯.
const MEASURES: &str = "双条只副台张本套支瓶盒";
const COLOURS: [(&str, &str); 14] = [
    ("black", "黑"),
    ("white", "白"),
    ("grey", "灰"),
    ("silver", "银"),
    ("gold", "金"),
    ("red", "红"),
    ("pink", "粉"),
    ("orange", "橙"),
    ("yellow", "黄"),
    ("green", "绿"),
    ("blue", "蓝"),
    ("purple", "紫"),
    ("brown", "棕"),
    ("beige", "米"),
];

/// Singular words and single Han characters, without fillers.
pub(super) fn of(text: &str) -> Vec<String> {
    let plain = VAGUE_NOUNS
        .iter()
        .fold(text::normalize(text), |text, noun| text.replace(noun, " "));
    let mut before = "";
    let words = text::words(&plain).filter(|&word| {
        let is_pointed_at = ["那", "这"].contains(&std::mem::replace(&mut before, word));
        !(is_pointed_at && MEASURES.contains(word) || FILLERS.split(' ').any(|it| it == word))
    });
    words.take(MAX_TOKENS).map(singular).collect()
}

fn singular(word: &str) -> String {
    let word = word.strip_suffix("'s").unwrap_or(word);
    let endings = ["ches", "shes", "sses", "xes"];
    let word = match word.strip_suffix('s') {
        _ if endings.iter().any(|it| word.ends_with(it)) => &word[..word.len() - 2],
        Some(stem) if stem.len() > 2 && !stem.ends_with('s') => stem,
        _ => word,
    };
    match word.strip_suffix("ie") {
        // "Batteries" and "hoodies" both end as their singulars do.
        Some(stem) if stem.len() > 2 => format!("{stem}y"),
        _ if word == "gray" => "grey".into(),
        _ => word.into(),
    }
}

pub(super) fn is_chinese(token: &str) -> bool {
    token.starts_with(is_han)
}

/// The English name of the colour that the token is.
pub(super) fn colour(token: &str) -> Option<&'static str> {
    let found = COLOURS.iter().find(|(en, zh)| token == *en || token == *zh);
    found.map(|(en, _)| *en)
}

/// The tokens run together, Han characters in pinyin.
pub(super) fn sound(tokens: &[String]) -> String {
    let sounds = tokens.iter().map(|token| {
        let sound = token.as_str().to_pinyin().next().flatten();
        sound.map_or(token.as_str(), |sound| sound.plain())
    });
    sounds.collect()
}

pub(super) fn is_typo(typed: &str, word: &str, is_noun: bool) -> bool {
    let slips = if word.len() >= 9 { 2 } else { 1 };
    let close = word.len() >= 5
        && typed.bytes().next() == word.bytes().next()
        && typed.bytes().all(|byte| byte.is_ascii_alphabetic())
        && strsim::osa_distance(typed, word) <= slips;
    // With another letter in it, only a long noun is still itself: `short` is no shirt, and `computer` no commuter.
    close && (is_noun && word.len() > 5 || typed.chars().all(|letter| word.contains(letter)))
}
