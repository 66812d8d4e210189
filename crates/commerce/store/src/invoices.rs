//! Issuing, reading and voiding invoices.

use async_trait::async_trait;
use jiff::Timestamp;
use shop::{
    Invoice, InvoiceTerms, Invoices, Money, Order, Orders, Payer, Refusal, SaleState, ShopResult,
};
use sqlx::{PgConnection, PgExecutor, types::Json};

use super::{At, Begun, PgShop, lock_order, tickets::ledger};

/// Counting the voided ones.
const MAX_INVOICES_AN_ORDER: i64 = 10;

#[async_trait]
impl Invoices for PgShop {
    async fn invoices(&self, order_ids: &[String]) -> ShopResult<Vec<Invoice>> {
        standing(&mut *self.lines.take().await?, order_ids).await
    }

    async fn quote_invoice(&self, order_id: &str, payer: &Payer) -> ShopResult<InvoiceTerms> {
        let order = self.order(order_id).await?.ok_or(Refusal::NoSuchOrder)?;
        quote(&mut *self.lines.take().await?, &order, payer).await
    }

    async fn issue_invoice(
        &self,
        key: &str,
        terms: &InvoiceTerms,
        now: Timestamp,
    ) -> ShopResult<Invoice> {
        let mut effect = match self.begin_effect(key, "issue_invoice", now).await? {
            Begun::Fresh(effect) => effect,
            Begun::Repeat(invoice) => return Ok(invoice),
        };
        let db = effect.db();
        let order = lock_order(db, &terms.order_id).await?;
        if quote(db, &order, &terms.payer).await? != *terms {
            return Err(Refusal::TermsChanged.into());
        }
        void_invoice(db, &order.id, now).await?;
        sqlx::query("insert into invoices (order_id, terms, issued_at) values ($1, $2, $3)")
            .bind(&order.id)
            .bind(Json(terms))
            .bind(At(now))
            .execute(&mut *db)
            .await?;
        let invoice = standing(db, &[order.id])
            .await?
            .pop()
            .ok_or(Refusal::NoSuchOrder)?;
        effect.commit(invoice).await
    }
}

impl PgShop {
    /// The invoice that a link names, unless it has been voided.
    pub async fn invoice_of_token(&self, token: &str) -> ShopResult<Option<Invoice>> {
        let query = "select order_id from invoices where token = $1 and voided_at is null";
        let order_ids = sqlx::query_scalar(query)
            .bind(token)
            .fetch_all(&self.pool)
            .await?;
        Ok(standing(&self.pool, &order_ids).await?.pop())
    }
}

async fn standing(db: impl PgExecutor<'_>, order_ids: &[String]) -> ShopResult<Vec<Invoice>> {
    let found: Vec<Json<Invoice>> = sqlx::query_scalar(
        "select json_build_object('number', number, 'terms', terms, 'issued_at', issued_at,
             'link', replace(rules ->> 'invoice_link', '{token}', token))
         from invoices, shop where order_id = any($1) and voided_at is null
         order by issued_at desc",
    )
    .bind(order_ids)
    .fetch_all(db)
    .await?;
    Ok(found.into_iter().map(|invoice| invoice.0).collect())
}

async fn quote(db: &mut PgConnection, order: &Order, payer: &Payer) -> ShopResult<InvoiceTerms> {
    if order.sale.state != SaleState::Paid {
        return Err(Refusal::WrongStatus {
            status: order.status(),
        }
        .into());
    }
    let currency = order.sale.total.currency;
    payer.check(currency)?;
    let ledger = ledger(&mut *db, order).await?;
    let kept = ledger.refundable();
    let amount = Money::new(kept.minor.min(order.sale.total.minor), currency);
    let old = standing(&mut *db, std::slice::from_ref(&order.id))
        .await?
        .pop();
    let count = sqlx::query_scalar("select count(*) from invoices where order_id = $1");
    let issued: i64 = count.bind(&order.id).fetch_one(db).await?;
    if !amount.is_positive() {
        Err(Refusal::NothingLeft.into())
    } else if old
        .as_ref()
        .is_some_and(|o| o.terms.payer == *payer && o.terms.amount == amount)
    {
        Err(Refusal::NothingToChange.into())
    } else if issued >= MAX_INVOICES_AN_ORDER {
        Err(Refusal::TooManyInvoices {
            limit: MAX_INVOICES_AN_ORDER,
        }
        .into())
    } else {
        let (order_id, replaces) = (order.id.clone(), old.map(|old| old.number));
        Ok(InvoiceTerms {
            order_id,
            payer: payer.clone(),
            amount,
            tax: ledger.tax_within(amount.minor),
            replaces,
        })
    }
}

pub(super) async fn void_invoice(
    db: &mut PgConnection,
    order_id: &str,
    now: Timestamp,
) -> ShopResult<()> {
    sqlx::query("update invoices set voided_at = $2 where order_id = $1 and voided_at is null")
        .bind(order_id)
        .bind(At(now))
        .execute(db)
        .await?;
    Ok(())
}
