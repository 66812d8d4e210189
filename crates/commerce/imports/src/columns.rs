//! What each column of a table holds, by its English or Chinese header.

/// The first of these that a row fills is its price.
pub const PRICES: [Field; 3] = [Field::SalePrice, Field::Price, Field::RegularPrice];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd)]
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
    /// The line's or the order's.
    Tax,
    LineTax,
    ShippingTax,
    /// One of several taxes, and its name with its rate, as Shopify lists them.
    TaxPart,
    TaxName,
    Taxable,
    TaxIncluded,
    Refunded,
    Note,
    Status,
    PaymentStatus,
    PaymentKind,
    PaymentId,
    /// Of a customer's saved payment method.
    MethodId,
    Label,
    LastFour,
    Balance,
    /// Whether one line of an order has shipped.
    LineStatus,
    NeedsShipping,
    Carrier,
    TrackingNumber,
    // Dates, from here to the end.
    PlacedAt,
    PaidAt,
    CancelledAt,
    ShippedAt,
    DeliveredAt,
    DeliveryDate,
    ScannedAt,
}

/// The headers of one kind of file.
pub struct KnownHeaders {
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
    pub known: &'static KnownHeaders,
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
    pub fn new(header: &[String], known: &'static KnownHeaders) -> Self {
        let field = |key: &String| {
            let names = || known.names.iter();
            let exact = names().find_map(|names| names.field(key));
            exact.or_else(|| names().find_map(|names| names.field_without_affix(key)))
        };
        let keys: Vec<String> = header.iter().map(|header| key(header)).collect();
        let mut fields: Vec<_> = keys.iter().map(field).collect();
        // A price list often heads its goods' names Description.
        if known.prices == PRICES && !fields.contains(&Some(Field::Title)) {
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
            known,
        }
    }

    pub fn has(&self, field: Field) -> bool {
        self.fields.contains(&Some(field))
    }

    pub fn is_header(&self) -> bool {
        (self.known.is_header)(self)
    }

    pub fn has_any(&self, fields: &[Field]) -> bool {
        fields.iter().any(|&field| self.has(field))
    }

    pub fn is_woocommerce(&self) -> bool {
        [Field::Type, Field::RegularPrice, Field::Parent]
            .iter()
            .all(|&field| self.has(field))
    }

    pub fn of_dates(&self) -> impl Iterator<Item = usize> {
        (0..self.fields.len()).filter(|&column| self.fields[column] >= Some(Field::PlacedAt))
    }

    pub fn of(&self, field: Field) -> impl Iterator<Item = usize> {
        (0..self.fields.len()).filter(move |&column| self.fields[column] == Some(field))
    }
}
