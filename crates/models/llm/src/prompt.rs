//! What is asked of a model, and the request that carries it.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Map, Value, json};

use crate::Provider;

const TEMPERATURE: f64 = 0.1;
const SEED: u32 = 7;
const MAX_COMPLETION_TOKENS: u64 = 300;
/// A high-detail photo at the dearest providers.
const IMAGE_TOKENS: u64 = 1_200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tier {
    Small,
    Strong,
    Vision,
}

impl Tier {
    pub fn name(self) -> &'static str {
        match self {
            Self::Small => "small",
            Self::Strong => "strong",
            Self::Vision => "vision",
        }
    }
}

#[derive(Clone)]
pub struct Image {
    /// Such as `image/jpeg`.
    pub media_type: &'static str,
    pub bytes: Vec<u8>,
}

#[derive(Clone)]
pub struct Prompt {
    pub tier: Tier,
    /// From a prompt file. Nothing from a shopper or a listing can get in here.
    pub instructions: &'static str,
    /// Everything else, sent as JSON with each string masked.
    pub input: Value,
    pub images: Vec<Image>,
    /// Whether the answer may be cached: only when nothing in the prompt is about one customer.
    pub shareable: bool,
}

pub(crate) struct Request {
    pub body: String,
    /// The masked input.
    pub input: String,
    pub estimated_prompt_tokens: u64,
}

impl Request {
    pub fn most_tokens(&self) -> u64 {
        self.estimated_prompt_tokens + MAX_COMPLETION_TOKENS
    }
}

impl Prompt {
    pub fn new(tier: Tier, instructions: &'static str, input: Value) -> Self {
        Self {
            tier,
            instructions,
            input,
            images: Vec::new(),
            shareable: false,
        }
    }

    pub fn shareable(self) -> Self {
        Self {
            shareable: true,
            ..self
        }
    }

    pub(crate) fn request(
        &self,
        provider: Provider,
        model: &str,
        schema: Option<&Value>,
        extra_fields: &Map<String, Value>,
    ) -> Request {
        let (mut system, input) = (
            self.instructions.trim().to_owned(),
            masked(&self.input).to_string(),
        );
        let format = schema.map(|schema| {
            if provider.takes_schema() {
                json!({"type": "json_schema", "json_schema": {"name": "answer", "schema": schema}})
            } else {
                system += &format!("\nAnswer with one JSON object of this schema: {schema}");
                json!({"type": "json_object"})
            }
        });
        let standard = json!({
            "model": model,
            "messages": [
                {"role": "system", "content": system},
                {"role": "user", "content": self.content(&input)},
            ],
            "response_format": format,
            "temperature": TEMPERATURE,
            "seed": SEED,
            provider.length_field(): MAX_COMPLETION_TOKENS,
            "stream": true,
            "stream_options": {"include_usage": true},
        });
        let layers = [standard, provider.fields()];
        let fields = layers
            .iter()
            .filter_map(Value::as_object)
            .flatten()
            .chain(extra_fields);
        let mut body: Map<_, _> = fields
            .map(|(name, value)| (name.clone(), value.clone()))
            .collect();
        body.retain(|_, value| !value.is_null());
        Request {
            estimated_prompt_tokens: estimate_tokens(&system)
                + estimate_tokens(&input)
                + IMAGE_TOKENS * self.images.len() as u64,
            body: Value::Object(body).to_string(),
            input,
        }
    }

    fn content(&self, input: &str) -> Value {
        if self.images.is_empty() {
            return input.into();
        }
        let images = self.images.iter().map(|Image { media_type, bytes }| {
            let url = format!("data:{media_type};base64,{}", BASE64_STANDARD.encode(bytes));
            json!({"type": "image_url", "image_url": {"url": url}})
        });
        std::iter::once(json!({"type": "text", "text": input}))
            .chain(images)
            .collect()
    }
}

fn masked(value: &Value) -> Value {
    match value {
        Value::String(string) => Value::from(&*text::mask::personal(string)),
        Value::Array(items) => items.iter().map(masked).collect(),
        Value::Object(fields) => fields
            .iter()
            .map(|(name, value)| (name, masked(value)))
            .collect(),
        _ => value.clone(),
    }
}

/// A token for each Han character or three letters, which errs on the high side.
pub(crate) fn estimate_tokens(text: &str) -> u64 {
    text.len().div_ceil(3) as u64
}
