//! The staff's side of the outbox, and the shopper's news of how it ended.

use jiff::Timestamp;
use shop::{
    Difference, Order, Sale, ShopResult,
    ticket::Step,
    too_late::{Earlier, ship_as_it_was},
};
use sqlx::{PgConnection, types::Json};
use text::Language;

use super::Notices;
use crate::{
    At, lock_order,
    orders::{save_parcels, save_sale},
    tickets::{insert, of_order, save_terms},
};

/// The waiting notices of one order, or of one customer's saved address.
#[derive(sqlx::FromRow)]
pub struct Task {
    pub first_id: i64,
    pub last_id: i64,
    /// Of the first, as RFC 3339.
    pub at: String,
    pub customer_id: String,
    pub order_id: Option<String>,
    pub kinds: Vec<String>,
    pub last_error: String,
    /// How many tasks the query found, before its limit.
    pub found: i64,
    earlier: Option<Json<Earlier>>,
    sale: Option<Json<Sale>>,
}

impl Task {
    /// Between the order as it was before the first of its changes, and as it is now.
    pub fn differences(&self, language: Language) -> Vec<Difference> {
        match (&self.earlier, &self.sale) {
            (Some(earlier), Some(sale)) => sale.differences_from(&earlier.sale, language),
            _ => Vec::new(),
        }
    }
}

pub enum Finished {
    Now {
        order_id: Option<String>,
        kinds: Vec<String>,
    },
    /// By this member of staff, or else by the webhook.
    Already(Option<String>),
    NoSuchTask,
}

#[derive(sqlx::FromRow)]
pub struct News {
    pub customer_id: String,
    pub order_id: Option<String>,
    pub cancelled: bool,
    pub too_late: bool,
}

macro_rules! tasks {
    ($notices:literal, $rest:literal) => {
        concat!(
            "select min(id) as first_id, max(id) as last_id, rfc3339(min(at)) as at,
                 max(customer_id) as customer_id, max(order_id) as order_id, array_agg(kind order by id) as kinds,
                 max(last_error) as last_error, count(*) over () as found,
                 (array_agg(earlier order by id) filter (where earlier is not null))[1] as earlier,
                 (select sale::jsonb from orders where orders.id = max(change_notices.order_id)) as sale
             from change_notices where done_at is null ",
            $notices,
            " group by subject having min(task_at) <= now() ",
            $rest
        )
    };
}

impl Notices {
    /// The oldest first.
    pub async fn tasks(&self, after_first_id: i64, limit: u32) -> ShopResult<Vec<Task>> {
        let query = sqlx::query_as(tasks!("", "and min(id) > $1 order by 1 limit $2"));
        let query = query.bind(after_first_id).bind(i64::from(limit));
        Ok(query.fetch_all(&self.0).await?)
    }

    /// The task that now waits for the subject of this notice.
    pub async fn task(&self, id: i64) -> ShopResult<Option<Task>> {
        let query = sqlx::query_as(tasks!(
            "and subject = (select subject from change_notices where id = $1)",
            ""
        ));
        Ok(query.bind(id).fetch_optional(&self.0).await?)
    }
}

/// Ends a subject's notices up to `last_id`. A later one stays, since whoever did the task has not seen it. If the
/// order has shipped as it was, they are all too late, and are undone.
pub async fn finish_task(
    db: &mut PgConnection,
    last_id: i64,
    by: &str,
    too_late: bool,
) -> ShopResult<Finished> {
    let last = sqlx::query_as("select order_id, now() from change_notices where id = $1");
    let last: Option<(Option<String>, At)> = last.bind(last_id).fetch_optional(&mut *db).await?;
    let Some((order_id, At(now))) = last else {
        return Ok(Finished::NoSuchTask);
    };
    let order = match &order_id {
        Some(id) => Some(lock_order(db, id).await?),
        None => None,
    };
    // Locked in order, since a colleague may be ending the same task from an earlier view of it.
    let notices = sqlx::query_as(
        "select id, done_at is not null as is_done, done_by, too_late, earlier from change_notices
         where subject = (select subject from change_notices where id = $1) and (id = $1 or done_at is null)
         order by id for update",
    );
    let notices: Vec<Locked> = notices.bind(last_id).fetch_all(&mut *db).await?;
    if let Some(done) = notices.iter().find(|notice| notice.is_done) {
        return Ok(Finished::Already(done.done_by.clone()));
    }
    // An import or a carrier may have said so first.
    let too_late = too_late || notices.iter().any(|it| it.too_late && it.id <= last_id);
    let shipped = order.filter(|_| too_late);
    let kinds = sqlx::query_scalar(
        "with finished as (
             update change_notices set done_at = now(), done_by = $2, body = null, earlier = null, too_late = $3
             where subject = (select subject from change_notices where id = $1) and (id <= $1 or $3) and done_at is null
             returning id, kind
         )
         select kind from finished order by id",
    );
    let kinds = kinds.bind(last_id).bind(by).bind(shipped.is_some());
    let kinds = kinds.fetch_all(&mut *db).await?;
    if let Some(order) = shipped {
        let earlier = notices.into_iter().find_map(|notice| notice.earlier);
        undo_changes(db, order, earlier.map(|it| it.0), now).await?;
    }
    Ok(Finished::Now { order_id, kinds })
}

#[derive(sqlx::FromRow)]
struct Locked {
    id: i64,
    is_done: bool,
    done_by: Option<String>,
    too_late: bool,
    earlier: Option<Json<Earlier>>,
}

async fn undo_changes(
    db: &mut PgConnection,
    mut order: Order,
    earlier: Option<Earlier>,
    now: Timestamp,
) -> ShopResult<()> {
    let mut tickets = of_order(&mut *db, &order.id).await?;
    let owed = ship_as_it_was(&mut order, earlier, &mut tickets, now)?;
    save_sale(db, &order).await?;
    save_parcels(db, &order).await?;
    for ticket in tickets.iter().filter(|ticket| ticket.terms.too_late) {
        save_terms(db, ticket).await?;
    }
    if let Some(terms) = owed {
        insert(db, terms, Step::SYSTEM, now).await?;
    }
    Ok(())
}

/// One subject whose requested changes have all ended, and whose shopper has not heard. Tell them in this transaction.
pub async fn take_news(db: &mut PgConnection) -> ShopResult<Option<News>> {
    // A customer's first turns, which show their session and language, may still be on their way to the database.
    let query = sqlx::query_as(
        "with next as (
             select subject from change_notices notice where requested and done_at is not null and not told
                 and not exists (select from change_notices where subject = notice.subject and requested and done_at is null)
                 and (at < now() - interval '30 seconds' or exists (select from turn where customer_id = notice.customer_id))
             order by id limit 1
         ), taken as (
             update change_notices set told = true
             where subject = (select subject from next) and requested and done_at is not null and not told
             returning customer_id, order_id, kind, too_late
         )
         select customer_id, order_id, bool_or(kind in ('order.cancelled', 'order.shipped_anyway')) as cancelled,
             bool_or(too_late) as too_late
         from taken group by 1, 2",
    );
    Ok(query.fetch_optional(db).await?)
}
