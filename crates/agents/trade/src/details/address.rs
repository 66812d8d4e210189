//! A place, a recipient and a phone number, in whatever order they were typed.

use reading::pattern;
use shop::Address;
use text::is_han;

use super::{captured, tidy};

const SURNAMES: &str = "王李张刘陈杨黄赵吴周徐孙马朱胡郭何高林罗郑梁谢宋唐许韩冯邓曹彭曾肖田董袁潘于蒋蔡余杜叶程苏魏吕丁任沈姚卢姜崔钟谭陆汪范金石廖贾夏韦傅方白邹孟熊秦邱江尹薛闫段雷侯龙史陶黎贺顾毛郝龚邵万钱严覃武戴莫孔向汤欧";

/// The parts that were given.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct AddressWords {
    pub place: Option<String>,
    pub recipient: Option<String>,
    pub phone: Option<String>,
}

impl AddressWords {
    pub fn read(text: &str) -> Self {
        let phones = pattern!(
            r"(?i)(?:(?:联系)?(?:电话|手机)(?:号码?)?|\b(?:phone|tel|mobile)(?: number)?)?(?:改成|改为|换成|是|\sis|\sto)?[\s:：]*(\+\d[\d -]{8,16}\d|\b(?:1\d{2}[ -]?\d{4}[ -]?\d{4}|0\d{2,4}[ -]?\d{6,8}|\d{3}[ -]?\d{3}[ -]?\d{4})\b)"
        );
        let recipients = pattern!(
            r"(?:收件人|收货人|联系人|姓名|名字)(?:姓名|名字)?(?:改成|改为|换成|是|写|叫)[\s:：]*(?:[我他她]\p{Han}{1,3}[\s,，]+)?([\p{Han}A-Za-z·]{2,10})|(?:收件人|收货人|联系人|姓名)[\s:：]+([\p{Han}A-Za-z·]{2,10})|(?i:\b(?:recipient|name|attn)(?: name)?(?: on [\w ]+?)?(?: is| to| should be|:)?)\s+(\p{Lu}[\p{L}'-]+(?: \p{Lu}[\p{L}'-]+){0,2})"
        );
        let phone = captured(phones, text).map(|phone| phone.replace([' ', '-'], ""));
        let rest = phones.replace(text, ",");
        // A courier cannot ask for "my mother".
        let relation =
            pattern!(r"^(?:[我他她你别另]|其他|家人|朋友|同事|老[公婆]|[爸妈]|Someone|My )");
        let recipient = captured(recipients, &rest).filter(|name| !relation.is_match(name));
        let mut recipient = recipient.map(|name| tidy(name).to_owned());
        let rest = recipients.replace(&rest, ",");

        let mut pieces: Vec<&str> = rest.split([',', '，', ';', '；', '。', '\n']).collect();
        if rest.contains(is_han) {
            pieces = pieces.into_iter().flat_map(str::split_whitespace).collect();
        }
        let mut pieces: Vec<&str> = pieces.into_iter().map(after_lead_in).collect();
        pieces.retain(|piece| !piece.is_empty());
        let start = pieces.iter().position(|piece| looks_like_a_place(piece));
        // A bare name counts only beside a place or a phone number, where it can be nothing else.
        if recipient.is_none() && (start.is_some() || phone.is_some()) {
            let named = |at: &usize| as_name(pieces[*at], start.is_none_or(|start| *at < start));
            recipient = (0..pieces.len())
                .find_map(|at| Some((at, named(&at)?.to_owned())))
                .map(|(at, name)| {
                    pieces[at] = "";
                    name
                });
        }
        let place = start
            .map(|start| join_place(&pieces[start..]))
            .filter(|p| is_complete(p));
        Self {
            place,
            recipient,
            phone,
        }
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// These words, with `earlier` ones where they are silent.
    pub fn or(self, earlier: Self) -> Self {
        Self {
            place: match (self.place, earlier.place) {
                (Some(new), Some(old)) => Some(splice(&old, &new)),
                (new, old) => new.or(old),
            },
            recipient: self.recipient.or(earlier.recipient),
            phone: self.phone.or(earlier.phone),
        }
    }

    /// These words and those of a later `text`, which may only correct a number: "sorry, 1203".
    pub fn then(mut self, text: &str) -> Self {
        let later = Self::read(text);
        let corrects = pattern!(
            r"(?i)(?:错|不对|是|\b(?:meant|sorry|oops|it'?s|should be)\b)\D{0,8}(\d{1,5})\D{0,6}$"
        );
        if let Some((place, new)) = self
            .place
            .as_mut()
            .zip(captured(corrects, text))
            .filter(|_| later.is_empty())
        {
            let numbers = pattern!(r"\d+").find_iter(place);
            if let Some(old) = numbers
                .filter(|old| old.len() == new.len())
                .last()
                .map(|old| old.range())
            {
                place.replace_range(old, new);
            }
        }
        later.or(self)
    }

    pub fn applied_to(&self, old: &Address) -> Address {
        let place = self
            .place
            .as_deref()
            .map(|place| splice(&old.to_string(), place));
        let place = place.as_deref().map_or_else(|| old.clone(), split_place);
        Address {
            recipient: self
                .recipient
                .clone()
                .unwrap_or_else(|| old.recipient.clone()),
            phone: self.phone.clone().unwrap_or_else(|| old.phone.clone()),
            ..place
        }
    }
}

/// The part of an address that the words speak of, whether or not they give it.
pub fn part_spoken_of(text: &str) -> Option<&'static str> {
    let parts = [
        (pattern!(r"(?i)地址|address"), "place"),
        (pattern!(r"(?i)电话|手机号|号码|phone"), "phone"),
        (
            pattern!(r"(?i)收[件货]人|名字|姓名|recipient|name"),
            "recipient",
        ),
        (
            pattern!(r"(?i)[寄送][到去往]|\b(send|ship|deliver) (it |them )?(to|somewhere)\b"),
            "place",
        ),
    ];
    let spoken_of = parts.into_iter().find(|(words, _)| words.is_match(text));
    spoken_of.map(|(_, part)| part)
}

fn after_lead_in(piece: &str) -> &str {
    let lead_in = pattern!(
        r"(?i)^.*(?:[改换][成为到]|[寄送发搬][到往至去给]|地址[是为写填改换]?|应该是|住在|[:：]|\bto\b|\bis\b|\bit's\b|\bshould be\b|\blive at\b|\buse\b)|^是"
    );
    tidy(
        lead_in
            .find(piece)
            .map_or(piece, |found| &piece[found.end()..]),
    )
}

fn looks_like_a_place(piece: &str) -> bool {
    let chinese = pattern!(
        r"\p{Han}{2}(?:省|市|区|县|镇|乡|村|路|街|大道|巷|弄|大厦|大学|花园|广场|公寓)|^(?:北京|上海|天津|重庆)"
    );
    let western = pattern!(
        r"(?i)^(?:(?:no\.?|flat|apt|apartment|unit|room|suite|building) ?)?#?\d{1,5}[a-z]?(?:$|\s+\p{L})|\b(?:street|st|road|rd|avenue|ave|lane|drive|boulevard|blvd|district)\b"
    );
    if piece.contains(is_han) {
        chinese.is_match(piece)
    } else {
        western.is_match(piece)
    }
}

/// A courier needs more than a town.
fn is_complete(place: &str) -> bool {
    let detailed =
        pattern!(r"\p{Nd}|[一二三四五六七八九十]+[号栋幢楼]|小区|大厦|大学|花园|广场|公寓|村");
    place.chars().count() >= 6 && detailed.is_match(place)
}

fn as_name(piece: &str, comes_first: bool) -> Option<&str> {
    let name = piece
        .trim_start_matches(['收', '件', '货', '人'])
        .trim_end_matches('收');
    let chinese = (2..=3).contains(&name.chars().count())
        && name.chars().all(is_han)
        && name.starts_with(|c| SURNAMES.contains(c))
        && !name.ends_with(['省', '市', '区', '县', '镇', '路', '街', '州']);
    // After the street, two capitalised words are more likely a town.
    let western = comes_first && pattern!(r"^\p{Lu}\p{Ll}+(?: \p{Lu}\p{Ll}+){1,2}$").is_match(name);
    (chinese || western && !looks_like_a_place(name)).then_some(name)
}

/// Joins pieces up to the first that is talk again.
fn join_place(pieces: &[&str]) -> String {
    let talk = pattern!(r"(?i)[我你请帮吗]|麻烦|尽快|订单|\b(?:i|my|you|please|order|can|and)\b");
    let mut place = vec![pieces[0]];
    place.extend(
        pieces[1..]
            .iter()
            .filter(|p| !p.is_empty())
            .take_while(|p| !talk.is_match(p)),
    );
    place.join(if pieces[0].contains(is_han) { "" } else { ", " })
}

/// A correction may start partway through the old place, as with another number in one street.
fn splice(old: &str, new: &str) -> String {
    let start = captured(pattern!(r"^(\p{Han}{3})[^省市]*$"), new);
    let kept = start.and_then(|start| old.find(start)).unwrap_or(0);
    [&old[..kept], new].concat()
}

/// A Chinese address starts with its province and city, which delivery estimates use.
fn split_place(place: &str) -> Address {
    let parts = pattern!(r"^(\p{Han}{2,6}?(?:省|自治区))?(\p{Han}{2,4}?市)?(.+)$").captures(place);
    let part = |index| Some(parts.as_ref()?.get(index)?.as_str().to_owned());
    Address {
        region: part(1).unwrap_or_default(),
        city: part(2).unwrap_or_default(),
        line1: part(3).unwrap_or_else(|| place.to_owned()),
        ..Address::default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_each_part_wherever_it_stands() {
        for (text, expected) in [
            (
                "背包的地址帮我改成上海市浦东新区世纪大道100号吧",
                "上海市浦东新区世纪大道100号||",
            ),
            (
                "李四 139 1234 5678 广东省 深圳市 南山区科技园8栋",
                "广东省深圳市南山区科技园8栋|李四|13912345678",
            ),
            (
                "寄到北京朝阳区建国路88号，收件人王芳，电话13700001111，麻烦了",
                "北京朝阳区建国路88号|王芳|13700001111",
            ),
            ("订单FW10002345的手机号换成13700001111", "||13700001111"),
            ("收货人改成欧阳明", "|欧阳明|"),
            ("收件人换成我姐", "||"),
            ("收件人换成我姐 周敏", "|周敏|"),
            (
                "I'd like to send the bag to 12 Mill Lane, New York, NY 10001 instead",
                "12 Mill Lane, New York, NY 10001||",
            ),
            (
                "Ann Lee, +44 7700 900123, Flat 2, 9 High Street, Leeds",
                "Flat 2, 9 High Street, Leeds|Ann Lee|+447700900123",
            ),
            ("change the recipient to Tom Hill", "|Tom Hill|"),
            ("I need to change my address", "||"),
            ("地址填错了", "||"),
            ("改到上海市", "||"),
        ] {
            let AddressWords {
                place,
                recipient,
                phone,
            } = AddressWords::read(text);
            assert_eq!(
                [place, recipient, phone]
                    .map(Option::unwrap_or_default)
                    .join("|"),
                expected
            );
        }
    }

    #[test]
    fn a_correction_keeps_the_start_that_it_leaves_out() {
        let corrected = AddressWords::read("不对，是天府大道2号")
            .or(AddressWords::read("寄到成都市武侯区天府大道1号"));
        assert_eq!(corrected.place.as_deref(), Some("成都市武侯区天府大道2号"));
        let renumbered = corrected.then("手滑 是7号");
        assert_eq!(renumbered.place.as_deref(), Some("成都市武侯区天府大道7号"));
    }

    #[test]
    fn a_new_place_keeps_the_recipient_and_nothing_of_the_old_place() {
        let old = Address {
            recipient: "林晓".into(),
            city: "杭州市".into(),
            ..Address::default()
        };
        let new = AddressWords::read("江苏省南京市中山路1号").applied_to(&old);
        assert_eq!(
            (&*new.recipient, &*new.region, &*new.city),
            ("林晓", "江苏省", "南京市")
        );
        assert_eq!(new.to_string(), "江苏省南京市中山路1号");
    }
}
