use std::fmt;

use anyhow::anyhow;

use super::given::PREFIX;

/// A value that logs and errors never show.
#[derive(Clone, PartialEq, Eq)]
pub struct Secret(String);

impl Secret {
    pub fn expose(&self) -> &str {
        &self.0
    }

    /// A secret that is being rotated lists several keys, the newest first.
    pub fn keys(secret: &str) -> impl Iterator<Item = &str> {
        secret.split(',').filter(|key| !key.is_empty())
    }

    /// The value of a setting that has no default.
    pub fn required<'a>(value: &'a Option<Self>, key: &str) -> anyhow::Result<&'a str> {
        let missing = || {
            anyhow!(
                "set {key} in the settings file, or {PREFIX}{}",
                key.to_uppercase()
            )
        };
        value.as_ref().map(Self::expose).ok_or_else(missing)
    }
}

impl From<String> for Secret {
    fn from(value: String) -> Self {
        Self(value)
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("***")
    }
}
