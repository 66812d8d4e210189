//! What a set of lines costs, with the best coupons and delivery.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use text::Localized;

use crate::{Coupon, Currency, Line, Money, MoneyError, Offer, SalesRules, Tax};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Bill {
    pub lines: Vec<Line>,
    pub subtotal: Money,
    pub discounts: Vec<Discount>,
    /// With its tax.
    pub shipping_fee: Money,
    #[serde(default)]
    pub shipping_tax: Tax,
    /// The minor units of tax within the total.
    #[serde(default)]
    pub tax: i64,
    pub total: Money,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Discount {
    pub code: String,
    pub title: Localized,
    pub amount: Money,
}

/// What spending a little more would earn.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Hint {
    FreeShipping { more: Money },
    Coupon { more: Money, title: Localized },
}

impl Bill {
    /// Tries every allowed combination. The lowest total wins, delivery included, and then the
    /// one that spends fewer coupons. Each line is then taxed at its own rate.
    pub fn best(
        currency: Currency,
        lines: &[Line],
        coupons: &[Coupon],
        rules: &SalesRules,
    ) -> Result<Self, MoneyError> {
        let list = lines
            .iter()
            .map(|line| line.unit_price.times(line.quantity));
        let list = list.collect::<Result<Vec<_>, _>>()?;
        let subtotal = Money::sum(currency, list.iter().copied())?;
        let choices = |fixed| {
            let of_kind = coupons
                .iter()
                .filter(move |coupon| coupon.is_fixed() == fixed);
            of_kind.map(Some).chain([None])
        };
        let mut best = (
            list.clone(),
            Vec::new(),
            subtotal.plus(rules.shipping_for(subtotal))?,
        );
        for pair in choices(false).flat_map(|first| choices(true).map(move |then| [first, then])) {
            let mut costs = list.clone();
            let mut taken = Vec::new();
            for coupon in pair.into_iter().flatten() {
                taken.push((coupon, take_off(coupon, currency, lines, &mut costs)?));
            }
            let goods = Money::sum(currency, costs.iter().copied())?;
            let total = goods.plus(rules.shipping_for(goods))?;
            if (total.minor, taken.len()) < (best.2.minor, best.1.len()) {
                best = (costs, taken, total);
            }
        }
        let (costs, taken, _) = best;
        let goods = Money::sum(currency, costs.iter().copied())?;
        let discount = |(coupon, amount): (&Coupon, Money)| Discount {
            code: coupon.code.clone(),
            title: coupon.title.clone(),
            amount,
        };
        let (shipping_fee, shipping_tax) = match lines {
            [] => (goods, Tax::default()),
            _ => rules.tax_on_delivery().charge(rules.shipping_for(goods))?,
        };
        let taxed = |(line, cost): (&Line, Money)| {
            let (paid, tax) = line.tax.charge(cost)?;
            Ok(Line {
                paid,
                tax,
                ..line.clone()
            })
        };
        let lines = lines.iter().zip(costs).map(taxed);
        let lines = lines.collect::<Result<Vec<_>, MoneyError>>()?;
        Ok(Self {
            total: Money::sum(currency, lines.iter().map(|line| line.paid))?.plus(shipping_fee)?,
            tax: lines.iter().map(|line| line.tax.minor).sum::<i64>() + shipping_tax.minor,
            lines,
            subtotal,
            discounts: taken.into_iter().map(discount).collect(),
            shipping_fee,
            shipping_tax,
        })
    }

    /// The minor units that each coupon takes off.
    pub fn discounts_by_code(&self) -> BTreeMap<String, i64> {
        let discounts = self.discounts.iter();
        discounts
            .map(|it| (it.code.clone(), it.amount.minor))
            .collect()
    }

    pub fn coupon_codes(&self) -> Vec<String> {
        self.discounts
            .iter()
            .map(|discount| discount.code.clone())
            .collect()
    }

    /// Free delivery, or else the nearest threshold that would save more than the coupon it
    /// replaces, when it is at most a quarter more away.
    pub fn hint(&self, coupons: &[Coupon], rules: &SalesRules) -> Option<Hint> {
        let money = |minor| Money::new(minor, self.total.currency);
        if let Some(from) = rules
            .free_shipping_from
            .filter(|_| self.shipping_fee.is_positive())
        {
            let goods = self
                .lines
                .iter()
                .map(|line| line.price().minor)
                .sum::<i64>();
            return Some(Hint::FreeShipping {
                more: money(i64::from(from) - goods),
            });
        }
        let saved = self
            .discounts
            .iter()
            .map(|discount| discount.amount.minor)
            .max()
            .unwrap_or(0);
        let within_reach = coupons.iter().filter_map(|coupon| {
            let Offer::Threshold { from, off } = coupon.offer else {
                return None;
            };
            let covered = self.lines.iter().filter(|line| coupon.covers(&line.item));
            let cost: i64 = covered
                .map(|l| l.unit_price.minor * i64::from(l.quantity))
                .sum();
            let more = i64::from(from) - cost;
            (more > 0 && more <= cost / 4 && i64::from(off) > saved).then_some((more, coupon))
        });
        let (more, coupon) = within_reach.min_by_key(|(more, _)| *more)?;
        Some(Hint::Coupon {
            more: money(more),
            title: coupon.title.clone(),
        })
    }
}

/// Shares the coupon's discount over the lines that it covers, and returns it.
fn take_off(
    coupon: &Coupon,
    currency: Currency,
    lines: &[Line],
    costs: &mut [Money],
) -> Result<Money, MoneyError> {
    let weight = |(line, cost): (&Line, &Money)| {
        if coupon.covers(&line.item) {
            cost.minor.unsigned_abs()
        } else {
            0
        }
    };
    let weights: Vec<u64> = lines.iter().zip(costs.iter()).map(weight).collect();
    let discount = coupon.discount(Money::new(weights.iter().sum::<u64>() as i64, currency));
    for (cost, share) in costs.iter_mut().zip(discount.share(&weights)) {
        *cost = cost.minus(share)?;
    }
    Ok(discount)
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;
    use crate::{Item, SalesFile};

    const SALES: &str = "
        rules = { shipping_fee = 1000, free_shipping_from = 9900 }
        coupons = [
          { code = 'TEN', title.en = 'a', offer = { kind = 'fixed', off = 1000 } },
          { code = 'OVER300', title.en = 'b', offer = { kind = 'threshold', from = 30000, off = 3000 } },
          { code = 'FIVE', title.en = 'c', offer = { kind = 'percentage', percent = 5, at_most = 5000 } },
          { code = 'HALF', title.en = 'd', only = ['p1'], offer = { kind = 'percentage', percent = 50 } },
        ]";

    fn yuan(minor: i64) -> Money {
        Money::new(minor, Currency::CNY)
    }

    fn bill(items: &[(i64, u32)]) -> (Bill, Option<Hint>) {
        let SalesFile { rules, coupons } = SalesFile::parse(SALES).unwrap();
        let line = |(number, &(price, quantity)): (u32, &(i64, u32))| Line {
            number,
            item: Item {
                product_id: format!("p{number}"),
                ..Item::default()
            },
            quantity,
            unit_price: yuan(price),
            paid: yuan(0),
            tax: Tax::default(),
        };
        let lines: Vec<Line> = (0..).zip(items).map(line).collect();
        let bill = Bill::best(Currency::CNY, &lines, &coupons, &rules).unwrap();
        let hint = bill.hint(&coupons, &rules);
        (bill, hint)
    }

    #[test]
    fn picks_the_best_allowed_pair() {
        assert_eq!(bill(&[(39_900, 1)]).0.coupon_codes(), ["OVER300", "TEN"]);
        assert_eq!(bill(&[(200_000, 1)]).0.total, yuan(194_000));
        let (mixed, _) = bill(&[(10_000, 1), (20_000, 1)]);
        assert_eq!(mixed.coupon_codes(), ["HALF", "TEN"]);
        assert_eq!(mixed.lines[1].paid, yuan(9_500));
        assert_eq!(bill(&[]).0.total, yuan(0));
    }

    #[test]
    fn keeps_a_coupon_that_would_only_cost_free_delivery() {
        let (bill, _) = bill(&[(10_500, 1)]);
        assert_eq!(bill.coupon_codes(), ["FIVE"]);
        assert_eq!(bill.total, yuan(9_975));
    }

    #[test]
    fn hints_at_what_is_within_reach() {
        assert_eq!(
            bill(&[(6_000, 1)]).1,
            Some(Hint::FreeShipping { more: yuan(5_200) })
        );
        assert!(
            matches!(bill(&[(28_000, 1)]).1, Some(Hint::Coupon { more, .. }) if more == yuan(2_000))
        );
        assert_eq!(bill(&[(15_000, 1)]).1, None);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(2), ..Default::default() })]

        #[test]
        fn lines_add_up_to_the_total(items in prop::collection::vec((0..50_000_i64, 1..5_u32), 1..6)) {
            let (bill, _) = bill(&items);
            let paid = bill.lines.iter().map(|line| line.paid.minor);
            prop_assert!(paid.clone().all(|paid| paid >= 0));
            prop_assert_eq!(paid.sum::<i64>() + bill.shipping_fee.minor, bill.total.minor);
            let off: i64 = bill.discounts.iter().map(|discount| discount.amount.minor).sum();
            prop_assert_eq!(bill.subtotal.minor - off + bill.shipping_fee.minor, bill.total.minor);
        }
    }
}
