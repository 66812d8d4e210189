//! `floorwalker kb add`. A file that cannot be read is named with its cause, and the rest load.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use jiff::{Timestamp, civil::Date};
use knowledge::{Contents, Fetched, KnowledgeBase, MAX_FILE_BYTES, Reach, UploadState, Validity};
use service::Settings;
use sqlx::PgPool;

const MAX_FOLDER_DEPTH: usize = 8;

#[derive(clap::Args)]
pub struct Arguments {
    /// A document is known by its file's name, its path within the folder, or its URL. Adding it again replaces it
    #[arg(required = true, value_name = "FILE|FOLDER|URL")]
    sources: Vec<String>,
    #[command(flatten)]
    to: super::InVersion,
    /// The first day on which it may be quoted, as YYYY-MM-DD in the shop's time zone
    #[arg(long, value_name = "DAY")]
    from: Option<Date>,
    /// The last such day
    #[arg(long, value_name = "DAY")]
    until: Option<Date>,
    /// The encoding of text files that are not UTF-8, such as gbk
    #[arg(long)]
    encoding: Option<String>,
    /// Stay until the running workers have encoded everything. Its words are searched at once in any case
    #[arg(long)]
    wait: bool,
}

enum Source {
    File(PathBuf),
    Url,
}

pub async fn run(
    arguments: Arguments,
    json: bool,
    pool: &PgPool,
    settings: &Settings,
) -> anyhow::Result<()> {
    let base = KnowledgeBase::new(pool.clone());
    let zone = tools::policy(settings)?.time_zone;
    let validity = Validity::of_days(arguments.from, arguments.until, &zone)?;
    let sources = expand(&arguments.sources)?;
    let (mut outcomes, mut failures) = (Vec::new(), 0);
    for (name, source) in &sources {
        match read(name, source, arguments.encoding.as_deref()).await {
            Ok(contents) => {
                let version = arguments.to.version.as_deref();
                let added = base
                    .add(version, name, &contents, validity, Timestamp::now())
                    .await?;
                let change = if added.changed { "loaded" } else { "unchanged" };
                if !json {
                    println!(
                        "{name}: {change}, revision {}, {} passages",
                        added.number, added.passages
                    );
                }
                outcomes.push(serde_json::json!(UploadState::Loaded(added)));
            }
            Err(cause) => {
                eprintln!("{name}: not loaded: {cause:#}");
                outcomes.push(serde_json::json!({"state": "failed", "document": name, "cause": format!("{cause:#}")}));
                failures += 1;
            }
        }
    }
    if json {
        println!("{}", serde_json::to_string_pretty(&outcomes)?);
    }
    if arguments.wait {
        super::progress::show(pool, settings).await?;
    }
    ensure!(
        failures == 0,
        "{failures} of {} documents could not be loaded",
        sources.len()
    );
    Ok(())
}

async fn read(name: &str, source: &Source, encoding: Option<&str>) -> anyhow::Result<Contents> {
    let file = match source {
        Source::Url => knowledge::fetch(name, Reach::Anywhere).await?,
        Source::File(path) => Fetched {
            file_name: name.into(),
            bytes: admin::file::read(path, MAX_FILE_BYTES as u64)?,
            encoding: None,
        },
    };
    let (program, encoding) = (
        std::env::current_exe()?,
        encoding.or(file.encoding.as_deref()),
    );
    Ok(knowledge::load_apart(&program, &file.file_name, &file.bytes, encoding).await?)
}

/// Each document's name and source.
fn expand(given: &[String]) -> anyhow::Result<Vec<(String, Source)>> {
    let mut sources = Vec::new();
    for source in given {
        let path = Path::new(source);
        if source.starts_with("http://") || source.starts_with("https://") {
            sources.push((source.clone(), Source::Url));
        } else if path.is_dir() {
            walk(path, "", &mut sources).with_context(|| format!("cannot list {source}"))?;
        } else {
            let name = path
                .file_name()
                .unwrap_or(path.as_os_str())
                .to_string_lossy();
            sources.push((name.into_owned(), Source::File(path.into())));
        }
    }
    ensure!(
        !sources.is_empty(),
        "there are no files in {}",
        given.join(", ")
    );
    let mut names = HashSet::new();
    for (name, _) in &sources {
        ensure!(
            names.insert(name),
            "two documents would be named {name}; rename one, or add a folder that holds both"
        );
    }
    Ok(sources)
}

/// Skips hidden files, and the lock files that Word leaves.
fn walk(folder: &Path, prefix: &str, sources: &mut Vec<(String, Source)>) -> anyhow::Result<()> {
    ensure!(
        prefix.matches('/').count() <= MAX_FOLDER_DEPTH,
        "it is more than {MAX_FOLDER_DEPTH} folders deep"
    );
    let mut entries = folder.read_dir()?.collect::<Result<Vec<_>, _>>()?;
    entries.sort_by_key(std::fs::DirEntry::file_name);
    for entry in entries {
        let (name, path) = (
            entry.file_name().to_string_lossy().into_owned(),
            entry.path(),
        );
        if name.starts_with(['.', '~']) {
            continue;
        }
        if path.is_dir() {
            walk(&path, &format!("{prefix}{name}/"), sources)?;
        } else {
            sources.push((format!("{prefix}{name}"), Source::File(path)));
        }
    }
    Ok(())
}
