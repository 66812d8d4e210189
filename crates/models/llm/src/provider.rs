//! Where OpenAI-compatible servers differ.

use serde_json::{Value, json};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
#[value(rename_all = "lower")]
pub enum Provider {
    OpenAi,
    DeepSeek,
    Qwen,
    Ollama,
    Vllm,
    LlamaCpp,
    /// Any other server: only the oldest and commonest fields are sent
    Generic,
}

impl Provider {
    pub(crate) fn usual_url(self) -> Option<&'static str> {
        match self {
            Self::OpenAi => Some("https://api.openai.com/v1"),
            Self::DeepSeek => Some("https://api.deepseek.com"),
            Self::Qwen => Some("https://dashscope.aliyuncs.com/compatible-mode/v1"),
            Self::Ollama => Some("http://127.0.0.1:11434/v1"),
            Self::Vllm | Self::LlamaCpp | Self::Generic => None,
        }
    }

    /// Otherwise it only promises some JSON object, and the schema goes in the prompt.
    pub(crate) fn takes_schema(self) -> bool {
        matches!(
            self,
            Self::OpenAi | Self::Ollama | Self::Vllm | Self::LlamaCpp
        )
    }

    pub(crate) fn length_field(self) -> &'static str {
        if self == Self::OpenAi {
            "max_completion_tokens"
        } else {
            "max_tokens"
        }
    }

    /// Chiefly how to switch thinking off: it takes longer than a shopper waits.
    pub(crate) fn fields(self) -> Value {
        match self {
            Self::OpenAi | Self::Ollama | Self::LlamaCpp => json!({"reasoning_effort": "none"}),
            Self::DeepSeek => json!({"thinking": {"type": "disabled"}}),
            Self::Qwen => json!({"enable_thinking": false}),
            Self::Vllm => json!({"chat_template_kwargs": {"enable_thinking": false}}),
            Self::Generic => json!({"stream_options": null}),
        }
    }
}
