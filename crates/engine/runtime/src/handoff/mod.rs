//! Hand-off: the queue of conversations that wait for a person, and their take-over.

mod case;
mod claims;
mod hours;
mod mirror;
mod queue;
mod suggestion;
pub mod summary;

use anyhow::Context as _;
use service::Context;
use text::Texts;

pub use self::claims::End;
use self::{hours::OpeningHours, mirror::Mirror};

pub struct Desk {
    pub mirror: Mirror,
    hours: Option<OpeningHours>,
    texts: Texts,
}

impl Desk {
    pub async fn open(context: &Context) -> anyhow::Result<Self> {
        let settings = &context.settings;
        let hours = settings.opening_hours.as_deref().map(str::parse);
        Ok(Self {
            mirror: Mirror::new(&context.database).await?,
            hours: hours.transpose().context("opening_hours is wrong")?,
            texts: text::texts!("../../../texts", "handoff", settings.texts_dir.as_deref())?,
        })
    }
}
