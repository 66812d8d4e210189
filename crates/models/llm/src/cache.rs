//! Answers to prompts that are about no one in particular.

use std::sync::{Mutex, MutexGuard, PoisonError};

use hashlink::LruCache;

const CAPACITY: usize = 1024;

/// The hash of the whole request. The facts are part of it, so an answer cannot go stale.
pub type Key = [u8; 32];

pub struct Cache(Mutex<LruCache<Key, String>>);

impl Default for Cache {
    fn default() -> Self {
        Self(Mutex::new(LruCache::new(CAPACITY)))
    }
}

impl Cache {
    pub fn get(&self, key: &Key) -> Option<String> {
        self.answers().get(key).cloned()
    }

    pub fn insert(&self, key: Key, answer: String) {
        self.answers().insert(key, answer);
    }

    fn answers(&self) -> MutexGuard<'_, LruCache<Key, String>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
