//! The demo's products and orders as the contract's messages.

use crate::contract::*;

fn attributes(all: Vec<shop::Attribute>) -> Vec<Attribute> {
    let attribute = |attribute: shop::Attribute| Attribute {
        name: Some(attribute.name.into()),
        value: Some(attribute.value.into()),
    };
    all.into_iter().map(attribute).collect()
}

pub fn listing(product: shop::Product) -> Product {
    let variants = product.variants.into_iter().map(|variant| Variant {
        id: variant.id,
        options: attributes(variant.options),
        price: variant.price,
        stock: variant.stock,
    });
    Product {
        id: product.id,
        title: Some(product.title.into()),
        description: Some(product.description.into()),
        brand: Some(product.brand.into()),
        category: Some(product.category.into()),
        keywords: product.keywords,
        tags: product.tags,
        specifications: attributes(product.attributes),
        variants: variants.collect(),
    }
}

/// Every demo order is paid.
pub fn publish(order: shop::Order) -> Order {
    let sale = order.sale;
    let lines = sale.lines.into_iter().map(|line| Line {
        product_id: line.item.product_id,
        variant_id: line.item.variant_id,
        title: Some(line.item.title.into()),
        quantity: line.quantity,
        unit_price: line.unit_price.minor,
        paid: line.paid.minor,
        tax: line.tax.minor,
        tax_included: !line.tax.added,
    });
    let payments = sale.payments.into_iter().map(|payment| Payment {
        id: payment.id,
        kind: serde_json::json!(payment.kind)
            .as_str()
            .unwrap_or_default()
            .into(),
        amount: payment.amount.minor,
        paid_at: payment.at.to_string(),
        refunds: Vec::new(),
    });
    Order {
        id: order.id,
        customer_id: order.customer_id,
        placed_at: order.placed_at.to_string(),
        state: OrderState::Paid.into(),
        currency: sale.total.currency.to_string(),
        lines: lines.collect(),
        shipping_fee: sale.shipping_fee.minor,
        total: sale.total.minor,
        address: Some(sale.address.into()),
        payments: payments.collect(),
        parcels: order.parcels.into_iter().map(parcel).collect(),
        ..Order::default()
    }
}

fn parcel(parcel: shop::Parcel) -> Parcel {
    let lines = parcel.lines.iter().map(|held| LineUnits {
        line: held.line,
        quantity: held.quantity,
    });
    let state = match parcel.delivered_at {
        Some(_) => ParcelState::Delivered,
        None => ParcelState::InTransit,
    };
    let written = |at: Option<jiff::Timestamp>| at.map(|at| at.to_string()).unwrap_or_default();
    Parcel {
        carrier: Some(parcel.carrier.into()),
        tracking_number: parcel.tracking_number.replace("EX", "YF77"),
        lines: lines.collect(),
        state: state.into(),
        shipped_at: parcel.shipped_at.to_string(),
        delivered_at: written(parcel.delivered_at),
        scanned_at: written(parcel.latest_scan.as_ref().map(|scan| scan.at)),
        scan: parcel.latest_scan.map(|scan| scan.description.into()),
    }
}
