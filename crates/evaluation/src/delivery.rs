//! Scores the delivery estimate on a history of orders.

use std::path::PathBuf;

use anyhow::Context;
use jiff::civil::DateTime;
use serde::{Deserialize, Serialize};
use shop::estimate::{COVERAGE, Estimator, Route};

use super::shared::read_table;

/// The earliest orders are learnt from, and the rest are estimated.
const LEARNT_PERCENT: usize = 80;

#[derive(Debug, clap::Args)]
pub struct Arguments {
    /// A CSV file with the columns order_purchase_timestamp, seller_state, customer_state,
    /// customer_city and delivery_days
    routes: PathBuf,
    /// Print the scores as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Deserialize)]
struct Row {
    order_purchase_timestamp: DateTime,
    seller_state: String,
    customer_state: String,
    customer_city: String,
    /// Empty for an order that never arrived.
    delivery_days: Option<f64>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Scores {
    learnt: usize,
    tested: usize,
    mean_error_days: f64,
    coverage: f64,
    mean_width_days: f64,
}

pub fn run(arguments: &Arguments) -> anyhow::Result<()> {
    let scores = score(read_table(&arguments.routes)?)?;
    if arguments.json {
        println!("{}", serde_json::to_string(&scores)?);
    } else {
        println!(
            "Learnt from {} deliveries, tested on the next {}.",
            scores.learnt, scores.tested
        );
        println!("Mean error: {:.2} days", scores.mean_error_days);
        println!(
            "The {:.0}% range holds {:.1}%, and is {:.1} days wide on average.",
            100.0 * COVERAGE,
            100.0 * scores.coverage,
            scores.mean_width_days
        );
    }
    Ok(())
}

fn score(mut rows: Vec<Row>) -> anyhow::Result<Scores> {
    rows.sort_by_key(|row| row.order_purchase_timestamp);
    let trips: Vec<(Route, u16)> = rows
        .iter()
        .filter_map(|row| {
            let route = Route {
                started: row.order_purchase_timestamp.date(),
                origin: &row.seller_state,
                region: &row.customer_state,
                city: &row.customer_city,
            };
            Some((route, row.delivery_days? as u16))
        })
        .collect();
    let (past, future) = trips.split_at(trips.len() * LEARNT_PERCENT / 100);
    let model = Estimator::learn(past).context("the file has too few deliveries to learn from")?;
    let (mut error, mut held, mut width) = (0.0, 0.0, 0.0);
    for (route, actual) in future {
        let days = model
            .estimate(route, 0)
            .context("a new order got no estimate")?;
        error += f64::from(days.likely.abs_diff(*actual));
        held += f64::from((days.earliest..=days.latest).contains(actual));
        width += f64::from(days.latest - days.earliest);
    }
    let mean = |sum: f64| sum / future.len() as f64;
    Ok(Scores {
        learnt: past.len(),
        tested: future.len(),
        mean_error_days: mean(error),
        coverage: mean(held),
        mean_width_days: mean(width),
    })
}
