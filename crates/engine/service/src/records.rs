//! The stream of recorded turns, which the orchestrator writes and the worker reads.

use std::time::Duration;

use anyhow::Context as _;
use async_nats::jetstream::{self, stream};
use protocol::subjects;

use crate::Settings;

const MAX_BYTES: i64 = 1 << 30;
pub const TURN_STREAM_LIFETIME: Duration = Duration::from_secs(7 * 24 * 3600);

/// Creates the stream unless it exists.
pub async fn turn_stream(
    jetstream: &jetstream::Context,
    settings: &Settings,
) -> anyhow::Result<stream::Stream> {
    let config = stream::Config {
        name: subjects::TURN_STREAM.into(),
        subjects: vec![subjects::TURNS.into()],
        max_bytes: MAX_BYTES,
        max_age: TURN_STREAM_LIFETIME,
        num_replicas: settings.nats_replicas.unwrap_or(1).into(),
        ..stream::Config::default()
    };
    jetstream
        .get_or_create_stream(config)
        .await
        .context("cannot open the stream of turns; it needs JetStream with 1 GiB of storage")
}
