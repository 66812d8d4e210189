//! Times everything but a plain turn, in a shop of ordinary size and in one of ten times that.

mod commands;
mod errands;
mod pages;
mod retraining;

use std::time::Instant;

use anyhow::{Context, Result};
use serde::Serialize;
use sqlx::Connection;

use crate::{
    client::Route,
    goods,
    ours::Ours,
    report::{Case, percentile_ms},
    rig::{Rig, WARM_UP, wait_until_idle},
    workload::Work,
};

/// The calls of which a quick operation's time is the median.
const REPEATS: usize = 7;
const TURNS_A_SESSION: usize = 5;
/// At ordinary size.
const REPLAYED_TURNS: usize = 20;
const REVIEWED_MESSAGES: usize = 50;

/// Each operation's milliseconds at one size.
#[derive(Default)]
struct Times(Vec<(String, f64)>);

impl Times {
    /// Notes the median time of `work`, which is given the number of its call.
    async fn of(
        &mut self,
        name: &str,
        calls: usize,
        mut work: impl AsyncFnMut(usize) -> Result<()>,
    ) -> Result<()> {
        let mut times = Vec::new();
        for call in 0..calls {
            let started = Instant::now();
            work(call).await.with_context(|| name.to_owned())?;
            times.push(started.elapsed());
        }
        times.sort();
        self.note(name, percentile_ms(&times, 50));
        Ok(())
    }

    fn note(&mut self, name: &str, ms: f64) {
        eprintln!("  {name}: {ms:.1} ms");
        self.0.push((name.into(), ms));
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Row {
    operation: String,
    ordinary_ms: f64,
    ten_times_ms: f64,
    ratio: f64,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Operations {
    ordinary_turns: usize,
    optimised_build: bool,
    operations: Vec<Row>,
}

/// `turns` is the length of the ordinary shop's history, and the other sizes follow from it.
pub async fn measure(rig: &mut Rig, turns: usize) -> Result<Operations> {
    eprintln!("Real turns and a ticket, for the history to copy");
    let mix = Case {
        work: Work::Mixed,
        sessions: 8,
        route: Route::Http,
    };
    rig.round(mix, WARM_UP).await?;
    errands::time(&rig.ours, &mut Times::default(), 1).await?;

    let mut sizes = [1, 10].map(|factor| (factor, Times::default()));
    for (factor, times) in &mut sizes {
        let size = turns * *factor;
        eprintln!("{size} turns");
        let loading = goods::load(&rig.ours, size / 100).await?;
        times.note("Import products", loading.import_seconds * 1e3);
        times.note("Load documents", loading.load_documents_seconds * 1e3);
        times.note("Encode both", loading.encode_seconds * 1e3);
        commands::import_orders(&rig.ours, times, size / 10).await?;
        fill_history(&rig.ours, 10 * turns, *factor == 1).await?;

        errands::time(&rig.ours, times, REPEATS).await?;
        pages::time(&rig.ours, times, size).await?;
        commands::replay(rig, times, REPLAYED_TURNS * *factor).await?;
        commands::time(&rig.ours, times).await?;
    }
    for (factor, times) in &mut sizes {
        retraining::time(rig, times, REVIEWED_MESSAGES * *factor).await?;
    }

    let [(_, ordinary), (_, large)] = sizes;
    let row = |((operation, ordinary_ms), (_, ten_times_ms))| Row {
        operation,
        ordinary_ms,
        ten_times_ms,
        ratio: ten_times_ms / ordinary_ms,
    };
    Ok(Operations {
        ordinary_turns: turns,
        optimised_build: !cfg!(debug_assertions),
        operations: ordinary.0.into_iter().zip(large.0).map(row).collect(),
    })
}

/// Adds the first tenth of a history of `turns`, or the rest.
async fn fill_history(ours: &Ours, turns: usize, is_first: bool) -> Result<()> {
    let (started, mut database) = (Instant::now(), ours.database().await?);
    let mut fill = database.begin().await?;
    let plan =
        "create temporary table fill as select $1::bigint as sessions, $2::boolean as is_first";
    let plan = sqlx::query(plan).bind(i64::try_from(turns / TURNS_A_SESSION)?);
    plan.bind(is_first).execute(&mut *fill).await?;
    let history = sqlx::raw_sql(include_str!("history.sql"));
    history.execute(&mut *fill).await.context("history.sql")?;
    fill.commit().await?;
    for statement in ["vacuum analyze", "checkpoint"] {
        sqlx::raw_sql(statement).execute(&mut database).await?;
    }
    eprintln!("  The history is filled in {:.0?}", started.elapsed());
    wait_until_idle(&ours.processes()?).await
}

impl std::fmt::Display for Operations {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        writeln!(f, "| Operation | Ordinary, ms | Ten times, ms | Ratio |")?;
        writeln!(f, "|---|---|---|---|")?;
        for row in &self.operations {
            writeln!(
                f,
                "| {} | {:.1} | {:.1} | {:.1} |",
                row.operation, row.ordinary_ms, row.ten_times_ms, row.ratio
            )?;
        }
        Ok(())
    }
}
