//! Signatures on webhooks, in both directions.
//!
//! A signature is `t=<Unix seconds>,v1=<hex HMAC-SHA256 of "<seconds>.<body>">`. While a secret is being rotated,
//! `secrets` lists several with commas: each adds a `v1`, and any one verifies.

use std::time::Duration;

use hmac::{Hmac, KeyInit, Mac};
use jiff::Timestamp;
use sha2::Sha256;

pub const HEADER: &str = "floorwalker-signature";
const MAX_AGE: Duration = Duration::from_secs(300);

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SignatureError {
    #[error("the {HEADER} header must read t=<Unix seconds>,v1=<hex>")]
    Malformed,
    #[error("the signature does not match")]
    Wrong,
    #[error("the signature's time is more than {0} seconds from ours")]
    Stale(u64),
}

pub fn sign(secrets: &str, body: &[u8], now: Timestamp) -> String {
    let seconds = now.as_second();
    macs(secrets, seconds, body).fold(format!("t={seconds}"), |header, mac| {
        format!("{header},v1={}", hex::encode(mac.finalize().into_bytes()))
    })
}

pub fn verify(
    secrets: &str,
    header: &str,
    body: &[u8],
    now: Timestamp,
) -> Result<(), SignatureError> {
    verify_within(MAX_AGE, secrets, header, body, now)
}

pub fn verify_within(
    max_age: Duration,
    secrets: &str,
    header: &str,
    body: &[u8],
    now: Timestamp,
) -> Result<(), SignatureError> {
    let read = || {
        let (seconds, digests) = header.strip_prefix("t=")?.split_once(",v1=")?;
        let digests: Result<Vec<_>, _> = digests.split(",v1=").map(hex::decode).collect();
        Some((seconds.parse::<i64>().ok()?, digests.ok()?))
    };
    let (seconds, digests) = read().ok_or(SignatureError::Malformed)?;
    let matches = |mac: Hmac<Sha256>| {
        let mut digests = digests.iter();
        digests.any(|digest| mac.clone().verify_slice(digest).is_ok())
    };
    if !macs(secrets, seconds, body).any(matches) {
        return Err(SignatureError::Wrong);
    }
    if now.as_second().abs_diff(seconds) > max_age.as_secs() {
        return Err(SignatureError::Stale(max_age.as_secs()));
    }
    Ok(())
}

fn macs(secrets: &str, seconds: i64, body: &[u8]) -> impl Iterator<Item = Hmac<Sha256>> {
    let secrets = secrets.split(',').filter(|secret| !secret.is_empty());
    secrets.map(move |secret| {
        let mac = Hmac::<Sha256>::new_from_slice(secret.as_bytes()).expect("HMAC takes any key");
        mac.chain_update(format!("{seconds}.")).chain_update(body)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn days_ago(days: i64) -> Timestamp {
        Timestamp::constant(1_780_000_000 - days * 86_400, 0)
    }

    #[test]
    fn either_side_may_rotate_first() {
        let now = days_ago(0);
        for (signing, verifying, passes) in [
            ("new,old", "old", true),
            ("new,old", "new", true),
            ("old", "new,old", true),
            ("", "new,", false),
            ("old", "new", false),
        ] {
            let header = sign(signing, b"{}", now);
            assert_eq!(verify(verifying, &header, b"{}", now).is_ok(), passes);
        }
    }

    #[test]
    fn only_a_fresh_signature_of_this_body_passes() {
        let header = sign("secret", b"{}", days_ago(1));
        assert_eq!(verify("secret", &header, b"{}", days_ago(1)), Ok(()));
        assert_eq!(
            verify("other", &header, b"{}", days_ago(1)),
            Err(SignatureError::Wrong)
        );
        assert_eq!(
            verify("secret", &header, b"[]", days_ago(1)),
            Err(SignatureError::Wrong)
        );
        assert_eq!(
            verify("secret", &header, b"{}", days_ago(0)),
            Err(SignatureError::Stale(300))
        );
        assert_eq!(
            verify("secret", "t=1", b"{}", days_ago(1)),
            Err(SignatureError::Malformed)
        );
    }
}
