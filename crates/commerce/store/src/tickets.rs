//! Opening and reading tickets.

use async_trait::async_trait;
use jiff::Timestamp;
use shop::{
    Catalogue, Customers, Money, Order, Orders, PaymentMethod, Product, Refusal, ShopResult,
    policy::Policy,
    ticket::{
        Action, Case, Ledger, RECENT_TICKETS, Request, Step, Terms, Ticket, TicketKind,
        TicketState, Tickets,
    },
};
use sqlx::{AssertSqlSafe, PgConnection, PgExecutor, postgres::PgRow, types::Json};

use super::{
    At, Begun, PgShop, lock_order,
    photos::attach_photos,
    ticket_rows::{read_ticket, take_step},
};

pub(super) const BY_ORDER: &str =
    "select * from tickets where order_id = $1 order by opened_at desc, id desc";
pub(super) const BY_CUSTOMER: &str =
    "select * from tickets where customer_id = $1 order by opened_at desc, id desc";

#[async_trait]
impl Tickets for PgShop {
    async fn recent_tickets(&self, customer_id: &str) -> ShopResult<Vec<Ticket>> {
        read_tickets(self.tickets_by_customer.rows([customer_id]).await?)
    }

    async fn order_tickets(&self, order_id: &str) -> ShopResult<Vec<Ticket>> {
        read_tickets(self.tickets_by_order.rows([order_id]).await?)
    }

    async fn quote_ticket(
        &self,
        policy: &Policy,
        request: &Request,
        now: Timestamp,
    ) -> ShopResult<Terms> {
        let (order, tickets) = match &request.order_id {
            Some(id) => tokio::try_join!(self.order(id), self.order_tickets(id))?,
            None => (None, self.recent_tickets(&request.customer_id).await?),
        };
        let order = order.as_ref();
        let (products, methods) = self.offers(request, order).await?;
        Case {
            policy,
            order,
            tickets: &tickets,
            products: &products,
            methods: &methods,
            now,
        }
        .quote(request)
    }

    async fn open_ticket(
        &self,
        key: &str,
        policy: &Policy,
        agreed: &Terms,
        now: Timestamp,
    ) -> ShopResult<Ticket> {
        let request = &agreed.request;
        // Read before the transaction, which must not wait for a second connection.
        let order = match &request.order_id {
            Some(id) => self.order(id).await?,
            None => None,
        };
        let (products, methods) = self.offers(request, order.as_ref()).await?;

        let mut effect = match self.begin_effect(key, "open_ticket", now).await? {
            Begun::Fresh(effect) => effect,
            Begun::Repeat(ticket) => return Ok(ticket),
        };
        let db = effect.db();
        let (order, tickets) = match &request.order_id {
            Some(id) => (
                Some(lock_order(db, id).await?),
                of_order(&mut *db, id).await?,
            ),
            None => (None, of_customer(&mut *db, &request.customer_id).await?),
        };
        let order = order.as_ref();
        let case = Case {
            policy,
            order,
            tickets: &tickets,
            products: &products,
            methods: &methods,
            now,
        };
        let terms = case.quote(request)?;
        if terms != *agreed {
            return Err(Refusal::TermsChanged.into());
        }
        let ticket = insert(db, terms, Step::SHOPPER, now).await?;
        attach_photos(db, &ticket).await?;
        effect.commit(ticket).await
    }

    async fn withdraw_ticket(&self, key: &str, id: &str, now: Timestamp) -> ShopResult<Ticket> {
        let mut effect = match self.begin_effect(key, "withdraw_ticket", now).await? {
            Begun::Fresh(effect) => effect,
            Begun::Repeat(ticket) => return Ok(ticket),
        };
        let (ticket, _) =
            take_step(effect.db(), id, Action::Withdraw, Step::SHOPPER, "", now).await?;
        effect.commit(ticket).await
    }
}

impl PgShop {
    /// The products and payment methods that a request depends on, if any.
    async fn offers(
        &self,
        request: &Request,
        order: Option<&Order>,
    ) -> ShopResult<(Vec<Product>, Vec<PaymentMethod>)> {
        let (mut products, mut methods) = (Vec::new(), Vec::new());
        if matches!(
            request.kind,
            TicketKind::Exchange | TicketKind::PriceProtection
        ) {
            let lines = order.iter().flat_map(|order| &order.sale.lines);
            let ids: Vec<String> = lines.map(|line| line.item.product_id.clone()).collect();
            products = self.products(&ids).await?;
        }
        if request.method_id.is_some() {
            methods = self
                .customer(&request.customer_id)
                .await?
                .unwrap_or_default()
                .payment_methods;
        }
        Ok((products, methods))
    }
}

/// Records a refund that the locked order makes due, for staff to approve.
pub async fn owe_refund(
    db: &mut PgConnection,
    order: &Order,
    kind: TicketKind,
    amount: Money,
    now: Timestamp,
) -> ShopResult<()> {
    if let Some(terms) = ledger(&mut *db, order).await?.owe(kind, amount, 0, None)? {
        insert(db, terms, Step::SYSTEM, now).await?;
    }
    Ok(())
}

pub(super) async fn save_terms(db: &mut PgConnection, ticket: &Ticket) -> ShopResult<()> {
    let query = sqlx::query("update tickets set terms = $2 where id = $1");
    let query = query.bind(&ticket.id).bind(Json(&ticket.terms));
    query.execute(db).await?;
    Ok(())
}

/// The order's payments, less every refund that is paid or on its way.
pub async fn refundable(db: impl PgExecutor<'_>, order: &Order) -> ShopResult<Money> {
    Ok(ledger(db, order).await?.refundable())
}

pub(super) async fn ledger<'a>(
    db: impl PgExecutor<'_>,
    order: &'a Order,
) -> ShopResult<Ledger<'a>> {
    Ok(Ledger::new(order, &of_order(db, &order.id).await?))
}

pub(super) async fn insert(
    db: &mut PgConnection,
    terms: Terms,
    by: &str,
    now: Timestamp,
) -> ShopResult<Ticket> {
    let state = TicketState::PendingReview;
    let steps = vec![Step {
        state,
        by: by.into(),
        why: terms.request.note.clone(),
        at: now,
    }];
    let id = sqlx::query_scalar(
        "insert into tickets (customer_id, order_id, opened_at, changed_at, terms, steps)
         values ($1, $2, $3, $3, $4, $5) returning id",
    )
    .bind(&terms.request.customer_id)
    .bind(&terms.request.order_id)
    .bind(At(now))
    .bind(Json(&terms))
    .bind(Json(&steps))
    .fetch_one(db)
    .await?;
    Ok(Ticket {
        id,
        opened_at: now,
        terms,
        state,
        steps,
    })
}

pub(super) async fn of_order(db: impl PgExecutor<'_>, order_id: &str) -> ShopResult<Vec<Ticket>> {
    read_tickets(sqlx::query(BY_ORDER).bind(order_id).fetch_all(db).await?)
}

async fn of_customer(db: impl PgExecutor<'_>, customer_id: &str) -> ShopResult<Vec<Ticket>> {
    let query = sqlx::query(AssertSqlSafe(format!(
        "{BY_CUSTOMER} limit {RECENT_TICKETS}"
    )));
    read_tickets(query.bind(customer_id).fetch_all(db).await?)
}

fn read_tickets(rows: Vec<PgRow>) -> ShopResult<Vec<Ticket>> {
    rows.iter().map(read_ticket).collect()
}
