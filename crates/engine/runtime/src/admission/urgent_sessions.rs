//! The sessions that this replica left in the middle of a flow that writes. Under overload they go first.

use std::{
    hash::BuildHasher,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
};

use foldhash::fast::RandomState;

const REMEMBERED: usize = 1 << 14;

pub struct UrgentSessions {
    /// A collision forgets the older session.
    hashes: Box<[AtomicU64]>,
    hasher: RandomState,
}

impl UrgentSessions {
    pub fn new() -> Self {
        Self {
            hashes: (0..REMEMBERED).map(|_| 0.into()).collect(),
            hasher: RandomState::default(),
        }
    }

    pub fn has(&self, customer_id: &str, session_id: &str) -> bool {
        let (slot, hash) = self.slot(customer_id, session_id);
        slot.load(Relaxed) == hash
    }

    pub fn set(&self, customer_id: &str, session_id: &str, urgent: bool) {
        let (slot, hash) = self.slot(customer_id, session_id);
        if urgent {
            slot.store(hash, Relaxed);
        } else if slot.load(Relaxed) == hash {
            slot.store(0, Relaxed);
        }
    }

    fn slot(&self, customer_id: &str, session_id: &str) -> (&AtomicU64, u64) {
        let hash = self.hasher.hash_one((customer_id, session_id));
        (&self.hashes[hash as usize % REMEMBERED], hash)
    }
}
