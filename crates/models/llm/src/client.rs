use std::sync::Arc;

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::de::DeserializeOwned;

use crate::cache::Cache;
use crate::completion::Completion;
use crate::transport::Transport;
use crate::{Allowance, Deadlines, Error, Facts, Prompt, Provider, Sentences, Settings, Tier};

/// A provider's models. Clones share connections, the cache and what is known of its health.
#[derive(Clone)]
pub struct Llm(Arc<Shared>);

pub struct Shared {
    pub settings: Settings,
    pub deadlines: Deadlines,
    pub provider: Provider,
    pub transport: Transport,
    pub cache: Cache,
}

impl Llm {
    /// `None` when no provider is set.
    pub fn new(
        settings: &Settings,
        key: Option<&str>,
        deadlines: Deadlines,
    ) -> Result<Option<Self>, Error> {
        let missing = |name| Error::Setting(format!("language models need the setting {name}"));
        let (provider, small) = (settings.llm_provider, settings.llm_small.as_ref());
        if provider.is_none() && small.is_none() {
            return Ok(None);
        }
        let provider = provider.ok_or_else(|| missing("llm_provider"))?;
        small.ok_or_else(|| missing("llm_small"))?;
        let url = settings
            .llm_url
            .as_ref()
            .map(reqwest::Url::as_str)
            .or(provider.usual_url());
        let transport = Transport::new(
            url.ok_or_else(|| missing("llm_url"))?,
            key.map(String::from),
        )?;
        let (settings, cache) = (settings.clone(), Cache::default());
        Ok(Some(Self(Arc::new(Shared {
            deadlines,
            settings,
            provider,
            transport,
            cache,
        }))))
    }

    pub fn has(&self, tier: Tier) -> bool {
        self.0.settings.model(tier).is_some()
    }

    /// An answer of the type `T`. Providers do not all keep to a schema, so it is checked here.
    pub async fn ask<T: JsonSchema + DeserializeOwned>(
        &self,
        prompt: &Prompt,
        allowance: &Allowance,
    ) -> Result<T, Error> {
        let compact = SchemaSettings::draft07().with(|settings| {
            (settings.inline_subschemas, settings.meta_schema) = (true, None);
        });
        let schema = compact
            .into_generator()
            .into_root_schema_for::<T>()
            .to_value();
        let mut completion = Completion::start(&self.0, prompt, Some(&schema), allowance).await?;
        while !completion.is_whole() {
            completion.advance(completion.first_deadline()).await?;
        }
        let answer = serde_json::from_str(&completion.text)
            .map_err(|error| Error::Malformed(error.to_string()))?;
        completion.accept();
        Ok(answer)
    }

    /// Text for a shopper, streamed. No sentence that `facts` do not support comes out.
    pub async fn write<'a>(
        &'a self,
        prompt: &Prompt,
        facts: &'a Facts,
        allowance: &'a Allowance,
    ) -> Result<Sentences<'a>, Error> {
        Ok(Sentences::new(
            Completion::start(&self.0, prompt, None, allowance).await?,
            facts,
        ))
    }
}
