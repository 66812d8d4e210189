//! A customer's sessions in Redis, for exporting or erasing them from outside a running orchestrator.

use protocol::{ApiError, bus::Dialogue};
use service::Settings;

use super::{Connection, SessionKey, decode};

pub struct StoredSessions(Connection);

impl StoredSessions {
    pub async fn open(settings: &Settings) -> anyhow::Result<Self> {
        Ok(Self(Connection::open(settings).await?))
    }

    pub async fn read(
        &self,
        customer_id: &str,
        session_id: &str,
    ) -> Result<Option<Box<Dialogue>>, ApiError> {
        let key = SessionKey::new(customer_id, session_id);
        let state: Option<Vec<u8>> = self
            .0
            .command(redis::cmd("HGET").arg(&key.session).arg("state"))
            .await?;
        Ok(state.and_then(decode))
    }

    /// Returns whether there was anything.
    pub async fn erase(&self, customer_id: &str, session_id: &str) -> Result<bool, ApiError> {
        let keys: u32 = self
            .0
            .command(&SessionKey::new(customer_id, session_id).deletion())
            .await?;
        Ok(keys > 0)
    }
}
