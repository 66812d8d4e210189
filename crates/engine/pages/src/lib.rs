//! Serves the folder `web`, which is built in. The pages themselves use only the public API.

mod asset;
mod languages;
mod policy;

use anyhow::Context as _;
use axum::Router;
use include_dir::{Dir, DirEntry, File, include_dir};
use serde_json::{Map, Value, json};
use service::Settings;
use text::{Language, Texts, context};

use self::{asset::Asset, languages::Languages};

static WEB: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/../../../web");

/// What stands behind the chat page.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Application {
    Shop,
    /// The runtime's API alone: no orders or photos, and a workbench of the queue, agents and accounts.
    ChatOnly,
}

/// `texts` hold `page.title`, `page.greeting` and `page.suggestions`, which has one first message a line.
pub fn routes(
    settings: &Settings,
    texts: &Texts,
    application: Application,
) -> anyhow::Result<Router> {
    let origins = &settings.cors_origins;
    let languages = Languages::of(&WEB)?;
    let site = json!({
        "demo": settings.demo,
        "extension": (application == Application::Shop).then_some("shop"),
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
    for file in files(&WEB) {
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
