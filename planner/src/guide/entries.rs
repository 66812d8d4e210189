//! A city, a place or a link from its row, in an import or in a feed.

use std::sync::Arc;

use itinerary::{City, Guide, Kind, Leg, Link, Mode, Place, Point};
use money::{Currency, Money};
use text::Localized;

use super::{cells, row::Row};
use crate::words::{Role, Word, words_in};

const MAX_NAME_CHARS: usize = 80;
/// A place further than this from its city has a wrong coordinate.
const CITY_RADIUS_KM: f64 = 200.0;

/// One spelling of a name, whatever its case, spaces and signs.
fn id(name: &str) -> String {
    text::normalize(name)
        .chars()
        .filter(|c| c.is_alphanumeric())
        .collect()
}

fn answers_to(name: &Localized, aliases: &[String], wanted: &str) -> bool {
    let wanted = id(wanted);
    name.versions()
        .chain(aliases.iter().map(String::as_str))
        .any(|name| id(name) == wanted)
}

pub fn find_city<'a>(guide: &'a Guide, name: &str) -> Option<&'a City> {
    guide.city(&id(name)).or_else(|| {
        guide
            .cities
            .iter()
            .find(|city| answers_to(&city.name, &city.aliases, name))
    })
}

pub fn name(row: &Row, columns: &[&str]) -> Result<Localized, String> {
    let mut name = Localized::default();
    for given in columns
        .iter()
        .filter_map(|column| row.get(column))
        .filter(|given| !id(given).is_empty())
    {
        if given.chars().count() > MAX_NAME_CHARS {
            return Err(format!("a name is limited to {MAX_NAME_CHARS} characters"));
        }
        *(if given.contains(text::is_han) {
            &mut name.zh
        } else {
            &mut name.en
        }) = given.into();
    }
    Some(name)
        .filter(|name| name.versions().next().is_some())
        .ok_or_else(|| "it has no name".into())
}

fn point(row: &Row) -> Result<Option<Point>, String> {
    let degrees = |column, most: f64| {
        row.read(column, |cell| {
            cells::decimal(cell).filter(|degrees| degrees.abs() <= most)
        })
    };
    Ok(degrees("latitude", 90.0)?
        .zip(degrees("longitude", 180.0)?)
        .map(|(latitude, longitude)| Point(latitude, longitude)))
}

fn price(row: &Row, column: &str, currency: Currency) -> Result<Option<Money>, String> {
    let currency = row
        .read("currency", |code| code.parse().ok())?
        .unwrap_or(currency);
    row.read(column, |cell| cells::price(cell, currency))
}

pub fn city(row: &Row, name: Localized, currency: Option<Currency>) -> Result<City, String> {
    let currency = row.read("currency", |code| code.parse().ok())?.or(currency);
    let currency = currency.ok_or("its city has no currency; add a column, or give --currency")?;
    let amount =
        |column| price(row, column, currency).map(|price| price.unwrap_or(Money::zero(currency)));
    Ok(City {
        id: id(name.get(text::Language::En)),
        name,
        aliases: row.list("aliases"),
        regions: row.list("region"),
        at: point(row)?.ok_or("it has no coordinates")?,
        days: row
            .read("days", |days| {
                days.parse().ok().filter(|days| (1..=14).contains(days))
            })?
            .unwrap_or(0),
        flight: amount("flight")?,
        meal: amount("meal")?,
        ride: amount("ride")?,
    })
}

/// A row that names one of `known` changes only what it states.
pub fn place(row: &Row, city: &City, kind: Kind, known: &[Arc<Place>]) -> Result<Place, String> {
    let (name, at) = (name(row, &["name", "namezh"])?, point(row)?);
    let is_it = |place: &&Arc<Place>| {
        name.versions()
            .any(|name| answers_to(&place.name, &place.aliases, name))
    };
    let mut place = match known.iter().find(is_it) {
        Some(known) => Place::clone(known),
        None => Place {
            id: format!("{}/{}", city.id, id(name.get(text::Language::En))),
            kind,
            city: city.id.clone(),
            aliases: row.list("aliases"),
            at: at.ok_or("it has no coordinates")?,
            name,
            minutes: 90,
            price: Money::zero(city.currency()),
            opens: cells::WHOLE_DAY.0,
            closes: cells::WHOLE_DAY.1,
            closed_weekdays: Vec::new(),
            closed_dates: Vec::new(),
            tastes: Vec::new(),
            best_months: row
                .list("bestmonths")
                .iter()
                .filter_map(|month| month.parse().ok())
                .collect(),
            indoor: false,
            rating: 4.0,
        },
    };
    place.at = at.unwrap_or(place.at);
    if place.at.km_to(city.at) > CITY_RADIUS_KM {
        return Err(format!("it is over {CITY_RADIUS_KM} km from its city"));
    }
    place.minutes = row
        .read("minutes", cells::minutes)?
        .unwrap_or(place.minutes);
    place.price = price(row, "price", city.currency())?.unwrap_or(place.price);
    (place.opens, place.closes) = row
        .read("hours", cells::hours)?
        .unwrap_or((place.opens, place.closes));
    if let Some(closed) = row.read("closed", cells::closed)? {
        (place.closed_weekdays, place.closed_dates) = closed;
    }
    let rating = row.read("rating", |cell| {
        cells::decimal(cell).filter(|rating| (0.0..=5.0).contains(rating))
    })?;
    place.rating = rating.map_or(place.rating, |rating| rating as f32);
    for tags in ["tags", "kind"].iter().filter_map(|column| row.get(column)) {
        for word in words_in(&text::normalize(tags)) {
            match word {
                Word::Taste(taste) if !place.tastes.contains(taste) => place.tastes.push(*taste),
                Word::Role(Role::Indoor) => place.indoor = true,
                _ => {}
            }
        }
    }
    Ok(place)
}

pub fn link(row: &Row, guide: &Guide) -> Result<Link, String> {
    let end = |column| {
        let name = row.get(column).unwrap_or_default();
        find_city(guide, name).ok_or_else(|| format!("the guide has no city named {name:?}"))
    };
    let (from, to) = (end("from")?, end("to")?);
    let leg = Leg {
        mode: row.read("mode", cells::mode)?.unwrap_or(Mode::Train),
        minutes: row
            .read("minutes", cells::minutes)?
            .ok_or("it has no minutes")?,
        fare: price(row, "price", from.currency())?.unwrap_or(Money::zero(from.currency())),
    };
    Ok(Link {
        cities: [from.id.clone(), to.id.clone()],
        leg,
    })
}
