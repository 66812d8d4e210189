//! Whether a purchase still has a right.

use jiff::{Span, Timestamp, civil::Date};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Denial, Payer, Policy, Right, Start, Window};
use crate::{Line, Order, OrderStatus};

/// Why the shopper does not want an item.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    Defect,
    Damaged,
    WrongItem,
    Missing,
    NotAsDescribed,
    Size,
    ChangedMind,
}

impl Reason {
    pub fn is_sellers_fault(self) -> bool {
        !matches!(self, Self::Size | Self::ChangedMind)
    }
}

/// What the rules need to know of one line of an order.
#[derive(Clone, Copy, Debug)]
pub struct Purchase<'a> {
    pub tags: &'a [String],
    pub paid_at: Timestamp,
    pub delivered_at: Option<Timestamp>,
    /// When the order's last parcel arrived, once it has.
    pub all_delivered_at: Option<Timestamp>,
}

impl<'a> Purchase<'a> {
    pub fn of(order: &Order, line: &'a Line) -> Self {
        let carrying = order
            .parcels
            .iter()
            .filter(|parcel| parcel.holds(line.number) > 0);
        let last_arrival = order
            .parcels
            .iter()
            .filter_map(|parcel| parcel.delivered_at)
            .max();
        Self {
            tags: &line.item.tags,
            paid_at: order.paid_at(),
            delivered_at: carrying.filter_map(|parcel| parcel.delivered_at).max(),
            all_delivered_at: last_arrival.filter(|_| order.status() == OrderStatus::Delivered),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Grant {
    pub right: Right,
    pub days: Option<u16>,
    #[schemars(with = "Option<String>")]
    pub last_day: Option<Date>,
    pub freight: Payer,
    pub refunds_delivery_fee: bool,
}

impl Policy {
    pub fn check(
        &self,
        right: Right,
        purchase: &Purchase<'_>,
        now: Timestamp,
    ) -> Result<Grant, Denial> {
        let window = self.window(right).ok_or(Denial::NotOffered { right })?;
        let has_tag = |tag: &str| {
            purchase
                .tags
                .iter()
                .any(|own| own.eq_ignore_ascii_case(tag))
        };
        if let Some(tag) = window.excluded_tags.iter().find(|tag| has_tag(tag)) {
            return Err(Denial::Excluded {
                right,
                tag: tag.clone(),
            });
        }
        let by_tag = window.days_by_tag.iter().filter(|(tag, _)| has_tag(tag));
        let days = by_tag.map(|(_, days)| *days).max().or(window.days);
        let start = match window.from {
            Start::Delivery => purchase.delivered_at,
            Start::LastDelivery => purchase.all_delivered_at,
            Start::Payment => Some(purchase.paid_at),
        };
        let last_day = start.zip(days).map(|(start, days)| {
            self.rest_days
                .roll_forward(self.date(start).saturating_add(Span::new().days(days)))
        });
        if let (Some(days), Some(last_day)) = (days, last_day)
            && self.date(now) > last_day
        {
            return Err(Denial::Expired {
                right,
                days,
                last_day,
            });
        }
        let refunds_delivery_fee = window.refunds_delivery_fee || right == Right::Defect;
        Ok(Grant {
            right,
            days,
            last_day,
            freight: window.freight,
            refunds_delivery_fee,
        })
    }

    /// Checks a return or an exchange: under `for_a_fault` if the reason is one, and otherwise,
    /// or when that right has ended first, as one that needs no reason.
    pub fn check_taking_back(
        &self,
        for_a_fault: Right,
        reason: Option<Reason>,
        purchase: &Purchase<'_>,
        now: Timestamp,
    ) -> Result<Grant, Denial> {
        let without_reason = self.check(Right::NoReason, purchase, now);
        if !reason.is_some_and(Reason::is_sellers_fault) {
            return without_reason;
        }
        self.check(for_a_fault, purchase, now)
            .or_else(|denial| without_reason.or(Err(denial)))
    }

    fn window(&self, right: Right) -> Option<&Window> {
        match right {
            Right::NoReason => self.no_reason.as_ref(),
            Right::Defect => self.defect.as_ref(),
            Right::DefectExchange => self.defect_exchange.as_ref().or(self.defect.as_ref()),
            Right::Warranty => self.warranty.as_ref(),
            Right::PriceProtection => self.price_protection.as_ref(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(instant: &str) -> Timestamp {
        instant.parse().unwrap()
    }

    fn delivered(instant: &str) -> Purchase<'static> {
        let when = at(instant);
        Purchase {
            tags: &[],
            paid_at: when,
            delivered_at: Some(when),
            all_delivered_at: Some(when),
        }
    }

    fn returning(policy: &Policy, reason: Option<Reason>, item: &Purchase, now: &str) -> bool {
        policy
            .check_taking_back(Right::Defect, reason, item, at(now))
            .is_ok()
    }

    #[test]
    fn day_seven_ends_at_midnight_in_shanghai() {
        let policy = Policy::load("demo").unwrap();
        // Still Monday in UTC, but Tuesday in the shop.
        let item = delivered("2026-03-03T07:30+08:00");
        assert!(returning(&policy, None, &item, "2026-03-10T23:59:59+08:00"));
        assert!(!returning(
            &policy,
            None,
            &item,
            "2026-03-11T00:00:00+08:00"
        ));
    }

    #[test]
    fn a_last_day_of_rest_rolls_forward() {
        let source = include_str!("../../policies/china.toml")
            .replace(
                "holidays = []",
                r#"holidays = ["2026-10-01", "2026-10-02"]"#,
            )
            .replace("working_days = []", r#"working_days = ["2026-10-04"]"#);
        let policy = Policy::parse(&source).unwrap();
        let item = delivered("2026-09-24T12:00+08:00");
        assert!(returning(&policy, None, &item, "2026-10-04T23:00+08:00"));
        assert!(!returning(&policy, None, &item, "2026-10-05T01:00+08:00"));
    }

    #[test]
    fn a_defect_has_its_own_window_freight_and_no_exclusions() {
        let policy = Policy::load("demo").unwrap();
        let tags = ["Hygiene".to_owned()];
        let item = Purchase {
            tags: &tags,
            ..delivered("2026-03-03T12:00+08:00")
        };
        assert!(!returning(
            &policy,
            Some(Reason::Size),
            &item,
            "2026-03-04T12:00+08:00"
        ));
        let now = at("2026-04-17T12:00+08:00");
        let grant = policy.check_taking_back(Right::Defect, Some(Reason::Defect), &item, now);
        assert_eq!(grant.unwrap().freight, Payer::Seller);
        assert!(!returning(
            &policy,
            Some(Reason::Defect),
            &item,
            "2026-04-18T12:00+08:00"
        ));
    }

    #[test]
    fn in_the_eu_the_last_parcel_starts_the_window() {
        let policy = Policy::load("eu").unwrap();
        let waiting = Purchase {
            all_delivered_at: None,
            ..delivered("2026-03-03T12:00Z")
        };
        assert!(returning(&policy, None, &waiting, "2026-04-30T12:00Z"));
        let complete = Purchase {
            all_delivered_at: Some(at("2026-03-10T12:00Z")),
            ..waiting
        };
        assert!(returning(&policy, None, &complete, "2026-03-24T12:00Z"));
        assert!(!returning(&policy, None, &complete, "2026-03-25T12:00Z"));
    }

    #[test]
    fn a_tag_can_set_a_products_warranty() {
        let source = "time_zone = 'UTC'\nrefund_days = 7\n\
                      [warranty]\ndays = 365\ndays_by_tag = { fridge = 1095 }";
        let policy = Policy::parse(source).unwrap();
        let tags = ["fridge".to_owned()];
        let plain = delivered("2024-01-01T12:00Z");
        let now = at("2026-01-01T12:00Z");
        assert!(policy.check(Right::Warranty, &plain, now).is_err());
        assert!(
            policy
                .check(
                    Right::Warranty,
                    &Purchase {
                        tags: &tags,
                        ..plain
                    },
                    now
                )
                .is_ok()
        );
    }
}
