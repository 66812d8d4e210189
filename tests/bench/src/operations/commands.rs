//! The command line, and the start of each service.

use std::{fmt::Write, fs};

use anyhow::{Result, ensure};
use serde_json::Value;

use super::Times;
use crate::{
    client::Route,
    load::Session,
    ours::{BINARIES, Ours},
    rig::Rig,
    workload::{Work, Workload},
};

const REPEATS: usize = 3;

/// A command, and what it must print.
const COMMANDS: &[[&str; 2]] = &[
    ["--version", "floorwalker"],
    ["settings", "database_url"],
    ["flows", "mermaid"],
    ["tools", "timeout"],
    ["nats-context", "replay"],
    ["migrate", "up to date"],
    ["doctor", "PostgreSQL"],
    ["breaker list", ""],
    ["staff list", ""],
    ["kb list", "handbook"],
    ["kb versions", "initial"],
    ["calls session0", "Turn"],
    ["customer export customer0", "session0"],
];

pub async fn time(ours: &Ours, times: &mut Times) -> Result<()> {
    for [command, wanted] in COMMANDS {
        let arguments: Vec<&str> = command.split(' ').collect();
        let run = async |_| prints(ours, &arguments, wanted);
        times
            .of(&format!("`floorwalker {command}`"), REPEATS, run)
            .await?;
    }
    let url = format!("http://{}", ours.address);
    let chat = async |_| prints(ours, &["chat", "--url", &url], "");
    times.of("`floorwalker chat`", REPEATS, chat).await?;

    for binary in ["floorwalker"].into_iter().chain(BINARIES) {
        // Kept until the clock has stopped, since stopping it takes time too.
        let mut running = None;
        let start = async |_| {
            running = Some(ours.replica(binary).await?);
            Ok(())
        };
        let name = binary.replace("floorwalker", "floorwalker up");
        times
            .of(&format!("`{name}`, until ready"), 1, start)
            .await?;
    }
    Ok(())
}

fn prints(ours: &Ours, arguments: &[&str], wanted: &str) -> Result<()> {
    let printed = ours.run(arguments)?;
    ensure!(printed.contains(wanted), "no {wanted:?} in:\n{printed}");
    Ok(())
}

/// Orders of two lines, by a fifth as many customers.
pub async fn import_orders(ours: &Ours, times: &mut Times, count: usize) -> Result<()> {
    let mut rows = String::from("Order ID,Customer ID,Order date,Status,SKU,Quantity,Unit price\n");
    for number in count..2 * count {
        let (buyer, month, day) = (number / 5, 1 + number % 12, 1 + number % 28);
        for (colour, quantity) in [("black", 1), ("grey", 1 + number % 3)] {
            writeln!(
                rows,
                "I{number},buyer{buyer},2024-{month:02}-{day:02},delivered,city-pack-{colour},{quantity},259"
            )?;
        }
    }
    let folder = tempfile::tempdir()?;
    let file = folder.path().join("orders.csv");
    fs::write(&file, rows)?;
    let import = async |_| {
        let printed = ours.run(&["import", "orders", "--json", &file.to_string_lossy()])?;
        let added = serde_json::from_str::<Value>(&printed)?["added"].take();
        ensure!(added == count, "{added} of {count} orders were added");
        Ok(())
    };
    times.of("Import orders", 1, import).await
}

/// Replays a new session of `turns`, which must all get the same answers again.
pub async fn replay(rig: &mut Rig, times: &mut Times, turns: usize) -> Result<()> {
    let mut connection = rig.client(Route::Http)?.connect();
    let (customers, workload) = (rig.ours.customers(1).await?, Workload::new(Work::Tracking)?);
    let mut session = Session::new(&customers[0], 1);
    rig.ours.count_turns().await?;
    for _ in 0..turns {
        session.say(&mut connection, &workload).await?;
    }
    rig.ours.recorded(turns).await?;
    let same = format!("\n0 of {turns} turns differ");
    let replay = async |_| prints(&rig.ours, &["replay", &session.id], &same);
    times.of("Replay a session", REPEATS, replay).await
}
