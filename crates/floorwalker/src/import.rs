//! `floorwalker import`: one file in one transaction.

mod methods;
mod products;
mod records;

use std::{
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::Context;
use imports::{ImportError, MAX_FILE_BYTES, Remark};
use launcher::database;
use serde_json::{Value, json};
use service::Settings;

const NOTES_SHOWN: usize = 20;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Load a Shopify or WooCommerce export, or a plain CSV, xlsx or JSON Lines table
    Products {
        #[command(flatten)]
        arguments: Arguments,
        #[command(flatten)]
        options: products::ProductOptions,
    },
    /// Load a table with a row for each customer
    Customers(Arguments),
    /// Load a table with a row for each saved payment method or gift card
    PaymentMethods {
        #[command(flatten)]
        arguments: Arguments,
        /// The currency of the balances [default: the shop's, or else what the file suggests]
        #[arg(long, value_name = "CODE")]
        currency: Option<shop::Currency>,
    },
    /// Load a table with a row for each line of an order
    Orders {
        #[command(flatten)]
        arguments: Arguments,
        #[command(flatten)]
        options: records::OrderOptions,
    },
    /// Load a table with a row for each parcel
    Shipments {
        #[command(flatten)]
        arguments: Arguments,
        #[command(flatten)]
        dates: records::Dates,
    },
}

#[derive(clap::Args)]
pub struct Arguments {
    /// A .csv, .tsv, .txt, .xlsx, .jsonl or .json file
    file: PathBuf,
    /// The text's encoding, such as gbk [default: UTF-8]
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    /// Check everything, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

struct Report {
    /// What follows "Imported".
    summary: String,
    figures: Value,
    notes: Vec<Remark>,
}

pub async fn run(command: Command, settings: Settings) -> anyhow::Result<()> {
    let (Command::Products { arguments, .. }
    | Command::Customers(arguments)
    | Command::PaymentMethods { arguments, .. }
    | Command::Orders { arguments, .. }
    | Command::Shipments { arguments, .. }) = &command;
    let imported = import(&command, arguments, &settings).await;
    if let (true, Err(error)) = (arguments.json, &imported) {
        let bad_rows = match error.downcast_ref() {
            Some(ImportError::Rows(rows)) => &rows[..],
            _ => &[],
        };
        println!(
            "{}",
            json!({ "error": format!("{error:#}"), "badRows": bad_rows })
        );
    }
    let name = arguments.file.display();
    let report = imported.with_context(|| format!("nothing was imported from {name}"))?;
    // The import stands even if nobody reads on, as after `| head`.
    let _ = writeln!(std::io::stdout(), "{}", report.shown(arguments));
    Ok(())
}

async fn import(
    command: &Command,
    arguments: &Arguments,
    settings: &Settings,
) -> anyhow::Result<Report> {
    let (name, bytes) = read(&arguments.file)?;
    let source = (name.as_str(), &bytes[..]);
    database::with(&crate::Shop, settings, async |pool| {
        let mut db = pool.begin().await?;
        // The planner takes a table for as small as it was before the import, and would scan all of it for each step.
        sqlx::query("set local enable_seqscan = off")
            .execute(&mut *db)
            .await?;
        sqlx::query("set local jit = off").execute(&mut *db).await?;
        let report = match command {
            Command::Products { options, .. } => {
                products::import(pool, &mut db, source, (arguments, options), settings).await?
            }
            Command::Customers(_) => {
                records::customers(&mut db, source, arguments, settings).await?
            }
            Command::PaymentMethods { currency, .. } => {
                methods::import(pool, &mut db, source, (arguments, *currency), settings).await?
            }
            Command::Orders { options, .. } => {
                records::orders(pool, &mut db, source, (arguments, options), settings).await?
            }
            Command::Shipments { dates, .. } => {
                records::shipments(&mut db, source, (arguments, dates), settings).await?
            }
        };
        if arguments.dry_run {
            db.rollback().await?;
        } else {
            db.commit().await?;
        }
        Ok(report)
    })
    .await
}

/// The file's name and bytes.
fn read(file: &Path) -> anyhow::Result<(String, Vec<u8>)> {
    let bytes = admin::file::read(file, MAX_FILE_BYTES)?;
    Ok((file.display().to_string(), bytes))
}

impl Report {
    fn shown(mut self, arguments: &Arguments) -> String {
        if arguments.json {
            self.figures["notes"] = json!(self.notes);
            self.figures["dryRun"] = arguments.dry_run.into();
            return self.figures.to_string();
        }
        let verb = if arguments.dry_run {
            "Would import"
        } else {
            "Imported"
        };
        let mut lines = vec![format!("{verb} {}", self.summary)];
        let notes = self.notes.iter().take(NOTES_SHOWN);
        lines.extend(notes.map(|note| format!("Note, {note}.")));
        if self.notes.len() > NOTES_SHOWN {
            lines.push(format!("--json lists all {} notes.", self.notes.len()));
        }
        lines.join("\n")
    }
}
