//! A row for each line of an order, or a file of orders with another of their lines.

use std::collections::{BTreeSet, HashMap};

use jiff::Timestamp;
use shop::{
    CancelReason, Currency, Order, ParcelState, Payment, Sale, SaleState,
    imported::{ImportedOrder, Shipment},
};

use super::{
    Goods, Reading, Source, address, customer_id, date,
    fulfilment::Fulfilment,
    goods_name,
    group::{Group, by_order},
    headers, id,
    methods::payment_kind,
    one_line, sale,
    shipments::{join, shipment},
    status::{PARTLY_REFUNDED, REFUNDED, Stage, has_status, stage},
};
use crate::{
    ImportError, Remark,
    cells::Cells,
    columns::Field,
    dates::Calendar,
    draft::slug,
    numbers::Notation,
    sheet::{Remarks, Sheet},
};

const MAX_ROWS_AN_ORDER: usize = 1000;

pub struct OrderFile {
    sheets: Vec<Sheet>,
    /// Where the first of the lines' own file is.
    lines_from: usize,
    calendar: Calendar,
    notation: Notation,
}

pub struct OrderRows<'a> {
    order: Group<'a>,
    lines: Option<Vec<Cells<'a>>>,
}

impl OrderRows<'_> {
    pub fn row(&self) -> usize {
        self.order.row()
    }
}

impl OrderFile {
    pub fn open(
        orders: Source,
        lines: Option<Source>,
        reading: &Reading,
    ) -> Result<Self, ImportError> {
        let mut sheets = reading.sheets(orders, &headers::ORDERS)?;
        let lines_from = sheets.len();
        match lines {
            Some(lines) => sheets.extend(reading.sheets(lines, &headers::LINES)?),
            None if sheets[0].1.has_any(headers::NAMING_GOODS) => {}
            None => {
                return Err(ImportError::NoHeader(
                    "a SKU (货号) or Product (商品名称) column; if the lines are in another file, name it with --lines",
                ));
            }
        }
        Ok(Self {
            calendar: reading.calendar(&sheets),
            notation: Notation::of(&sheets, reading.currency, &[]),
            sheets,
            lines_from,
        })
    }

    pub fn currency(&self) -> Currency {
        self.notation.currency
    }

    /// Every id that [`Goods`] may be asked for.
    pub fn goods_ids(&self) -> Vec<String> {
        let names: BTreeSet<&str> = self
            .sheets
            .iter()
            .flat_map(|(table, columns)| {
                table
                    .rows
                    .iter()
                    .map(|row| goods_name(Cells { columns, row }))
            })
            .collect();
        let ids = names.into_iter().filter_map(|name| id(name, "SKU").ok());
        let ids: BTreeSet<String> = ids.flat_map(|name| [name.to_owned(), slug(name)]).collect();
        ids.into_iter().collect()
    }

    pub fn orders(&self, remarks: &mut Remarks) -> Vec<OrderRows<'_>> {
        let (own, apart) = self.sheets.split_at(self.lines_from);
        let mut of_lines = Remarks::default();
        let groups = by_order(apart, &mut of_lines).into_iter();
        let mut lines: HashMap<_, _> = groups.map(|group| (group.id, group.rows)).collect();
        let orders = by_order(own, remarks).into_iter().map(|order| OrderRows {
            lines: (!apart.is_empty()).then(|| lines.remove(order.id).unwrap_or_default()),
            order,
        });
        let orders = orders.collect();
        for (id, rows) in lines {
            of_lines
                .faults
                .push(rows[0].fault(format!("order {id} is not in the file of orders")));
        }
        in_the_lines(of_lines, remarks);
        orders
    }

    /// `None` for an order that is bad or left out, as `remarks` then say.
    pub fn read(
        &self,
        rows: &OrderRows,
        goods: &Goods,
        remarks: &mut Remarks,
    ) -> Option<ImportedOrder> {
        let OrderRows { order, lines } = rows;
        let rows = lines.as_ref().unwrap_or(&order.rows);
        if rows.len().max(order.rows.len()) > MAX_ROWS_AN_ORDER {
            let cause = format!("an order has at most {MAX_ROWS_AN_ORDER} rows");
            remarks.faults.push(Remark::new(order.row(), cause));
            return None;
        }
        let mut said = Remarks::default();
        let sold = sale::lines(rows, goods, &self.notation, &mut said);
        let fulfilment = Fulfilment::read(rows, goods, &self.notation, &mut said);
        let is_sound = said.faults.is_empty();
        if lines.is_some() {
            in_the_lines(said, remarks);
        } else {
            remarks.notes.append(&mut said.notes);
            remarks.faults.append(&mut said.faults);
        }
        if !is_sound {
            return None;
        }
        if sold.is_empty() {
            remarks.note(
                order.row(),
                format!("order {} is left out: it sells nothing", order.id),
            );
            return None;
        }
        let sale = sale::priced(order, sold, &self.notation);
        let read = sale.and_then(|sale| self.order(order, sale, fulfilment, remarks));
        read.map_err(|fault| remarks.faults.push(fault)).ok()
    }

    fn order(
        &self,
        group: &Group,
        mut sale: Sale,
        fulfilment: Option<Fulfilment>,
        remarks: &mut Remarks,
    ) -> Result<ImportedOrder, Remark> {
        let fault = |cause: String| Remark::new(group.row(), cause);
        let cell = |fields: &[Field]| group.first(fields);
        let when = |field, what| group.agreed(&[field], what, |_, cell| date(&self.calendar, cell));
        let paid_at = when(Field::PaidAt, "date of payment")?;
        let placed_at = when(Field::PlacedAt, "date")?.or(paid_at);
        let placed_at = placed_at.ok_or_else(|| fault("it has no order date".into()))?;
        let cancelled_at = when(Field::CancelledAt, "date of cancellation")?;

        // A bare Customer column may hold names, so an e-mail address comes first.
        let named = if cell(&[Field::Email]).is_empty() {
            Field::Customer
        } else {
            Field::CustomerId
        };
        let id_fields = [Field::CustomerId, named];
        group.agreed(&id_fields, "customer", |_, cell| Ok(cell))?;
        let has_ids = group.rows[0].columns.has(Field::CustomerId);
        let customer = |fields: &[Field]| {
            if has_ids && fields == [Field::Phone] {
                ""
            } else {
                cell(fields)
            }
        };
        let customer_id = match customer_id(customer, &id_fields).map_err(fault)? {
            nobody if nobody.is_empty() => format!("order:{}", group.id),
            known => known,
        };
        let has_name = headers::order_id(group.rows[0].columns) != [Field::Name];
        sale.address =
            address(cell, if has_name { cell(&[Field::Name]) } else { "" }).map_err(fault)?;
        sale.note = one_line(cell(&[Field::Note]));

        let (stage, mut shipments) = self.progress(group)?;
        if let Some(fulfilment) = fulfilment {
            fulfilment.correct(&mut shipments);
        }
        let is_cancelled = cancelled_at.is_some() || stage == Some(Stage::Cancelled);
        let is_unpaid = stage == Some(Stage::Unpaid) && shipments.is_empty();
        let has = |words| group.rows.iter().any(|&cells| has_status(cells, words));
        let refunded = match sale::refunded(group, &self.notation)? {
            _ if has(REFUNDED) => sale.total.minor,
            stated => stated.unwrap_or(0).min(sale.total.minor),
        };
        if !is_unpaid && (!is_cancelled || paid_at.is_some() || refunded > 0) {
            let payment = payment(group, &sale, refunded, paid_at.unwrap_or(placed_at));
            sale.payments.push(payment.map_err(fault)?);
        }
        if is_cancelled {
            // Whatever it owed was the merchant's own system's to pay back.
            sale.released = sale.payments.iter().map(|it| it.amount.minor).sum();
            sale.state = SaleState::Cancelled {
                reason: CancelReason::Other,
                at: cancelled_at.unwrap_or(placed_at),
            };
        } else if is_unpaid {
            sale.state = SaleState::Unpaid { due_by: placed_at };
        } else if shipments
            .iter()
            .any(|it| it.state == ParcelState::Delivered && it.at.is_none())
        {
            remarks.note(group.row(), super::NO_DELIVERY_DATE);
        }
        if has(PARTLY_REFUNDED) && refunded == 0 {
            remarks.note(
                group.row(),
                "it is partly refunded and has no Refunded amount, so staff must check before they refund more",
            );
        }
        let order = Order {
            id: group.id.into(),
            customer_id,
            placed_at,
            sale,
            parcels: Vec::new(),
        };
        Ok(ImportedOrder { order, shipments })
    }

    fn progress(&self, group: &Group) -> Result<(Option<Stage>, Vec<Shipment>), Remark> {
        let (mut stages, mut shipments) = (Vec::new(), Vec::new());
        let mut is_split = false;
        for &cells in &group.rows {
            let stage = stage(cells).map_err(|cause| cells.fault(cause))?;
            match shipment(cells, stage, &self.calendar, &self.notation)
                .map_err(|cause| cells.fault(cause))?
            {
                Some(shipment) => join(&mut shipments, 0, shipment),
                None => is_split |= stage.is_some(),
            }
            stages.extend(stage);
        }
        if stages.contains(&Stage::Cancelled)
            && stages.iter().any(|stage| *stage != Stage::Cancelled)
        {
            let cause = "only some of its rows are cancelled; leave those out";
            return Err(Remark::new(group.row(), cause));
        }
        let mut shipments: Vec<Shipment> = shipments.into_iter().map(|(_, it)| it).collect();
        if shipments.iter().any(|it| !it.tracking_number.is_empty()) {
            shipments.retain(|it| !it.tracking_number.is_empty());
        }
        // Many exports state the parcel on an order's first row only.
        if let ([only], false) = (&mut shipments[..], is_split) {
            only.goods.clear();
        }
        Ok((stages.into_iter().max(), shipments))
    }
}

fn payment(group: &Group, sale: &Sale, refunded: i64, at: Timestamp) -> Result<Payment, String> {
    let method_id = id(group.first(&[Field::MethodId]), "payment method's id")?;
    let given = id(group.first(&[Field::PaymentId]), "payment's id")?;
    Ok(Payment {
        id: if given.is_empty() { group.id } else { given }.into(),
        kind: payment_kind(group.first(&[Field::PaymentKind])),
        method_id: (!method_id.is_empty()).then(|| method_id.into()),
        amount: sale.total,
        refunded_elsewhere: refunded,
        at,
    })
}

fn in_the_lines(said: Remarks, remarks: &mut Remarks) {
    let mark = |it: Remark| Remark::new(it.row, format!("in the file of lines, {}", it.cause));
    remarks.notes.extend(said.notes.into_iter().map(mark));
    remarks.faults.extend(said.faults.into_iter().map(mark));
}
