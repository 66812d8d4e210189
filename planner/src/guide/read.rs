//! A guide from tables of cities, places, links and rates, each known by its header.

use std::sync::Arc;

use itinerary::{City, Guide, Kind, Point};
use money::Currency;

use super::{
    cells,
    entries::{city, find_city, link, name, place},
    row::{Row, column},
};

pub const MAX_FILE_BYTES: u64 = 16 << 20;
const MAX_PLACES: usize = 20_000;
const FAULTS_SHOWN: usize = 20;

pub struct File {
    pub name: String,
    pub bytes: Vec<u8>,
}

pub struct Imported {
    pub guide: Guide,
    /// What the tables left out, and what stands in for it.
    pub notes: Vec<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum GuideError {
    #[error("{0}: {1}")]
    File(String, tables::FileError),
    #[error(
        "{0}: no header names the columns of places (name, city, latitude, longitude), cities, links or rates"
    )]
    NoTable(String),
    #[error("a guide needs from 1 to {MAX_PLACES} places, some of them sights")]
    Size,
    #[error("{} rows are wrong:\n{}", .0.len(), .0[..FAULTS_SHOWN.min(.0.len())].join("\n"))]
    Rows(Vec<String>),
}

/// In the order in which they are read.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Subject {
    Cities,
    Places,
    Links,
    Rates,
}

fn subject(header: &[String]) -> Option<Subject> {
    let has = |wanted: &str| header.iter().any(|name| column(name) == Some(wanted));
    let (is_named, is_located) = (
        has("name") || has("namezh"),
        has("latitude") && has("longitude"),
    );
    [
        (is_located && is_named && has("city"), Subject::Places),
        (
            is_located && (has("city") || is_named && !has("hours") && !has("price")),
            Subject::Cities,
        ),
        (has("from") && has("to"), Subject::Links),
        (has("currency") && has("perusd"), Subject::Rates),
    ]
    .into_iter()
    .find_map(|(holds, subject)| holds.then_some(subject))
}

/// `currency` is that of cities that name none.
pub fn read(
    files: &[File],
    encoding: Option<&str>,
    currency: Option<Currency>,
) -> Result<Imported, GuideError> {
    let (mut rows, mut faults) = (Vec::new(), Vec::new());
    for File { name, bytes } in files {
        let is_header = |header: &[String]| subject(header).is_some();
        let found = if name.to_lowercase().ends_with(".xlsx") {
            tables::read_workbook(bytes, is_header)
        } else {
            tables::decode(bytes, encoding)
                .map(|text| Vec::from_iter(tables::read_delimited(&text, is_header)))
        };
        let found = found.map_err(|error| GuideError::File(name.clone(), error))?;
        if found.is_empty() {
            return Err(GuideError::NoTable(name.clone()));
        }
        for table in &found {
            for row in &table.rows {
                let place = format!("{name}, row {}", row.number);
                if table.overflows(row) {
                    faults.push(format!("{place}: it has more cells than the header"));
                    continue;
                }
                let cells = table
                    .header
                    .iter()
                    .map(String::as_str)
                    .zip(row.cells.iter().cloned());
                rows.extend(
                    subject(&table.header).map(|subject| (subject, place, Row::new(cells))),
                );
            }
        }
    }
    if rows.len() > 2 * MAX_PLACES {
        return Err(GuideError::Size);
    }
    rows.sort_by_key(|(subject, ..)| *subject);
    let mut guide = Guide::default();
    for (subject, place, row) in &rows {
        faults.extend(
            add(&mut guide, *subject, row, currency)
                .err()
                .map(|fault| format!("{place}: {fault}")),
        );
    }
    if !faults.is_empty() {
        return Err(GuideError::Rows(faults));
    }
    if guide.places.len() > MAX_PLACES || guide.places.iter().all(|place| place.kind != Kind::Sight)
    {
        return Err(GuideError::Size);
    }
    let notes = complete(&mut guide);
    Ok(Imported { guide, notes })
}

fn add(
    guide: &mut Guide,
    subject: Subject,
    row: &Row,
    currency: Option<Currency>,
) -> Result<(), String> {
    match subject {
        Subject::Cities => {
            let city = city(row, name(row, &["name", "namezh", "city"])?, currency)?;
            if guide.city(&city.id).is_some() {
                return Err("the city is listed twice".into());
            }
            guide.cities.push(city);
        }
        Subject::Places => {
            let named = row.get("city").ok_or("it has no city")?;
            if find_city(guide, named).is_none() {
                let city = city(row, name(row, &["city"])?, currency)?;
                guide.cities.push(City {
                    aliases: Vec::new(),
                    ..city
                });
            }
            let city = find_city(guide, named).ok_or("its city has no name")?;
            let place = place(
                row,
                city,
                row.get("kind")
                    .map_or(Kind::Sight, |kind| cells::kind(&text::normalize(kind))),
                &[],
            )?;
            if guide.place(&place.id).is_some() {
                return Err("the place is listed twice".into());
            }
            guide.places.push(Arc::new(place));
        }
        Subject::Links => guide.links.push(link(row, guide)?),
        Subject::Rates => {
            let currency: Currency = row
                .read("currency", |code| code.parse().ok())?
                .ok_or("it has no currency")?;
            let rate = row.read("perusd", |rate| {
                cells::decimal(rate).filter(|rate| *rate > 0.0)
            })?;
            guide
                .rates
                .insert(currency.code().into(), rate.ok_or("it has no rate")?);
        }
    }
    Ok(())
}

/// Gives every city a number of days and a hotel, so that a table of sights alone can be planned with.
fn complete(guide: &mut Guide) -> Vec<String> {
    let mut notes = Vec::new();
    for index in 0..guide.cities.len() {
        let city = guide.cities[index].clone();
        let sights: Vec<_> = guide.places_in(&city.id, Kind::Sight).cloned().collect();
        if city.days == 0 {
            guide.cities[index].days = sights.len().div_ceil(5).clamp(1, 4) as u8;
        }
        let lacks_hotel = guide.hotels(&city.id).is_empty();
        if lacks_hotel {
            let spread = |from: &Point| {
                sights
                    .iter()
                    .map(|sight| sight.at.km_to(*from))
                    .sum::<f64>()
            };
            let centre = sights
                .iter()
                .map(|sight| sight.at)
                .min_by(|a, b| spread(a).total_cmp(&spread(b)))
                .unwrap_or(city.at);
            let cells = [
                ("name", "A central hotel".into()),
                ("namezh", "市中心的酒店".into()),
                ("lat", centre.0.to_string()),
                ("lon", centre.1.to_string()),
            ];
            guide
                .places
                .extend(place(&Row::new(cells), &city, Kind::Hotel, &[]).map(Arc::new));
        }
        let unpriced = [
            ("hotels", lacks_hotel),
            ("meals", city.meal.minor == 0),
            ("rides", city.ride.minor == 0),
            ("flights", city.flight.minor == 0),
        ];
        let unpriced: Vec<_> = unpriced
            .into_iter()
            .filter_map(|(what, lacks)| lacks.then_some(what))
            .collect();
        if !unpriced.is_empty() {
            notes.push(format!(
                "{} has no price for {}, so its budgets leave them out",
                city.name.get(text::Language::En),
                unpriced.join(", ")
            ));
        }
    }
    notes
}
