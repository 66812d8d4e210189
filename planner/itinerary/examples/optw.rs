//! Scores the solver on the OPTW benchmark: `optw FOLDER [EFFORT] [NAME...]`.
//!
//! The folder holds `best_known.csv` and `instances/NAME.txt`.

use std::{env, fs, path::PathBuf, time::Instant};

use anyhow::{Context, ensure};
use itinerary::solver::{Problem, Site, solve};

/// Under a second of one core.
const EFFORT: u64 = 30_000_000;

fn main() -> anyhow::Result<()> {
    let mut arguments = env::args().skip(1);
    let folder = PathBuf::from(arguments.next().context("name the benchmark's folder")?);
    let effort = arguments
        .next()
        .map_or(Ok(EFFORT), |effort| effort.parse())?;
    let names: Vec<String> = arguments.collect();
    let (mut gaps, mut slowest) = (Vec::new(), 0.0_f64);
    for line in fs::read_to_string(folder.join("best_known.csv"))?
        .lines()
        .skip(1)
    {
        let mut cells = line.split(',');
        let (name, best) = cells
            .next()
            .zip(cells.next())
            .context("a row has no score")?;
        if !names.is_empty() && !names.iter().any(|wanted| wanted == name) {
            continue;
        }
        let problem = read(
            name,
            &fs::read_to_string(folder.join(format!("instances/{name}.txt")))?,
        )?;
        let started = Instant::now();
        let route = solve(&problem, effort, &|_| true);
        let seconds = started.elapsed().as_secs_f64();
        ensure!(problem.is_on_time(&route), "{name}: the route is late");
        let score: f32 = route.iter().map(|&site| problem.sites[site].score).sum();
        let gap = 100.0 * (1.0 - score / best.parse::<f32>()?);
        println!("{name:6} {score:5} of {best:5} {gap:5.2}% {seconds:.2} s");
        gaps.push(gap);
        slowest = slowest.max(seconds);
    }
    let mean = gaps.iter().sum::<f32>() / gaps.len() as f32;
    println!(
        "{} instances, mean gap {mean:.2}%, slowest {slowest:.2} s",
        gaps.len()
    );
    Ok(())
}

/// Distances are rounded down: to two decimals in Cordeau's instances, and to one in Solomon's.
fn read(name: &str, text: &str) -> anyhow::Result<Problem> {
    let scale = if name.starts_with("pr") { 100.0 } else { 10.0 };
    let scaled = |value: f64| (value * scale) as u32;
    let (mut sites, mut points) = (Vec::new(), Vec::new());
    for line in text.lines().skip(2).filter(|line| !line.trim().is_empty()) {
        let numbers = line.split_whitespace().map(str::parse);
        let [_, x, y, stay, score, .., earliest, latest] =
            numbers.collect::<Result<Vec<f64>, _>>()?[..]
        else {
            anyhow::bail!("{name}: a line is too short");
        };
        points.push((x, y));
        sites.push(Site {
            score: score as f32,
            stay: scaled(stay),
            earliest: scaled(earliest),
            latest: scaled(latest),
        });
    }
    let travel = points.iter().flat_map(|a| {
        points
            .iter()
            .map(move |b| scaled((a.0 - b.0).hypot(a.1 - b.1)))
    });
    Ok(Problem {
        travel: travel.collect(),
        // Among routes of one score it prefers the shorter, and it never outweighs a point.
        travel_cost: 1.0 / sites[0].latest as f32,
        max_visits: sites.len(),
        sites,
    })
}
