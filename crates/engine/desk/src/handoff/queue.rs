//! Joining the queue.

use std::sync::Arc;

use anyhow::Context as _;
use futures::future::BoxFuture;
use jiff::{Timestamp, ZonedDateTime};
use protocol::v1::{Handoff, HandoffSummary};
use runtime::{HandoffQueue, HandoffRequest, Wording, say};
use service::{Context, try_query};
use sqlx::types::Json;
use text::{Language, Texts, context};

use super::{case, hours::OpeningHours, mirror::Mirror, summary};

/// Places are counted no further.
const MAX_PLACE: i64 = 99;

#[derive(sqlx::FromRow)]
pub struct Queued {
    pub(super) id: String,
    ahead: i64,
    staffed: bool,
}

pub struct Queue {
    context: Context,
    wording: Arc<Wording>,
    hours: Option<OpeningHours>,
    pub(super) mirror: Mirror,
    pub(super) texts: Texts,
}

impl HandoffQueue for Queue {
    fn claimed_in(&self, customer_id: &str, session_id: &str) -> Option<Language> {
        self.mirror.claimed_in(customer_id, session_id)
    }

    fn join<'a>(
        &'a self,
        request: HandoffRequest<'a>,
        handoff: &'a mut Handoff,
    ) -> BoxFuture<'a, String> {
        Box::pin(async move {
            let HandoffRequest {
                own_staff,
                language,
                now,
                ..
            } = request;
            handoff.summary = Some(self.summarise(&handoff.reason, request.summary));
            let mut queued = None;
            if !own_staff {
                let session = (request.customer_id, request.session_id);
                let enqueue = self.enqueue(session, language, handoff);
                queued = try_query(self.context.settings.agent_timeout, enqueue).await;
            }
            self.outlook(handoff, queued, own_staff, language, now)
        })
    }
}

impl Queue {
    pub async fn open(
        context: &Context,
        wording: Arc<Wording>,
        texts: Texts,
    ) -> anyhow::Result<Self> {
        let settings = &context.settings;
        let hours = settings.opening_hours.as_deref().map(str::parse);
        Ok(Self {
            context: context.clone(),
            wording,
            hours: hours.transpose().context("opening_hours is wrong")?,
            mirror: Mirror::new(&context.database).await?,
            texts,
        })
    }

    /// Adds the summary's text, in the language of staff.
    pub(super) fn summarise(&self, reason: &str, summary: HandoffSummary) -> HandoffSummary {
        let language = self.context.settings.language;
        let text = summary::write(&summary, reason, &self.texts, &self.wording, language);
        HandoffSummary { text, ..summary }
    }

    /// Opens a case, or brings the conversation's open one up to date. That keeps its wait, and its priority can only rise.
    pub(super) async fn enqueue(
        &self,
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
        .fetch_one(&self.context.database)
        .await
    }

    /// Notes in `handoff` what happens next, and returns the same in words.
    fn outlook(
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

    pub(super) fn closed_until(&self, now: Timestamp) -> Option<ZonedDateTime> {
        self.hours.as_ref()?.closed_until(now)
    }
}
