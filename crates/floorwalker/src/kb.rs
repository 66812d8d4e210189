//! `floorwalker kb`: the merchant's documents and their versions.

mod add;
mod progress;

use jiff::Timestamp;
use knowledge::{KnowledgeBase, Validity};
use launcher::database;
use service::Settings;

const DEMO_HANDBOOK: [(&str, &str); 2] = [
    (
        "handbook-zh.md",
        include_str!("../../../demo/handbook/zh.md"),
    ),
    (
        "handbook-en.md",
        include_str!("../../../demo/handbook/en.md"),
    ),
];

#[derive(clap::Args)]
pub struct Arguments {
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Load files, folders or URLs: PDF, Word, HTML, Markdown, text, and FAQ tables in CSV or xlsx
    Add(add::Arguments),
    /// List a version's documents and their revisions
    List(InVersion),
    /// Stop quoting a document
    Delete(Document),
    /// Bring a deleted document back
    Restore(Document),
    /// Show how far the workers are with encoding, until they finish
    Progress,
    /// Start a version as a copy of the live one
    Draft { version: String },
    /// Give a version a share of the new sessions
    Canary {
        version: String,
        /// From 0 to 100
        #[arg(value_parser = clap::value_parser!(u8).range(0..=100))]
        percent: u8,
    },
    /// Compare the versions
    Versions,
    /// Make a version the live one
    Promote { version: String },
    /// Stop the canary, or else undo the last promotion
    Rollback,
    /// Forget a version that is not live
    Discard { version: String },
    /// List the questions that nothing answered, the most frequent first
    Unanswered {
        /// How many to list
        #[arg(long, default_value_t = 50)]
        limit: u32,
    },
}

#[derive(clap::Args)]
struct InVersion {
    /// A version other than the live one
    #[arg(long)]
    version: Option<String>,
}

#[derive(clap::Args)]
struct Document {
    /// Its name, as `kb list` shows it
    document: String,
    #[command(flatten)]
    of: InVersion,
}

pub async fn run(Arguments { json, command }: Arguments, settings: Settings) -> anyhow::Result<()> {
    if !matches!(command, Command::Add(_)) {
        database::ensure_exists(&settings)?;
    }
    database::with(&crate::Shop, &settings, async |pool| {
        let base = KnowledgeBase::new(pool.clone());
        let set_deleted = async |Document { document, of }, deleted| {
            base.set_deleted(of.version.as_deref(), &document, deleted)
                .await
        };
        match command {
            Command::Add(arguments) => return add::run(arguments, json, pool, &settings).await,
            Command::Progress => return progress::show(pool, &settings).await,
            Command::List(of) => return documents(&base, of.version.as_deref(), json).await,
            Command::Unanswered { limit } => {
                return print(
                    &base.unanswered(limit).await?,
                    json,
                    "times\tproduct\tquestion",
                    |row| format!("{}\t{}\t{}", row.times, row.product_id, row.question),
                );
            }
            Command::Delete(document) => return Ok(set_deleted(document, true).await?),
            Command::Restore(document) => return Ok(set_deleted(document, false).await?),
            Command::Draft { version } => base.draft(&version).await?,
            Command::Canary { version, percent } => base.canary(&version, percent).await?,
            Command::Promote { version } => base.promote(&version).await?,
            Command::Rollback => drop(base.roll_back().await?),
            Command::Discard { version } => base.discard(&version).await?,
            Command::Versions => {}
        }
        versions(&base, json).await
    })
    .await
}

/// Leaves alone a handbook that has been replaced or deleted since.
pub async fn seed_demo(pool: &sqlx::PgPool) -> anyhow::Result<()> {
    let (base, now) = (KnowledgeBase::new(pool.clone()), Timestamp::now());
    let loaded = base.documents(None, now).await?;
    for (name, markdown) in DEMO_HANDBOOK {
        if loaded.iter().all(|info| info.document != name) {
            let contents = knowledge::load(name, markdown.as_bytes(), None)?;
            base.add(None, name, &contents, Validity::default(), now)
                .await?;
        }
    }
    Ok(())
}

async fn documents(base: &KnowledgeBase, version: Option<&str>, json: bool) -> anyhow::Result<()> {
    let documents = base.documents(version, Timestamp::now()).await?;
    print(
        &documents,
        json,
        "document\trevision\tstatus\tpassages\tfrom\tuntil",
        |row| {
            let [from, until] = [row.validity.from, row.validity.until]
                .map(|at| or_dash(at.map(|at| at.to_string())));
            format!(
                "{}\t{}\t{:?}\t{}\t{from}\t{until}",
                row.document, row.number, row.status, row.passages
            )
        },
    )
}

async fn versions(base: &KnowledgeBase, json: bool) -> anyhow::Result<()> {
    let percent = |share: Option<f64>| or_dash(share.map(|share| format!("{:.1}%", 100.0 * share)));
    print(
        &base.versions().await?,
        json,
        "version\tstate\tcanary\tsessions\tquestions\tanswered\thanded off\trating",
        |row| {
            let share = or_dash((row.percent > 0).then(|| format!("{}%", row.percent)));
            let figures = format!(
                "{}\t{}\t{}",
                row.sessions,
                row.questions,
                percent(row.answer_rate)
            );
            format!(
                "{}\t{:?}\t{share}\t{figures}\t{}\t{}",
                row.name,
                row.state,
                percent(row.handoff_rate),
                or_dash(
                    row.rating
                        .map(|stars| format!("{stars:.2} from {}", row.ratings))
                )
            )
        },
    )
}

fn or_dash(cell: Option<String>) -> String {
    cell.unwrap_or_else(|| "-".into())
}

/// Prints `rows` as JSON, or as a table whose cells `header` and `line` separate with tabs.
fn print<T: serde::Serialize>(
    rows: &[T],
    json: bool,
    header: &str,
    line: impl Fn(&T) -> String,
) -> anyhow::Result<()> {
    use std::io::Write;

    let mut out = std::io::stdout().lock();
    if json {
        return Ok(writeln!(out, "{}", serde_json::to_string_pretty(rows)?)?);
    }
    let lines: Vec<String> = std::iter::once(header.to_owned())
        .chain(rows.iter().map(line))
        .collect();
    let columns = |cell: &str| cell.chars().count() + cell.matches(text::is_han).count();
    let widest = |at| {
        lines
            .iter()
            .filter_map(|line| line.split('\t').nth(at))
            .map(columns)
            .max()
            .unwrap_or(0)
    };
    let widths: Vec<usize> = (0..header.split('\t').count()).map(widest).collect();
    for line in &lines {
        let padded = line
            .split('\t')
            .zip(&widths)
            .map(|(cell, width)| format!("{cell}{}", " ".repeat(width + 2 - columns(cell))));
        writeln!(out, "{}", padded.collect::<String>().trim_end())?;
    }
    Ok(())
}
