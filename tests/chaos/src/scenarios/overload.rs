//! Five times the measured capacity, offered at a fixed rate whatever comes back.

use std::time::Duration;

use anyhow::{Result, ensure};
use futures::future::join_all;
use protocol::v1::{Reply, SendRequest};
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use reqwest::RequestBuilder;
use tokio::time::{Instant, sleep, sleep_until};

use crate::{
    Options, client::Client, fleet::Fleet, footprint::Footprint, report::Report, visit::Newcomer,
};

const TIMES: f64 = 5.0;
const CUSTOMERS: usize = 32;
const CLIENTS_AT_CAPACITY: usize = 32;
const AFTER_SALES_SHARE: f64 = 0.1;
const ANSWER_WITHIN: Duration = Duration::from_secs(3);
const REFUSE_WITHIN: Duration = Duration::from_millis(500);
const PATIENCE: Duration = Duration::from_secs(30);
const OVERLOADED: &str = "Overloaded";

/// Browsing is long and never the same, so that the services run out of CPU well before their clients do.
const OPENINGS: [&str; 3] = [
    "my sister is moving into a flat near the station next month",
    "we spend most weekends walking in the hills with the dog",
    "下个月要搬到离公司远一点的地方，每天地铁来回两个小时",
];
const WISHES: [&str; 4] = [
    "something light to listen to music with on the way",
    "a bag that keeps a laptop dry in the rain",
    "想找个安静一点打字不累的键盘",
    "有没有适合送人的保温杯",
];

#[derive(clap::Args)]
pub struct Arguments {
    /// How long the overload lasts. Measuring the capacity takes a third as long
    #[arg(long, default_value = "30")]
    seconds: u64,
}

struct Turn {
    after_sales: bool,
    took: Duration,
    /// Why it was not answered.
    error: Option<String>,
}

struct Load<'a> {
    fleet: &'a Fleet,
    http: reqwest::Client,
    tokens: Vec<String>,
    seed: u64,
}

pub async fn run(arguments: Arguments, options: &Options, report: &mut Report) -> Result<()> {
    let (fleet, sets) = Fleet::start(options, &[("agent_timeout", "3s")]).await?;
    let (client, mut tokens) = (Client::new(&fleet, PATIENCE), Vec::new());
    for _ in 0..CUSTOMERS {
        tokens.push(Newcomer::arrive(&client).await?.token);
    }
    let load = Load {
        fleet: &fleet,
        http: harness::http(),
        tokens,
        seed: options.seed,
    };
    let memory = || -> Result<f64> {
        let footprints = sets.iter().flatten().map(Footprint::of);
        footprints.map(|it| Ok(it?.mebibytes)).sum()
    };

    let length = Duration::from_secs(arguments.seconds);
    // The first seconds go to encoding the catalogue and filling caches.
    load.saturate(1, length / 2).await;
    let (capacity, _) = load.saturate(2, length / 3).await;
    ensure!(capacity > 0.0, "no turn was answered");
    let at_capacity = memory()?;
    let midway = async {
        sleep(length / 2).await;
        memory()
    };
    let ((offered, turns), midway) = tokio::join!(load.offer(TIMES * capacity, length), midway);
    let (midway, at_the_end) = (midway?, memory()?);
    sleep(ANSWER_WITHIN).await;
    let (recovered, failures) = load.saturate(3, length / 6).await;

    let evidence = format!("{offered:.0} turns a second, against a capacity of {capacity:.0}");
    let enough = offered >= 0.98 * TIMES * capacity;
    report.check("five times the capacity is offered", enough, evidence);
    judge(&turns, length, report);
    let evidence = format!(
        "all services hold {at_capacity:.0} MiB at capacity, {midway:.0} midway and {at_the_end:.0} at the end"
    );
    report.check("memory stays flat", at_the_end <= 1.1 * midway, evidence);
    let evidence = format!("{recovered:.0} turns a second afterwards, and {failures} failures");
    report.check(
        "it recovers",
        failures == 0 && recovered > capacity / 2.0,
        evidence,
    );
    Ok(())
}

fn judge(turns: &[Turn], length: Duration, report: &mut Report) {
    let is_refused = |turn: &Turn| turn.error.as_deref() == Some(OVERLOADED);
    let times = |refused: bool| {
        let chosen = turns.iter().filter(|turn| is_refused(turn) == refused);
        let mut times: Vec<Duration> = chosen.map(|turn| turn.took).collect();
        times.sort();
        let at = |hundredths: usize| {
            let place = times.len().saturating_sub(1) * hundredths / 100;
            times.get(place).copied().unwrap_or_default()
        };
        let (median, p99, slowest) = (at(50), at(99), at(100));
        let rate = times.len() as f64 / length.as_secs_f64();
        let evidence = format!(
            "{rate:.0} a second; median {median:.0?}, p99 {p99:.0?}, slowest {slowest:.0?}"
        );
        (p99, slowest, evidence)
    };
    let (_, slowest, evidence) = times(false);
    let claim = "every admitted turn is answered within 3 seconds";
    report.check(claim, slowest <= ANSWER_WITHIN, evidence);
    let admitted = turns.iter().filter(|turn| !is_refused(turn));
    let errors: Vec<String> = admitted.filter_map(|turn| turn.error.clone()).collect();
    report.none_of("no admitted turn fails", &errors);
    let (p99, _, evidence) = times(true);
    let claim = "99% of the rest are refused within half a second";
    report.check(claim, p99 <= REFUSE_WITHIN, evidence);

    let percent_answered = |after_sales: bool| {
        let kind = turns.iter().filter(|turn| turn.after_sales == after_sales);
        100 * kind.clone().filter(|turn| turn.error.is_none()).count() / kind.count().max(1)
    };
    let (after_sales, browsing) = (percent_answered(true), percent_answered(false));
    let evidence = format!("{after_sales}% and {browsing}% answered");
    report.check(
        "after-sales goes before browsing",
        after_sales > browsing,
        evidence,
    );
}

impl Load<'_> {
    /// Clients that each wait for their answer. Returns the answers a second, and the count of failures.
    async fn saturate(&self, round: u64, length: Duration) -> (f64, usize) {
        let started = Instant::now();
        let clients = (0..CLIENTS_AT_CAPACITY as u64).map(async |client| {
            let mut random = StdRng::seed_from_u64(self.seed << 16 | round << 8 | client);
            let mut turns = Vec::new();
            while started.elapsed() < length {
                turns.push(self.turn(&mut random).await);
            }
            turns
        });
        let turns: Vec<Turn> = join_all(clients).await.into_iter().flatten().collect();
        let answered = turns.iter().filter(|turn| turn.error.is_none()).count();
        let rate = answered as f64 / started.elapsed().as_secs_f64();
        (rate, turns.len() - answered)
    }

    /// Returns the rate that it reached, and every turn.
    async fn offer(&self, rate: f64, length: Duration) -> (f64, Vec<Turn>) {
        let (started, mut random) = (Instant::now(), StdRng::seed_from_u64(self.seed));
        let mut sent = Vec::new();
        while started.elapsed() < length {
            sleep_until(started + Duration::from_secs_f64(sent.len() as f64 / rate)).await;
            sent.push(tokio::spawn(self.turn(&mut random)));
        }
        let reached = sent.len() as f64 / started.elapsed().as_secs_f64();
        (
            reached,
            join_all(sent).await.into_iter().flatten().collect(),
        )
    }

    /// A first message in a session of its own. Its time counts from this call.
    fn turn(&self, random: &mut StdRng) -> impl Future<Output = Turn> + use<> {
        let after_sales = random.random_bool(AFTER_SALES_SHARE);
        let budget = random.random_range(100..2000);
        let mut any = |phrases: &[&'static str]| *phrases.choose(random).unwrap();
        let text = if after_sales {
            "where is my refund".into()
        } else {
            let (opening, wish, other) = (any(&OPENINGS), any(&WISHES), any(&WISHES));
            format!("{opening} {budget}. {wish} for about {budget}, {other} {budget}")
        };
        let message = SendRequest {
            session_id: random.random::<u64>().to_string(),
            message_id: "1".into(),
            text,
            ..SendRequest::default()
        };
        let request = self.http.post(self.fleet.door() + "/v1/chat/send");
        let request = request.bearer_auth(self.tokens.choose(random).unwrap());
        let (request, started) = (request.json(&message).timeout(PATIENCE), Instant::now());
        async move {
            let error = error_of(request).await;
            Turn {
                after_sales,
                error: error.unwrap_or_else(|error| Some(format!("{error:#}"))),
                took: started.elapsed(),
            }
        }
    }
}

async fn error_of(request: RequestBuilder) -> Result<Option<String>> {
    let response = request.send().await?;
    if response.status().is_success() {
        // It was admitted, so even an agent's refusal of a part of it is a failure.
        let Reply {
            error_code, agents, ..
        } = response.json().await?;
        return Ok(error_code.map(|code| format!("{code} in a reply by {agents:?}")));
    }
    let refusal: serde_json::Value = response.json().await?;
    Ok(Some(refusal["errorCode"].as_str().unwrap_or("?").into()))
}
