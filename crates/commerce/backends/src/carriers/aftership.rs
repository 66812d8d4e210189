//! AfterShip's Tracking API, which follows a number once it has been told of it.

use jiff::{Timestamp, civil::DateTime, tz::TimeZone};
use outbound::{Client, Policy, Rate, Repeat};
use serde::Deserialize;
use serde_json::{Value, json};
use shop::ParcelState;

use crate::carriers::{Scan, TrackingError};

const KEY_HEADER: &str = "as-api-key";
const ALREADY_FOLLOWED: u32 = 4003;

pub struct AfterShip {
    http: Client,
    url: String,
    key: String,
    zone: TimeZone,
}

#[derive(Deserialize)]
struct Found {
    data: Trackings,
}

#[derive(Deserialize)]
struct Trackings {
    trackings: Vec<Tracking>,
}

#[derive(Deserialize)]
struct Tracking {
    tracking_number: String,
    #[serde(default)]
    checkpoints: Vec<Checkpoint>,
}

#[derive(Deserialize)]
struct Checkpoint {
    checkpoint_time: Option<String>,
    message: Option<String>,
    tag: Option<String>,
    subtag: Option<String>,
}

impl AfterShip {
    pub fn new(url: &str, key: &str, zone: TimeZone) -> Result<Self, outbound::Error> {
        Ok(Self {
            // Half of the account's limit, which the merchant's other tools share.
            http: Client::new(Policy {
                rate: Some(Rate::per_second(5)),
                ..Policy::default()
            })?,
            url: format!("{}/tracking/2025-07/trackings", url.trim_end_matches('/')),
            key: key.into(),
            zone,
        })
    }

    pub async fn scans(&self, number: &str) -> Result<Vec<Scan>, TrackingError> {
        let request = self.http.get(&self.url).header(KEY_HEADER, &self.key);
        let request = request.query(&[("tracking_numbers", number)]);
        let found: Found = self.http.json(request, Repeat::Safe).await?;
        let mut trackings = found.data.trackings.into_iter();
        match trackings.find(|it| it.tracking_number.eq_ignore_ascii_case(number)) {
            Some(tracking) => {
                let checkpoints = tracking.checkpoints.into_iter();
                checkpoints.filter_map(|it| it.scan(&self.zone)).collect()
            }
            None => self.follow(number).await.map(|()| Vec::new()),
        }
    }

    /// AfterShip tells the carrier from the number.
    async fn follow(&self, number: &str) -> Result<(), TrackingError> {
        let request = self.http.post(&self.url).header(KEY_HEADER, &self.key);
        let request = request.json(&json!({"tracking_number": number}));
        match self.http.send(request, Repeat::Safe).await {
            Err(outbound::Error::Refused(answer))
                if answer.json::<Value>().unwrap_or_default()["meta"]["code"]
                    == ALREADY_FOLLOWED =>
            {
                Ok(())
            }
            sent => Ok(sent.map(drop)?),
        }
    }
}

impl Checkpoint {
    /// `None` for one that says nothing of the parcel itself.
    fn scan(self, zone: &TimeZone) -> Option<Result<Scan, TrackingError>> {
        let state = match (self.tag.as_deref()?, self.subtag.as_deref()) {
            ("Delivered", _) => ParcelState::Delivered,
            ("OutForDelivery", _) => ParcelState::OutForDelivery,
            ("AttemptFail", _) => ParcelState::AttemptFailed,
            ("AvailableForPickup", _) => ParcelState::AwaitingPickup,
            ("Exception", Some("Exception_010" | "Exception_011")) => ParcelState::Returning,
            ("Exception", Some("Exception_013")) => ParcelState::Lost,
            ("InTransit" | "Exception", _) => ParcelState::InTransit,
            _ => return None,
        };
        let time = self.checkpoint_time?;
        let at = time
            .parse::<Timestamp>()
            .or_else(|_| zone.to_timestamp(time.parse::<DateTime>()?));
        let description = self.message.unwrap_or_default();
        let scan = at.map(|at| Scan {
            at,
            state,
            description,
        });
        Some(scan.map_err(Into::into))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_label_is_no_scan_and_a_time_without_a_zone_is_the_shops() {
        let scan = |tag: &str, subtag: &str, time: &str| {
            let checkpoint = json!({"tag": tag, "subtag": subtag, "checkpoint_time": time});
            let checkpoint: Checkpoint = serde_json::from_value(checkpoint).unwrap();
            let scan = checkpoint.scan(&TimeZone::fixed(jiff::tz::offset(1)))?;
            scan.ok().map(|scan| (scan.state, scan.at.to_string()))
        };
        assert_eq!(scan("InfoReceived", "", "2026-03-02"), None);
        assert_eq!(
            scan("Exception", "Exception_013", "2026-03-02T08:00:00"),
            Some((ParcelState::Lost, "2026-03-02T07:00:00Z".into()))
        );
        assert_eq!(
            scan("Delivered", "", "2026-03-02T08:00:00-05:00"),
            Some((ParcelState::Delivered, "2026-03-02T13:00:00Z".into()))
        );
    }
}
