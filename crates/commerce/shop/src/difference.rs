//! What staff must change to make their copy of a sale match ours.

use text::Language;

use crate::{Line, Sale};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    /// `recipient`, `address`, `note`, `item` or `total`.
    pub part: &'static str,
    pub before: String,
    /// Empty for what was removed.
    pub after: String,
}

impl Sale {
    pub fn differences_from(&self, earlier: &Self, language: Language) -> Vec<Difference> {
        let compare = |part, describe: &dyn Fn(&Self) -> String| Difference {
            part,
            before: describe(earlier),
            after: describe(self),
        };
        let mut parts = vec![
            compare("recipient", &|sale| {
                let contact = format!("{} {}", sale.address.recipient, sale.address.phone);
                contact.trim().into()
            }),
            compare("address", &|sale| sale.address.to_string()),
            compare("note", &|sale| sale.note.clone()),
        ];
        // A change never adds a line.
        parts.extend(earlier.lines.iter().map(|old| {
            compare("item", &|sale| {
                let line = sale.lines.iter().find(|line| line.number == old.number);
                line.map_or_else(String::new, |line| describe_line(line, language))
            })
        }));
        parts.push(compare("total", &|sale| sale.total.format(language)));
        parts.retain(|part| part.before != part.after);
        parts
    }
}

fn describe_line(Line { item, quantity, .. }: &Line, language: Language) -> String {
    let words = format!("{} ×{quantity}", item.name(language));
    match item.variant_id.as_str() {
        "" => words,
        sku => format!("{words} · {sku}"),
    }
}
