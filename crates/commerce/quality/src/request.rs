//! The fields that the staff's requests have in common.

use jiff::civil::Date;

use crate::{Error, Result};

const DEFAULT_PAGE: u32 = 50;
const MAX_PAGE: u32 = 200;

/// `given`, or `default` in place of 0.
pub fn bounded(field: &str, given: u32, default: u32, max: u32) -> Result<i64> {
    match given {
        0 => Ok(default.into()),
        _ if given <= max => Ok(given.into()),
        _ => Err(Error::Invalid(format!("{field} is at most {max}"))),
    }
}

pub fn page_size(limit: u32) -> Result<i64> {
    bounded("limit", limit, DEFAULT_PAGE, MAX_PAGE)
}

/// The id that a page's rows are below.
pub fn cursor(given: &str) -> Result<i64> {
    if given.is_empty() {
        return Ok(i64::MAX);
    }
    let wrong = |_| Error::Invalid(format!("{given:?} is not from an earlier page"));
    given.parse().map_err(wrong)
}

/// Cuts `rows`, read with one to spare, down to a page, and returns the next page's cursor.
pub fn end_page<T>(rows: &mut Vec<T>, size: i64, id: impl Fn(&T) -> i64) -> String {
    let has_more = rows.len() as i64 > size;
    rows.truncate(size as usize);
    let last = rows.last().filter(|_| has_more);
    last.map(|row| id(row).to_string()).unwrap_or_default()
}

pub fn days(from: &str, until: &str) -> Result<(Option<Date>, Option<Date>)> {
    let day = |field: &str, given: &str| {
        let wrong = || Error::Invalid(format!("{field} is a day as YYYY-MM-DD, not {given:?}"));
        let read = || {
            given
                .parse()
                .ok()
                .filter(|day: &Date| (1970..9000).contains(&day.year()))
        };
        (!given.is_empty())
            .then(|| read().ok_or_else(wrong))
            .transpose()
    };
    match (day("from", from)?, day("until", until)?) {
        (Some(from), Some(until)) if until < from => {
            Err(Error::Invalid("until is before from".into()))
        }
        days => Ok(days),
    }
}

/// PostgreSQL takes no NUL, and no id or filter holds a control character.
pub fn printable<'a>(field: &str, given: &'a str) -> Result<&'a str> {
    if given.contains(char::is_control) {
        return Err(Error::Invalid(format!("{field} must be printable text")));
    }
    Ok(given)
}
