//! Reply texts: templates in per-language files, which a merchant can override one by one.

use std::{collections::BTreeMap, fs, io, path::Path};

use minijinja::{AutoEscape, Environment, UndefinedBehavior, Value};

use crate::Language;

#[derive(Debug, thiserror::Error)]
#[error("texts/{language}/{file}.toml: {cause}")]
pub struct TextError {
    language: &'static str,
    file: &'static str,
    cause: String,
}

/// One service's templates in both languages.
pub struct Texts {
    file: &'static str,
    languages: [Environment<'static>; 2],
}

impl Texts {
    /// Compiles the built-in `parts`, each in the order of [`Language::ALL`], under the texts in `overrides`.
    pub fn load(
        file: &'static str,
        parts: &[[&str; 2]],
        overrides: Option<&Path>,
    ) -> Result<Self, TextError> {
        let [zh, en] = Language::ALL.map(|language| {
            compile(file, language, parts, overrides).map_err(|cause| TextError {
                language: language.code(),
                file,
                cause,
            })
        });
        let texts = Self {
            file,
            languages: [zh?, en?],
        };
        texts.check_both_languages_are_whole()?;
        Ok(texts)
    }

    /// Lays another application's texts over these: they replace those of the same key, and add their own.
    pub fn under(mut self, other: Self) -> Self {
        for (ours, theirs) in self.languages.iter_mut().zip(&other.languages) {
            for (key, template) in theirs.templates() {
                ours.add_template_owned(key.to_owned(), template.source().to_owned())
                    .expect("it has compiled once");
            }
        }
        self
    }

    /// Values are inserted as they are, and never read as templates.
    pub fn render(
        &self,
        language: Language,
        key: &str,
        values: impl Into<Value>,
    ) -> Result<String, TextError> {
        self.languages[language as usize]
            .get_template(key)
            .and_then(|template| template.render(values.into()))
            .map_err(|error| self.error(language, format!("{key}: {error}")))
    }

    pub fn has(&self, key: &str) -> bool {
        self.languages[0].get_template(key).is_ok()
    }

    fn check_both_languages_are_whole(&self) -> Result<(), TextError> {
        for (key, _) in self.languages.iter().flat_map(Environment::templates) {
            for language in Language::ALL {
                if self.languages[language as usize].get_template(key).is_err() {
                    return Err(self.error(language, format!("{key} is missing")));
                }
            }
        }
        Ok(())
    }

    fn error(&self, language: Language, cause: String) -> TextError {
        TextError {
            language: language.code(),
            file: self.file,
            cause,
        }
    }
}

fn compile(
    file: &str,
    language: Language,
    parts: &[[&str; 2]],
    overrides: Option<&Path>,
) -> Result<Environment<'static>, String> {
    let mut templates = BTreeMap::new();
    for part in parts {
        for (key, template) in parse(part[language as usize])? {
            if templates.insert(key.clone(), template).is_some() {
                return Err(format!("{key} is given twice"));
            }
        }
    }
    if let Some(folder) = overrides {
        let path = folder.join(language.code()).join(format!("{file}.toml"));
        let source = match fs::read_to_string(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => String::new(),
            read => read.map_err(|error| error.to_string())?,
        };
        for (key, template) in parse(&source)? {
            // A merchant's own flow may have its title here.
            if !templates.contains_key(&key) && !key.starts_with("flow.") {
                return Err(format!("there is no text named {key}"));
            }
            templates.insert(key, template);
        }
    }
    let mut environment = Environment::new();
    environment.set_auto_escape_callback(|_| AutoEscape::None);
    environment.set_undefined_behavior(UndefinedBehavior::SemiStrict);
    for (key, template) in templates {
        environment
            .add_template_owned(key, template)
            .map_err(|error| error.to_string())?;
    }
    Ok(environment)
}

/// A key inside `[table]` is named `table.key`.
fn parse(source: &str) -> Result<BTreeMap<String, String>, String> {
    let mut templates = BTreeMap::new();
    let table: toml::Table = source
        .parse()
        .map_err(|error: toml::de::Error| error.to_string())?;
    let mut entries: Vec<_> = table.into_iter().collect();
    while let Some((key, value)) = entries.pop() {
        match value {
            toml::Value::String(template) => drop(templates.insert(key, template)),
            toml::Value::Table(table) => {
                entries.extend(
                    table
                        .into_iter()
                        .map(|(name, value)| (format!("{key}.{name}"), value)),
                );
            }
            _ => return Err(format!("{key} must be a string")),
        }
    }
    Ok(templates)
}

/// Loads the service's texts from the project's `texts` folder, with the overrides in a merchant's folder.
/// `$more` are further parts of the same file, such as its flows' own texts.
#[macro_export]
macro_rules! texts {
    ($root:literal, $file:literal, $overrides:expr) => {
        $crate::texts!($root, $file, $overrides, [])
    };
    ($root:literal, $file:literal, $overrides:expr, $more:expr) => {{
        let mut parts: Vec<[&str; 2]> = Vec::from($more);
        parts.push([
            include_str!(concat!(
                env!("CARGO_MANIFEST_DIR"),
                "/",
                $root,
                "/zh/",
                $file,
                ".toml"
            )),
            include_str!(concat!(
                env!("CARGO_MANIFEST_DIR"),
                "/",
                $root,
                "/en/",
                $file,
                ".toml"
            )),
        ]);
        $crate::Texts::load($file, &parts, $overrides)
    }};
}

#[cfg(test)]
mod tests {
    use minijinja::context;

    use super::*;

    const SOURCES: [&str; 2] = [
        "[greet]\nhello = '你好，{{ name }}'",
        "[greet]\nhello = 'Hello, {{ name }}'",
    ];

    fn overridden(source: &str) -> Result<Texts, TextError> {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir(folder.path().join("en")).unwrap();
        fs::write(folder.path().join("en/test.toml"), source).unwrap();
        Texts::load("test", &[SOURCES], Some(folder.path()))
    }

    #[test]
    fn an_override_replaces_one_language_and_values_stay_text() {
        let texts = overridden("greet.hello = 'Hi {{ name }}'").unwrap();
        let hello = |language| {
            texts
                .render(language, "greet.hello", context!(name => "{{ 1 + 1 }}"))
                .unwrap()
        };
        assert_eq!(hello(Language::En), "Hi {{ 1 + 1 }}");
        assert_eq!(hello(Language::Zh), "你好，{{ 1 + 1 }}");
    }

    #[test]
    fn a_key_in_two_parts_is_named() {
        let error = Texts::load("test", &[SOURCES, SOURCES], None)
            .err()
            .unwrap();
        assert!(error.to_string().ends_with("greet.hello is given twice"));
    }

    #[test]
    fn a_misspelt_override_is_named() {
        let error = overridden("greet.helo = 'Hi'").err().unwrap();
        assert_eq!(
            error.to_string(),
            "texts/en/test.toml: there is no text named greet.helo"
        );
    }
}
