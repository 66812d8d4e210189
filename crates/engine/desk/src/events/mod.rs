//! What reaches a shopper between replies: staff's messages, notices about the case, and an application's news.
//!
//! Events are rows. PostgreSQL tells each replica that there are new ones, and the replica wakes those whom they concern.

mod history;
mod ratings;
pub(crate) mod store;
mod subscriptions;

use std::sync::Arc;

use prost::Message;
use protocol::{ApiError, bus::TurnRecord, v1::SessionEvent};
use runtime::Runtime;
use service::no_database;
use sqlx::PgConnection;
use text::Language;

use self::subscriptions::Subscribers;
pub use self::subscriptions::Subscription;

pub struct Events {
    runtime: Arc<Runtime>,
    pub(crate) subscribers: Subscribers,
}

impl Events {
    pub fn new(runtime: Arc<Runtime>) -> Self {
        Self {
            runtime,
            subscribers: Subscribers::new(),
        }
    }

    /// Tells a customer news of `subject`, in the session and the language in which they last wrote.
    pub async fn tell(
        &self,
        change: &mut PgConnection,
        customer_id: &str,
        subject: &str,
        word: impl FnOnce(Language) -> String,
    ) -> Result<(), ApiError> {
        let last: Option<(String, Vec<u8>)> = sqlx::query_as(
            "select session_id, record from turn where customer_id = $1 order by at desc limit 1",
        )
        .bind(customer_id)
        .fetch_optional(&mut *change)
        .await
        .map_err(no_database)?;
        let (session_id, record) = last.unwrap_or_default();
        let reply = TurnRecord::decode(&record[..]).unwrap_or_default().reply;
        let language = self.runtime.language(&reply.unwrap_or_default().language);
        let news = SessionEvent {
            customer_id: customer_id.into(),
            session_id,
            kind: "news".into(),
            text: word(language),
            subject: subject.into(),
            ..SessionEvent::default()
        };
        store::post(change, &news, None).await.map(drop)
    }
}
