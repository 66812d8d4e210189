//! Measures merged look-ups beside one query for each call, on a private PostgreSQL. It needs Linux.

use std::{error::Error, fs, process, time::Instant};

use merger::{Lines, Lookups};
use servers::{DataDir, Needs, OWNER, Servers};
use sqlx::{PgPool, postgres::PgPoolOptions};
use tokio::task::JoinSet;

const ROUNDS: usize = 5;
const CALLS: usize = 6400;
/// A service's default.
const CONNECTIONS: u32 = 6;
const TABLE: &str = "create table item (id text primary key, body text);
    insert into item select n, repeat(md5(n::text), 16) from generate_series(0, 9999) n; analyze item";
const SELECT: &str = "select id, body from item where id = $1";

#[derive(Clone)]
enum Side {
    Pool(PgPool),
    Lines(Lines),
    Merged(Lookups),
}

impl Side {
    async fn read(&self, key: &str) -> sqlx::Result<Vec<(String, String)>> {
        let query = sqlx::query_as(SELECT).bind(key);
        match self {
            Self::Pool(pool) => query.fetch_all(pool).await,
            Self::Lines(lines) => query.fetch_all(&mut *lines.take().await?).await,
            Self::Merged(lookups) => lookups.read(key).await,
        }
    }

    async fn round(&self, callers: usize) {
        let mut running = JoinSet::new();
        for caller in 0..callers {
            let side = self.clone();
            running.spawn(async move {
                for key in (caller..CALLS).step_by(callers).map(|key| key.to_string()) {
                    assert_eq!(side.read(&key).await.unwrap()[0].0, key);
                }
            });
        }
        running.join_all().await;
    }
}

/// The CPU time so far of this thread and of its PostgreSQL back ends.
async fn cpu_micros(pool: &PgPool) -> Result<f64, Box<dyn Error>> {
    let ends = sqlx::query_scalar("select pid from pg_stat_activity where datname is not null");
    let mut processes: Vec<i32> = ends.fetch_all(pool).await?;
    processes.push(process::id().try_into()?);
    let mut nanos = 0.0;
    for process in processes {
        let times = fs::read_to_string(format!("/proc/{process}/schedstat"))?;
        nanos += times.split(' ').next().unwrap_or_default().parse::<f64>()?;
    }
    Ok(nanos / 1e3)
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let folder = tempfile::tempdir()?;
    let needs = Needs {
        postgres: Some(Vec::new()),
        ..Needs::default()
    };
    let servers = Servers::start(&DataDir::open(folder.path())?, &needs)?;
    let pool = PgPoolOptions::new()
        .max_connections(CONNECTIONS)
        .min_connections(CONNECTIONS)
        .test_before_acquire(false);
    let pool = pool.connect(&servers.postgres_url(OWNER)?).await?;
    sqlx::raw_sql(TABLE).execute(&pool).await?;
    let lines = Lines::new(pool.clone());
    let sides = [
        ("A query each, from the pool", Side::Pool(pool.clone())),
        (
            "A query each, on kept connections",
            Side::Lines(lines.clone()),
        ),
        ("Merged", Side::Merged(Lookups::spawn(&lines, SELECT, 1))),
    ];

    println!("| Callers | Side | CPU µs a call | Calls/s |\n|---|---|---|---|");
    for callers in [1, 8, 64] {
        let mut figures = vec![(Vec::new(), Vec::new()); sides.len()];
        for _ in 0..ROUNDS {
            for ((_, side), (cpu, rate)) in sides.iter().zip(&mut figures) {
                let (before, started) = (cpu_micros(&pool).await?, Instant::now());
                side.round(callers).await;
                rate.push(CALLS as f64 / started.elapsed().as_secs_f64());
                cpu.push((cpu_micros(&pool).await? - before) / CALLS as f64);
            }
        }
        for ((name, _), (cpu, rate)) in sides.iter().zip(figures) {
            let (cpu, rate) = (median(cpu), median(rate));
            println!("| {callers} | {name} | {cpu:.0} | {rate:.0} |");
        }
    }
    Ok(())
}
