//! Whatever happens to an order, and in whatever sequence, its money adds up.

use proptest::{prelude::*, test_runner::RngSeed};

use super::*;
use crate::{
    Bill, Currency, Order, Product, SalesFile, Variant,
    fixtures::{days_ago, delivered_order, line},
};

const COUPONS: &str = "coupons = [
    { code = 'TEN', title.en = 'a', offer = { kind = 'fixed', off = 1000 } },
    { code = 'SEVEN', title.en = 'b', only = ['p0'], offer = { kind = 'percentage', percent = 7 } },
]";
const TAXES: [&str; 3] = [
    "",
    "tax = { percent = 8.25, included = false, on_delivery = true }",
    "tax = { percent = 20, included = true }",
];
/// A refund made elsewhere may be rounded another way, and the units that it leaves then are too.
const CENTS: i64 = 4;

#[derive(Clone, Debug)]
enum Event {
    Return {
        units: u32,
    },
    /// The price falls by this many percent, and the shopper claims the drop.
    Claim {
        percent: i64,
    },
    Decide(Action),
    Withdraw,
    /// The merchant refunds a unit in their own system.
    UnitRefunded,
    /// The merchant refunds these minor units there, for nothing in particular.
    Goodwill(i64),
}

fn event() -> impl Strategy<Value = Event> {
    let actions = vec![
        Action::Approve,
        Action::ReceiveGoods,
        Action::Approve,
        Action::Reject,
    ];
    prop_oneof![
        4 => (1..3u32).prop_map(|units| Event::Return { units }),
        3 => (0..30i64).prop_map(|percent| Event::Claim { percent }),
        8 => prop::sample::select(actions).prop_map(Event::Decide),
        1 => Just(Event::Withdraw),
        1 => Just(Event::UnitRefunded),
        1 => (100..900i64).prop_map(Event::Goodwill),
    ]
}

struct Shop {
    policy: Policy,
    order: Order,
    products: Vec<Product>,
    tickets: Vec<Ticket>,
}

impl Shop {
    fn sell(goods: &[(i64, u32)], coupons: usize, tax: &str) -> Self {
        let file = format!("{COUPONS}\n[rules]\nshipping_fee = 799\n{tax}");
        let SalesFile {
            rules,
            coupons: all,
        } = SalesFile::parse(&file).unwrap();
        let (mut lines, mut products) = (Vec::new(), Vec::new());
        for (at, &(price, quantity)) in goods.iter().enumerate() {
            let item = line("", &format!("p{at}"), &[]).item;
            products.push(Product {
                id: item.product_id.clone(),
                variants: vec![Variant {
                    id: item.variant_id.clone(),
                    price,
                    ..Variant::default()
                }],
                ..Product::default()
            });
            lines.push(Line {
                tax: rules.tax_on(&item),
                ..Line::new(0, item, quantity, Money::new(price, Currency::CNY)).unwrap()
            });
        }
        let bill = Bill::best(Currency::CNY, &lines, &all[..coupons], &rules).unwrap();
        let mut order = delivered_order("o", 1, bill.lines);
        let sale = &mut order.sale;
        (sale.shipping_fee, sale.shipping_tax) = (bill.shipping_fee, bill.shipping_tax);
        (sale.total, sale.payments[0].amount) = (bill.total, bill.total);
        let policy = Policy::load("demo").unwrap();
        Self {
            policy,
            order,
            products,
            tickets: Vec::new(),
        }
    }

    fn ask(&mut self, kind: TicketKind, line: u32, quantity: Option<u32>) -> bool {
        let request = Request {
            customer_id: "c".into(),
            kind,
            order_id: Some("o".into()),
            items: vec![RequestedLine {
                line,
                quantity,
                variant_id: None,
            }],
            reason: Some(Reason::Defect),
            ..Request::default()
        };
        let case = Case {
            policy: &self.policy,
            order: Some(&self.order),
            tickets: &self.tickets,
            products: &self.products,
            methods: &[],
            now: days_ago(0),
        };
        let ticket = case.quote(&request).map(|terms| Ticket {
            id: format!("{:03}", self.tickets.len()),
            opened_at: days_ago(0),
            terms,
            state: TicketState::PendingReview,
            steps: Vec::new(),
        });
        ticket.map(|ticket| self.tickets.push(ticket)).is_ok()
    }

    /// As the workbench does it: with the amount on the page.
    fn decide(&mut self, at: usize, action: Action) {
        let mut ticket = self.tickets[at].clone();
        if ticket.allows(action) {
            let seen = ticket.terms_now(&self.order, &self.tickets).payout();
            let decision = Decision {
                refund_minor_units: Some(seen.map_or(0, |seen| seen.minor)),
                ..Decision::new(action, "mei", "checked")
            };
            ticket
                .decide(decision, Some(&self.order), &self.tickets, days_ago(0))
                .unwrap();
            self.tickets[at] = ticket;
        }
    }

    fn happen(&mut self, event: &Event, pick: usize) {
        let at = pick % self.products.len();
        let line = self.order.sale.lines[at].clone();
        let waiting = (0..self.tickets.len()).filter(|&at| self.tickets[at].is_waiting());
        match (event, waiting.cycle().nth(pick)) {
            (Event::Return { units }, _) => {
                self.ask(TicketKind::Return, line.number, Some(*units));
            }
            (Event::Claim { percent }, _) => {
                let price = &mut self.products[at].variants[0].price;
                *price -= *price * percent / 100;
                let is_unchanged = *price == line.unit_price.minor;
                assert!(
                    !(self.ask(TicketKind::PriceProtection, line.number, None) && is_unchanged)
                );
            }
            (Event::Decide(action), Some(at)) => self.decide(at, *action),
            (Event::Withdraw, Some(at)) => {
                self.tickets[at]
                    .take(Action::Withdraw, Step::SHOPPER, "", days_ago(0))
                    .unwrap();
            }
            (Event::UnitRefunded, _) => {
                self.refund_elsewhere(line.paid.minor / i64::from(line.quantity))
            }
            (Event::Goodwill(minor), _) => self.refund_elsewhere(*minor),
            (_, None) => {}
        }
    }

    fn refund_elsewhere(&mut self, minor: i64) {
        self.order.sale.payments[0].refunded_elsewhere += minor.min(self.held());
    }

    fn cleared(&self) -> impl Iterator<Item = &Terms> {
        let cleared = self.tickets.iter().filter(|it| it.state.is_final());
        cleared.map(|it| &it.terms)
    }

    /// What was paid, less what was refunded.
    fn held(&self) -> i64 {
        let ours: i64 = self
            .cleared()
            .filter_map(Terms::payout)
            .map(|it| it.minor)
            .sum();
        self.order.sale.payments[0].net() - ours
    }

    /// What the kept goods and their delivery cost, less the price protection on them. It goes by the
    /// sequence in which staff cleared the tickets, and knows nothing of the ledger.
    fn cost_of_what_is_kept(&self, cleared: &[Terms]) -> f64 {
        let sale = &self.order.sale;
        let (mut cost, mut units) = (0.0, 0);
        for line in &sale.lines {
            let (mut kept, mut each) = (
                line.quantity,
                line.paid.minor as f64 / f64::from(line.quantity),
            );
            for terms in cleared.iter().filter(|it| it.lines[0].line == line.number) {
                match terms.request.kind {
                    TicketKind::Return => kept -= terms.lines[0].quantity,
                    _ => each -= terms.lines[0].credit.minor as f64 / f64::from(kept.max(1)),
                }
            }
            cost += each * f64::from(kept);
            units += kept;
        }
        cost + if units > 0 {
            sale.shipping_fee.minor as f64
        } else {
            0.0
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(14), ..ProptestConfig::with_cases(1500) })]

    #[test]
    fn what_the_shop_holds_is_the_cost_of_what_was_kept_less_what_staff_granted(
        goods in prop::collection::vec((2_000..40_000i64, 1..4u32), 1..4),
        coupons in 0..3usize,
        tax in prop::sample::select(&TAXES[..]),
        events in prop::collection::vec((event(), 0..6usize), 1..30),
    ) {
        let mut shop = Shop::sell(&goods, coupons, tax);
        let mut cleared: Vec<Terms> = Vec::new();
        let mut seen = Vec::new();
        for (event, pick) in &events {
            shop.happen(event, *pick);
            for ticket in shop.tickets.iter().filter(|it| it.state.is_final()) {
                if !seen.contains(&ticket.id) {
                    seen.push(ticket.id.clone());
                    cleared.push(ticket.terms.clone());
                }
            }
            let (held, cost) = (shop.held(), shop.cost_of_what_is_kept(&cleared).round() as i64);
            // What was refunded elsewhere is goodwill until a ticket counts it.
            let refunds = || cleared.iter().flat_map(|terms| &terms.refund);
            let goodwill = shop.order.sale.refunded_elsewhere().minor - refunds().map(|it| it.deducted).sum::<i64>();
            prop_assert!(held >= 0 && goodwill >= 0);
            if shop.order.sale.refunded_elsewhere().minor == 0 {
                prop_assert!((held - cost).abs() <= 2, "{held} is held for goods that cost {cost}");
            } else {
                // Its record names no unit, so nobody can say whether a returned one had had a price claim,
                // or whether the order is complete but for it.
                let is_on = |kind, line| move |it: &&Terms| it.request.kind == kind && it.lines[0].line == line;
                let returned = (1..=3).filter(|line| cleared.iter().any(|it| is_on(TicketKind::Return, *line)(&it)));
                let claims = returned.flat_map(|line| cleared.iter().filter(is_on(TicketKind::PriceProtection, line)));
                let doubt = CENTS + claims.map(|it| it.lines[0].credit.minor).sum::<i64>();
                let fee = if goodwill >= 1_000 { shop.order.sale.shipping_fee.minor } else { 0 };
                prop_assert!(held <= (cost - goodwill).max(0) + doubt, "the shopper is owed money");
                prop_assert!(held >= cost - goodwill - fee - doubt, "too much was paid");
            }
            prop_assert!(refunds().all(|it| (0..=it.amount.minor).contains(&it.tax)));
        }

        // Once all that can go back has, the shop holds nothing, to the cent.
        let had_no_other_refund = shop.order.sale.refunded_elsewhere().minor == 0;
        for line in 1..=goods.len() as u32 {
            shop.ask(TicketKind::Return, line, None);
        }
        for at in (0..shop.tickets.len()).rev() {
            shop.decide(at, Action::Approve);
            shop.decide(at, Action::ReceiveGoods);
        }
        prop_assert!(shop.held() >= 0);
        if had_no_other_refund {
            prop_assert_eq!(shop.held(), 0);
            let refunds = shop.cleared().flat_map(|terms| &terms.refund);
            let tax: i64 = refunds.map(|it| it.tax).sum();
            prop_assert!((tax - shop.order.sale.tax().minor).abs() <= shop.tickets.len() as i64);
        }
    }
}
