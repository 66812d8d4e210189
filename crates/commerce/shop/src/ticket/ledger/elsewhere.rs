//! What a refund made in the merchant's own system was for. Its record is only an amount.
//!
//! An amount that just one choice of units adds up to was for those units. Any other counts against
//! the next refund that it may have been for, so that nothing is paid twice.

use super::Ledger;
use crate::{
    Line,
    ticket::{Refund, TicketLine},
};

/// Another system may round a line's share of tax and discounts the other way.
const LEEWAY: i64 = 2;
/// In a larger order some choice of units fits any amount.
const MAX_CHOICES: u64 = 4096;

#[derive(Clone, Debug, Default)]
pub(in crate::ticket) struct Elsewhere {
    /// Each choice that adds up to the amount.
    fits: Vec<Choice>,
    minor: i64,
}

#[derive(Clone, Debug, Default)]
struct Choice {
    /// Line numbers, with their units.
    units: Vec<(u32, u32)>,
    delivery: bool,
    minor: i64,
}

impl Ledger<'_> {
    /// The minor units refunded elsewhere that no ticket has counted.
    pub(in crate::ticket) fn uncounted(&self) -> i64 {
        let refunds = self.standing().flat_map(|ticket| &ticket.terms.refund);
        let counted: i64 = refunds.map(Refund::counted).sum();
        (self.order.sale.refunded_elsewhere().minor - counted).max(0)
    }

    /// The minor units refunded elsewhere that pay for a waiting ticket: those since `elsewhere_was`,
    /// unless they were plainly for other goods, and those for units that it `buys_back`.
    /// The ledger is left with the rest.
    pub(in crate::ticket) fn set_aside_for(
        &mut self,
        lines: &[TicketLine],
        elsewhere_was: i64,
        buys_back: bool,
    ) -> i64 {
        let uncounted = self.uncounted();
        let since =
            (self.order.sale.refunded_elsewhere().minor - elsewhere_was).clamp(0, uncounted);
        let is_its_own = [since, uncounted]
            .iter()
            .all(|minor| self.explain(*minor).may_concern(lines));
        let mut own = if is_its_own { since } else { 0 };
        loop {
            self.elsewhere = self.explain(uncounted - own);
            let twice = lines.iter().filter(|_| buys_back).filter_map(|held| {
                let line = self.order.line(held.line)?;
                let units = held.quantity.saturating_sub(self.kept(line));
                Some(cost(line, units.min(self.elsewhere.units(line))))
            });
            match twice.sum::<i64>().min(uncounted - own) {
                0 => return own,
                more => own += more,
            }
        }
    }

    pub(in crate::ticket) fn explain(&self, minor: i64) -> Elsewhere {
        let sale = &self.order.sale;
        let mut counts = sale
            .lines
            .iter()
            .map(|line| u64::from(self.not_bought_back(line)) + 1);
        let is_small = |count: u64, more| Some(count * more).filter(|count| *count <= MAX_CHOICES);
        if minor == 0 || counts.try_fold(1, is_small).is_none() {
            return Elsewhere {
                fits: Vec::new(),
                minor,
            };
        }
        let mut fits = vec![Choice::default()];
        if sale.shipping_fee.is_positive() {
            fits.push(Choice {
                units: Vec::new(),
                delivery: true,
                minor: sale.shipping_fee.minor,
            });
        }
        for line in sale.lines.iter().filter(|line| line.paid.is_positive()) {
            let without = fits.clone();
            for units in 1..=self.not_bought_back(line) {
                fits.extend(without.iter().cloned().map(|mut choice| {
                    choice.units.push((line.number, units));
                    choice.minor += cost(line, units);
                    choice
                }));
            }
        }
        fits.retain(|choice| choice.minor > 0 && (choice.minor - minor).abs() <= LEEWAY);
        Elsewhere { fits, minor }
    }
}

impl Elsewhere {
    fn certain(&self) -> Option<&Choice> {
        self.fits.first().filter(|_| self.fits.len() == 1)
    }

    fn units(&self, line: &Line) -> u32 {
        let mut units = self.certain().into_iter().flat_map(|choice| &choice.units);
        units
            .find(|(number, _)| *number == line.number)
            .map_or(0, |(_, units)| *units)
    }

    /// `units` of the line, less those that it was certainly for.
    pub fn without(&self, line: &Line, units: u32) -> u32 {
        units.saturating_sub(self.units(line))
    }

    pub fn paid_for(&self, line: &Line) -> i64 {
        cost(line, self.units(line))
    }

    pub fn paid_for_delivery(&self) -> bool {
        self.certain().is_some_and(|choice| choice.delivery)
    }

    /// Whether it may have been for these lines. A ticket with none is about the whole order.
    fn may_concern(&self, lines: &[TicketLine]) -> bool {
        let mut named = self.fits.iter().flat_map(|choice| &choice.units);
        self.fits.is_empty()
            || lines.is_empty()
            || named.any(|(number, _)| lines.iter().any(|held| held.line == *number))
    }

    /// The minor units to take off a refund for these lines.
    pub fn against(&self, lines: &[TicketLine]) -> i64 {
        if self.certain().is_none() && self.may_concern(lines) {
            self.minor
        } else {
            0
        }
    }
}

fn cost(line: &Line, units: u32) -> i64 {
    line.paid.fraction(units.into(), line.quantity.into()).minor
}
