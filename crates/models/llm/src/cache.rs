//! Answers to prompts that are about no one in particular.

use std::collections::{HashMap, VecDeque};
use std::sync::{Mutex, MutexGuard, PoisonError};

const CAPACITY: usize = 1024;

/// The hash of the whole request. The facts are part of it, so an answer cannot go stale.
pub type Key = [u8; 32];

#[derive(Default)]
pub struct Cache(Mutex<Entries>);

#[derive(Default)]
struct Entries {
    answers: HashMap<Key, String>,
    oldest_first: VecDeque<Key>,
}

impl Cache {
    pub fn get(&self, key: &Key) -> Option<String> {
        self.entries().answers.get(key).cloned()
    }

    pub fn insert(&self, key: Key, answer: String) {
        let entries = &mut *self.entries();
        if entries.answers.insert(key, answer).is_none() {
            entries.oldest_first.push_back(key);
        }
        if entries.answers.len() > CAPACITY
            && let Some(oldest) = entries.oldest_first.pop_front()
        {
            entries.answers.remove(&oldest);
        }
    }

    fn entries(&self) -> MutexGuard<'_, Entries> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use sha2::{Digest, Sha256};

    use super::*;

    #[test]
    fn the_oldest_answer_makes_room() {
        let (cache, key) = (Cache::default(), |n: usize| {
            Sha256::digest(n.to_le_bytes()).into()
        });
        (0..=CAPACITY).for_each(|n| cache.insert(key(n), n.to_string()));
        assert_eq!(
            (cache.get(&key(0)), cache.get(&key(1))),
            (None, Some("1".into()))
        );
    }
}
