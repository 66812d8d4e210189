//! Asks Kuaidi100 or AfterShip where a parcel is.

mod aftership;
mod kuaidi100;

use jiff::{Timestamp, tz::TimeZone};
use service::Secret;
use shop::{CarrierEvent, Order, Parcel, ParcelState};
use text::Localized;
use tools::settings::Connections;

use self::{aftership::AfterShip, kuaidi100::Kuaidi100};

const MAX_DESCRIPTION_CHARS: usize = 200;

#[derive(Debug, thiserror::Error)]
pub enum TrackingError {
    #[error(transparent)]
    Http(#[from] outbound::Error),
    #[error("Kuaidi100 answered with code {0}")]
    Kuaidi100(String),
    #[error("a scan's time cannot be read")]
    Time(#[from] jiff::Error),
}

pub struct Carriers {
    kuaidi100: Option<Kuaidi100>,
    aftership: Option<AfterShip>,
}

#[derive(Debug, PartialEq)]
struct Scan {
    at: Timestamp,
    state: ParcelState,
    description: String,
}

impl Carriers {
    /// `None` when neither service is set up. `zone` is for scans that name none.
    pub fn new(settings: &Connections, zone: &TimeZone) -> anyhow::Result<Option<Self>> {
        let mut carriers = Self {
            kuaidi100: None,
            aftership: None,
        };
        if let Some(customer) = &settings.kuaidi100_customer {
            let key = Secret::required(&settings.kuaidi100_key, "kuaidi100_key")?;
            carriers.kuaidi100 = Some(Kuaidi100::new(&settings.kuaidi100_url, customer, key)?);
        }
        if let Some(key) = &settings.aftership_key {
            let url = &settings.aftership_url;
            carriers.aftership = Some(AfterShip::new(url, key.expose(), zone.clone())?);
        }
        Ok((carriers.kuaidi100.is_some() || carriers.aftership.is_some()).then_some(carriers))
    }

    /// The parcel's first scan and its latest. `None` when no service that is set up knows its carrier.
    pub async fn events(
        &self,
        order: &Order,
        parcel: &Parcel,
    ) -> Result<Option<Vec<CarrierEvent>>, TrackingError> {
        let number = &parcel.tracking_number;
        let names = || parcel.carrier.versions();
        let company = names()
            .find_map(kuaidi100::company)
            .or_else(|| names().find(|name| self.aftership.is_none() && kuaidi100::is_code(name)));
        let mut scans = match (self.kuaidi100.as_ref().zip(company), &self.aftership) {
            (Some((service, company)), _) => {
                let phone = &order.sale.address.phone;
                service.scans(company, number, phone).await?
            }
            (None, Some(service)) => service.scans(number).await?,
            (None, None) => return Ok(None),
        };
        scans.sort_by_key(|scan| (scan.state == ParcelState::Delivered, scan.at));
        if scans.len() > 2 {
            scans.drain(1..scans.len() - 1);
        }
        let event = |scan: Scan| CarrierEvent {
            order_id: order.id.clone(),
            carrier: parcel.carrier.clone(),
            tracking_number: number.clone(),
            state: scan.state,
            at: scan.at,
            description: Localized::single(one_line(&scan.description)),
            lines: Vec::new(),
        };
        Ok(Some(scans.into_iter().map(event).collect()))
    }
}

fn one_line(text: &str) -> String {
    let shown = text.trim().trim_end_matches(['.', '。']).chars();
    shown
        .map(|c| if c.is_control() { ' ' } else { c })
        .take(MAX_DESCRIPTION_CHARS)
        .collect()
}
