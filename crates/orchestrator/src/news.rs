//! Tells shoppers what has become of their tickets and changes.

use std::time::Duration;

use text::{Language, Texts, Value};

use crate::{Front, tasks, tickets};

const PAUSE: Duration = Duration::from_millis(500);

pub fn start(front: &Front) -> anyhow::Result<()> {
    let overrides = front.runtime.context.settings.texts_dir.as_deref();
    let (texts, front) = (
        text::texts!("../../texts", "news", overrides)?,
        front.clone(),
    );
    tokio::spawn(async move {
        let rounds = async {
            loop {
                // A failure is logged, and its news waits for the next round.
                while tickets::tell_next(&front, &texts).await == Ok(true) {}
                while tasks::tell_next(&front, &texts).await == Ok(true) {}
                tokio::time::sleep(PAUSE).await;
            }
        };
        tokio::select! {
            () = rounds => {}
            () = front.runtime.context.signals.stopping() => {}
        }
    });
    Ok(())
}

/// A text that fails still names its `subject`, so that it does not hold up the news behind it.
pub fn render(
    texts: &Texts,
    language: Language,
    key: &str,
    values: Value,
    subject: &str,
) -> String {
    texts
        .render(language, key, values)
        .inspect_err(|error| tracing::error!("{error}"))
        .unwrap_or_else(|_| subject.into())
}
