//! From tokens' tags to marked words.

use std::ops::Range;

use protocol::bus::Mark;

use crate::tags::meaning;

/// `tagged` has each token's place in `typed`, and its tag.
pub fn of(
    typed: &str,
    tagged: impl Iterator<Item = (Range<usize>, usize)>,
    kinds: &[String],
) -> Vec<Mark> {
    let mut spans = Vec::<(Range<usize>, usize)>::new();
    for (bytes, tag) in tagged {
        let Some((kind, goes_on)) = meaning(tag) else {
            continue;
        };
        let bytes = whole_words(typed, bytes);
        match spans.last_mut() {
            Some((open, _)) if goes_on || bytes.start < open.end => {
                open.end = open.end.max(bytes.end)
            }
            _ => spans.push((bytes, kind)),
        }
    }
    let mark = |(bytes, kind): (Range<usize>, usize)| Mark {
        kind: kinds[kind].clone(),
        words: typed[bytes].trim().into(),
        id: String::new(),
    };
    let marks = spans.into_iter().map(mark);
    marks
        .filter(|mark| mark.words.contains(char::is_alphanumeric))
        .collect()
}

/// A mark never cuts a Latin word or a number.
fn whole_words(typed: &str, bytes: Range<usize>) -> Range<usize> {
    let is_inside = |c: char| c.is_ascii_alphanumeric();
    let (mut start, mut end) = (bytes.start, bytes.end);
    if typed[bytes.clone()].starts_with(is_inside) {
        start = typed[..start].trim_end_matches(is_inside).len();
    }
    if typed[bytes].ends_with(is_inside) {
        end = typed.len() - typed[end..].trim_start_matches(is_inside).len();
    }
    start..end
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tags_join_into_whole_words() {
        let kinds = ["item", "order"].map(String::from);
        let tagged = [
            (0..3, 1),
            (4..7, 2),
            (7..10, 0),
            (11..15, 1),
            (16..18, 0),
            (18..20, 3),
        ];
        let marks = of("red kettle lamp FW12", tagged.into_iter(), &kinds);
        let marks: Vec<_> = marks.iter().map(|it| (&*it.kind, &*it.words)).collect();
        assert_eq!(
            marks,
            [("item", "red kettle"), ("item", "lamp"), ("order", "FW12")]
        );
    }
}
