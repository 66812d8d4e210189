//! Carries out a planned change: the order, its coupons, stock, balances and refunds, together.

use async_trait::async_trait;
use jiff::Timestamp;
use shop::{
    Changed, Line, Money, Order, OrderChange, OrderChanges, Orders, Refusal, Settlement,
    ShopResult,
    change::{Facts, plan},
    notice::Notice,
    ticket::{Step, TicketKind},
};
use sqlx::PgConnection;

use super::{
    Begun, PgShop,
    catalogue::read_products_of_variants,
    customers::read_customer,
    invoices::void_invoice,
    lock_order, move_balance, move_stock,
    notices::notify,
    orders::save_sale,
    refundable,
    sales::{read_coupons, read_rules, return_coupons},
    tickets::{insert, ledger},
};

#[async_trait]
impl OrderChanges for PgShop {
    async fn quote_change(
        &self,
        order_id: &str,
        change: &OrderChange,
        now: Timestamp,
    ) -> ShopResult<Changed> {
        let order = self.order(order_id).await?.ok_or(Refusal::NoSuchOrder)?;
        let facts = read_facts(&mut *self.lines.take().await?, &order, change, now).await?;
        plan(&order, change, &facts)
    }

    async fn change_order(
        &self,
        key: &str,
        order_id: &str,
        change: &OrderChange,
        agreed: &Settlement,
        now: Timestamp,
    ) -> ShopResult<Changed> {
        let mut effect = match self.begin_effect(key, "change_order", now).await? {
            Begun::Fresh(effect) => effect,
            Begun::Repeat(changed) => return Ok(changed),
        };
        let db = effect.db();
        let before = lock_order(db, order_id).await?;
        let facts = read_facts(db, &before, change, now).await?;
        let changed = plan(&before, change, &facts)?;
        if changed.settlement != *agreed {
            return Err(Refusal::TermsChanged.into());
        }
        save_sale(db, &changed.order).await?;
        move_goods(db, &before, &changed.order, now).await?;
        move_money(db, change, &before, &changed, &facts).await?;
        notify(db, Notice::changed(change, &before, &changed.order, now)).await?;
        effect.commit(changed).await
    }
}

impl PgShop {
    /// Whether changing an order's items closes it to another such change and to cancellation.
    pub async fn item_change_is_final(&self) -> ShopResult<bool> {
        let rules = read_rules(&mut *self.lines.take().await?).await?;
        Ok(rules.item_change_is_final)
    }
}

async fn read_facts(
    db: &mut PgConnection,
    order: &Order,
    change: &OrderChange,
    now: Timestamp,
) -> ShopResult<Facts> {
    let variant_ids = match change {
        OrderChange::Items { changes, .. } => {
            changes.iter().map(|c| c.variant_id.clone()).collect()
        }
        _ => Vec::new(),
    };
    let customer = read_customer(&mut *db, &order.customer_id).await?;
    Ok(Facts {
        rules: read_rules(&mut *db).await?,
        products: read_products_of_variants(&mut *db, &variant_ids).await?,
        coupons: read_coupons(db, &order.sale.coupons).await?,
        methods: customer.unwrap_or_default().payment_methods,
        refundable: refundable(&mut *db, order).await?,
        now,
    })
}

async fn move_goods(
    db: &mut PgConnection,
    before: &Order,
    after: &Order,
    now: Timestamp,
) -> ShopResult<()> {
    let (lines, coupons): (&[Line], &[String]) = if after.is_open() {
        (&after.sale.lines, &after.sale.coupons)
    } else {
        (&[], &[])
    };
    if !after.is_open() || after.sale.total != before.sale.total {
        void_invoice(db, &after.id, now).await?;
    }
    return_coupons(db, &after.id, coupons).await?;
    let units = |line: &Line| i64::from(line.quantity);
    let back = before
        .sale
        .lines
        .iter()
        .map(|line| (&*line.item.variant_id, units(line)));
    let out = lines
        .iter()
        .map(|line| (&*line.item.variant_id, -units(line)));
    move_stock(db, &back.chain(out).collect::<Vec<_>>()).await
}

async fn move_money(
    db: &mut PgConnection,
    change: &OrderChange,
    before: &Order,
    Changed { order, settlement }: &Changed,
    Facts { methods, now, .. }: &Facts,
) -> ShopResult<()> {
    let method = order
        .sale
        .payments
        .last()
        .and_then(|payment| payment.method_id.as_deref());
    if let Some(method) = method.filter(|_| settlement.charged.is_positive()) {
        let debit = Money {
            minor: -settlement.charged.minor,
            ..settlement.charged
        };
        move_balance(db, &order.customer_id, method, debit).await?;
    }
    let (kind, to) = match change {
        OrderChange::Cancel { .. } => (TicketKind::Cancellation, None),
        OrderChange::Payment { .. } => (TicketKind::PaymentChange, None),
        OrderChange::Items { settle_with, .. } => (TicketKind::OrderChange, settle_with.as_ref()),
        _ => (TicketKind::OrderChange, None),
    };
    let to = methods.iter().find(|method| Some(&method.id) == to);
    let tax = before.sale.tax().minus(order.sale.tax())?.minor;
    let ledger = ledger(&mut *db, order).await?;
    if let Some(terms) = ledger.owe(kind, settlement.refund, tax, to)? {
        insert(db, terms.for_change(before, order), Step::SYSTEM, *now).await?;
    }
    Ok(())
}
