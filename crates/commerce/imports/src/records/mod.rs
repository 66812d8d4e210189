//! Files of customers, their payment methods, orders and shipments.

mod amounts;
mod customers;
mod fulfilment;
mod goods;
mod group;
mod headers;
mod methods;
mod orders;
mod sale;
mod shipments;
mod status;
mod tax;
#[cfg(test)]
mod tests;

use jiff::{Timestamp, tz::TimeZone};
use shop::{Address, Currency};

pub use self::{
    customers::read_customers,
    goods::Goods,
    methods::{MethodFile, read_methods},
    orders::{OrderFile, OrderRows},
    shipments::{OrderShipments, read_shipments},
};
use crate::{
    ImportError,
    cells::Cells,
    columns::{Field, KnownHeaders},
    dates::{Calendar, DateOrder},
    json,
    markup::single_spaced,
    sheet::{self, Sheet},
};

/// As in the API.
const MAX_ID_BYTES: usize = 128;
const MAX_TEXT_CHARS: usize = 200;

pub const NO_DELIVERY_DATE: &str =
    "it has no delivery date, so its time for returns runs from its shipping or order date";

/// A file's name, whose extension tells its kind, and its bytes.
pub type Source<'a> = (&'a str, &'a [u8]);

#[derive(Clone, Debug)]
pub struct Reading<'a> {
    pub encoding: Option<&'a str>,
    /// The currency that amounts must be in, when it is already settled.
    pub currency: Option<Currency>,
    pub dates: Option<DateOrder>,
    /// Of the times that name none.
    pub zone: TimeZone,
    pub now: Timestamp,
}

impl Reading<'_> {
    fn sheets(
        &self,
        (name, bytes): Source,
        known: &'static KnownHeaders,
    ) -> Result<Vec<Sheet>, ImportError> {
        sheet::read(name, bytes, self.encoding, known, &mut json::Shape::Records)
    }

    fn calendar(&self, sheets: &[Sheet]) -> Calendar {
        let cells = sheets.iter().flat_map(|(table, columns)| {
            let dated = columns.of_dates();
            dated.flat_map(|column| table.rows.iter().map(move |row| row.cell(column)))
        });
        Calendar::of(cells, self.dates, self.zone.clone(), self.now)
    }
}

/// An id without the marks that keep a spreadsheet from reading it as a number.
fn id<'a>(cell: &'a str, what: &str) -> Result<&'a str, String> {
    let quoted = cell
        .strip_prefix("=\"")
        .and_then(|rest| rest.strip_suffix('"'));
    let id = quoted.unwrap_or(cell).trim_start_matches(['\'', '`']);
    // Data tools write a column of whole numbers that has a gap as 17850.0.
    let whole = id
        .strip_suffix(".0")
        .filter(|it| it.bytes().all(|byte| byte.is_ascii_digit()));
    let id = whole.unwrap_or(id);
    let is_rounded = id.split_once(['e', 'E']).is_some_and(|(digits, power)| {
        (digits.contains(['.', ',']) || power.starts_with('+'))
            && id.replace(',', ".").parse::<f64>().is_ok()
    });
    if is_rounded {
        Err(format!(
            "a spreadsheet has rounded the {what} to {id}; export it again with that column as text"
        ))
    } else if id.len() > MAX_ID_BYTES || id.contains(char::is_control) {
        Err(format!(
            "the {what} must be one line of at most {MAX_ID_BYTES} bytes"
        ))
    } else {
        Ok(id)
    }
}

/// The first of an id, an e-mail address and a phone number that `cell` gives. Empty if none.
fn customer_id<'a>(
    cell: impl Fn(&[Field]) -> &'a str,
    id_fields: &[Field],
) -> Result<String, String> {
    let customer = match (cell(id_fields), cell(&[Field::Email])) {
        ("", "") => id(cell(&[Field::Phone]), "phone number")?.into(),
        ("", email) => id(email, "e-mail address")?.to_lowercase(),
        (given, _) => id(given, "customer's id")?.into(),
    };
    if customer.starts_with(protocol::GUEST_PREFIX) {
        return Err(format!(
            "a customer's id cannot start with {}",
            protocol::GUEST_PREFIX
        ));
    }
    Ok(customer)
}

fn one_line(cell: &str) -> String {
    let line = single_spaced(cell);
    line.chars().take(MAX_TEXT_CHARS).collect()
}

fn address<'a>(cell: impl Fn(&[Field]) -> &'a str, name: &str) -> Result<Address, String> {
    let part = |field| {
        let cell = cell(&[field]);
        match cell.chars().nth(MAX_TEXT_CHARS) {
            Some(_) => Err(format!(
                "a part of an address has at most {MAX_TEXT_CHARS} characters"
            )),
            None => Ok(one_line(cell.trim_start_matches('\''))),
        }
    };
    let (district, street) = (part(Field::District)?, part(Field::Line1)?);
    let recipient = Some(part(Field::Recipient)?).filter(|it| !it.is_empty());
    let mut address = Address {
        recipient: recipient.unwrap_or_else(|| one_line(name)),
        phone: id(&part(Field::Phone)?, "phone number")?.into(),
        line1: street,
        line2: part(Field::Line2)?,
        city: part(Field::City)?,
        region: part(Field::Region)?,
        postcode: id(&part(Field::Postcode)?, "postcode")?.into(),
        country: part(Field::Country)?,
    };
    if !address.line1.contains(&district) {
        let gap = if district.contains(text::is_han) {
            ""
        } else {
            ", "
        };
        address.line1 = [&district, gap, &address.line1].concat();
    }
    Ok(address)
}

fn date(calendar: &Calendar, cell: &str) -> Result<Option<Timestamp>, String> {
    let is_blank = ["", "-", "--", "n/a", "null", "none", "无"]
        .iter()
        .any(|blank| cell.eq_ignore_ascii_case(blank));
    (!is_blank).then(|| calendar.read(cell)).transpose()
}

/// What a row calls its goods.
fn goods_name(cells: Cells<'_>) -> &str {
    cells.first(headers::NAMING_GOODS)
}
