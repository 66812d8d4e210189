//! Requests to retrain the intent model. One of the intent agent's replicas carries each out.

use jiff::Timestamp;
use protocol::v1::{Training, TrainingList};
use store::At;

use crate::{Quality, Result};

#[derive(sqlx::FromRow)]
struct Row {
    id: i64,
    state: String,
    requested_by: String,
    requested_at: At,
    examples: i32,
    cases: i32,
    live_right: i32,
    candidate_right: i32,
    cause: String,
}

impl Quality {
    /// Changes nothing while another training waits or runs.
    pub async fn request_training(&self, by: &str, now: Timestamp) -> Result<()> {
        let request = "insert into training (requested_by, requested_at) values ($1, $2) on conflict do nothing";
        sqlx::query(request)
            .bind(by)
            .bind(At(now))
            .execute(&self.database)
            .await?;
        Ok(())
    }

    pub async fn trainings(&self) -> Result<TrainingList> {
        let latest = sqlx::query_as("select * from training order by id desc limit 20");
        let latest: Vec<Row> = latest.fetch_all(&self.database).await?;
        let cases = sqlx::query_scalar("select count(*) from intent_case");
        let cases: i64 = cases.fetch_one(&self.database).await?;
        let training = |row: Row| Training {
            id: row.id.to_string(),
            state: row.state,
            requested_by: row.requested_by,
            requested_at: format!("{:.0}", row.requested_at.0),
            examples: row.examples as u32,
            cases: row.cases as u32,
            live_right: row.live_right as u32,
            candidate_right: row.candidate_right as u32,
            cause: row.cause,
        };
        Ok(TrainingList {
            trainings: latest.into_iter().map(training).collect(),
            cases: cases as u32,
        })
    }
}
