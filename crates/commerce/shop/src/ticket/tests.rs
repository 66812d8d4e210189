use super::*;
use crate::{
    Order, OrderStatus, PaymentKind, PaymentMethod, Product, Refusal, ShopError, Variant,
    fixtures::{days_ago, delivered_order, line, paid_order, yuan},
    policy::Denial,
};

/// One order of three shirts that cost ¥250 after a coupon, and its tickets.
struct Desk {
    policy: Policy,
    order: Order,
    tickets: Vec<Ticket>,
    prices: [i64; 3],
}

impl Desk {
    fn new(delivered_days_ago: i64) -> Self {
        let shirts = crate::Line {
            quantity: 3,
            paid: yuan(250),
            ..line("衬衫", "shirt", &[])
        };
        let order = delivered_order("o", delivered_days_ago, vec![shirts]);
        let prices = [10_000, 8_000, 13_000];
        Self {
            policy: Policy::load("demo").unwrap(),
            order,
            tickets: Vec::new(),
            prices,
        }
    }

    fn open(&mut self, request: Request) -> Result<Terms, Refusal> {
        let variant = |(n, price)| Variant {
            id: format!("shirt/{n}"),
            price,
            ..Variant::default()
        };
        let variants = (1..).zip(self.prices).map(variant).collect();
        let method = |id: &str, kind, balance| PaymentMethod {
            id: id.into(),
            kind,
            label: String::new(),
            balance,
        };
        let case = Case {
            policy: &self.policy,
            order: Some(&self.order),
            tickets: &self.tickets,
            products: &[Product {
                id: "shirt".into(),
                variants,
                ..Product::default()
            }],
            methods: &[
                method("gift", PaymentKind::GiftCard, Some(yuan(40))),
                method("card", PaymentKind::Card, None),
            ],
            now: days_ago(0),
        };
        let terms = case.quote(&request).map_err(|error| match error {
            ShopError::Refused(refusal) => refusal,
            other => panic!("{other}"),
        })?;
        let (id, state) = (self.tickets.len().to_string(), TicketState::PendingReview);
        let ticket = Ticket {
            id,
            opened_at: days_ago(0),
            terms: terms.clone(),
            state,
            steps: vec![],
        };
        self.tickets.insert(0, ticket);
        Ok(terms)
    }

    fn refund(&mut self, request: Request) -> i64 {
        self.open(request).unwrap().refund.unwrap().amount.minor
    }

    fn take(&mut self, action: Action) -> Result<bool, Obstacle> {
        self.tickets[0].take(action, "staff", "", days_ago(0))
    }
}

fn ask(kind: TicketKind, quantity: u32) -> Request {
    let items = vec![RequestedLine {
        line: 1,
        quantity: Some(quantity),
        variant_id: None,
    }];
    Request {
        customer_id: "c".into(),
        kind,
        order_id: Some("o".into()),
        items,
        ..Request::default()
    }
}

fn swap(quantity: u32, variant: u32) -> Request {
    let mut request = ask(TicketKind::Exchange, quantity);
    request.items[0].variant_id = Some(format!("shirt/{variant}"));
    request
}

fn asked(ticket_id: &str) -> Result<Terms, Refusal> {
    Err(Refusal::Ticket(Obstacle::AlreadyAsked {
        ticket_id: ticket_id.into(),
    }))
}

#[test]
fn partial_returns_add_up_and_no_unit_goes_back_twice() {
    let mut desk = Desk::new(2);
    let refunds = [(); 3].map(|()| desk.refund(ask(TicketKind::Return, 1)));
    assert_eq!(refunds, [8333, 8333, 8334]);
    assert_eq!(desk.open(ask(TicketKind::Return, 1)), asked("2"));
    desk.take(Action::Withdraw).unwrap();
    assert_eq!(desk.refund(ask(TicketKind::Return, 1)), 8334);
}

#[test]
fn a_refund_made_elsewhere_counts_once_and_only_for_tickets_that_were_open() {
    let mut desk = Desk::new(2);
    let pay_oldest = |desk: &mut Desk| {
        let mut ticket = desk.tickets.pop().unwrap();
        let refund = ticket.terms.refund.as_mut().unwrap();
        let ledger = Ledger::new(&desk.order, &desk.tickets);
        let owed = ledger.still_owed(refund, &refund.parts[0], desk.order.sale.payments[0].net());
        let part = &mut refund.parts[0];
        part.paid_elsewhere = part.amount.minor - owed;
        desk.tickets.insert(0, ticket);
        owed
    };
    let clear_a_return = |desk: &mut Desk| {
        let refund = desk.refund(ask(TicketKind::Return, 1));
        desk.tickets[0].state = TicketState::GoodsReceived;
        refund
    };
    clear_a_return(&mut desk);
    clear_a_return(&mut desk);
    desk.order.sale.payments[0].refunded_elsewhere += 10_000;
    assert_eq!(
        [(); 2].map(|()| pay_oldest(&mut desk)),
        [0, 2 * 8333 - 10_000]
    );

    // The last shirt is still worth its price, and a later refund elsewhere counts for it alone.
    assert_eq!(clear_a_return(&mut desk), 8334);
    desk.order.sale.payments[0].refunded_elsewhere += 334;
    desk.tickets.rotate_left(1);
    assert_eq!(pay_oldest(&mut desk), 8000);
}

#[test]
fn a_fault_outlasts_the_week_and_refunds_the_delivery_fee() {
    let mut desk = Desk::new(30);
    let refused = desk.open(ask(TicketKind::Return, 3)).unwrap_err();
    assert!(matches!(
        refused,
        Refusal::Ticket(Obstacle::Denied {
            denial: Denial::Expired { days: 7, .. }
        })
    ));
    let faulty = Request {
        reason: Some(Reason::Defect),
        ..ask(TicketKind::Return, 3)
    };
    assert_eq!(desk.refund(faulty), 25_800);
}

#[test]
fn price_protection_is_paid_once_and_taken_off_a_later_return() {
    let mut desk = Desk::new(2);
    desk.prices[0] = 9_000;
    let refused = desk.open(ask(TicketKind::PriceProtection, 3));
    assert!(matches!(
        refused,
        Err(Refusal::Ticket(Obstacle::PriceNotLower { .. }))
    ));
    desk.prices[0] = 7_000;
    assert_eq!(desk.refund(ask(TicketKind::PriceProtection, 3)), 4_000);
    assert_eq!(desk.open(ask(TicketKind::PriceProtection, 3)), asked("0"));
    assert_eq!(desk.refund(ask(TicketKind::Return, 3)), 21_000);
}

#[test]
fn a_surcharge_is_confirmed_to_the_cent() {
    let mut desk = Desk::new(2);
    desk.open(swap(1, 3)).unwrap();
    let due = Err(Obstacle::SurchargeDue { due: yuan(30) });
    assert_eq!(desk.tickets[0].check_collected(0), due);
    assert_eq!(desk.tickets[0].check_collected(2_999), due);
    assert_eq!(desk.tickets[0].check_collected(3_000), Ok(()));
}

#[test]
fn an_installation_needs_the_tag_and_a_near_day_and_is_booked_once() {
    let mut desk = Desk::new(2);
    let today = desk.policy.date(days_ago(0));
    let in_days = |days: i64| Request {
        day: Some(today + jiff::Span::new().days(days)),
        ..ask(TicketKind::Installation, 1)
    };
    let refused = |obstacle| Err(Refusal::Ticket(obstacle));
    assert_eq!(desk.open(in_days(1)), refused(Obstacle::NotInstalled));
    desk.order.sale.lines[0].item.tags = vec!["installation".into()];
    for days in [-1, 0, 31] {
        let wrong_day = Obstacle::WrongDay { days_ahead: 30 };
        assert_eq!(desk.open(in_days(days)), refused(wrong_day));
    }
    desk.open(in_days(30)).unwrap();
    assert_eq!(desk.open(in_days(1)), asked("0"));
    assert_eq!(desk.take(Action::Approve), Ok(true));
    assert_eq!(desk.take(Action::Withdraw), Ok(true));
    assert!(desk.open(in_days(1)).is_ok());
}

#[test]
fn an_exchange_settles_the_difference() {
    let mut desk = Desk::new(2);
    let by_gift_card = |request| Request {
        method_id: Some("gift".into()),
        ..request
    };
    assert_eq!(
        desk.open(swap(1, 1)),
        Err(Refusal::Ticket(Obstacle::SameVariant))
    );
    assert_eq!(
        desk.open(by_gift_card(swap(2, 3))),
        Err(Refusal::BalanceTooLow)
    );
    assert_eq!(
        desk.open(by_gift_card(swap(1, 3))).unwrap().surcharge,
        Some(yuan(30))
    );
    assert_eq!(desk.refund(swap(1, 2)), 2_000);
    desk.policy.once_per_order = true;
    assert_eq!(desk.open(ask(TicketKind::Return, 1)), asked("1"));
}

#[test]
fn a_refund_goes_elsewhere_only_where_the_policy_says() {
    let mut desk = Desk::new(2);
    let to = |id: &str| Request {
        method_id: Some(id.into()),
        ..ask(TicketKind::Return, 1)
    };
    assert_eq!(
        desk.open(to("gift")),
        Err(Refusal::Ticket(Obstacle::WrongMethod))
    );
    desk.policy.refund_to_gift_card = true;
    assert_eq!(
        desk.open(to("card")),
        Err(Refusal::Ticket(Obstacle::WrongMethod))
    );
    assert_eq!(
        desk.open(to("gift")).unwrap().refund.unwrap().parts[0].gift_card(),
        Some("gift")
    );
}

#[test]
fn only_the_owner_can_return_and_only_what_has_arrived() {
    let mut desk = Desk::new(2);
    for kind in [TicketKind::Return, TicketKind::Complaint] {
        let stranger = Request {
            customer_id: "x".into(),
            ..ask(kind, 1)
        };
        assert_eq!(desk.open(stranger), Err(Refusal::NoSuchOrder));
    }
    desk.order = paid_order("o", 0, desk.order.sale.lines.clone());
    let status = OrderStatus::Paid;
    assert_eq!(
        desk.open(ask(TicketKind::Return, 1)),
        Err(Refusal::WrongStatus { status })
    );
}

#[test]
fn money_waits_for_approval_and_the_goods() {
    let mut desk = Desk::new(2);
    desk.refund(ask(TicketKind::Return, 1));
    assert!(desk.take(Action::RecordRefund).is_err());
    assert_eq!(
        [Action::Approve; 2].map(|action| desk.take(action)),
        [Ok(true), Ok(false)]
    );
    assert!(desk.take(Action::RecordRefund).is_err());
    desk.take(Action::ReceiveGoods).unwrap();
    for too_late_or_early in [Action::Withdraw, Action::Reject, Action::Close] {
        assert!(desk.take(too_late_or_early).is_err());
    }
    assert_eq!(
        [Action::RecordRefund, Action::Close].map(|a| desk.take(a)),
        [Ok(true), Ok(true)]
    );
}

#[test]
fn tax_that_a_record_folded_into_the_price_is_no_drop() {
    let mut desk = Desk::new(2);
    desk.order.sale.lines[0].paid = yuan(324);
    desk.order.sale.payments[0].amount = yuan(332);
    let unchanged = Obstacle::PriceNotLower {
        paid: yuan(108),
        price: yuan(108),
    };
    assert_eq!(
        desk.open(ask(TicketKind::PriceProtection, 3)),
        Err(Refusal::Ticket(unchanged))
    );
    desk.prices[0] = 9_000;
    assert_eq!(desk.refund(ask(TicketKind::PriceProtection, 3)), 3_240);
    assert_eq!(
        desk.open(swap(1, 3)).unwrap().surcharge.unwrap().minor,
        3_240
    );
}

#[test]
fn a_refund_made_elsewhere_takes_the_units_that_it_fits_or_else_comes_off_the_next() {
    let mut desk = Desk::new(2);
    desk.order.sale.payments[0].refunded_elsewhere = 8_334;
    let too_many = Err(Refusal::Ticket(Obstacle::TooMany { available: 2 }));
    assert_eq!(desk.open(ask(TicketKind::Return, 3)), too_many);
    assert_eq!(desk.refund(ask(TicketKind::Return, 1)), 8_333);

    let mut desk = Desk::new(2);
    desk.order.sale.payments[0].refunded_elsewhere = 1_000;
    assert_eq!(
        [(); 2].map(|()| desk.refund(ask(TicketKind::Return, 1))),
        [7_333, 8_333]
    );
}
