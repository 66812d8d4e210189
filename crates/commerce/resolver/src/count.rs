//! How many units, from the words marked as a count.

use text::{normalize, numbers::in_digits, words};

use crate::measures::lists;

const MORE: &str = "more another extra additional 再 多 加";
const FEWER: &str = "fewer less minus 少 减";
/// After these, 加 and 减 give the new total: 减到两件.
const TOTAL: &str = "to 到 成 为 至";
/// Counts that have no numeral.
const NAMED: &[(&str, u32)] = &[
    ("zero none 零", 0),
    ("couple", 2),
    ("仨", 3),
    ("a an another single 个", 1),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Count {
    Exactly(u32),
    More(u32),
    Fewer(u32),
}

impl Count {
    /// Reads "two", "两件", "x3", "one more" or "half a dozen". Several numbers, a range or a place are no count.
    pub fn read(marked: &str) -> Option<Self> {
        let text = in_digits(&normalize(marked)).into_owned();
        let has = |row: &str| words(&text).any(|word| lists(row, word));
        let mut numbers = words(&text).filter(|word| word.contains(|c: char| c.is_ascii_digit()));
        let number: u32 = match (numbers.next(), numbers.next()) {
            _ if has("第 few several 几") => return None,
            (Some(only), None) => only
                .trim_matches('x')
                .trim_end_matches("pcs")
                .parse()
                .ok()?,
            (None, _) if has("dozen") => 1,
            (None, _) => NAMED.iter().find(|(row, _)| has(row))?.1,
            _ => return None,
        };
        let number = match (has("dozen"), has("half 半")) {
            (true, true) => 6,
            (true, false) => number.checked_mul(12)?,
            (false, true) => return None,
            (false, false) => number,
        };
        Some(if has(TOTAL) {
            Self::Exactly(number)
        } else if has(FEWER) || text.starts_with('-') {
            Self::Fewer(number)
        } else if has(MORE) || text.starts_with('+') {
            Self::More(number)
        } else {
            Self::Exactly(number)
        })
    }

    pub fn number(self) -> u32 {
        let (Self::Exactly(number) | Self::More(number) | Self::Fewer(number)) = self;
        number
    }

    pub fn applied_to(self, quantity: u32) -> u32 {
        match self {
            Self::Exactly(number) => number,
            Self::More(number) => quantity.saturating_add(number),
            Self::Fewer(number) => quantity.saturating_sub(number),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Count::*, *};

    #[test]
    fn reads_marked_counts() {
        for (words, expected) in [
            ("两件", Some(Exactly(2))),
            ("二十五个", Some(Exactly(25))),
            ("x2", Some(Exactly(2))),
            ("a couple", Some(Exactly(2))),
            ("half a dozen", Some(Exactly(6))),
            ("减到两件", Some(Exactly(2))),
            ("再来一件", Some(More(1))),
            ("another", Some(More(1))),
            ("two more", Some(More(2))),
            ("one fewer", Some(Fewer(1))),
            ("少一个", Some(Fewer(1))),
            ("第二个", None),
            ("2nd", None),
            ("两三个", None),
            ("a few", None),
            ("1.5", None),
            ("500ml", None),
            ("99999999999", None),
        ] {
            assert_eq!(Count::read(words), expected, "{words}");
        }
    }
}
