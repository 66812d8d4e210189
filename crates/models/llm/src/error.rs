use crate::Tier;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Setting(String),
    #[error("no {} model is configured", .0.name())]
    NoModel(Tier),
    #[error("the {0}'s token budget is used up")]
    OverBudget(&'static str),
    #[error("the prompt has about {0} tokens, which is over the limit")]
    PromptTooLong(u64),
    #[error("calls are paused because the provider is failing or asked for it")]
    Paused,
    #[error("the model did not answer in time")]
    Timeout,
    #[error("cannot reach the provider: {0}")]
    Unreachable(String),
    #[error("the provider answered {status}: {message}")]
    Refused { status: u16, message: String },
    #[error("the answer was cut short")]
    Truncated,
    #[error("the answer is malformed: {0}")]
    Malformed(String),
    #[error("the facts do not support {0:?}")]
    Unsupported(String),
}
