//! Hand-off: the queue of conversations that wait for a person, and their take-over.

mod case;
mod claims;
mod hours;
mod mirror;
mod queue;
mod suggestion;
mod summary;
mod watch;

use std::{sync::Arc, time::Duration};

use access::Staff;
use jiff::Timestamp;
use protocol::{
    ApiError,
    v1::{Case, CaseList, Duty, ListCasesRequest},
};
use runtime::Runtime;
use service::no_database;

pub use self::{claims::End, queue::Queue};
use crate::events::Events;

const DUTY_LIFETIME: Duration = Duration::from_secs(90);

/// The staff's side of the queue.
pub struct Cases {
    runtime: Arc<Runtime>,
    queue: Arc<Queue>,
    events: Arc<Events>,
}

impl Cases {
    pub fn new(runtime: Arc<Runtime>, queue: Arc<Queue>, events: Arc<Events>) -> Self {
        Self {
            runtime,
            queue,
            events,
        }
    }

    pub async fn list(&self, request: ListCasesRequest) -> Result<CaseList, ApiError> {
        let database = &self.runtime.context.database;
        let (waiting, on_duty): (i64, Vec<String>) = sqlx::query_as(
            "select (select count(*) from handoff_case where ended_at is null and state = 'waiting'),
                 array(select name from staff_duty where until > now() order by name)",
        )
        .fetch_one(database)
        .await
        .map_err(no_database)?;
        Ok(CaseList {
            cases: case::list(database, request.ended).await?,
            waiting: waiting as u32,
            on_duty,
            within_opening_hours: self.queue.closed_until(Timestamp::now()).is_none(),
        })
    }

    pub async fn with_history(&self, id: &str) -> Result<Case, ApiError> {
        let case = case::read(&self.runtime.context.database, id).await?;
        Ok(Case {
            history: Some(
                self.events
                    .history(&case.customer_id, &case.session_id)
                    .await?,
            ),
            ..case
        })
    }

    pub async fn set_duty(&self, staff: &Staff, duty: Duty) -> Result<Duty, ApiError> {
        let database = &self.runtime.context.database;
        let was_on_duty: bool = sqlx::query_scalar(
            "with noted as (
                 insert into staff_duty values ($1, case when $2 then now() + $3 else '-infinity' end)
                 on conflict (name) do update set until = excluded.until
             )
             select exists (select from staff_duty where name = $1 and until > now())",
        )
        .bind(&staff.name)
        .bind(duty.on_duty)
        .bind(DUTY_LIFETIME)
        .fetch_one(database)
        .await
        .map_err(no_database)?;
        if was_on_duty != duty.on_duty {
            let action = if duty.on_duty { "duty.on" } else { "duty.off" };
            staff.audit(database, action, &staff.name, "").await?;
        }
        Ok(duty)
    }
}
