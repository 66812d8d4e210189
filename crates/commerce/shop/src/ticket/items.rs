//! The terms of a ticket about items: which units, under which right, and for how much.

use super::{
    Case, Ledger, Obstacle, Replacement, Request, RequestedLine, Terms, TicketKind, TicketLine,
    ledger::already_asked,
};
use crate::{
    Item, Line, Money, Order, PayWith, PaymentKind, PaymentMethod, Product, Refusal, ShopError,
    ShopResult,
    policy::{Denial, Grant, Purchase, Reason, Right},
};

impl<'a> Case<'a> {
    pub(super) fn for_items(&self, ledger: &Ledger<'_>, mut terms: Terms) -> ShopResult<Terms> {
        let (order, request) = (ledger.order, &terms.request);
        let takes_back = |kind| matches!(kind, TicketKind::Return | TicketKind::Exchange);
        if self.policy.once_per_order
            && takes_back(request.kind)
            && let Some(earlier) = ledger.standing().find(|ticket| takes_back(ticket.kind()))
        {
            return Err(already_asked(earlier));
        }
        if request.items.is_empty() {
            return Err(ShopError::invalid("the request names no item"));
        }
        for wanted in &request.items {
            let line = order.line(wanted.line).ok_or(Refusal::NoSuchLine)?;
            let listed = terms
                .lines
                .iter()
                .filter(|listed| listed.line == line.number);
            let listed: u32 = listed.map(|listed| listed.quantity).sum();
            if listed > 0 && request.kind != TicketKind::Exchange {
                return Err(ShopError::invalid("the request names a line twice"));
            }
            let available = ledger.available(line, request.kind)?.saturating_sub(listed);
            let quantity = wanted.quantity.unwrap_or(available);
            if !(1..=available).contains(&quantity) {
                return Err(Obstacle::TooMany { available }.into());
            }
            let grant = self
                .grant(order, line, request)
                .map_err(|denial| Obstacle::Denied { denial })?;
            terms.grant.get_or_insert(grant);
            let mut held = TicketLine::new(line, quantity);
            match request.kind {
                TicketKind::PriceProtection => {
                    held.credit = self.price_drop(ledger, line, quantity)?
                }
                TicketKind::Exchange => self.replace(ledger, line, wanted, request, &mut held)?,
                _ => {}
            }
            terms.lines.push(held);
        }
        self.settle(ledger, terms)
    }

    fn grant(&self, order: &Order, line: &Line, request: &Request) -> Result<Grant, Denial> {
        let (policy, purchase) = (self.policy, &Purchase::of(order, line));
        let taking_back =
            |right| policy.check_taking_back(right, request.reason, purchase, self.now);
        match request.kind {
            TicketKind::Return => taking_back(Right::Defect),
            TicketKind::Exchange => taking_back(Right::DefectExchange),
            TicketKind::Repair => policy.check(Right::Warranty, purchase, self.now),
            TicketKind::PriceProtection => policy.check(Right::PriceProtection, purchase, self.now),
            _ => policy.check(Right::Defect, purchase, self.now),
        }
    }

    fn product(&self, line: &Line) -> Result<&'a Product, Refusal> {
        let found = self
            .products
            .iter()
            .find(|product| product.id == line.item.product_id);
        found.ok_or(Refusal::NoSuchProduct)
    }

    fn price_drop(&self, ledger: &Ledger<'_>, line: &Line, quantity: u32) -> ShopResult<Money> {
        let variant = self.product(line)?.variant(&line.item.variant_id);
        let price = Money::new(
            variant.ok_or(Refusal::NoSuchProduct)?.price,
            line.paid.currency,
        );
        let today = line.with_tax(price.times(quantity)?)?;
        let drop = ledger.worth(line, quantity).minus(today)?;
        // Rounding the tax of some units can leave a cent where the price has not moved.
        let has_dropped = price.times(line.quantity)?.minor < line.price().minor;
        if has_dropped && drop.is_positive() {
            return Ok(drop);
        }
        Err(
            match ledger
                .entries(line)
                .find(|(t, _)| t.kind() == TicketKind::PriceProtection)
            {
                Some((earlier, _)) => already_asked(earlier),
                None => Obstacle::PriceNotLower {
                    paid: ledger.worth(line, 1),
                    price: line.with_tax(price)?,
                }
                .into(),
            },
        )
    }

    fn replace(
        &self,
        ledger: &Ledger<'_>,
        line: &Line,
        wanted: &RequestedLine,
        request: &Request,
        held: &mut TicketLine,
    ) -> ShopResult<()> {
        let product = self.product(line)?;
        let variant_id = wanted.variant_id.as_ref().unwrap_or(&line.item.variant_id);
        let variant = product.variant(variant_id).ok_or(Refusal::NoSuchProduct)?;
        let same = variant.id == line.item.variant_id;
        if same && !request.reason.is_some_and(Reason::is_sellers_fault) {
            return Err(Obstacle::SameVariant.into());
        }
        variant.check_stock(held.quantity)?;
        let unit_price = Money::new(variant.price, line.paid.currency);
        // Another size at the same list price is an even swap, however prices have moved since.
        if product
            .variant(&line.item.variant_id)
            .is_none_or(|old| old.price != variant.price)
        {
            // A difference that an earlier exchange refunded is not refunded again.
            let earlier = ledger
                .entries(line)
                .filter_map(|(_, held)| held.replacement.as_ref());
            let was = earlier
                .map(|earlier| earlier.unit_price.minor)
                .fold(line.unit_price.minor, i64::min);
            let credit = Money::new(was, unit_price.currency)
                .minus(unit_price)?
                .times(held.quantity)?;
            let worth = ledger.worth(line, held.quantity);
            held.credit.minor = line.with_tax(credit)?.minor.min(worth.minor);
        }
        held.replacement = Some(Replacement {
            item: Item::new(product, variant),
            unit_price,
        });
        Ok(())
    }

    /// Adds the lines up to a refund or a surcharge.
    fn settle(&self, ledger: &Ledger<'_>, mut terms: Terms) -> ShopResult<Terms> {
        let sale = &ledger.order.sale;
        let credit: i64 = terms.lines.iter().map(|line| line.credit.minor).sum();
        let method = self.chosen_method(ledger.order, &terms.request)?;
        if credit > 0 || terms.buys_back() {
            let (nothing, to) = (ledger.draw(0, &[], None), method.map(PayWith::from));
            let refund = ledger.price(&mut terms, &nothing, 0, to.as_ref());
            let is_covered = !refund.amount.is_positive() && refund.deducted > 0;
            if is_covered && terms.request.kind != TicketKind::Exchange {
                return Err(ledger.already_refunded().into());
            }
            terms.refund = Some(refund).filter(|it| it.amount.is_positive() || is_covered);
        } else if method
            .and_then(|method| method.balance)
            .is_some_and(|has| has.minor < -credit)
        {
            return Err(Refusal::BalanceTooLow.into());
        } else if credit < 0 {
            terms.surcharge = Some(Money::new(-credit, sale.total.currency));
        }
        Ok(terms)
    }

    fn chosen_method(
        &self,
        order: &Order,
        request: &Request,
    ) -> ShopResult<Option<&'a PaymentMethod>> {
        let Some(id) = &request.method_id else {
            return Ok(None);
        };
        let method = self.methods.iter().find(|method| method.id == *id);
        let method = method.ok_or(Refusal::NoSuchPaymentMethod)?;
        let allowed = request.kind == TicketKind::Exchange
            || order
                .sale
                .payments
                .iter()
                .any(|payment| payment.method_id.as_ref() == Some(id))
            || method.kind == PaymentKind::GiftCard && self.policy.refund_to_gift_card;
        if allowed {
            Ok(Some(method))
        } else {
            Err(Obstacle::WrongMethod.into())
        }
    }
}
