//! The days on which a deadline may not end.

use jiff::civil::{Date, Weekday};
use serde::Deserialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum RestWeekday {
    Friday,
    Saturday,
    Sunday,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RestDays {
    weekdays: Vec<RestWeekday>,
    holidays: Vec<Date>,
    working_days: Vec<Date>,
}

impl RestDays {
    /// `day` itself, or the first working day after it.
    pub fn roll_forward(&self, day: Date) -> Date {
        day.series(jiff::Span::new().days(1))
            .find(|day| !self.contains(*day))
            .unwrap_or(day)
    }

    fn contains(&self, day: Date) -> bool {
        let weekday = match day.weekday() {
            Weekday::Friday => Some(RestWeekday::Friday),
            Weekday::Saturday => Some(RestWeekday::Saturday),
            Weekday::Sunday => Some(RestWeekday::Sunday),
            _ => None,
        };
        let weekend = weekday.is_some_and(|weekday| self.weekdays.contains(&weekday));
        self.holidays.contains(&day) || (weekend && !self.working_days.contains(&day))
    }
}
