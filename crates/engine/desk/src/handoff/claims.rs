//! A person's hold on a case, from the claim to its end. Each step locks the case, and tells the shopper as it commits.

use access::{Role, Staff};
use protocol::{
    ApiError, ErrorCode, check_id,
    v1::{Case, Handoff, SessionEvent, StaffMessage, TakeOverRequest},
};
use runtime::{MAX_TEXT_CHARS, admit_text, lapse_proposals, say};
use service::no_database;
use sqlx::{PgConnection, PgTransaction};
use text::context;

use super::{
    Cases,
    case::{self, CLAIMED, TAKEN_OVER, WAITING},
};
use crate::events::store;

/// The assistant answers again after either. A hand-back leaves it something to do, and a close settles the matter.
#[derive(Clone, Copy)]
pub enum End {
    HandBack,
    Close,
}

impl End {
    /// The case's state, which also names the notice.
    fn state(self) -> &'static str {
        match self {
            Self::HandBack => "handed_back",
            Self::Close => "closed",
        }
    }

    fn action(self) -> &'static str {
        match self {
            Self::HandBack => "case.hand_back",
            Self::Close => "case.close",
        }
    }
}

impl Cases {
    pub async fn take_over(
        &self,
        staff: &Staff,
        request: TakeOverRequest,
    ) -> Result<Case, ApiError> {
        let (customer_id, session_id) = (&*request.customer_id, &*request.session_id);
        if customer_id.is_empty() || customer_id.contains(char::is_control) {
            return Err(ErrorCode::InvalidArgument.with("customerId must be printable text"));
        }
        let dialogue = self.runtime.dialogue(customer_id, session_id).await?;
        let handoff = Handoff {
            reason: TAKEN_OVER.into(),
            summary: Some(
                self.queue
                    .summarise(TAKEN_OVER, dialogue.summary.unwrap_or_default()),
            ),
            ..Handoff::default()
        };
        let language = self.runtime.language(&dialogue.language);
        let queued = self
            .queue
            .enqueue((customer_id, session_id), language, &handoff);
        self.claim(staff, &queued.await.map_err(no_database)?.id)
            .await
    }

    /// Claiming one's own case again renews the claim.
    pub async fn claim(&self, staff: &Staff, id: &str) -> Result<Case, ApiError> {
        let mut change = self.begin().await?;
        let case = case::lock(&mut change, id).await?;
        if case.state != WAITING {
            check_holder(&case, staff)?;
        }
        self.hold(&mut change, staff, id).await?;
        if case.state == WAITING {
            // Here and not in the next turn, so that no yes meant for the person can count, on any replica.
            lapse_proposals(&mut *change, &case.customer_id, &case.session_id)
                .await
                .map_err(no_database)?;
            staff.audit(&mut *change, "case.claim", id, "").await?;
            self.notify(&mut change, &case, "joined", &staff.name)
                .await?;
        }
        self.commit(change, id).await
    }

    pub async fn write_to_shopper(
        &self,
        staff: &Staff,
        mut message: StaffMessage,
    ) -> Result<SessionEvent, ApiError> {
        check_id("messageId", &message.message_id)?;
        admit_text("text", &mut message.text, MAX_TEXT_CHARS)?;
        if message.text.trim().is_empty() {
            return Err(ErrorCode::InvalidArgument.with("text is empty"));
        }
        let mut change = self.begin().await?;
        let case = case::lock(&mut change, &message.id).await?;
        check_holder(&case, staff)?;
        // Whoever held the case before may have chosen the same id.
        let key = format!("{}:{}", staff.name, message.message_id);
        if let Some(repeated) = store::posted(&mut change, &case.id, &key).await? {
            return Ok(repeated);
        }
        self.hold(&mut change, staff, &case.id).await?;
        let event = case::event(&case, "message", &staff.name, message.text);
        let event = store::post(&mut change, &event, Some(&key)).await?;
        staff
            .audit(&mut *change, "case.message", &case.id, &event.cursor)
            .await?;
        change.commit().await.map_err(no_database)?;
        Ok(event)
    }

    /// Anybody may end a waiting case, and its holder or an admin a claimed one.
    pub async fn end_case(&self, staff: &Staff, id: &str, how: End) -> Result<Case, ApiError> {
        let mut change = self.begin().await?;
        let case = case::lock(&mut change, id).await?;
        if case.state == how.state() {
            return Ok(case);
        }
        if !(case.state == WAITING || case.state == CLAIMED && staff.role == Role::Admin) {
            check_holder(&case, staff)?;
        }
        staff.audit(&mut *change, how.action(), id, "").await?;
        self.end(&mut change, &case, how, &staff.name).await?;
        self.commit(change, id).await
    }

    /// A shopper who asked for a person gets their place in the queue back.
    pub(super) async fn release_abandoned_claims(&self) -> Result<(), ApiError> {
        let mut change = self.begin().await?;
        for case in case::lock_abandoned(&mut change).await? {
            if case.reason == TAKEN_OVER {
                self.end(&mut change, &case, End::HandBack, &case.staff)
                    .await?;
                continue;
            }
            sqlx::query(
                "update handoff_case set state = 'waiting', staff = null, claimed_until = null where id = $1",
            )
            .bind(&case.id)
            .execute(&mut *change)
            .await
            .map_err(no_database)?;
            self.notify(&mut change, &case, "requeued", &case.staff)
                .await?;
        }
        change.commit().await.map_err(no_database)
    }

    async fn hold(&self, change: &mut PgConnection, by: &Staff, id: &str) -> Result<(), ApiError> {
        sqlx::query(
            "update handoff_case set state = 'claimed', staff = $2, claimed_until = now() + $3,
                 first_claimed_at = coalesce(first_claimed_at, now())
             where id = $1",
        )
        .bind(id)
        .bind(&by.name)
        .bind(self.runtime.context.settings.claim_lifetime)
        .execute(change)
        .await
        .map(drop)
        .map_err(no_database)
    }

    async fn end(
        &self,
        change: &mut PgConnection,
        case: &Case,
        how: End,
        by: &str,
    ) -> Result<(), ApiError> {
        sqlx::query(
            "update handoff_case set state = $2, staff = $3, claimed_until = null, ended_at = now() where id = $1",
        )
        .bind(&case.id)
        .bind(how.state())
        .bind(by)
        .execute(&mut *change)
        .await
        .map_err(no_database)?;
        self.notify(change, case, how.state(), by).await
    }

    async fn notify(
        &self,
        change: &mut PgConnection,
        case: &Case,
        kind: &str,
        staff: &str,
    ) -> Result<(), ApiError> {
        let (language, key) = (
            self.runtime.language(&case.language),
            format!("notice.{kind}"),
        );
        let text = say(&self.queue.texts, language, &key, context!(staff => staff));
        let notice = case::event(case, kind, staff, text);
        store::post(change, &notice, None).await.map(drop)
    }

    async fn begin(&self) -> Result<PgTransaction<'static>, ApiError> {
        let database = &self.runtime.context.database;
        database.begin().await.map_err(no_database)
    }

    /// This replica knows of the change before its caller does. The others hear from PostgreSQL.
    async fn commit(&self, change: PgTransaction<'static>, id: &str) -> Result<Case, ApiError> {
        change.commit().await.map_err(no_database)?;
        self.catch_up().await;
        case::read(&self.runtime.context.database, id).await
    }
}

pub(super) fn check_holder(case: &Case, staff: &Staff) -> Result<(), ApiError> {
    let refusal = match case.state.as_str() {
        CLAIMED if case.staff == staff.name => return Ok(()),
        CLAIMED => format!("{} has claimed this case", case.staff),
        WAITING => "claim the case first".into(),
        _ => "the case has ended".into(),
    };
    Err(ErrorCode::Conflict.with(refusal))
}
