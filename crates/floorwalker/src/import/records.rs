//! Customers, orders and shipments.

use std::{collections::BTreeSet, path::PathBuf};

use anyhow::ensure;
use imports::{
    DateOrder, ImportError, Remark, Remarks,
    records::{
        Goods, NO_DELIVERY_DATE, OrderFile, OrderRows, Reading, Source, read_customers,
        read_shipments,
    },
};
use indicatif::ProgressBar;
use serde_json::json;
use service::Settings;
use shop::{Catalogue as _, Currency, Order, ParcelState, imported::StoredOrder};
use sqlx::{PgConnection, PgPool};
use store::{
    Fate, PgShop, customers_by_email, import_customers, notices::report_shipped_anyway,
    revise_orders,
};

use super::{Arguments, Report, methods};

pub const ROWS_A_STEP: usize = 1000;

#[derive(clap::Args)]
pub struct Dates {
    /// The order of day, month and year in dates such as 01/02/2026 [default: what the file's other dates show]
    #[arg(long, value_name = "dmy|mdy|ymd")]
    dates: Option<DateOrder>,
    /// The zone of times that name none, such as Europe/London [default: the policy's]
    #[arg(long, value_name = "ZONE", value_parser = jiff::tz::TimeZone::get)]
    time_zone: Option<jiff::tz::TimeZone>,
}

#[derive(clap::Args)]
pub struct OrderOptions {
    /// The file that holds the orders' lines, when they are apart
    #[arg(long, value_name = "FILE")]
    lines: Option<PathBuf>,
    /// The currency of the amounts [default: the shop's, or else what the file suggests]
    #[arg(long, value_name = "CODE")]
    currency: Option<Currency>,
    #[command(flatten)]
    dates: Dates,
}

#[derive(Default)]
struct Fates {
    added: usize,
    updated: usize,
    unchanged: usize,
}

impl Fates {
    fn count(&mut self, fate: Fate) {
        *match fate {
            Fate::Added => &mut self.added,
            Fate::Updated => &mut self.updated,
            Fate::Unchanged => &mut self.unchanged,
        } += 1;
    }
}

pub fn reading<'a>(
    arguments: &'a Arguments,
    dates: Option<&Dates>,
    settings: &Settings,
) -> anyhow::Result<Reading<'a>> {
    let zone = dates.and_then(|dates| dates.time_zone.clone());
    Ok(Reading {
        encoding: arguments.encoding.as_deref(),
        currency: None,
        dates: dates.and_then(|dates| dates.dates),
        zone: zone.unwrap_or(tools::policy(settings)?.time_zone),
        now: jiff::Timestamp::now(),
    })
}

/// A shop that has no currency of its `own` yet takes the file's.
pub async fn settle_currency(
    db: &mut PgConnection,
    own: Option<Currency>,
    currency: Currency,
) -> anyhow::Result<()> {
    match own {
        Some(own) => ensure!(
            own == currency,
            "the shop sells in {own}, not in {currency}"
        ),
        None => {
            let settle = sqlx::query("update shop set currency = $1").bind(currency.code());
            settle.execute(&mut *db).await?;
        }
    }
    Ok(())
}

pub async fn customers(
    db: &mut PgConnection,
    source: Source<'_>,
    arguments: &Arguments,
    settings: &Settings,
) -> anyhow::Result<Report> {
    let mut remarks = Remarks::default();
    let customers = read_customers(source, &reading(arguments, None, settings)?, &mut remarks)?;
    let notes = remarks.finish()?;
    ensure!(!customers.is_empty(), ImportError::Empty("customer"));
    let (progress, mut updated) = (ProgressBar::new(customers.len() as u64), 0);
    for step in customers.chunks(ROWS_A_STEP) {
        updated += import_customers(db, step).await?;
        progress.inc(step.len() as u64);
    }
    progress.finish_and_clear();
    let customers = customers.len();
    Ok(Report {
        summary: format!("{customers} customers, of whom the shop already had {updated}."),
        figures: json!({"customers": customers, "updated": updated}),
        notes,
    })
}

pub async fn orders(
    pool: &PgPool,
    db: &mut PgConnection,
    source: Source<'_>,
    (arguments, options): (&Arguments, &OrderOptions),
    settings: &Settings,
) -> anyhow::Result<Report> {
    let shop = PgShop::new(pool.clone());
    let own = shop.currency().await?;
    let reading = Reading {
        currency: options.currency.or(own),
        ..reading(arguments, Some(&options.dates), settings)?
    };
    let lines = options.lines.as_deref().map(super::read).transpose()?;
    let lines = lines
        .as_ref()
        .map(|(name, bytes)| (name.as_str(), &bytes[..]));
    let file = OrderFile::open(source, lines, &reading)?;
    let currency = file.currency();
    settle_currency(db, own, currency).await?;
    let mut goods = Goods::default();
    for ids in file.goods_ids().chunks(ROWS_A_STEP) {
        goods.add(shop.products(ids).await?);
        goods.add(shop.products_of_variants(ids).await?);
    }

    let (mut remarks, mut fates, mut lines) = (Remarks::default(), Fates::default(), 0);
    let mut unshipped = 0;
    let groups = file.orders(&mut remarks);
    let progress = ProgressBar::new(groups.len() as u64);
    for step in groups.chunks(ROWS_A_STEP) {
        let read = |rows: &OrderRows| Some((rows.row(), file.read(rows, &goods, &mut remarks)?));
        let (rows, mut given): (Vec<usize>, Vec<_>) = step.iter().filter_map(read).unzip();
        let customer_ids = given.iter_mut().map(|it| &mut it.order.customer_id);
        know_by_email(db, customer_ids.collect()).await?;
        methods::link_payments(db, &rows, &mut given, &mut remarks).await?;
        let ids: Vec<&str> = given.iter().map(|it| it.order.id.as_str()).collect();
        let revised = revise_orders(db, &ids, |at, stored| given[at].merge(stored)).await?;
        let shipped = given.iter().filter(|it| !it.shipments.is_empty());
        report_shipped_anyway(db, &Vec::from_iter(shipped.map(|it| &*it.order.id))).await?;
        for ((row, given), revised) in rows.into_iter().zip(&given).zip(revised) {
            match revised {
                Ok((order, fate)) => {
                    fates.count(fate);
                    lines += given.order.sale.lines.len();
                    unshipped += usize::from(order.is_open());
                    if (&order.sale, &order.customer_id)
                        != (&given.order.sale, &given.order.customer_id)
                    {
                        remarks.note(
                            row,
                            format!("order {} keeps what has happened to it here", order.id),
                        );
                    }
                }
                Err(error) => remarks.faults.push(Remark::new(row, error.to_string())),
            }
        }
        progress.inc(step.len() as u64);
    }
    progress.finish_and_clear();
    let notes = remarks.finish()?;
    let Fates {
        added,
        updated,
        unchanged,
    } = fates;
    let orders = added + updated + unchanged;
    ensure!(orders > 0, ImportError::Empty("order"));
    Ok(Report {
        summary: format!(
            "{orders} orders with {lines} lines: {added} new, {updated} updated and {unchanged} unchanged.\n\
             Amounts are in {currency}. Shoppers can still change or cancel the {unshipped} that have not shipped."
        ),
        figures: json!({
            "orders": orders, "lines": lines, "added": added, "updated": updated, "unchanged": unchanged,
            "unshipped": unshipped, "currency": currency,
        }),
        notes,
    })
}

/// A row that names only an e-mail address goes to the customer who has it.
pub async fn know_by_email(
    db: &mut PgConnection,
    customer_ids: Vec<&mut String>,
) -> anyhow::Result<()> {
    let ids = customer_ids.iter().map(|id| id.as_str());
    let emails: Vec<&str> = ids.filter(|id| id.contains('@')).collect();
    let known = customers_by_email(db, &emails).await?;
    for given in customer_ids {
        if let Some(id) = known.get(given.as_str()) {
            given.clone_from(id);
        }
    }
    Ok(())
}

pub async fn shipments(
    db: &mut PgConnection,
    source: Source<'_>,
    (arguments, dates): (&Arguments, &Dates),
    settings: &Settings,
) -> anyhow::Result<Report> {
    let (mut remarks, mut fates, mut shipments) = (Remarks::default(), Fates::default(), 0);
    let orders = read_shipments(
        source,
        &reading(arguments, Some(dates), settings)?,
        &mut remarks,
    )?;
    let progress = ProgressBar::new(orders.len() as u64);
    for step in orders.chunks(ROWS_A_STEP) {
        let ids: Vec<&str> = step.iter().map(|it| it.order_id.as_str()).collect();
        let ship = |at: usize, stored: Option<&StoredOrder>| -> Result<Order, Remark> {
            let (id, given) = (ids[at], &step[at].shipments);
            let unknown = || {
                Remark::new(
                    given[0].0,
                    format!("the shop has no order {id}; import the orders first"),
                )
            };
            let mut order = stored.ok_or_else(unknown)?.order.clone();
            if order.can_ship() {
                for (row, shipment) in given {
                    shipment
                        .apply_to(&mut order)
                        .map_err(|error| Remark::new(*row, error.to_string()))?;
                }
            }
            Ok(order)
        };
        report_shipped_anyway(db, &ids).await?;
        for (given, revised) in step.iter().zip(revise_orders(db, &ids, ship).await?) {
            match revised {
                Ok((order, fate)) if order.can_ship() => {
                    fates.count(fate);
                    let numbers = given.shipments.iter().map(|(_, it)| &it.tracking_number);
                    shipments += numbers.collect::<BTreeSet<_>>().len();
                    let mut undated = given.shipments.iter().filter(|(_, it)| it.at.is_none());
                    if let Some((row, _)) =
                        undated.find(|(_, it)| it.state == ParcelState::Delivered)
                    {
                        remarks.note(*row, NO_DELIVERY_DATE);
                    }
                }
                Ok((order, _)) => {
                    let status = order.status().code();
                    remarks.note(
                        given.shipments[0].0,
                        format!("it is left out: order {} is {status}", order.id),
                    );
                }
                Err(fault) => remarks.faults.push(fault),
            }
        }
        progress.inc(step.len() as u64);
    }
    progress.finish_and_clear();
    let notes = remarks.finish()?;
    ensure!(!orders.is_empty(), ImportError::Empty("shipment"));
    let Fates {
        updated, unchanged, ..
    } = fates;
    Ok(Report {
        summary: format!(
            "{shipments} shipments: {updated} orders updated and {unchanged} unchanged."
        ),
        figures: json!({"shipments": shipments, "updated": updated, "unchanged": unchanged}),
        notes,
    })
}
