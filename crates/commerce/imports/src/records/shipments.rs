//! Parcels, from a file of their own or from an order's columns.

use shop::{ParcelState, imported::Shipment};
use text::Localized;

use super::{
    Reading, Source, date, goods_name,
    group::by_order,
    headers, id, one_line,
    status::{Stage, stage},
};
use crate::{
    ImportError, cells::Cells, columns::Field, dates::Calendar, numbers::Notation, sheet::Remarks,
};

pub struct OrderShipments {
    pub order_id: String,
    /// Each with its row.
    pub shipments: Vec<(usize, Shipment)>,
}

pub fn read_shipments(
    source: Source,
    reading: &Reading,
    remarks: &mut Remarks,
) -> Result<Vec<OrderShipments>, ImportError> {
    let sheets = reading.sheets(source, &headers::SHIPMENTS)?;
    let (calendar, notation) = (reading.calendar(&sheets), Notation::of(&sheets, None, &[]));
    let mut orders = Vec::new();
    for group in by_order(&sheets, remarks) {
        let mut shipments = Vec::new();
        for &cells in &group.rows {
            let read = stage(cells).and_then(|stage| match stage {
                Some(Stage::Cancelled) => Ok(None),
                _ => shipment(cells, stage, &calendar, &notation),
            });
            match read {
                Ok(Some(shipment)) => join(&mut shipments, cells.row.number, shipment),
                Ok(None) => remarks.note(cells.row.number, "it is left out: nothing has shipped"),
                Err(cause) => remarks.faults.push(cells.fault(cause)),
            }
        }
        if !shipments.is_empty() {
            let order_id = group.id.into();
            orders.push(OrderShipments {
                order_id,
                shipments,
            });
        }
    }
    Ok(orders)
}

/// `None` when the row shows no sign of having shipped.
pub fn shipment(
    cells: Cells,
    stage: Option<Stage>,
    calendar: &Calendar,
    notation: &Notation,
) -> Result<Option<Shipment>, String> {
    let when = |fields: &[Field]| date(calendar, cells.first(fields));
    let tracking_number = id(cells.get(Field::TrackingNumber), "tracking number")?;
    let shipped_at = when(&[Field::ShippedAt])?;
    let delivered_at = match stage {
        Some(Stage::Sent(ParcelState::Delivered)) => {
            when(&[Field::DeliveredAt, Field::DeliveryDate])?
        }
        _ => when(&[Field::DeliveredAt])?,
    };
    let state = match stage {
        _ if delivered_at.is_some() => ParcelState::Delivered,
        Some(Stage::Sent(state)) => state,
        // A label is often printed before the parcel leaves.
        _ if shipped_at.is_some() || stage.is_none() && !tracking_number.is_empty() => {
            ParcelState::InTransit
        }
        _ => return Ok(None),
    };
    // A date without a time is midnight, which may be before the hour of shipping.
    let day = jiff::SignedDuration::from_hours(24);
    if shipped_at
        .zip(delivered_at)
        .is_some_and(|(shipped, delivered)| delivered + day <= shipped)
    {
        return Err("it was delivered before it was shipped".into());
    }
    let goods = Some(id(goods_name(cells), "SKU").unwrap_or(goods_name(cells)))
        .filter(|name| !name.is_empty());
    let units = notation.count(cells, Field::Quantity)?;
    Ok(Some(Shipment {
        carrier: Localized::single(one_line(cells.get(Field::Carrier))),
        tracking_number: tracking_number.into(),
        shipped_at,
        state,
        at: delivered_at.or(when(&[Field::ScannedAt])?),
        description: Localized::single(one_line(cells.get(Field::Description))),
        goods: Vec::from_iter(goods.map(|name| (name.to_owned(), units))),
    }))
}

/// Rows with one tracking number are one parcel. They add goods to it, or else are its scans.
pub fn join(shipments: &mut Vec<(usize, Shipment)>, row: usize, mut shipment: Shipment) {
    let same = shipments
        .iter_mut()
        .rev()
        .find(|(_, it)| it.tracking_number == shipment.tracking_number);
    if let Some((_, same)) = same {
        if (same.state, same.at) == (shipment.state, shipment.at) {
            return same.goods.append(&mut shipment.goods);
        }
        let earlier = same
            .goods
            .iter()
            .filter(|goods| !shipment.goods.contains(goods));
        shipment.goods.extend(earlier.cloned().collect::<Vec<_>>());
    }
    shipments.push((row, shipment));
}
