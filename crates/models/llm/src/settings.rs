use std::str::FromStr;
use std::time::Duration;

use serde_json::{Map, Value};

use crate::{Provider, Tier};

/// Counted from the arrival of the agent's call.
#[derive(Clone, Copy, Debug)]
pub struct Deadlines {
    /// For a structured answer, the first sentence, and each gap between sentences.
    pub part: Duration,
    pub total: Duration,
}

#[derive(Clone, Debug, clap::Args)]
#[group(skip)]
pub struct Settings {
    /// openai, deepseek, qwen, ollama, vllm, llamacpp or generic. Without one, all answers are local.
    #[arg(long)]
    pub llm_provider: Option<Provider>,
    /// The API's base URL, up to /chat/completions. Defaults to the provider's usual one.
    #[arg(long)]
    pub llm_url: Option<reqwest::Url>,
    /// The everyday model, as NAME or NAME=INPUT/OUTPUT with the prices of a million tokens.
    #[arg(long)]
    pub llm_small: Option<Model>,
    /// The model for costly products, VIP customers and disputes. Defaults to the small one.
    #[arg(long)]
    pub llm_strong: Option<Model>,
    /// The model that looks at after-sales photos.
    #[arg(long)]
    pub llm_vision: Option<Model>,
    /// A JSON object of fields to add to each request; null removes a field.
    #[arg(long, default_value = "{}", value_parser = json_object)]
    pub llm_fields: Map<String, Value>,
    /// The most tokens that one session may use.
    #[arg(long, default_value_t = 100_000)]
    pub llm_session_tokens: u64,
    /// The most tokens that the whole shop may use in a day.
    #[arg(long, default_value_t = 20_000_000)]
    pub llm_day_tokens: u64,
    /// Log each masked prompt, the model's reasoning and its answer.
    #[arg(long, default_value = "false", action = clap::ArgAction::Set)]
    pub llm_trace: bool,
}

impl Settings {
    pub(crate) fn model(&self, tier: Tier) -> Option<&Model> {
        match tier {
            Tier::Small => self.llm_small.as_ref(),
            Tier::Strong => self.llm_strong.as_ref().or(self.llm_small.as_ref()),
            Tier::Vision => self.llm_vision.as_ref(),
        }
    }
}

fn json_object(text: &str) -> serde_json::Result<Map<String, Value>> {
    serde_json::from_str(text)
}

#[derive(Clone, Debug)]
pub struct Model {
    pub(crate) name: String,
    input_price: f64,
    output_price: f64,
}

impl Model {
    /// In millionths of the currency that the prices are in.
    pub(crate) fn cost_micros(&self, prompt_tokens: u64, completion_tokens: u64) -> u64 {
        let cost =
            prompt_tokens as f64 * self.input_price + completion_tokens as f64 * self.output_price;
        cost.round() as u64
    }
}

impl FromStr for Model {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (name, prices) = text.split_once('=').unwrap_or((text, "0/0"));
        let price = |text: &str| text.parse().ok().filter(|price| (0.0..1e6).contains(price));
        let prices = prices
            .split_once('/')
            .and_then(|(a, b)| price(a).zip(price(b)));
        let (input_price, output_price) = prices
            .filter(|_| !name.is_empty())
            .ok_or("expected NAME or NAME=INPUT/OUTPUT, such as my-model=0.15/0.6")?;
        Ok(Self {
            name: name.into(),
            input_price,
            output_price,
        })
    }
}
