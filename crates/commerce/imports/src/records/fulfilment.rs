//! Which of an order's lines have shipped, where a file says so line by line, as Shopify's does.

use shop::{ParcelState, imported::Shipment};
use text::Localized;

use super::{Goods, goods_name, id, sale::item};
use crate::{
    cells::Cells,
    columns::{Field, key},
    numbers::Notation,
    sheet::Remarks,
};

#[derive(Default)]
pub struct Fulfilment {
    /// Variant ids, with their units.
    sent: Vec<(String, Option<u32>)>,
    /// Those of the rows that wait, as [`Shipment::goods`] has them.
    waiting: Vec<(String, Option<u32>)>,
    is_partial: bool,
}

enum Progress {
    Waiting,
    Partial,
    Sent,
    /// A tip or a download, which no parcel holds and nobody waits for.
    Intangible,
}

fn progress(cells: Cells) -> Result<Progress, String> {
    let cell = cells.get(Field::LineStatus);
    Ok(match key(cell).as_str() {
        _ if cells.denies(Field::NeedsShipping) => Progress::Intangible,
        "noteligible" => Progress::Intangible,
        "fulfilled" | "shipped" | "delivered" | "已发货" | "已签收" => Progress::Sent,
        "partial" | "partiallyfulfilled" | "部分发货" => Progress::Partial,
        "" | "null" | "pending" | "unfulfilled" | "unshipped" | "restocked" | "onhold"
        | "scheduled" | "未发货" | "待发货" => Progress::Waiting,
        _ => {
            return Err(format!(
                "the line's status {cell:?} is unknown; use pending, partial or fulfilled"
            ));
        }
    })
}

impl Fulfilment {
    /// `None` when no row has a status of its own, or nothing is to be shipped.
    pub fn read(
        rows: &[Cells],
        goods: &Goods,
        notation: &Notation,
        remarks: &mut Remarks,
    ) -> Option<Self> {
        if rows
            .iter()
            .all(|cells| cells.get(Field::LineStatus).is_empty())
        {
            return None;
        }
        let (mut whole, mut intangible) = (Self::default(), Vec::new());
        for &cells in rows {
            // Reading the sale reports a row whose goods or quantity are bad.
            let (Ok(item), Ok(units @ (None | Some(1..)))) =
                (item(cells, goods), notation.count(cells, Field::Quantity))
            else {
                continue;
            };
            match progress(cells) {
                Ok(Progress::Sent) => whole.sent.push((item.variant_id, units.or(Some(1)))),
                Ok(Progress::Intangible) => intangible.push((item.variant_id, units.or(Some(1)))),
                Ok(Progress::Waiting) => {
                    let name = goods_name(cells);
                    whole
                        .waiting
                        .push((id(name, "SKU").unwrap_or(name).into(), units));
                }
                Ok(Progress::Partial) => {
                    let cause = "it has partly shipped, and counts as one unit until a file of shipments says how many";
                    remarks.note(cells.row.number, cause);
                    whole.sent.push((item.variant_id, Some(1)));
                    whole.is_partial = true;
                }
                Err(cause) => remarks.faults.push(cells.fault(cause)),
            }
        }
        if whole.sent.is_empty() {
            return (!whole.waiting.is_empty()).then_some(whole);
        }
        // Outside every parcel, they would keep the order from ever being delivered.
        whole.sent.append(&mut intangible);
        Some(whole)
    }

    /// Leaves in the order's parcels only what has shipped.
    pub fn correct(self, shipments: &mut Vec<Shipment>) {
        let is_whole = self.waiting.is_empty() && !self.is_partial;
        match &mut shipments[..] {
            _ if self.sent.is_empty() => shipments.clear(),
            [] => shipments.push(Shipment {
                carrier: Localized::default(),
                tracking_number: String::new(),
                shipped_at: None,
                state: ParcelState::InTransit,
                at: None,
                description: Localized::default(),
                goods: self.sent,
            }),
            // It may be the second parcel, which holds what the first left behind.
            [only] if is_whole && !only.tracking_number.is_empty() => only.goods.clear(),
            [only] => only.goods = self.sent,
            _ => shipments.retain_mut(|shipment| {
                shipment.goods.retain(|goods| !self.waiting.contains(goods));
                !shipment.goods.is_empty()
            }),
        }
    }
}
