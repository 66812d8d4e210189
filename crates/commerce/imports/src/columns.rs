//! What each column of a table holds, by its English or Chinese header.

use tables::Row;
use text::Localized;

use crate::{Remark, product_headers::PRICES};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    Id,
    Handle,
    Sku,
    Title,
    Brand,
    Category,
    /// Shopify's product type, or WooCommerce's kind of row.
    Type,
    Description,
    Summary,
    Keywords,
    Tags,
    Price,
    RegularPrice,
    SalePrice,
    Currency,
    Stock,
    InStock,
    Sold,
    Published,
    Parent,
    /// A column whose header names an option, such as Colour.
    Option,

    // Of customers, orders and shipments.
    Name,
    FirstName,
    LastName,
    Email,
    Vip,
    OpenId,
    Recipient,
    Phone,
    Line1,
    Line2,
    District,
    City,
    Region,
    Postcode,
    Country,
    OrderId,
    CustomerId,
    /// An id or a name.
    Customer,
    ProductId,
    Quantity,
    LineTotal,
    LineDiscount,
    /// The line's total or the order's.
    Amount,
    Total,
    Shipping,
    Discount,
    Note,
    Status,
    PaymentStatus,
    PaymentKind,
    PaymentId,
    Carrier,
    TrackingNumber,
    PlacedAt,
    PaidAt,
    CancelledAt,
    ShippedAt,
    DeliveredAt,
    DeliveryDate,
    ScannedAt,
}

/// The headers of one kind of file.
pub struct Vocabulary {
    pub names: &'static [Names],
    /// The fields that hold money.
    pub prices: &'static [Field],
    /// What `is_header` wants, in words.
    pub needs: &'static str,
    pub is_header: fn(&Columns) -> bool,
}

pub struct Names {
    /// What may stand before or after a name.
    pub affixes: &'static [&'static str],
    /// Each field's names, with spaces between them.
    pub fields: &'static [(Field, &'static str)],
}

pub struct Columns {
    /// Lower-case letters and digits alone, without what stands in brackets.
    pub keys: Vec<String>,
    pub fields: Vec<Option<Field>>,
    pub headers: Vec<String>,
    pub vocabulary: &'static Vocabulary,
}

pub fn key(header: &str) -> String {
    let header = text::normalize(header);
    text::words(header.split(['(', '[']).next().unwrap_or_default()).collect()
}

impl Names {
    fn field(&self, key: &str) -> Option<Field> {
        let mut fields = self.fields.iter();
        let named = fields.find(|(_, names)| names.split(' ').any(|name| name == key));
        named.map(|(field, _)| *field)
    }

    fn field_without_affix(&self, key: &str) -> Option<Field> {
        let affixes = self.affixes.iter();
        let bare = affixes.flat_map(|affix| [key.strip_suffix(affix), key.strip_prefix(affix)]);
        bare.flatten().find_map(|bare| self.field(bare))
    }
}

impl Columns {
    pub fn new(header: &[String], vocabulary: &'static Vocabulary) -> Self {
        let field = |key: &String| {
            let names = || vocabulary.names.iter();
            let exact = names().find_map(|names| names.field(key));
            exact.or_else(|| names().find_map(|names| names.field_without_affix(key)))
        };
        let keys: Vec<String> = header.iter().map(|header| key(header)).collect();
        let mut fields: Vec<_> = keys.iter().map(field).collect();
        // A price list often heads its goods' names Description.
        if vocabulary.prices == PRICES && !fields.contains(&Some(Field::Title)) {
            let described = fields
                .iter_mut()
                .find(|it| **it == Some(Field::Description));
            described
                .into_iter()
                .for_each(|it| *it = Some(Field::Title));
        }
        Self {
            fields,
            keys,
            headers: header.to_vec(),
            vocabulary,
        }
    }

    pub fn has(&self, field: Field) -> bool {
        self.fields.contains(&Some(field))
    }

    pub fn is_header(&self) -> bool {
        (self.vocabulary.is_header)(self)
    }

    pub fn has_any(&self, fields: &[Field]) -> bool {
        fields.iter().any(|&field| self.has(field))
    }

    pub fn is_woocommerce(&self) -> bool {
        [Field::Type, Field::RegularPrice, Field::Parent]
            .iter()
            .all(|&field| self.has(field))
    }

    pub fn of(&self, field: Field) -> impl Iterator<Item = usize> {
        (0..self.fields.len()).filter(move |&column| self.fields[column] == Some(field))
    }
}

/// A row, read by field.
#[derive(Clone, Copy)]
pub struct Cells<'a> {
    pub columns: &'a Columns,
    pub row: &'a Row,
}

impl<'a> Cells<'a> {
    pub fn all(self, field: Field) -> impl Iterator<Item = &'a str> {
        let cells = self.columns.of(field).map(|column| self.row.cell(column));
        cells.filter(|cell| !cell.is_empty())
    }

    pub fn get(self, field: Field) -> &'a str {
        self.all(field).next().unwrap_or_default()
    }

    pub fn first(self, fields: &[Field]) -> &'a str {
        fields
            .iter()
            .find_map(|&field| self.all(field).next())
            .unwrap_or_default()
    }

    /// The cell under the first of these headers that the table has.
    pub fn under(self, keys: &[&str]) -> Option<&'a str> {
        let column = self
            .columns
            .keys
            .iter()
            .position(|key| keys.contains(&key.as_str()))?;
        Some(self.row.cell(column))
    }

    pub fn fault(self, cause: String) -> Remark {
        Remark::new(self.row.number, cause)
    }

    /// The first text of these fields in each language, which its script tells.
    pub fn localized(self, fields: &[Field]) -> Localized {
        let mut whole = Localized::default();
        for &field in fields {
            for Localized { zh, en } in self
                .all(field)
                .map(|cell| Localized::single(plain_text(cell)))
            {
                for (kept, found) in [(&mut whole.zh, zh), (&mut whole.en, en)] {
                    if kept.is_empty() {
                        *kept = found;
                    }
                }
            }
            if whole != Localized::default() {
                break;
            }
        }
        whole
    }

    pub fn list(self, field: Field) -> Vec<String> {
        let items = self
            .all(field)
            .flat_map(|cell| cell.split([',', '，', ';', '；', '、', '|']));
        items
            .map(str::trim)
            .filter(|item| !item.is_empty())
            .map(String::from)
            .collect()
    }

    /// Whether any of the field's cells says no.
    pub fn denies(self, field: Field) -> bool {
        const NO: &[&str] = &[
            "false",
            "no",
            "n",
            "draft",
            "archived",
            "inactive",
            "out of stock",
            "否",
            "无",
            "下架",
            "已下架",
            "草稿",
            "缺货",
        ];
        self.all(field).any(|cell| {
            NO.contains(&cell.to_lowercase().as_str())
                || cell
                    .replace(',', ".")
                    .parse::<f32>()
                    .is_ok_and(|flag| flag <= 0.0)
        })
    }
}

/// Shops export descriptions as HTML, and entities in titles.
fn plain_text(cell: &str) -> String {
    use html5gum::{DefaultEmitter, Token, Tokenizer};
    let mut text = String::new();
    if ["</", "/>", "<br", "<p>"]
        .iter()
        .any(|mark| cell.contains(mark))
        || cell.contains('&') && cell.contains(';')
    {
        let mut emitter = DefaultEmitter::default();
        emitter.naively_switch_states(true);
        let mut is_code = false;
        for Ok(token) in Tokenizer::new_with_emitter(cell, emitter) {
            let name = match &token {
                Token::StartTag(tag) => &tag.name[..],
                Token::EndTag(tag) => &tag.name[..],
                Token::String(words) if !is_code => {
                    text.push_str(&String::from_utf8_lossy(words));
                    continue;
                }
                _ => continue,
            };
            is_code = matches!(token, Token::StartTag(_)) && matches!(name, b"script" | b"style");
            if !matches!(name, b"a" | b"b" | b"i" | b"em" | b"strong" | b"span") {
                text.push('\n');
            }
        }
    } else {
        text.push_str(cell);
    }
    let lines = text.lines().map(|line| {
        let words = line.split(|c: char| c.is_whitespace() || c.is_control());
        words
            .filter(|word| !word.is_empty())
            .collect::<Vec<_>>()
            .join(" ")
    });
    lines
        .filter(|line| !line.is_empty())
        .collect::<Vec<_>>()
        .join("\n")
}
