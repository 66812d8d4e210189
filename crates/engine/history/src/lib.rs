//! What PostgreSQL keeps of conversations: the recorded turns, and the lifetimes, export and erasure of personal data.

pub mod personal_data;
pub mod turns;
