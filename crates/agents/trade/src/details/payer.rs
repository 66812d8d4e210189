//! Whom an invoice is for.

use text::pattern;

use super::{captured, tidy};

/// The parts that were given.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PayerWords {
    pub title: Option<String>,
    pub tax_number: Option<String>,
    pub company: Option<bool>,
}

impl PayerWords {
    pub fn read(text: &str) -> Self {
        let numbers = pattern!(
            r"(?i)(?:税号|识别号|信用代码|\btax ?(?:id|number|no|code)|\bvat ?(?:id|number|no)?)[^0-9a-z]{0,6}(?:is |to |should be )?([a-z]{0,3}[0-9][0-9a-z-]{3,30})|\b([0-9][0-9a-z]{14,19})\b"
        );
        let tax_number = captured(numbers, text).map(str::to_ascii_uppercase);
        let rest = numbers.replace(text, ",");
        let rest =
            pattern!(r"(?:纳税人|统一社会|(?i:\s(?:and|with)(?: the)?\s))\s*,").replace(&rest, ",");
        let firm = read_firm(&rest);
        let personal = pattern!(r"(?i)个人|私人|本人|personal|individual|myself|my (?:own )?name");
        let corporate = pattern!(r"(?i)公司|单位|企业|company|business|corporate|firm\b");
        // "From personal to company": the later word counts.
        let last = |words: &text::Regex| words.find_iter(&rest).last().map(|found| found.start());
        let company = match (last(personal), last(corporate)) {
            _ if firm.is_some() || tax_number.is_some() => Some(true),
            (None, None) => None,
            (personal, corporate) => Some(corporate > personal),
        };
        Self {
            title: firm.or_else(|| read_title(&rest)),
            tax_number,
            company,
        }
    }

    /// As `read`, for the answer to "what is the title?", which may be the bare title.
    pub fn read_answer(text: &str) -> Self {
        let words = Self::read(text);
        let bare = Some(tidy(text)).filter(|title| words == Self::default() && is_a_title(title));
        Self {
            title: bare.map(str::to_owned).or(words.title.clone()),
            ..words
        }
    }

    /// These words, with `earlier` ones where they are silent and about the same kind of payer.
    pub fn or(self, earlier: Self) -> Self {
        match (self.company, earlier.company) {
            (Some(now), Some(then)) if now != then => self,
            _ => Self {
                title: self.title.or(earlier.title),
                tax_number: self.tax_number.or(earlier.tax_number),
                company: self.company.or(earlier.company),
            },
        }
    }
}

fn read_firm(text: &str) -> Option<String> {
    let chinese = pattern!(
        r"[\p{Han}A-Za-z0-9（）()]{2,}(?:公司|集团|事务所|研究[院所]|大学|学院|学校|医院|中心|工作室|银行|商行|厂)"
    );
    let lead_in = pattern!(
        r"^.*(?:抬头|名称|名字|发票|开票)(?:应该)?(?:[改换开写][成为]?|[是为叫用填])?|^(?:帮我|请|麻烦)?(?:[改换开写][成为给]|应该是|公司[是叫]|[是写])"
    );
    let western = pattern!(
        r"(?:\p{Lu}[\p{L}\d&'.-]*,? (?:& )?)+(?i:co\.?,? ltd|ltd|limited|inc|llc|llp|plc|gmbh|corp|corporation|co)\b"
    );
    let named = chinese
        .find_iter(text)
        .map(|found| lead_in.replace(found.as_str(), ""));
    let named = named
        .filter(|name| name.chars().count() >= 4 && is_a_title(name))
        .last();
    named
        .map(String::from)
        .or_else(|| Some(western.find(text)?.as_str().to_owned()))
}

fn read_title(text: &str) -> Option<String> {
    let introduced = pattern!(
        r"(?:抬头|名称)(?:应该)?(?:[改换开写][成为]|[是为叫写:：\s])+([^,，。;；]+)|(?i:\b(?:ma[dk]e (?:it )?out to|in the name of|(?:title|name)(?: is| to| should be|:)))\s+([^,;]+)|个人[,，\s]*写(\p{Han}{2,4})|(?i:personal), (\p{Lu}\p{Ll}+ \p{Lu}\p{Ll}+)"
    );
    captured(introduced, text)
        .map(tidy)
        .filter(|title| is_a_title(title))
        .map(str::to_owned)
}

/// Rules out talk about a title, such as "it is wrong" or "my company".
fn is_a_title(title: &str) -> bool {
    let talk = pattern!(
        r"(?i)[我错吗么]|^[个一张开要想给的了]|^[这那][个张是]|[走报用找]公司$|不对|发票|^(?:个人|公司|单位|企业)|\b(?:i|my|our|wrong|incorrect|misspelt|misspelled|invoice|personal|what)\b|^(?:a|the) company$"
    );
    title.chars().count() >= 2 && title.contains(char::is_alphabetic) && !talk.is_match(title)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_titles_and_tax_numbers() {
        for (text, title, tax_number, company) in [
            (
                "电脑开发票，抬头是杭州青禾科技有限公司，税号91350100m000100y43",
                "杭州青禾科技有限公司",
                "91350100M000100Y43",
                Some(true),
            ),
            (
                "青禾（上海）贸易有限公司 91350100M000100Y43",
                "青禾（上海）贸易有限公司",
                "91350100M000100Y43",
                Some(true),
            ),
            (
                "invoice it to Blue Fern Trading Ltd, tax ID 12345",
                "Blue Fern Trading Ltd",
                "12345",
                Some(true),
            ),
            ("帮我开一张公司发票", "", "", Some(true)),
            ("我想把发票改成公司的", "", "", Some(true)),
            ("公司抬头换成个人", "", "", Some(false)),
            ("make it out to Ann Lee please", "Ann Lee", "", None),
            ("personal, Ann Lee", "Ann Lee", "", Some(false)),
            ("抬头是得润文具有限公司", "得润文具有限公司", "", Some(true)),
            ("这张得走公司", "", "", Some(true)),
            ("发票抬头写错了", "", "", None),
            ("the title is wrong", "", "", None),
        ] {
            let words = PayerWords::read(text);
            let read = [words.title, words.tax_number].map(Option::unwrap_or_default);
            assert_eq!(
                (read, words.company),
                ([title, tax_number].map(String::from), company)
            );
        }
    }

    #[test]
    fn an_answer_may_be_the_bare_title() {
        assert_eq!(
            PayerWords::read_answer("Blue Fern").title.as_deref(),
            Some("Blue Fern")
        );
        assert_eq!(PayerWords::read_answer("个人").title, None);
    }
}
