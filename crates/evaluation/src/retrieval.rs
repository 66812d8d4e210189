//! `floorwalker eval retrieval` and `floorwalker eval answers`.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;

use anyhow::ensure;
use consult_agent::{
    Fact, Source,
    evaluate::{self, LabelledPassage, LabelledQuestion, ProductQuestion},
};
use serde::Deserialize;
use service::Settings;

use super::shared::{encoder, print, read_lines, read_table};

#[derive(clap::Args)]
pub struct Passages {
    /// JSON Lines of {id, text}
    #[arg(long, value_name = "FILE")]
    passages: PathBuf,
    /// JSON Lines of {text, passageId}
    #[arg(long, value_name = "FILE")]
    questions: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
pub struct Pairs {
    /// CSV in the ePQA layout: qid, question, candidate, source, label (2 answers in full)
    #[arg(long, value_name = "FILE")]
    pairs: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Deserialize)]
struct Pair {
    qid: String,
    question: String,
    candidate: String,
    source: String,
    label: u8,
}

pub async fn passages(arguments: Passages, settings: &Settings) -> anyhow::Result<()> {
    let passages: Vec<LabelledPassage> = read_lines(&arguments.passages)?;
    let questions: Vec<LabelledQuestion> = read_lines(&arguments.questions)?;
    let ids: HashSet<_> = passages.iter().map(|passage| &passage.id).collect();
    for LabelledQuestion { text, passage_id } in &questions {
        ensure!(
            ids.contains(passage_id),
            "{text:?} points at passage {passage_id:?}, which is not among the passages"
        );
    }
    let recall = evaluate::retrieval(passages, &questions, &encoder(settings).await?).await?;
    let shares = [
        ("Recall@1", recall.recall_at1),
        ("Recall@3", recall.recall_at3),
    ];
    print(&recall, arguments.json, &shares)
}

pub async fn answers(arguments: Pairs, settings: &Settings) -> anyhow::Result<()> {
    let pairs: Vec<Pair> = read_table(&arguments.pairs)?;
    let mut questions = BTreeMap::new();
    for pair in pairs {
        let fact = (fact(&pair), pair.label == 2);
        let new = ProductQuestion {
            text: pair.question,
            facts: Vec::new(),
        };
        questions.entry(pair.qid).or_insert(new).facts.push(fact);
    }
    let scores =
        evaluate::answers(questions.into_values().collect(), &encoder(settings).await?).await?;
    let shares = [
        ("The top fact answers", scores.top_fact_answers),
        ("Declines the unanswerable", scores.declines_unanswerable),
        ("Declines the answerable", scores.declines_answerable),
    ];
    print(&scores, arguments.json, &shares)
}

fn fact(
    Pair {
        candidate, source, ..
    }: &Pair,
) -> Fact {
    let split = |separator| candidate.split_once(separator).unwrap_or((candidate, ""));
    match source.as_str() {
        "attribute" => {
            let (name, value) = split(":");
            let value = value.replace("value:", "").replace(['{', '}', '"'], "");
            Fact::new(Source::Specification, &name.replace('_', " "), value.trim())
        }
        "cqa" => {
            let (answer, question) = split(" Question: ");
            Fact::new(Source::Faq, question, answer)
        }
        "bullet" => Fact::new(Source::Specification, "", candidate),
        "review" => Fact::new(Source::Review, "", candidate),
        _ => Fact::new(Source::Description, "", candidate),
    }
}
