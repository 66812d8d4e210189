//! Argon2id hashes, computed off the runtime's threads and one at a time.

use argon2::{
    Argon2,
    password_hash::{PasswordHasher, PasswordVerifier, phc::PasswordHash},
};
use protocol::{ApiError, ErrorCode};
use tokio::sync::Semaphore;

const LENGTH: std::ops::RangeInclusive<usize> = 12..=256;

/// A hash takes 19 MiB and a core, which a flood of attempts must not take from the turns.
static HASHING: Semaphore = Semaphore::const_new(1);
static WAITING: Semaphore = Semaphore::const_new(64);

pub async fn hash(password: String) -> Result<String, ApiError> {
    if !LENGTH.contains(&password.chars().count()) {
        return Err(ErrorCode::InvalidArgument.with(format_args!(
            "a password has {} to {} characters",
            LENGTH.start(),
            LENGTH.end()
        )));
    }
    let hashing = move || {
        let hash = Argon2::default().hash_password(password.as_bytes());
        hash.map(|hash| hash.to_string())
    };
    in_turn(hashing)
        .await?
        .map_err(|error| ErrorCode::Internal.with(error))
}

/// With no hash it takes as long to say no, so that the time does not tell which names have accounts.
pub async fn verify(password: String, hash: Option<String>) -> Result<bool, ApiError> {
    in_turn(move || {
        let (argon2, password) = (Argon2::default(), password.as_bytes());
        match hash.and_then(|hash| PasswordHash::new(&hash).ok()) {
            Some(hash) => argon2.verify_password(password, &hash).is_ok(),
            None => {
                let _ = std::hint::black_box(argon2.hash_password(password));
                false
            }
        }
    })
    .await
}

async fn in_turn<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, ApiError> {
    let busy = || ErrorCode::RateLimited.with("too many people are signing in; try again shortly");
    let _waiting = WAITING.try_acquire().map_err(|_| busy())?;
    let hashing = HASHING.acquire().await.map_err(|_| busy())?;
    let working = tokio::task::spawn_blocking(move || {
        let _hashing = hashing;
        work()
    });
    working
        .await
        .map_err(|error| ErrorCode::Internal.with(error))
}
