//! What is known of a Rust value without running the program.

/// More alternatives than these are no statement.
const MAX_TEXTS: usize = 64;

pub fn looks_like_sql(text: &str) -> bool {
    let words = Vec::from_iter(text.split_whitespace().map(str::to_lowercase));
    let words = Vec::from_iter(words.iter().map(String::as_str));
    // "Select a size" is a sentence.
    let is_sentence = text.starts_with(char::is_uppercase) && text.chars().nth(1) >= Some('a');
    !is_sentence
        && match words[..] {
            ["select", _, ..] | ["insert", "into", ..] | ["delete", "from", ..] => true,
            ["update", _, "set", ..] | ["update", _, _, "set", ..] => true,
            ["with", "recursive", ..] => true,
            ["with", _, "as", opening, ..] => opening.starts_with(['(', 'm']),
            _ => false,
        }
}

#[derive(Clone, Default, PartialEq)]
pub struct Text {
    pub text: String,
    /// The literals that it was made from.
    pub literals: Vec<String>,
}

#[derive(Clone, PartialEq)]
pub enum Value {
    Unknown,
    Text(Text),
    /// A struct, variant, tuple or array: its name if it has one, and its fields by name or number.
    Data(String, Vec<(String, Value)>),
    /// One of these, by a choice at run time.
    Either(Vec<Value>),
    /// A `QueryBuilder`, by its number.
    Builder(usize),
}

impl Value {
    pub fn literal(text: impl ToString) -> Self {
        Self::Text(Text {
            text: text.to_string(),
            literals: vec![text.to_string()],
        })
    }

    pub fn numbered(name: &str, fields: Vec<Self>) -> Self {
        let fields = fields.into_iter().enumerate();
        let fields = fields.map(|(number, field)| (number.to_string(), field));
        Self::Data(name.into(), fields.collect())
    }

    pub fn either(mut values: Vec<Self>) -> Self {
        values.dedup();
        match values.len() {
            0 | 1 => values.pop().unwrap_or(Self::Unknown),
            _ => Self::Either(values),
        }
    }

    pub fn field(&self, name: &str) -> Self {
        match self {
            Self::Data(_, fields) => {
                let field = fields.iter().find(|(own, _)| own == name);
                field.map_or(Self::Unknown, |(_, value)| value.clone())
            }
            Self::Either(values) => Self::either(values.iter().map(|it| it.field(name)).collect()),
            _ => Self::Unknown,
        }
    }

    /// Every text that it can be, if all are known.
    pub fn texts(&self) -> Option<Vec<Text>> {
        match self {
            Self::Text(text) => Some(vec![text.clone()]),
            Self::Either(values) => {
                let texts: Option<Vec<_>> = values.iter().map(Self::texts).collect();
                Some(texts?.concat()).filter(|texts| texts.len() <= MAX_TEXTS)
            }
            _ => None,
        }
    }

    pub fn is_sql(&self) -> bool {
        let texts = self.texts().unwrap_or_default();
        matches!(self, Self::Builder(_)) || texts.iter().any(|it| looks_like_sql(&it.text))
    }

    /// The items of an array, or else one that is unknown.
    pub fn items(&self) -> Vec<Self> {
        match self {
            Self::Data(name, items) if name.is_empty() && !items.is_empty() => {
                items.iter().map(|(_, item)| item.clone()).collect()
            }
            _ => vec![Self::Unknown],
        }
    }

    /// A statement, or a table that statements may be made from.
    pub fn is_worth_following(&self) -> bool {
        self.is_sql() || matches!(self.items()[0], Self::Data(..))
    }

    pub fn map_texts(&self, change: impl Fn(Text) -> Self) -> Self {
        let texts = self.texts().unwrap_or_default();
        Self::either(texts.into_iter().map(change).collect())
    }

    pub fn followed_by(&self, rest: &Self) -> Self {
        self.map_texts(|start| {
            rest.map_texts(|rest| {
                Self::Text(Text {
                    text: start.text.clone() + &rest.text,
                    literals: [&start.literals[..], &rest.literals].concat(),
                })
            })
        })
    }
}
