//! The pages' languages: one for each catalogue in `web/languages`.

use anyhow::Context as _;
use include_dir::{Dir, File};
use serde_json::{Map, Value, json};

/// Stands in `embed.js` for its labels. That script runs on another origin, which may not read a catalogue.
const LABELS_MARK: &str = "/* labels */ {}";

/// Both maps are by language code.
#[derive(Default)]
pub struct Languages {
    /// What each language calls itself.
    pub names: Map<String, Value>,
    launcher_labels: Map<String, Value>,
}

impl Languages {
    pub fn of(web: &Dir<'_>) -> anyhow::Result<Self> {
        let mut languages = Self::default();
        for file in web.get_dir("languages").into_iter().flat_map(Dir::files) {
            let name = file.path().file_name().and_then(|name| name.to_str());
            let Some(code) = name.and_then(|name| name.strip_suffix(".json")) else {
                continue;
            };
            let catalogue: Value = serde_json::from_slice(file.contents())
                .with_context(|| format!("web/languages/{code}.json is not JSON"))?;
            let (name, label) = (catalogue["name"].clone(), catalogue["launcher"].clone());
            languages.names.insert(code.into(), name);
            languages.launcher_labels.insert(code.into(), label);
        }
        Ok(languages)
    }

    pub fn label_launcher(&self, script: &File<'_>) -> anyhow::Result<String> {
        let (before, after) = script
            .contents_utf8()
            .and_then(|script| script.split_once(LABELS_MARK))
            .context("embed.js has no place for its labels")?;
        Ok(format!("{before}{}{after}", json!(self.launcher_labels)))
    }
}
