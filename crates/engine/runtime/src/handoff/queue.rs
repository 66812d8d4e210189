//! Joining the queue, and who is there to serve it.

use std::time::Duration;

use jiff::{Timestamp, ZonedDateTime};
use protocol::{
    ApiError,
    v1::{Case, CaseList, Duty, Handoff, ListCasesRequest},
};
use sqlx::{PgPool, types::Json};
use text::{Language, context};

use super::{Desk, case};
use crate::{Runtime, Staff, no_database, wording::say};

const DUTY_LIFETIME: Duration = Duration::from_secs(90);
/// Places are counted no further.
const MAX_PLACE: i64 = 99;

#[derive(sqlx::FromRow)]
pub struct Queued {
    pub(super) id: String,
    ahead: i64,
    staffed: bool,
}

impl Desk {
    /// Opens a case, or brings the conversation's open one up to date. That keeps its wait, and its priority can only rise.
    pub async fn enqueue(
        database: &PgPool,
        (customer_id, session_id): (&str, &str),
        language: Language,
        handoff: &Handoff,
    ) -> sqlx::Result<Queued> {
        sqlx::query_as(
            "with ours as (
                 insert into handoff_case as earlier (customer_id, session_id, reason, priority, language, summary)
                 values ($1, $2, $3, $4, $5, $6)
                 on conflict (customer_id, session_id) where ended_at is null do update set
                     reason = case when $4 < earlier.priority then $3 else earlier.reason end,
                     priority = least($4, earlier.priority), language = $5,
                     summary = case when $3 = $8 then earlier.summary else $6 end
                 returning id, priority, opened_at
             )
             select id, exists (select from staff_duty where until > now()) as staffed, (
                 select count(*) from (
                     select from handoff_case other where ended_at is null and state = 'waiting'
                         and (other.priority, other.opened_at) < (ours.priority, ours.opened_at) limit $7
                 ) others
             ) as ahead from ours",
        )
        .bind(customer_id)
        .bind(session_id)
        .bind(&handoff.reason)
        .bind(case::priority(&handoff.reason))
        .bind(language.code())
        .bind(Json(handoff.summary.clone().unwrap_or_default()))
        .bind(MAX_PLACE)
        .bind(case::TAKEN_OVER)
        .fetch_one(database)
        .await
    }

    /// Notes in `handoff` what happens next, and returns the same in words.
    pub fn outlook(
        &self,
        handoff: &mut Handoff,
        queued: Option<Queued>,
        own_staff: bool,
        language: Language,
        now: Timestamp,
    ) -> String {
        let back = self.closed_until(now);
        let status = match &queued {
            None if own_staff => "own_staff",
            None => "failed",
            Some(_) if back.is_some() => "closed",
            Some(queued) if queued.staffed => "queued",
            Some(_) => "nobody_on_duty",
        };
        handoff.status = status.into();
        if let Some(Queued { id, ahead, .. }) = queued {
            handoff.case_id = id;
            handoff.place = if ahead < MAX_PLACE {
                ahead as u32 + 1
            } else {
                0
            };
        }
        let back = |format: &str| back.as_ref().map(|at| at.strftime(format).to_string());
        let values = context!(
            case => handoff.case_id.as_str(),
            place => handoff.place,
            weekday => back("%A"),
            month => back("%-m"),
            day => back("%-d"),
            time => back("%H:%M"),
            zone => back("%:Q"),
        );
        say(&self.texts, language, &format!("status.{status}"), values)
    }

    fn closed_until(&self, now: Timestamp) -> Option<ZonedDateTime> {
        self.hours.as_ref()?.closed_until(now)
    }
}

impl Runtime {
    pub(crate) async fn cases(&self, request: ListCasesRequest) -> Result<CaseList, ApiError> {
        let database = &self.context.database;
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
            within_opening_hours: self.desk.closed_until(Timestamp::now()).is_none(),
        })
    }

    pub(crate) async fn case_with_history(&self, id: &str) -> Result<Case, ApiError> {
        let case = case::read(&self.context.database, id).await?;
        Ok(Case {
            history: Some(self.history(&case.customer_id, &case.session_id).await?),
            ..case
        })
    }

    pub(crate) async fn set_duty(&self, staff: &Staff, duty: Duty) -> Result<Duty, ApiError> {
        let database = &self.context.database;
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
