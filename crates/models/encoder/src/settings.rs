//! The encoder's settings.

use std::num::NonZeroUsize;
use std::path::PathBuf;

pub const DEFAULT_MODEL: &str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2";

#[derive(Clone, Debug, clap::Parser)]
#[group(skip)]
pub struct Settings {
    /// The sentence encoder: a hub name with an optional @revision, a folder, or off.
    #[arg(long, default_value = DEFAULT_MODEL)]
    pub encoder: String,
    /// The SHA-256 checksum that the encoder's downloaded weights must have.
    #[arg(long)]
    pub encoder_sha256: Option<String>,
    /// Put before each query, for encoders that want it.
    #[arg(long)]
    pub encoder_query_prefix: Option<String>,
    /// Put before each passage, likewise.
    #[arg(long)]
    pub encoder_passage_prefix: Option<String>,
    /// Threads that encode.
    #[arg(long, default_value = "1")]
    pub encoder_threads: NonZeroUsize,
    /// Where encoders are downloaded from. The variable HF_ENDPOINT sets it too.
    #[arg(long, env = "HF_ENDPOINT", default_value = "https://huggingface.co")]
    pub encoder_hub: String,
    /// Where models are kept. Defaults to the user's cache folder.
    #[arg(long)]
    pub cache_dir: Option<PathBuf>,
}

impl Default for Settings {
    fn default() -> Self {
        clap::Parser::parse_from([""])
    }
}

impl Settings {
    pub fn is_off(&self) -> bool {
        self.encoder == "off"
    }

    /// The folder for models and whatever else can be fetched or computed again.
    pub fn cache_dir(&self) -> PathBuf {
        self.cache_dir.clone().unwrap_or_else(|| {
            let chosen = std::env::var_os("XDG_CACHE_HOME").filter(|folder| !folder.is_empty());
            let usual = || std::env::home_dir().unwrap_or_default().join(".cache");
            chosen.map_or_else(usual, PathBuf::from).join("floorwalker")
        })
    }
}
