//! Generated types, subjects and error codes.

mod commands;
mod error;
mod ids;
pub mod slots;
pub mod subjects;

pub use error::{ApiError, ErrorCode};
pub use ids::{MAX_ID_BYTES, check_id};

/// The public API.
#[allow(clippy::all, reason = "generated")]
pub mod v1 {
    include!(concat!(env!("OUT_DIR"), "/floorwalker.v1.rs"));
    include!(concat!(env!("OUT_DIR"), "/floorwalker.v1.serde.rs"));
}

// The generated code finds `v1` two modules up.
#[allow(clippy::all, reason = "generated")]
mod generated_bus {
    pub mod v1 {
        include!(concat!(env!("OUT_DIR"), "/floorwalker.bus.v1.rs"));
        include!(concat!(env!("OUT_DIR"), "/floorwalker.bus.v1.serde.rs"));
    }
}

/// The messages between the orchestrator and its agents.
pub use generated_bus::v1 as bus;

/// The encoded `FileDescriptorSet` that gRPC reflection serves.
pub const DESCRIPTORS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));

/// How the id of a shopper who is not logged in starts.
pub const GUEST_PREFIX: &str = "guest:";
