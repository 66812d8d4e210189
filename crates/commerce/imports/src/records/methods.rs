//! A row for each of a customer's saved payment methods and gift cards.

use shop::{Currency, PaymentKind};
use store::ImportedMethod;

use super::{Reading, Source, amounts::amount, customer_id, headers, id, one_line};
use crate::{
    ImportError,
    cells::Cells,
    columns::Field,
    numbers::Notation,
    sheet::{Remarks, data_rows},
};

const PAYMENT_KINDS: &[(PaymentKind, &[&str])] = &[
    (PaymentKind::WechatPay, &["wechat", "weixin", "微信"]),
    (PaymentKind::Alipay, &["alipay", "支付宝"]),
    (PaymentKind::Paypal, &["paypal"]),
    (
        PaymentKind::GiftCard,
        &[
            "gift",
            "store credit",
            "store_credit",
            "礼品卡",
            "购物卡",
            "储值卡",
        ],
    ),
    (
        PaymentKind::Card,
        &[
            "card",
            "visa",
            "amex",
            "银行卡",
            "借记卡",
            "储蓄卡",
            "信用卡",
            "银联",
        ],
    ),
];

/// The shortest number of a payment card.
const CARD_DIGITS: usize = 12;

pub struct MethodFile {
    pub currency: Currency,
    /// Each with its row.
    pub methods: Vec<(usize, ImportedMethod)>,
}

pub fn read_methods(
    source: Source,
    reading: &Reading,
    remarks: &mut Remarks,
) -> Result<MethodFile, ImportError> {
    let sheets = reading.sheets(source, &headers::PAYMENT_METHODS)?;
    let notation = Notation::of(&sheets, reading.currency, &[]);
    let mut methods = Vec::new();
    for (table, columns) in &sheets {
        for cells in data_rows(table, columns, remarks) {
            match method(cells, &notation) {
                Ok(method) => methods.push((cells.row.number, method)),
                Err(cause) => remarks.faults.push(cells.fault(cause)),
            }
        }
    }
    Ok(MethodFile {
        currency: notation.currency,
        methods,
    })
}

pub fn payment_kind(cell: &str) -> PaymentKind {
    let cell = text::normalize(cell);
    let mut kinds = PAYMENT_KINDS.iter();
    let named = kinds.find(|(_, words)| words.iter().any(|word| cell.contains(word)));
    named.map_or(PaymentKind::Other, |(kind, _)| *kind)
}

fn method(cells: Cells, notation: &Notation) -> Result<ImportedMethod, String> {
    let customer_id = customer_id(|fields| cells.first(fields), &[Field::CustomerId])?;
    let own_id = id(cells.first(&[Field::MethodId, Field::Id]), "method's id")?;
    let kind = payment_kind(cells.get(Field::PaymentKind));
    let is_gift_card = kind == PaymentKind::GiftCard;
    let balance = match cells.get(Field::Balance) {
        // Such as a dash or n/a.
        cell if !is_gift_card && !cell.contains(char::is_numeric) => None,
        cell => amount(cells, cell, notation)?,
    };
    let cause = match balance {
        _ if customer_id.is_empty() => "it has no customer id",
        _ if own_id.is_empty() => "it has no method id",
        _ if cells.get(Field::PaymentKind).is_empty() => "it has no type",
        None if is_gift_card => "a gift card needs a balance",
        Some(1..) if !is_gift_card => "only a gift card has a balance; write gift card as its type",
        _ => {
            return Ok(ImportedMethod {
                customer_id,
                id: own_id.into(),
                kind,
                label: label(cells)?,
                balance: balance.filter(|_| is_gift_card),
            });
        }
    };
    Err(cause.into())
}

/// Such as `Visa 4242`. A card's whole number is never kept.
fn label(cells: Cells) -> Result<String, String> {
    let digits = |text: &str| -> String {
        text::normalize(text)
            .chars()
            .filter(char::is_ascii_digit)
            .collect()
    };
    let name = one_line(cells.get(Field::Label));
    if digits(&name).len() >= CARD_DIGITS {
        return Err(
            "its label looks like a card's whole number; give the last four digits only".into(),
        );
    }
    let number = digits(id(cells.get(Field::LastFour), "card's number")?);
    if number.is_empty() {
        return Ok(name);
    }
    // A spreadsheet drops the zero of 0412.
    let last_four = &number[number.len().saturating_sub(4)..];
    Ok(format!("{name} {last_four:0>4}").trim().into())
}
