//! A customer's sessions in Redis, for exporting or erasing them from outside a running orchestrator.

use futures::future::BoxFuture;
use protocol::{ApiError, bus::Dialogue};
use service::Settings;

use super::{Connection, SessionKey, decode};

pub struct StoredSessions(Connection);

impl StoredSessions {
    pub async fn open(settings: &Settings) -> anyhow::Result<Self> {
        Ok(Self(Connection::open(settings).await?))
    }

    pub fn read<'a>(
        &'a self,
        customer_id: &'a str,
        session_id: &'a str,
    ) -> BoxFuture<'a, Result<Option<Box<Dialogue>>, ApiError>> {
        Box::pin(async move {
            let key = SessionKey::new(customer_id, session_id);
            let state: Option<Vec<u8>> = self
                .0
                .command(redis::cmd("HGET").arg(&key.session).arg("state"))
                .await?;
            Ok(state.and_then(decode))
        })
    }

    /// Returns whether there was anything.
    pub fn erase<'a>(
        &'a self,
        customer_id: &'a str,
        session_id: &'a str,
    ) -> BoxFuture<'a, Result<bool, ApiError>> {
        Box::pin(async move {
            let keys: u32 = self
                .0
                .command(&SessionKey::new(customer_id, session_id).deletion())
                .await?;
            Ok(keys > 0)
        })
    }
}
