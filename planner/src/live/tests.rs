//! The tools against a mock of Open-Meteo's `forecast.yml`, Frankfurter's v2 `openapi.json` and the operator's feed.

use std::sync::{
    Arc,
    atomic::{AtomicI64, AtomicUsize, Ordering::Relaxed},
};

use arc_swap::ArcSwap;
use axum::{
    Json, Router,
    extract::State,
    http::{StatusCode, Uri},
};
use jiff::{SignedDuration, Timestamp, ToSpan, tz::TimeZone};
use rand::{RngExt, SeedableRng, rngs::SmallRng, seq::IndexedRandom};
use serde_json::{Value, json};
use service::{
    Settings,
    tools::{Caller, Tool},
};

use super::tools::*;

#[derive(Default)]
struct Mock {
    calls: AtomicUsize,
    seconds: AtomicI64,
}

impl Mock {
    fn now(&self) -> Timestamp {
        "2027-04-01T00:00:00Z".parse::<Timestamp>().unwrap()
            + SignedDuration::from_secs(self.seconds.load(Relaxed))
    }

    async fn ask<T: Tool<Backend = Outside>>(
        &self,
        outside: &Outside,
        input: T::Input,
    ) -> Option<T::Output> {
        T::run(
            outside,
            &Caller {
                customer_id: "",
                now: self.now(),
                key: "",
            },
            input,
        )
        .await
        .ok()
    }
}

/// The path's first part says how the server behaves.
async fn answer(State(mock): State<Arc<Mock>>, uri: Uri) -> (StatusCode, Json<Value>) {
    mock.calls.fetch_add(1, Relaxed);
    let (mood, path) = uri.path()[1..].split_once('/').unwrap();
    let now = mock.now() - SignedDuration::from_hours(if mood == "stale" { 24 * 30 } else { 0 });
    let (today, query) = (
        TimeZone::UTC.to_datetime(now).date(),
        uri.query().unwrap_or_default(),
    );
    let body = match (mood, path) {
        ("busy", _) => return (StatusCode::SERVICE_UNAVAILABLE, Json(json!({}))),
        ("broken", _) => {
            json!({ "daily": { "time": [today], "weather_code": [], "temperature_2m_min": [], "temperature_2m_max": [] } })
        }
        (_, "v1/forecast")
            if [
                "latitude=",
                "longitude=",
                "timezone=auto",
                "daily=weather_code",
            ]
            .iter()
            .all(|part| query.contains(part)) =>
        {
            let days: Vec<_> = today.series(1.day()).take(3).collect();
            let daily = json!({ "time": days, "weather_code": [0, 63, null], "temperature_2m_min": [7.6, 9.0, null], "temperature_2m_max": [18.2, 14.0, null] });
            json!({ "latitude": 35.0, "longitude": 135.75, "timezone": "Asia/Tokyo", "daily_units": { "time": "iso8601" }, "daily": daily })
        }
        (_, "v2/rates") if query == "base=USD" => {
            json!([{ "date": today, "base": "USD", "quote": "JPY", "rate": 151.5 }])
        }
        (_, "hotels/kyoto.json") => {
            json!({ "updatedAt": now, "items": [{ "Name": " karasuma  MAPLE hotel", "price": 15000 }] })
        }
        _ if path.starts_with("flights/") => {
            json!({ "updatedAt": now, "status": "delayed", "delayMinutes": 95, "gate": "E19" })
        }
        _ => {
            return (
                StatusCode::NOT_FOUND,
                Json(json!({ "message": "not found" })),
            );
        }
    };
    (StatusCode::OK, Json(body))
}

async fn start(moods: &[&str]) -> (Arc<Mock>, Outside) {
    let (mock, listener) = (
        Arc::<Mock>::default(),
        tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap(),
    );
    let urls: Vec<_> = moods
        .iter()
        .map(|mood| format!("http://{}/{mood}", listener.local_addr().unwrap()))
        .collect();
    tokio::spawn(
        axum::serve(
            listener,
            Router::new().fallback(answer).with_state(mock.clone()),
        )
        .into_future(),
    );
    let variables = ["WEATHER", "RATES", "FEEDS"]
        .map(|name| (format!("FLOORWALKER_TRAVEL_{name}"), urls.join(",")));
    let guide = Arc::new(ArcSwap::from_pointee((0, crate::guide::sample())));
    (
        mock,
        Outside::new(&Settings::from_sources("", variables).unwrap(), guide, None).unwrap(),
    )
}

#[tokio::test]
async fn a_bad_answer_is_discarded_for_the_next_source() {
    for bad in ["busy", "broken", "stale"] {
        let (mock, outside) = start(&[bad, "good"]).await;
        let forecast = mock.ask::<Weather>(&outside, "kyoto".into()).await.unwrap();
        assert_eq!(
            forecast
                .iter()
                .map(|day| (day.date.day(), day.code, day.low))
                .collect::<Vec<_>>(),
            [(1, 0, 8), (2, 63, 9)]
        );
        assert_eq!(
            mock.ask::<ExchangeRates>(&outside, ())
                .await
                .unwrap()
                .per_dollar["JPY"],
            151.5
        );
        let hotel = &mock.ask::<Hotels>(&outside, "kyoto".into()).await.unwrap()[0];
        assert_eq!(
            (hotel.id.as_str(), hotel.price.minor),
            ("kyoto/karasumamaplehotel", 15000)
        );
        assert_eq!(
            mock.ask::<FlightStatus>(&outside, "ca 925".into())
                .await
                .unwrap()
                .delay_minutes,
            95
        );
        assert_eq!(mock.calls.load(Relaxed), 8);

        let (mock, outside) = start(&[bad]).await;
        assert!(
            mock.ask::<Weather>(&outside, "kyoto".into())
                .await
                .is_none()
        );
        assert!(
            mock.ask::<FlightStatus>(&outside, "CA925".into())
                .await
                .is_none()
        );
    }
}

#[tokio::test]
async fn each_answer_is_kept_for_its_lifetime() {
    let (mock, outside) = start(&["good"]).await;
    let mut calls = Vec::new();
    for minutes in [0, 1, 2, 5, 15, 24 * 60] {
        mock.seconds.store(minutes * 60, Relaxed);
        mock.ask::<FlightStatus>(&outside, "CA925".into())
            .await
            .unwrap();
        mock.ask::<ExchangeRates>(&outside, ()).await.unwrap();
        mock.ask::<Weather>(&outside, "kyoto".into()).await.unwrap();
        mock.ask::<Hotels>(&outside, "kyoto".into()).await.unwrap();
        calls.push(mock.calls.swap(0, Relaxed));
    }
    assert_eq!(calls, [4, 0, 1, 2, 3, 4]);
}

/// 2,000 messages in 16 waking hours: 50% plan or change a trip, and the rest ask about weather, places, rates or flights.
#[tokio::test]
async fn the_cache_saves_most_of_a_days_calls() {
    let ((mock, outside), mut random) = (start(&["good"]).await, SmallRng::seed_from_u64(1));
    let trips: [&[&str]; 4] = [
        &["osaka", "kyoto", "tokyo"],
        &["beijing"],
        &["tokyo"],
        &["kyoto", "nara"],
    ];
    let mut times: Vec<i64> = (0..2000)
        .map(|_| random.random_range(0..16 * 3600))
        .collect();
    times.sort_unstable();
    let mut lookups = 0;
    for seconds in times {
        mock.seconds.store(seconds, Relaxed);
        let (trip, kind) = (
            *trips.choose(&mut random).unwrap(),
            random.random_range(0..100),
        );
        let is_soon = kind < 50 && random.random_bool(0.4);
        for city in trip.iter().filter(|_| kind < 85) {
            mock.ask::<Sights>(&outside, city.to_string())
                .await
                .unwrap();
            mock.ask::<Restaurants>(&outside, city.to_string())
                .await
                .unwrap();
            mock.ask::<Hotels>(&outside, city.to_string())
                .await
                .unwrap();
            lookups += 3;
            if is_soon || (50..70).contains(&kind) {
                mock.ask::<Weather>(&outside, city.to_string())
                    .await
                    .unwrap();
                lookups += 1;
            }
        }
        if kind < 50 || (85..92).contains(&kind) {
            mock.ask::<ExchangeRates>(&outside, ()).await.unwrap();
            lookups += 1;
        } else if kind >= 92 {
            mock.ask::<FlightStatus>(&outside, format!("CA{}", random.random_range(100..140)))
                .await
                .unwrap();
            lookups += 1;
        }
    }
    let calls = mock.calls.load(Relaxed);
    println!(
        "{lookups} lookups made {calls} outside calls: {:.1}% saved",
        100.0 - 100.0 * calls as f64 / f64::from(lookups)
    );
    assert!(calls * 5 <= lookups as usize);
}
