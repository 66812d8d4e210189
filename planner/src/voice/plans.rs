//! A plan's days, hotels and maps.

use itinerary::{Activity, Day, Place, Stop};
use protocol::v1::Link;
use serde_json::json;
use service::Outcomes;

use super::{Voice, clock, lines};
use crate::{
    Answer,
    records::{Snapshot, Version},
};

const MAPS: &str = "https://www.google.com/maps";

impl Voice<'_> {
    /// The whole plan below its `notes`, with its costs and maps.
    pub fn plan(self, version: &Version, notes: Vec<String>) -> Answer {
        let (snapshot, brief) = (&version.snapshot, &version.snapshot.plan.brief);
        let cities: Vec<_> = snapshot
            .plan
            .cities()
            .into_iter()
            .map(|id| self.city(snapshot, id))
            .collect();
        let values = json!({
            "cities": cities,
            "days": brief.days,
            "start": self.date(brief.start)?,
            "party": brief.party,
            "pace": self.pace(brief.pace, brief.max_sights)?,
            "likes": self.words("taste", &brief.likes)?,
            "version": version.number,
        });
        let days: Vec<_> = (0..snapshot.plan.days.len()).collect();
        let title = lines(notes.into_iter().chain([self.say("plan.title", values)?]));
        let links = self.maps(snapshot, &days)?;
        let sample = self.say("sample", json!({ "sample": snapshot.sample }))?;
        let outcome = self.priced([title, self.days(snapshot, &days)?].join("\n\n"), snapshot)?;
        Ok(outcome
            .show(|reply| (reply.text, reply.links) = (lines([reply.text.clone(), sample]), links)))
    }

    fn city(self, snapshot: &Snapshot, id: &str) -> String {
        snapshot
            .cities
            .get(id)
            .map_or(id, |name| self.name(name))
            .into()
    }

    pub fn days(self, snapshot: &Snapshot, days: &[usize]) -> Answer<String> {
        let one = |&index: &usize| {
            let day = &snapshot.plan.days[index];
            let values = json!({
                "day": index + 1,
                "date": self.date(day.date)?,
                "from": Some(self.city(snapshot, &day.from.city)).filter(|_| day.from.city != day.hotel.city),
                "city": self.city(snapshot, day.city()),
                "start": clock(day.start),
                "hotel": self.name(&day.from.name),
            });
            // After dinner by the hotel, the way back has been told already.
            let is_return =
                |stop: &&Stop| stop.activity == Activity::Hotel && stop.start == stop.end;
            let told = day.stops.len() + 1 - day.stops.iter().filter(is_return).count().max(1);
            let stops = day.stops[..told]
                .iter()
                .enumerate()
                .map(|(index, stop)| self.stop(day, stop, index == 0));
            Ok(lines(
                std::iter::once(self.say("plan.day", values))
                    .chain(stops)
                    .collect::<Answer<Vec<_>>>()?,
            ))
        };
        Ok(days
            .iter()
            .map(one)
            .collect::<Answer<Vec<_>>>()?
            .join("\n\n"))
    }

    fn stop(self, day: &Day, stop: &Stop, is_first: bool) -> Answer<String> {
        let (kind, name) = match &stop.activity {
            Activity::Visit(place) => ("visit", Some(&place.name)),
            Activity::Lunch(restaurant) => ("lunch", restaurant.as_ref()),
            Activity::Dinner(restaurant) => ("dinner", restaurant.as_ref()),
            Activity::Rest => ("rest", None),
            Activity::Hotel => (
                if is_first { "check_in" } else { "hotel" },
                Some(&day.hotel.name),
            ),
        };
        let values = json!({
            "kind": kind,
            "name": name.map(|name| self.name(name)),
            "start": clock(stop.start),
            "end": Some(clock(stop.end)).filter(|_| stop.end > stop.start),
            "leg": stop.leg.map(|leg| self.leg(leg)).transpose()?,
            "lunch": stop.with_lunch,
        });
        self.say("plan.stop", values)
    }

    /// Each day's round from its hotel.
    pub fn maps(self, snapshot: &Snapshot, days: &[usize]) -> Answer<Vec<Link>> {
        let link = |&index: &usize| {
            let day = &snapshot.plan.days[index];
            let places = [&day.hotel]
                .into_iter()
                .chain(day.sights())
                .chain([&day.hotel]);
            let points: String = places
                .map(|place| format!("/{},{}", place.at.0, place.at.1))
                .collect();
            Ok(Link {
                label: self.say("plan.map", json!({ "day": index + 1 }))?,
                url: format!("{MAPS}/dir{points}"),
            })
        };
        days.iter()
            .filter(|&&index| snapshot.plan.days[index].sights().next().is_some())
            .map(link)
            .collect()
    }

    pub fn map(self, place: &Place) -> Link {
        Link {
            label: self.name(&place.name).into(),
            url: format!("{MAPS}/search/?api=1&query={},{}", place.at.0, place.at.1),
        }
    }

    /// Each stay that has one of `days`, or every stay.
    pub fn hotels(self, snapshot: &Snapshot, days: &[usize]) -> Answer<String> {
        let (mut stays, mut first) = (Vec::new(), 0);
        for stay in snapshot.plan.days.chunk_by(|a, b| a.hotel.id == b.hotel.id) {
            let (hotel, own) = (&stay[0].hotel, first..first + stay.len());
            first = own.end;
            if days.is_empty() || days.iter().any(|day| own.contains(day)) {
                let values = json!({
                    "first": own.start + 1,
                    "last": own.end,
                    "city": self.city(snapshot, &hotel.city),
                    "hotel": self.name(&hotel.name),
                    "price": Some(self.money(hotel.price)).filter(|_| hotel.price.is_positive()),
                });
                stays.push(self.say("plan.stay", values)?);
            }
        }
        Ok(lines(stays))
    }
}
