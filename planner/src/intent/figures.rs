//! The numbers of a message. Each reader blanks what it takes, so that no number is read twice.

use itinerary::Minutes;
use jiff::civil::Date;
use text::{Regex, pattern};

use crate::{heard::Heard, words::Company};

/// Whoever is younger travels as a child.
const CHILD_BELOW: u32 = 14;
/// The latest that a day starts unasked.
const USUAL_START: Minutes = 9 * 60 + 30;
const ORDINALS: [&str; 10] = [
    "first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth",
];

/// From 1, or from -1 for the last.
fn ordinal(word: &str) -> Option<i32> {
    match word {
        "最后" | "last" | "final" => Some(-1),
        "倒数第2" | "second to last" | "second last" | "penultimate" => Some(-2),
        "首" | "头" => Some(1),
        _ => word
            .parse()
            .ok()
            .or_else(|| Some(ORDINALS.iter().position(|known| *known == word)? as i32 + 1)),
    }
}

/// A message with its numbers in digits and signs for its names.
pub struct Figures(pub String);

impl Figures {
    /// The groups of every match, which is then blanked. Text in the group `keep` is only looked at.
    pub(super) fn take(&mut self, pattern: &Regex) -> Vec<Vec<String>> {
        let (text, mut taken, mut from) = (self.0.clone(), Vec::new(), 0);
        while let Some(found) = pattern.captures_at(&text, from) {
            let all = found.get_match();
            from = found.name("keep").map_or(all.end(), |keep| keep.start());
            self.0
                .replace_range(all.start()..from, &" ".repeat(from - all.start()));
            let groups = found
                .iter()
                .skip(1)
                .flatten()
                .filter(|group| group.end() <= from && !group.is_empty());
            taken.push(groups.map(|group| group.as_str().to_owned()).collect());
        }
        taken
    }

    /// The first group of the last match, as a number.
    pub(super) fn number<T: std::str::FromStr>(&mut self, pattern: &Regex) -> Option<T> {
        self.take(pattern).pop()?.first()?.parse().ok()
    }

    pub fn read(mut self, heard: &mut Heard, today: Date) {
        // What a correction rejects is not meant.
        self.0 = self.0.replace("是不是", "是否");
        self.take(pattern!(
            r"(?:不是|instead of |rather than |\bnot (?:on )?)(?:第\d+天|day \d+|[$¥€£]?\d+(?:天|个?人| days?| people)?)"
        ));
        heard.version = self.number(pattern!(r"第 ?(\d+) ?个?版|(?:版本|\bversion|\bv) ?(\d+)"));
        if pattern!(r"最开始|最初|最早的|1开始的|\b(?:original|(?:first|initial) (?:version|plan|itinerary|draft))").is_match(&self.0) {
            heard.version = Some(0);
        }
        let flight = pattern!(
            r"\b((?:[a-z]{2}|[a-z]\d|\d[a-z])\d{2,4})\b|(?:\bflight|航班号?) ?([a-z]{2} \d{2,4})\b|\b((?:ca|mu|cz|hu|nh|jl|ua|ba|aa|dl|cx|sq) \d{2,4})\b"
        );
        heard.flight = self
            .take(flight)
            .pop()
            .map(|groups| groups.concat().replace(' ', "").to_uppercase());
        let ages = self.take(pattern!(r"(\d+) ?(?:周?岁|-?(?:years?|yrs?)[- ]old|yo\b)"));
        self.take(pattern!(
            r"\d+ ?(?:星(?<keep>[^期]|$)|-?star)|[哪那这某]1天"
        ));
        let most = pattern!(
            r"(?:每1?天|(?:^|[^第后])1天)[^\d,。]{0,8}(?:\d-)?([1-9]) ?[个处](?:景点|地方|点|就|吧|,|$)|(?:\d-)?(\d+) (?:sights?|places?|stops?|things?|attractions?|spots?|activities)(?: max)? (?:a|per|each) day"
        );
        heard.max_sights = self.number(most);
        self.shift(heard, today);
        self.day_numbers(heard);
        self.times(heard);
        let is_child = |age: &&String| age.parse().is_ok_and(|age: u32| age < CHILD_BELOW);
        self.party(heard, ages.iter().flatten().filter(is_child).count() as u32);
        self.amount(heard, false);
        self.length(heard);
        self.start(heard, today);
        if heard.amount.is_none() {
            self.amount(heard, true);
        }
    }

    fn day_numbers(&mut self, heard: &mut Heard) {
        if let Some(count) = self.number::<i32>(pattern!(
            r"(?:(?:^|[^之目以\d])[前头]|\bfirst )([2-5])(?:天| days)"
        )) {
            heard.day_numbers.extend(1..=count);
        }
        if let Some(count) = self.number::<i32>(pattern!(
            r"(?:最后|后面|^后|\b(?:last|final) )([2-5])(?:天| days)"
        )) {
            heard.day_numbers.extend(-count..0);
        }
        let day = pattern!(
            r"(?x)(倒数第2|最后|首|头)1?[天日晚]|第\ ?(\d+)(?:[-、和跟]第?(\d+))?\ ?[天日晚]|\bdays\ (\d+)(?:\ and\ |\ &\ |,\ ?)(\d+)
            |\b(?:day\ ?|d)(\d\d?)\b(?:\ (?:and|with|&)\ (\d\d?)\b)?|\b(\d+)(?:st|nd|rd|th)\ (?:and\ (\d+)[a-z]{2}\ )?day
            |\b(second\ (?:to\ )?last|penultimate|first|second|third|fourth|fifth|sixth|seventh|eighth|ninth|tenth|last|final)\ (?:and\ (?:the\ )?([a-z]+)\ )?(?:day|(?<keep>morning|afternoon|evening))"
        );
        heard.day_numbers.extend(
            self.take(day)
                .iter()
                .flatten()
                .filter_map(|word| ordinal(word)),
        );
        // "No, the sixth" leaves out "day".
        let bare = pattern!(
            r"^(?:no|sorry|actually|oops|not the [a-z]+)[, ]+(?:but |i meant? )?the ([a-z]+)[.!]?$"
        );
        heard.day_numbers.extend(
            self.take(bare)
                .iter()
                .flatten()
                .filter_map(|word| ordinal(word)),
        );
        let position = pattern!(
            r"(最后)1[个家站]|第(\d)[个家站]|\b(first|second|third|fourth|fifth|sixth|last|final|\d)(?:st|nd|rd|th)? (?:1|stop|sight|place|thing|attraction)\b|\bnumber (\d)\b"
        );
        let is_a_count = pattern!(r"\b\d (?:stop|sight|place|thing|attraction)").is_match(&self.0);
        heard.position = self
            .take(position)
            .pop()
            .and_then(|groups| ordinal(groups.first()?))
            .filter(|_| !is_a_count);
    }

    fn times(&mut self, heard: &mut Heard) {
        for groups in self.take(pattern!(r"(?:\d-)?([\d.]+|半|half an|\ban|a couple(?: of)?|a few)(?: ?-? ?|个)多?(半|and a half )?个?(?:小时|钟头|(?:hours?|hrs?|h)\b)( and a half)?")) {
            let hours = match groups[0].as_str() {
                "半" | "half an" => 0.5,
                "an" => 1.0,
                "a few" => 3.0,
                number => number.parse().unwrap_or(2.0),
            };
            heard.minutes = Some(((hours + (groups.len() - 1) as f32 / 2.0).min(48.0) * 60.0) as Minutes);
        }
        if let Some(minutes) = self.number::<Minutes>(pattern!(r"(\d{1,3}) ?(?:分钟|min)")) {
            heard.minutes = Some(minutes + heard.minutes.unwrap_or(0));
        }
        if pattern!("半天|half a day|all morning|1上午").is_match(&self.0) {
            heard.minutes = Some(4 * 60);
        }
        heard.earlier =
            pattern!(r"早1?[点些]|早 |提[早前]|\b(?:earlier|early|sooner)\b").is_match(&self.0);
        let afternoon = pattern!(r"下午|晚上|\d ?pm\b").is_match(&self.0);
        let clock = pattern!(
            r"(\d\d?):(\d\d)|(1\d|2\d|[2-9])点(半|\d\d)?|[下中]午(1)点(半)?|\b(\d\d?) ?(?:[ap]m|o'?clock)\b|\b(?:at|until|till|before|after) (\d\d?)(?<keep>$|[,.!?]| on | tomorrow| every| each| instead)"
        );
        for groups in self.take(clock) {
            let hour: Minutes = groups[0].parse().unwrap_or(0);
            let minute = groups
                .get(1)
                .map_or(0, |minute| minute.parse().unwrap_or(30));
            let hour = if hour < 12 && (afternoon || hour < 6) {
                hour + 12
            } else {
                hour
            };
            heard.clock = Some(hour * 60 + minute).filter(|clock| *clock < 24 * 60);
        }
        if pattern!("太早|too early").is_match(&self.0) {
            heard.earlier = false;
            heard.clock = heard.clock.filter(|clock| *clock > USUAL_START);
        }
        if pattern!(r"中午再|午饭后|\b(?:noon|midday|after lunch)\b").is_match(&self.0) {
            heard.clock = heard.clock.or(Some(12 * 60));
        }
    }

    fn party(&mut self, heard: &mut Heard, children: u32) {
        if children > 0 && !heard.company.contains(&Company::Child) {
            heard.company.push(Company::Child);
        }
        let more = pattern!(
            r"(?:多了?|加上?|再来|又来了?)(\d)[个位](?:人|朋友|同事|同学)|\b(\d) more (?:person|people|friends?|adults?)"
        );
        let fewer = pattern!(
            r"(?:少了?|减少?)(\d)[个位]人|\b(\d) (?:less|fewer) (?:person|people)|\b(\d) (?:person|people) (?:less|fewer|dropped)"
        );
        heard.more_party = self
            .number(more)
            .or_else(|| self.number(fewer).map(|count: i32| -count));
        let sum = |found: Vec<Vec<String>>| {
            found
                .iter()
                .flatten()
                .filter_map(|count| count.parse::<u32>().ok())
                .sum::<u32>()
        };
        let adults = sum(self.take(pattern!(
            r"(\d\d?) ?(?:个?大人|[个位名]?成人|adults?)|(\d)大(?<keep>[^阪概约]|$)"
        )));
        let others = sum(self.take(pattern!(r"(\d\d?) ?(?:个?(?:小孩|孩子|儿童|娃|朋友|同学|同事|闺蜜|老人)|小(?<keep>[^时]|$)|(?:young |little )?(?:kids?|child(?:ren)?|friends?|mates|colleagues|toddlers?|teens|teenagers?))")));
        let whole = pattern!(
            r"(?x)(\d\d?)\ ?[个位名口]?人(?<keep>[^民均]|$)|(\d\d?)[个位名](?:[男女学]生|姑娘|女孩|大学生)|1家(\d)口|(?:[我咱]们?|夫妻|母女|父子)([2-9])(?:个|[去想要都,\ ]|$)|\b(?:family|group|party)\ of\ (\d\d?)|\bwe(?:'re|\ are)\ (\d\d?)\b
            |(\d\d?)\ (?:of\ us|people|persons?|travell?ers?|pax|ppl|guys|students)"
        );
        let whole = self.number(whole).or_else(|| {
            self.number(pattern!(
                r"\bfor (\d)(?<keep> ?$|[,.!?]| (?:in|to|on|with|and|next|under|instead|please)\b)"
            ))
        });
        let with = |company| u32::from(heard.company.contains(&company));
        let counted = match (adults, others) {
            (0, 0) => None,
            (0, _) => Some(1 + others + with(Company::Partner) + 2 * with(Company::Parents)),
            _ => Some(adults + others.max(children).max(with(Company::Child))),
        };
        heard.party = whole.or(counted);
    }
}
