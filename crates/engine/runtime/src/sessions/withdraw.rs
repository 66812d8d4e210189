//! Taking back a message that was shed after it got its turn.

use std::sync::LazyLock;

use redis::Script;

use super::{Lease, SessionKey, Sessions};

static WITHDRAW: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("withdraw.lua")));

impl Sessions {
    /// If this fails, the lease runs out by itself.
    pub async fn withdraw(&self, key: &SessionKey, lease: &Lease) {
        let mut script = WITHDRAW.key(&key.session);
        let waiting = self.redis.script::<u32>(script.arg(&lease.token)).await;
        if waiting.is_ok_and(|waiting| waiting > 0) {
            self.wake_next(key, lease).await;
        }
    }
}
