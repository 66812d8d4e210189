//! Answers from outside, each kept for its lifetime. Callers who miss at the same time share one fetch.

use std::{
    collections::HashMap,
    sync::{Mutex, PoisonError},
};

use futures::{
    FutureExt,
    future::{BoxFuture, Shared},
};
use jiff::{SignedDuration, Timestamp};

const MAX_ENTRIES: usize = 10_000;
/// How long a failure is remembered, so that a source that is down is not asked at every turn.
const FAILURE_LIFETIME: SignedDuration = SignedDuration::from_secs(30);

type Fetch<T> = Shared<BoxFuture<'static, Option<T>>>;

pub struct Cache<T> {
    lifetime: SignedDuration,
    entries: Mutex<HashMap<String, (Timestamp, Fetch<T>)>>,
}

impl<T: Clone + Send + Sync + 'static> Cache<T> {
    pub fn new(minutes: i64) -> Self {
        Self {
            lifetime: SignedDuration::from_mins(minutes),
            entries: Mutex::default(),
        }
    }

    /// A fetch runs to its end even when its caller stops waiting, so that the next caller finds the answer.
    pub fn get(
        &self,
        key: String,
        now: Timestamp,
        fetch: impl Future<Output = Option<T>> + Send + 'static,
    ) -> Fetch<T> {
        let is_fresh = |(at, fetch): &(Timestamp, Fetch<T>)| {
            let has_failed = matches!(fetch.peek(), Some(None));
            now.duration_since(*at)
                < if has_failed {
                    FAILURE_LIFETIME
                } else {
                    self.lifetime
                }
        };
        let mut entries = self.entries.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, fetch)) = entries.get(&key).filter(|entry| is_fresh(entry)) {
            return fetch.clone();
        }
        if entries.len() >= MAX_ENTRIES {
            entries.clear();
        }
        let fetch = fetch.boxed().shared();
        tokio::spawn(fetch.clone());
        entries.insert(key, (now, fetch.clone()));
        fetch
    }
}
