//! Questions about the guide's cities and places.

use itinerary::{Guide, Kind, Place, Taste, Tier};
use jiff::civil::Date;
use protocol::bus::{Command, Outcome};
use serde_json::{Value, json};
use service::{Outcomes, Task};

use super::Live;
use crate::{
    Answer,
    heard::{Heard, meant},
    memory,
    report::{Order, Report},
    voice::{Voice, clock, lines},
    words::Company,
};

const LISTED: usize = 6;
const CITIES_LISTED: usize = 4;
const CITIES_NAMED: usize = 20;

impl Live {
    /// Which cities the guide has, each as a trip to pick.
    pub(super) fn coverage(&self, task: &Task, heard: &Heard) -> Answer {
        let (voice, held) = (self.voice(task), self.guide.load());
        let cities = &held.1.cities[..held.1.cities.len().min(CITIES_NAMED)];
        let offer = |city: &itinerary::City| {
            let heard = Heard {
                detail: "new".into(),
                cities: vec![city.id.clone()],
                ..Heard::default()
            };
            Command::start("trip.plan")
                .with(Heard::SLOT, heard.to_json())
                .offered_as(voice.name(&city.name))
        };
        let names: Vec<_> = cities.iter().map(|city| voice.name(&city.name)).collect();
        let plans = task.action == "cover";
        let text = voice.say(
            "info.coverage",
            json!({ "cities": names, "elsewhere": heard.elsewhere, "plans": plans }),
        )?;
        Ok(Outcome::done(text).offer(
            cities
                .iter()
                .take(LISTED)
                .filter(|_| plans)
                .map(offer)
                .collect(),
        ))
    }

    pub(super) async fn answer(&self, task: &Task, heard: &Heard, order: &Order) -> Answer {
        let (voice, detail) = (self.voice(task), heard.detail.as_str());
        match detail {
            "rate" => return self.rate(task, heard, order).await,
            "flight" => return self.flight(task, heard).await,
            _ if order.cities.is_empty() || heard.elsewhere.is_some() => {
                return self.coverage(task, heard);
            }
            _ => {}
        }
        let guide = self.guide_to(task, heard, order).await;
        let places: Vec<&Place> = (heard.places.iter().chain(&heard.not_places))
            .filter_map(|mention| Some(&**guide.place(meant(mention, &order.cities)?)?))
            .collect();
        let day = order
            .plan()
            .ok()
            .and_then(|plan| plan.days.get(*heard.days_of(plan).first()?));
        let (mut text, mut listed) = (Vec::new(), Vec::new());
        match detail {
            "weather" => return self.weather(task, heard, order, &guide).await,
            "route" => text.push(route(voice, heard, order, &guide, &places)?),
            "place" if !places.is_empty() => {
                let date = day.map(|day| day.date).or(heard.date);
                for place in &places {
                    text.push(voice.say("info.place", facts(voice, place, order, date)?)?);
                }
            }
            "place" if !heard.has_subject() => {
                return voice.say("info.no_place", json!({})).map(Outcome::done);
            }
            _ => {
                let mut cities = if heard.cities.is_empty() {
                    heard.all_cities()
                } else {
                    heard.cities.clone()
                };
                if cities.is_empty() {
                    cities.push(
                        day.map_or(order.cities[0].as_str(), |day| day.city())
                            .into(),
                    );
                }
                cities.dedup();
                cities.truncate(CITIES_LISTED);
                for city in cities.iter().filter_map(|id| guide.city(id)) {
                    let mut found = suggestions(&guide, &city.id, heard, places.first().copied());
                    found.truncate(LISTED.div_ceil(cities.len()));
                    let described: Answer<Vec<_>> = found
                        .iter()
                        .map(|place| facts(voice, place, order, None))
                        .collect();
                    text.push(voice.say(
                        "info.list",
                        json!({ "city": voice.name(&city.name), "places": described? }),
                    )?);
                    listed.extend(found);
                }
            }
        }
        text.push(voice.say("sample", json!({ "sample": guide.sample }))?);
        let shown = if listed.is_empty() { &places } else { &listed };
        let outcome = Outcome::done(lines(text)).show(|reply| {
            reply
                .links
                .extend(shown.iter().map(|place| voice.map(place)))
        });
        let ids: Vec<_> = listed.iter().map(|place| &place.id).collect();
        Ok(if ids.is_empty() {
            outcome
        } else {
            outcome.remember(memory::LISTED, json!(ids).to_string())
        })
    }
}

/// The city's places of the kind asked for: the best or the cheapest first, or the nearest to `near`.
fn suggestions<'a>(
    guide: &'a Guide,
    city: &'a str,
    heard: &Heard,
    near: Option<&Place>,
) -> Vec<&'a Place> {
    let kind = match heard.detail.as_str() {
        "food" => Kind::Restaurant,
        "hotels" => Kind::Hotel,
        _ => Kind::Sight,
    };
    let suits = |place: &&Place| {
        let has = |tastes: &[_]| place.tastes.iter().any(|taste| tastes.contains(taste));
        let is_liked = has(&heard.likes)
            || heard.likes.is_empty()
                && (!heard.company.contains(&Company::Child) || has(&[Taste::Family]));
        kind != Kind::Sight
            || is_liked
                && !has(&heard.dislikes)
                && heard.indoor.is_none_or(|indoor| indoor == place.indoor)
    };
    let mut found: Vec<&Place> = guide
        .places_in(city, kind)
        .map(|place| &**place)
        .filter(suits)
        .collect();
    match heard.lodging.or(heard.dining) {
        Some(Tier::Economy) => found.sort_by_key(|place| place.price.minor),
        Some(Tier::Comfort) if kind != Kind::Sight => found.sort_by_key(|place| -place.price.minor),
        _ => {}
    }
    if let Some(near) = near {
        found.retain(|place| place.id != near.id);
        found.sort_by(|a, b| a.at.km_to(near.at).total_cmp(&b.at.km_to(near.at)));
    }
    found
}

fn facts(voice: Voice, place: &Place, order: &Order, date: Option<Date>) -> Answer<Value> {
    Ok(json!({
        "name": voice.name(&place.name),
        "kind": place.kind,
        "hours": Some(format!("{}–{}", clock(place.opens), clock(place.closes))).filter(|_| place.closes - place.opens < 24 * 60),
        "closed": place.closed_weekdays,
        "closed_dates": place.closed_dates,
        "date": date.map(|date| voice.date(date)).transpose()?,
        "open": date.map(|date| place.is_open_on(date)),
        "price": Some(voice.money(place.price)).filter(|_| place.price.minor > 0),
        "minutes": place.minutes,
        "tastes": voice.words("taste", &place.tastes)?,
        "day": order.plan().ok().and_then(|plan| plan.day_of(&place.id)).map(|day| day + 1),
    }))
}

/// Between two places or two cities, or to one from where the traveller is staying.
fn route(
    voice: Voice,
    heard: &Heard,
    order: &Order,
    guide: &Guide,
    places: &[&Place],
) -> Answer<String> {
    let cities: Vec<_> = heard
        .origin
        .iter()
        .chain(&heard.cities)
        .filter_map(|id| guide.city(id))
        .collect();
    let hotel = |city: &str| {
        let planned = order
            .plan()
            .ok()
            .and_then(|plan| plan.days.iter().find(|day| day.hotel.city == city));
        planned
            .map(|day| day.hotel.clone())
            .or_else(|| guide.hotel(city, Default::default()))
    };
    let (from, to, leg) = match (places, &cities[..]) {
        ([from, to, ..], _) => (from.name.clone(), &to.name, guide.leg(from, to)),
        ([to], _) => match hotel(cities.first().map_or(&to.city, |city| &city.id)) {
            Some(from) => (from.name.clone(), &to.name, guide.leg(&from, to)),
            None => return voice.say("info.no_route", json!({})),
        },
        (_, [from, to, ..]) => (from.name.clone(), &to.name, guide.link(from, to)),
        (_, [to]) => {
            let stays = order.plan().into_iter().flat_map(|plan| &plan.days);
            let others = stays
                .filter_map(|day| guide.city(&day.hotel.city))
                .filter(|city| city.id != to.id);
            match others
                .filter_map(|from| Some((from, guide.link(from, to)?)))
                .min_by_key(|(_, leg)| leg.minutes)
            {
                Some((from, leg)) => (from.name.clone(), &to.name, Some(leg)),
                None => return voice.say("info.no_route", json!({})),
            }
        }
        _ => return voice.say("info.no_route", json!({})),
    };
    let fare = leg
        .map(|leg| leg.fare)
        .filter(|fare| fare.minor > 0)
        .map(|fare| voice.money(fare));
    let leg = leg.map(|leg| voice.leg(leg)).transpose()?;
    voice.say(
        "info.route",
        json!({ "from": voice.name(&from), "to": voice.name(to), "leg": leg, "fare": fare }),
    )
}
