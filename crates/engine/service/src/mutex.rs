use std::sync::{Mutex, MutexGuard, PoisonError};

/// Locks even after a panic, so that one failed call does not fail every later one.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
