use std::path::{Path, PathBuf};

use classifier::{Cache, Classifier, Example, Report, Tally};
use service::Settings;

use super::shared::{encoder, read_table};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("scored").required(true))]
pub struct Arguments {
    /// CSV of text,label to learn from. The label out_of_scope marks messages to decline
    #[arg(long, value_name = "FILE", required = true, num_args = 1..)]
    train: Vec<PathBuf>,
    /// Messages to score
    #[arg(long, value_name = "FILE", group = "scored")]
    test: Option<PathBuf>,
    /// Score by cross-validation on the training files instead
    #[arg(long, value_name = "N", group = "scored", value_parser = clap::value_parser!(u64).range(2..=20))]
    folds: Option<u64>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(serde::Deserialize)]
struct Row {
    text: String,
    label: String,
}

pub async fn run(arguments: Arguments, settings: &Settings) -> anyhow::Result<()> {
    let mut examples = Vec::new();
    for path in &arguments.train {
        examples.extend(read(path)?);
    }
    let splits = match &arguments.test {
        Some(path) => vec![(examples, read(path)?)],
        None => classifier::folds(&examples, arguments.folds.unwrap_or_default()).collect(),
    };

    let encoder = Some(encoder(settings).await?).filter(|_| !settings.encoder.is_off());
    // Apart from the agent's cache, so that experiments do not push its weights out.
    let cache = Cache::at(settings.encoder.cache_dir().join("evaluation"));
    let mut tally = Tally::default();
    for (train, test) in splits {
        let mut classifier = Classifier::train(&train, cache.clone())?;
        if let Some(encoder) = &encoder {
            classifier = classifier.with_encoder(encoder.clone()).await?;
        }
        for example in test {
            tally.add(
                &example.labels[0],
                &classifier.read(&text::normalize(&example.text)).await,
            );
        }
    }

    if arguments.json {
        println!("{}", serde_json::to_string(&tally.report())?);
    } else {
        print(&tally.report());
    }
    Ok(())
}

fn read(path: &Path) -> anyhow::Result<Vec<Example>> {
    let rows = read_table(path)?;
    Ok(rows
        .into_iter()
        .map(|Row { text, label }| Example {
            text,
            labels: vec![label],
        })
        .collect())
}

fn print(report: &Report) {
    println!(
        "{} messages, {} of them out of scope",
        report.rows, report.out_of_scope_rows
    );
    for (name, share) in [
        ("In-scope accuracy", report.in_scope_accuracy),
        ("  never declining", report.top_intent_accuracy),
        ("  ignoring /details", report.group_accuracy),
        ("Out-of-scope recall", report.out_of_scope_recall),
        ("Reached the encoder", report.encoder_share),
        ("Calibration error", report.calibration_error),
    ] {
        println!("{name:<20} {:5.1}%", share * 100.0);
    }
}
