//! From an admin's request to retrain until its verdict.

use std::time::Duration;

use anyhow::{Result, bail, ensure};
use rand::{SeedableRng, rngs::StdRng};
use reqwest::Method;
use serde_json::{Value, json};

use super::Times;
use crate::{
    client::json,
    rig::{Rig, wait_until_idle},
    workload::{Work, Workload},
};

const POLL: Duration = Duration::from_millis(100);
const POLLS: usize = 6000;

/// A fifth of the `reviewed` messages are corrections.
pub async fn time(rig: &Rig, times: &mut Times, reviewed: usize) -> Result<()> {
    let (ours, workload) = (&rig.ours, Workload::new(Work::Mixed)?);
    let (rng, mut database) = (
        &mut StdRng::seed_from_u64(reviewed as u64),
        ours.database().await?,
    );
    for number in 0..reviewed {
        let message = workload.message(&rig.customers[0], number % 2 == 0, rng)?;
        let decide = sqlx::query(
            "insert into review (turn_id, reason, customer_id, session_id, message_id, at, text, intent, reply, evidence,
                 state, correct_intent, lesson)
             values (-$1, 'random', '', '', '', now(), $2, '', '', '',
                 case when $1 % 5 = 0 then 'corrected' else 'right' end, $3, $2)",
        );
        let decide = decide.bind(i64::try_from(number)?).bind(&message.text);
        decide
            .bind(&message.intents[0])
            .execute(&mut database)
            .await?;
    }
    wait_until_idle(&ours.processes()?).await?;

    let retrain = async |_| {
        json::<Value>(ours.as_staff(Method::POST, "trainings").json(&json!({}))).await?;
        for _ in 0..POLLS {
            let list: Value = json(ours.as_staff(Method::GET, "trainings")).await?;
            let latest = &list["trainings"][0];
            if latest["state"] != "waiting" && latest["state"] != "running" {
                ensure!(
                    latest["cases"].as_u64() > Some(0),
                    "nothing was compared: {latest}"
                );
                return Ok(());
            }
            tokio::time::sleep(POLL).await;
        }
        bail!("no verdict")
    };
    times.of("Retrain", 1, retrain).await?;

    // Their lessons go with them, so that both sizes start from the shipped model.
    let forget = sqlx::query("delete from review where lesson is not null");
    forget.execute(&mut database).await?;
    Ok(())
}
