//! Brings the streams that exist already to a changed `nats_replicas`.

use anyhow::Context as _;
use async_nats::jetstream;
use futures::TryStreamExt;

const OURS: &str = "FLOORWALKER_";

pub async fn replicate(nats: &async_nats::Client, replicas: usize) -> anyhow::Result<()> {
    let jetstream = jetstream::new(nats.clone());
    let streams: Vec<_> = jetstream.streams().try_collect().await?;
    for mut config in streams.into_iter().map(|stream| stream.config) {
        if config.name.starts_with(OURS) && config.num_replicas != replicas {
            config.num_replicas = replicas;
            let updated = jetstream.update_stream(&config).await;
            updated.with_context(|| format!("{} cannot have {replicas} replicas", config.name))?;
        }
    }
    Ok(())
}
