//! Random errands, after each of which the books must balance.

use jiff::SignedDuration;
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use shop::{
    CancelReason, Customers, ItemChange, Orders, PayWith, SaleState, ShopError,
    policy::Policy,
    ticket::{Action, Decision, Request, RequestedLine, Ticket, TicketKind, TicketState, Tickets},
};
use store::{TicketFilter, decide};

use super::*;

const STEPS: usize = 250;

#[tokio::test]
async fn the_books_balance_after_any_sequence() {
    let till = Till::open().await;
    let mut random = StdRng::seed_from_u64(3);
    let (mut orders, mut applied) = (Vec::<Order>::new(), 0);
    for step in 0..STEPS {
        let latest = &orders[orders.len().saturating_sub(3)..];
        let outcome = match latest.choose(&mut random) {
            Some(order) if random.random_bool(0.88) => errand(&till, order, &mut random).await,
            _ => buy(&till, &mut random)
                .await
                .map(|order| orders.push(order)),
        };
        match outcome {
            Ok(()) => applied += 1,
            Err(ShopError::Refused(_)) => {}
            Err(error) => panic!("step {step}: {error}"),
        }
        let read = futures::future::join_all(orders.iter().map(|o| till.trade.order(&o.id))).await;
        let read: Vec<Order> = read
            .into_iter()
            .map(|order| order.unwrap().unwrap())
            .collect();
        for (_, order) in read
            .iter()
            .enumerate()
            .filter(|(at, o)| orders[*at] != **o || at + 3 >= read.len())
        {
            check_money(&till, order).await;
        }
        orders = read;
        check_stock_and_balances(&till, &orders).await;
    }
    assert!(applied > STEPS / 3, "only {applied} steps did anything");
    let refunded = paid_refunds(&till).await;
    assert!(
        refunded
            .iter()
            .any(|ticket| ticket.kind() == TicketKind::PriceProtection)
    );
}

async fn buy(till: &Till, random: &mut StdRng) -> ShopResult<Order> {
    let mut edits: Vec<_> = (0..random.random_range(1..4))
        .map(|_| add(SHELF.choose(random).unwrap().1, random.random_range(1..3)))
        .collect();
    if random.random_bool(0.3) {
        edits.push(CartEdit::EnterCode {
            code: ["SEVEN", "LAST"].choose(random).unwrap().to_string(),
        });
    }
    till.order(CUSTOMERS.choose(random).unwrap(), &edits).await
}

async fn errand(till: &Till, order: &Order, random: &mut StdRng) -> ShopResult<()> {
    let method = [None, Some("gift"), Some("visa")]
        .choose(random)
        .unwrap()
        .map(String::from);
    let change = match random.random_range(0..25) {
        0..5 => return till.pay(&order.id, order.sale.due()?).await.map(drop),
        5..7 => {
            return till
                .pay(&order.id, yuan(random.random_range(1..30_000)))
                .await
                .map(drop);
        }
        7 => {
            let later = now() + SignedDuration::from_hours(25);
            return till.worker.lapse_unpaid_orders(later).await.map(drop);
        }
        20..22 => return protect_price(till, order, random).await,
        22.. => return approve_and_pay(till, order).await,
        8 => OrderChange::Cancel {
            reason: CancelReason::Other,
        },
        9..13 => OrderChange::Payment {
            pay_with: PayWith {
                kind: PaymentKind::Card,
                method_id: method,
            },
        },
        _ => {
            let line = order.sale.lines.choose(random).unwrap();
            let variants: Vec<_> = SHELF
                .iter()
                .filter(|row| row.0 == line.item.product_id)
                .collect();
            let variant_id = variants.choose(random).unwrap().1.into();
            let change = ItemChange {
                line: line.number,
                variant_id,
                quantity: random.random_range(0..4),
            };
            OrderChange::Items {
                changes: vec![change],
                settle_with: method,
            }
        }
    };
    till.change(&order.id, &change).await.map(drop)
}

async fn protect_price(till: &Till, order: &Order, random: &mut StdRng) -> ShopResult<()> {
    let line = order.sale.lines.choose(random).unwrap();
    let listed = SHELF
        .iter()
        .find(|row| row.1 == line.item.variant_id)
        .unwrap()
        .2;
    let reprice =
        sqlx::query("update variants set price = $2 where id = $1").bind(&line.item.variant_id);
    reprice
        .bind(listed - random.random_range(0..2_000))
        .execute(till.owner.pool())
        .await?;
    let request = Request {
        customer_id: order.customer_id.clone(),
        kind: TicketKind::PriceProtection,
        order_id: Some(order.id.clone()),
        items: vec![RequestedLine {
            line: line.number,
            quantity: None,
            variant_id: None,
        }],
        ..Request::default()
    };
    let policy = Policy::load("demo").unwrap();
    let terms = till
        .after_sales
        .quote_ticket(&policy, &request, now())
        .await?;
    till.after_sales
        .open_ticket(&key(), &policy, &terms, now())
        .await
        .map(drop)
}

async fn approve_and_pay(till: &Till, order: &Order) -> ShopResult<()> {
    let approval = Decision::new(Action::Approve, "staff", "");
    for ticket in till.orchestrator.order_tickets(&order.id).await? {
        let mut db = till.orchestrator.pool().begin().await?;
        decide(&mut db, &ticket.id, approval, now()).await?;
        db.commit().await?;
        for due in till.worker.claim_payouts(10, now()).await? {
            till.worker.record_payout(&due.id, "paid", now()).await?;
        }
    }
    Ok(())
}

async fn paid_refunds(till: &Till) -> Vec<Ticket> {
    let filter = TicketFilter {
        states: vec![TicketState::Refunded],
        limit: 200,
        ..TicketFilter::default()
    };
    till.orchestrator.list_tickets(&filter).await.unwrap()
}

async fn check_money(till: &Till, order: &Order) {
    let sale = &order.sale;
    let goods: i64 = sale.lines.iter().map(|line| line.paid.minor).sum();
    assert_eq!(
        goods + sale.shipping_fee.minor,
        sale.total.minor,
        "{order:#?}"
    );
    let kept = sale.received().unwrap().minor - till.refunds(order).await.minor;
    let tickets = till.trade.order_tickets(&order.id).await.unwrap();
    let protections = tickets
        .iter()
        .filter(|ticket| ticket.kind() == TicketKind::PriceProtection);
    let protected: i64 = protections
        .flat_map(|t| &t.terms.refund)
        .map(|refund| refund.amount.minor)
        .sum();
    match sale.state {
        SaleState::Unpaid { .. } => assert!((0..sale.total.minor).contains(&kept), "{order:#?}"),
        SaleState::Paid => assert_eq!(kept + protected, sale.total.minor, "{order:#?}"),
        SaleState::Cancelled { .. } => assert_eq!(kept, 0, "{order:#?}"),
    }
}

async fn check_stock_and_balances(till: &Till, orders: &[Order]) {
    let live = || orders.iter().filter(|order| order.is_open());
    for (_, variant_id, _, stock) in SHELF {
        let lines = live().flat_map(|order| &order.sale.lines);
        let held: u32 = lines
            .filter(|l| l.item.variant_id == variant_id)
            .map(|l| l.quantity)
            .sum();
        assert_eq!(till.stock(variant_id).await + held, stock, "{variant_id}");
    }
    assert!(
        live()
            .filter(|order| order.sale.coupons.contains(&"LAST".into()))
            .count()
            <= 1
    );
    let refunded = paid_refunds(till).await;
    for id in CUSTOMERS {
        let own = orders.iter().filter(|order| order.customer_id == id);
        let payments = own.flat_map(|order| &order.sale.payments);
        let spent: i64 = payments
            .filter(|p| p.kind == PaymentKind::GiftCard)
            .map(|p| p.amount.minor)
            .sum();
        let own = refunded
            .iter()
            .filter(|ticket| ticket.terms.request.customer_id == id);
        let parts = own
            .flat_map(|ticket| &ticket.terms.refund)
            .flat_map(|refund| &refund.parts);
        let credited: i64 = parts
            .filter(|part| part.gift_card().is_some())
            .map(|part| part.amount.minor)
            .sum();
        let gift = till
            .trade
            .customer(id)
            .await
            .unwrap()
            .unwrap()
            .payment_methods
            .remove(0);
        assert_eq!(
            gift.balance,
            Some(yuan(GIFT_BALANCE - spent + credited)),
            "a refund was paid unapproved"
        );
    }
}
