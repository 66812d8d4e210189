//! The shop's things as the API shows them.

use protocol::v1::{self, LineCard, OrderCard, ParcelCard, ParcelEvent, ProductCard};
use shop::{Currency, Item, Line, Money, Order, Parcel, Product, describe_options};
use text::Language;

pub fn money(amount: Money) -> v1::Money {
    v1::Money {
        minor_units: amount.minor,
        currency: amount.currency.code().into(),
    }
}

/// Its price is that of the cheapest variant in stock.
pub fn product(product: &Product, currency: Currency, language: Language) -> ProductCard {
    ProductCard {
        id: product.id.clone(),
        title: product.title.get(language).into(),
        price: product
            .cheapest()
            .map(|variant| money(Money::new(variant.price, currency))),
        in_stock: product.in_stock(),
        reason: String::new(),
    }
}

pub fn order(order: &Order, language: Language) -> OrderCard {
    OrderCard {
        id: order.id.clone(),
        status: order.status().code().into(),
        lines: order
            .sale
            .lines
            .iter()
            .map(|sold| line(sold, language))
            .collect(),
        total: Some(money(order.sale.total)),
        parcels: order
            .parcels
            .iter()
            .map(|sent| parcel(sent, language))
            .collect(),
    }
}

pub fn line(line: &Line, language: Language) -> LineCard {
    LineCard {
        price: Some(money(line.unit_price)),
        ..item(&line.item, line.quantity, language)
    }
}

pub fn item(item: &Item, quantity: u32, language: Language) -> LineCard {
    LineCard {
        product_id: item.product_id.clone(),
        variant_id: item.variant_id.clone(),
        title: item.title.get(language).into(),
        options: describe_options(&item.options, language),
        quantity,
        price: None,
    }
}

fn parcel(parcel: &Parcel, language: Language) -> ParcelCard {
    let events = parcel.latest_scan.iter().map(|scan| ParcelEvent {
        at: scan.at.to_string(),
        description: scan.description.get(language).into(),
    });
    ParcelCard {
        carrier: parcel.carrier.get(language).into(),
        tracking_number: parcel.tracking_number.clone(),
        status: parcel.state.code().into(),
        events: events.collect(),
        ..ParcelCard::default()
    }
}
