//! A response, read to its end.

use std::{fmt, time::Duration};

use jiff::Timestamp;
use reqwest::{Response, StatusCode, header::HeaderMap};
use serde::de::DeserializeOwned;

use crate::Error;

const LONGEST_WAIT: Duration = Duration::from_secs(300);

pub struct Answer {
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

impl Answer {
    pub fn json<T: DeserializeOwned>(&self) -> Result<T, Error> {
        Ok(serde_json::from_slice(&self.body)?)
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    /// The wait that the service asks for, up to five minutes.
    pub fn retry_after(&self, now: Timestamp) -> Option<Duration> {
        let number = |name| self.header(name)?.parse::<f64>().ok();
        let until_date = || {
            let date = jiff::fmt::rfc2822::parse(self.header("retry-after")?).ok()?;
            Some(date.timestamp().duration_since(now).as_secs_f64())
        };
        let seconds = number("retry-after-ms")
            .map(|millis| millis / 1e3)
            .or_else(|| number("retry-after"))
            .or_else(until_date)?;
        Some(Duration::try_from_secs_f64(seconds).ok()?.min(LONGEST_WAIT))
    }

    pub(crate) fn without_body(response: &Response) -> Self {
        Self {
            status: response.status(),
            headers: response.headers().clone(),
            body: Vec::new(),
        }
    }

    pub(crate) async fn read(&mut self, mut response: Response, limit: usize) -> Result<(), Error> {
        while let Some(part) = response.chunk().await? {
            if self.body.len() + part.len() > limit {
                return Err(Error::TooLarge(limit));
            }
            self.body.extend_from_slice(&part);
        }
        Ok(())
    }
}

impl fmt::Debug for Answer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} with {} bytes", self.status, self.body.len())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_every_form_of_retry_after() {
        for (name, value, expected_ms) in [
            ("retry-after-ms", "250", Some(250)),
            ("retry-after", "2", Some(2_000)),
            ("retry-after", "Thu, 01 Jan 1970 00:00:30 GMT", Some(30_000)),
            ("retry-after", "86400", Some(300_000)),
            ("retry-after", "-1", None),
            ("retry-after", "NaN", None),
        ] {
            let answer = Answer {
                status: StatusCode::TOO_MANY_REQUESTS,
                headers: HeaderMap::from_iter([(name.parse().unwrap(), value.parse().unwrap())]),
                body: Vec::new(),
            };
            let wait = answer.retry_after(Timestamp::UNIX_EPOCH);
            assert_eq!(wait, expected_ms.map(Duration::from_millis), "{value}");
        }
    }
}
