//! Floorwalker against itself: how its cost grows with arrivals, a conversation's length, open sessions and the shop's size.

mod arrivals;
mod recall;

use std::time::Duration;

use anyhow::Result;
use futures::{StreamExt, TryStreamExt, stream};
use serde::Serialize;

use crate::{
    Arguments,
    client::Route,
    cpu,
    goods::{self, Goods},
    load::Session,
    ours::Ours,
    report::{Case, Figures},
    rig::{Rig, wait_until_idle},
    workload::{Work, Workload},
};

const LONG_CONVERSATION: usize = 200;
/// The turns measured at each end of it.
const STRETCH: usize = 20;
const LONG_SESSIONS: usize = 256;
const LEAST_RATE: u32 = 250;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Growth {
    /// The open sessions, the products and the passages. There are ten times as many orders.
    size: usize,
    open_loop: Vec<arrivals::Figures>,
    /// CPU of turns 181 to 200 over that of turns 5 to 24.
    long_conversation_ratio: f64,
    redis_bytes_after_8_turns: u64,
    redis_bytes_after_200_turns: u64,
    /// A tracking turn's CPU beside the open sessions, over that beside few.
    open_sessions_ratio: f64,
    /// All that Redis holds for a session just after its first turn, the reply included.
    redis_bytes_an_open_session: u64,
    large_shop: Goods,
    product_recall_at_10: f64,
    passage_recall_at_10: f64,
    /// CPU in the large shop over that in the demo shop.
    size_ratios: Vec<(Work, f64)>,
    cases: Vec<Figures>,
}

pub async fn measure(rig: &mut Rig, arguments: &Arguments) -> Result<Growth> {
    let (length, size) = (
        Duration::from_secs(arguments.seconds),
        arguments.size as usize,
    );
    let cases = [Work::Tracking, Work::Search, Work::Policy].map(|work| Case {
        work,
        sessions: arguments.sessions.into(),
        route: Route::Http,
    });
    let mut figures = costs(rig, &cases, arguments).await?;

    eprintln!("Opening {size} sessions");
    let redis_bytes_an_open_session = open_sessions(rig, size, arguments.sessions.into()).await?;
    let crowded = costs(rig, &cases[..1], arguments).await?;
    let open_sessions_ratio = crowded[0].cpu_micros_per_turn / figures[0].cpu_micros_per_turn;

    rig.ours.forget_sessions().await?;

    let mut open_loop = Vec::new();
    for rate in (0..).map(|step| LEAST_RATE << step) {
        eprintln!("{rate} turns a second");
        open_loop.push(arrivals::run(rig, rate, length).await?);
        if open_loop
            .last()
            .is_some_and(arrivals::Figures::is_saturated)
        {
            break;
        }
    }
    wait_until_idle(&rig.ours.processes()?).await?;

    eprintln!("Long conversations");
    let (long_conversation_ratio, [short_bytes, long_bytes]) = long_conversations(rig).await?;

    eprintln!("Making the shop large");
    add_old_orders(&rig.ours, 10 * size).await?;
    let large_shop = goods::load(&rig.ours, size).await?;
    let product_recall_at_10 = recall::at_ten(rig, &large_shop.titles, Work::Search).await?;
    let passage_recall_at_10 = recall::at_ten(rig, &large_shop.sentences, Work::Policy).await?;
    rig.ours.analyze().await?;
    wait_until_idle(&rig.ours.processes()?).await?;
    figures.extend(costs(rig, &cases, arguments).await?);
    let (small, large) = figures.split_at(cases.len());
    let ratios = small.iter().zip(large);
    let ratios = ratios.map(|(small, large)| large.cpu_micros_per_turn / small.cpu_micros_per_turn);
    Ok(Growth {
        size,
        open_loop,
        long_conversation_ratio,
        redis_bytes_after_8_turns: short_bytes,
        redis_bytes_after_200_turns: long_bytes,
        open_sessions_ratio,
        redis_bytes_an_open_session,
        large_shop,
        product_recall_at_10,
        passage_recall_at_10,
        size_ratios: cases.iter().map(|case| case.work).zip(ratios).collect(),
        cases: figures,
    })
}

async fn costs(rig: &mut Rig, cases: &[Case], arguments: &Arguments) -> Result<Vec<Figures>> {
    let mut figures = Vec::new();
    for case in cases {
        figures.extend(rig.alternate(&[*case], arguments).await?);
    }
    Ok(figures)
}

/// Opens `count` sessions with a tracking turn each, and returns the bytes that each adds to Redis.
async fn open_sessions(rig: &mut Rig, count: usize, at_once: usize) -> Result<u64> {
    let (client, workload) = (rig.client(Route::Http)?, Workload::new(Work::Tracking)?);
    let before = rig.ours.redis_bytes().await?;
    let open = async |(customer, seed)| {
        let mut session = Session::new(customer, seed);
        session
            .say(&mut client.connect(), &workload)
            .await
            .map(drop)
    };
    let sessions = stream::iter(rig.customers.iter().cycle().zip(0..).take(count));
    sessions
        .map(open)
        .buffer_unordered(at_once)
        .try_collect::<()>()
        .await?;
    rig.ours.recorded(count).await?;
    Ok(rig.ours.redis_bytes().await?.saturating_sub(before) / count as u64)
}

async fn add_old_orders(ours: &Ours, count: usize) -> Result<()> {
    let mut database = ours.database().await?;
    // Without triggers, which would have the worker remember each order while turns are measured.
    let quiet = sqlx::query("set session_replication_role = replica");
    quiet.execute(&mut database).await?;
    let copy = sqlx::query(
        "insert into orders (id, customer_id, placed_at, sale, parcels, pay_token)
         select 'OLD' || n, 'old' || n / 5, placed_at - interval '2 years' + n * interval '1 second', sale, parcels, n
         from generate_series(1, $1) n, (select * from orders where parcels::text = '[]' limit 1) one",
    );
    copy.bind(i64::try_from(count)?)
        .execute(&mut database)
        .await?;
    Ok(())
}

/// The cost of the last turns over that of the first, and an idle session's bytes after 8 turns and after all.
async fn long_conversations(rig: &mut Rig) -> Result<(f64, [u64; 2])> {
    let (client, workload) = (rig.client(Route::Http)?, Workload::new(Work::Tracking)?);
    rig.ours.forget_sessions().await?;
    let mut sessions = Vec::new();
    for (customer, seed) in rig.customers.iter().take(LONG_SESSIONS).zip(0..) {
        sessions.push((Session::new(customer, seed), client.connect()));
    }
    let (processes, mut costs, mut bytes) = (rig.ours.processes()?, Vec::new(), Vec::new());
    for number in 1..=LONG_CONVERSATION {
        let before = cpu::usage(&processes)?;
        let turns = sessions.iter_mut();
        let turns = turns.map(|(session, connection)| session.say(connection, &workload));
        futures::future::try_join_all(turns).await?;
        let used = cpu::since(&before, cpu::usage(&processes)?);
        costs.push(used.values().sum::<u64>() as f64);
        if [8, LONG_CONVERSATION].contains(&number) {
            bytes.push(rig.ours.lasting_session_bytes().await?);
        }
    }
    rig.ours.count_turns().await?;
    let sum = |from: usize| costs[from..from + STRETCH].iter().sum::<f64>();
    let ratio = sum(LONG_CONVERSATION - STRETCH) / sum(4);
    Ok((ratio, [bytes[0], bytes[1]]))
}
