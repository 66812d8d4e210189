//! Serves the chat page and the workbench, which use only the public API.
//!
//! Each application builds the folder `web` in itself, so that editing a page recompiles none of the engine.

mod asset;
mod languages;
mod policy;

use anyhow::Context as _;
use axum::Router;
use include_dir::{Dir, DirEntry, File};
use serde_json::{Map, Value, json};
use service::Settings;
use text::{Language, Texts, context};

use self::{asset::Asset, languages::Languages};

/// `extension` names the folder of `web` that adds the application's own cards and workbench sections.
/// `texts` hold `page.title`, `page.greeting` and `page.suggestions`, which has one first message a line.
pub fn routes(
    web: &'static Dir<'static>,
    extension: Option<&str>,
    settings: &Settings,
    texts: &Texts,
) -> anyhow::Result<Router> {
    let origins = &settings.cors_origins;
    let languages = Languages::of(web)?;
    let site = json!({
        "demo": settings.demo,
        "extension": extension,
        "language": settings.language.code(),
        "languages": languages.names,
        "origins": origins,
        "welcome": welcome(texts, settings.demo)?,
    });
    let unframed = policy::header(&[])?;
    let mut routes = Router::new().route(
        "/web/site.json",
        Asset::new("site.json", site.to_string(), &unframed)?.route(),
    );
    for file in files(web) {
        let name = file.path().to_str().context("a file's name is not text")?;
        let (path, policy) = match name {
            "chat/index.html" => ("/".into(), policy::header(origins)?),
            "staff/index.html" => ("/staff".into(), unframed.clone()),
            "embed.js" => ("/embed.js".into(), unframed.clone()),
            _ => (format!("/web/{name}"), unframed.clone()),
        };
        let asset = match name {
            "embed.js" => Asset::new(name, languages.label_launcher(file)?, &policy),
            _ => Asset::new(name, file.contents(), &policy),
        };
        routes = routes.route(&path, asset?.route());
    }
    Ok(routes)
}

/// What the chat page says before the first message, by language.
fn welcome(texts: &Texts, demo: bool) -> anyhow::Result<Map<String, Value>> {
    let in_language = |language: Language| {
        let say = |key| texts.render(language, key, context! { demo });
        let suggestions = say("page.suggestions")?;
        let suggestions: Vec<_> = suggestions
            .lines()
            .filter(|line| !line.is_empty())
            .collect();
        let words = json!({
            "title": say("page.title")?,
            "greeting": say("page.greeting")?,
            "suggestions": suggestions,
        });
        Ok((language.code().to_owned(), words))
    };
    Language::ALL.into_iter().map(in_language).collect()
}

/// Leaves out type declarations, and what editors and file managers drop in a folder.
fn files(folder: &'static Dir<'static>) -> Vec<&'static File<'static>> {
    let inside = |entry: &'static DirEntry<'static>| match entry {
        DirEntry::Dir(folder) => files(folder),
        DirEntry::File(file) if file.path().to_str().and_then(asset::media_type).is_some() => {
            vec![file]
        }
        DirEntry::File(_) => Vec::new(),
    };
    folder.entries().iter().flat_map(inside).collect()
}
