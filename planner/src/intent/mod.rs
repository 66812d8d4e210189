//! The intent agent: the classifier says what a message asks for, and code reads its facts.

mod amounts;
mod calendar;
mod earlier;
mod examples;
mod facts;
mod figures;
mod masked;
mod names;
mod odds;
mod replies;
mod request;
mod requests;
mod strangers;
#[cfg(test)]
mod tests;

use std::{sync::Arc, time::Duration};

use arc_swap::ArcSwap;
use classifier::{Cache, Classifier};
use encoder::Encoder;
use protocol::bus::{Call, Command, Outcome, Situation};
use service::{Agent, Context, Task};
use text::Language;
use tokio::time::timeout;

use self::{
    earlier::Earlier, examples::examples, masked::Masked, names::Names, request::Request,
    requests::Reader,
};
use crate::{Answer, guide, today};

/// The rest of a longer message is not read.
const MAX_CHARS: usize = 600;
/// The start waits for a model that is on disk, and not for a download.
const MODEL_LOAD_WAIT: Duration = Duration::from_secs(3);
const ENCODER_STAGE_WAIT: Duration = Duration::from_secs(30);

struct Intent {
    classifier: Arc<ArcSwap<Classifier>>,
    names: Arc<ArcSwap<Names>>,
}

pub async fn run(context: Context) -> anyhow::Result<()> {
    let cache = Cache::at(context.settings.encoder.cache_dir().join("classifier"));
    let quick = tokio::task::spawn_blocking(|| Classifier::train(&examples(), cache)).await??;
    let agent = Intent {
        classifier: Arc::new(ArcSwap::from_pointee(quick.clone())),
        names: guide::follow(&context.database, |_, guide| Names::of(&guide)).await?,
    };
    let (classifier, encoder) = (
        agent.classifier.clone(),
        Encoder::shared(&context.settings.encoder),
    );
    let is_on_disk = matches!(timeout(MODEL_LOAD_WAIT, encoder.ready()).await, Ok(Ok(_)));
    let adding = tokio::spawn(async move {
        match quick.with_encoder(encoder).await {
            Ok(complete) => {
                classifier.store(Arc::new(complete));
                tracing::info!("the encoder stage is ready");
            }
            Err(error) => tracing::warn!(%error, "reading messages with n-grams alone"),
        }
    });
    // Patterns compile at their first use, which should not be a traveller's.
    for text in ["5月去北京, 3 days, ¥9000, hotel", "第2天加上某某寺 add Xyz"] {
        let call = Call {
            text: text.into(),
            ..Call::default()
        };
        agent.act(&Task::replay(call)).await?;
    }
    if is_on_disk && timeout(ENCODER_STAGE_WAIT, adding).await.is_err() {
        tracing::info!("reading messages with n-grams alone until the encoder stage is ready");
    }
    service::serve(&context, agent).await
}

impl Agent for Intent {
    async fn act(&self, task: &Task) -> Answer {
        let (classifier, earlier) = (self.classifier.load_full(), Earlier::of(task));
        let reader = Reader {
            classifier: &classifier,
            earlier: &earlier,
            today: today(task),
        };
        let typed: String = task.text.chars().take(MAX_CHARS).collect();
        let masked = Masked::new(&typed, &self.names.load());
        let situation = task.situation.clone().unwrap_or_default();
        Ok(Outcome {
            name: "done".into(),
            commands: commands(reader, &typed, &masked, &situation).await,
            language: language(&typed, &masked.text)
                .map(Language::code)
                .unwrap_or_default()
                .into(),
            ..Outcome::default()
        })
    }
}

async fn commands(
    reader: Reader<'_>,
    typed: &str,
    masked: &Masked,
    situation: &Situation,
) -> Vec<Command> {
    let plain = text::normalize(typed);
    if let Some(command) = replies::choice(&plain, situation) {
        return vec![command];
    }
    let whole = reader.read(masked).await;
    match replies::reply(&plain, &whole, situation) {
        Some(command) => vec![command],
        None => reader
            .requests(masked, whole)
            .await
            .iter()
            .map(Request::start)
            .collect(),
    }
}

/// `None` for what speakers of both type alike, such as "ok", a number or a name in Latin letters.
fn language(typed: &str, masked: &str) -> Option<Language> {
    let is_english = text::words(masked)
        .filter(|word| word.len() > 1 && word.bytes().all(|byte| byte.is_ascii_lowercase()))
        .any(|word| !["ok", "okay", "yes", "no", "day"].contains(&word));
    if masked.contains(text::is_han) || !is_english && typed.contains(text::is_han) {
        Some(Language::Zh)
    } else {
        is_english.then_some(Language::En)
    }
}
