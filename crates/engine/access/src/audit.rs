//! The audit trail.

use protocol::{
    ApiError, ErrorCode,
    v1::{ListStaffActionsRequest, StaffAction, StaffActionList},
};
use service::no_database;
use sqlx::{PgExecutor, PgPool};

use crate::staff::{Role, Staff};

impl Staff {
    /// Notes an action, such as `case.claim`. The trail outlives a customer's erasure, so it takes no shopper's words.
    pub async fn audit(
        &self,
        database: impl PgExecutor<'_>,
        action: &str,
        subject: &str,
        detail: &str,
    ) -> Result<(), ApiError> {
        sqlx::query(
            "insert into staff_action (staff, action, subject, detail)
             values ($1, $2, left($3, 500), left($4, 2000))",
        )
        .bind(&self.name)
        .bind(action)
        .bind(subject)
        .bind(detail)
        .execute(database)
        .await
        .map(drop)
        .map_err(no_database)
    }
}

pub async fn list(
    database: &PgPool,
    caller: &Staff,
    filter: ListStaffActionsRequest,
) -> Result<StaffActionList, ApiError> {
    caller.require(Role::Admin)?;
    if filter.staff.contains('\0') || filter.subject.contains('\0') {
        return Err(ErrorCode::InvalidArgument.with("a filter must be printable text"));
    }
    let rows: Vec<(i64, String, String, String, String, String)> = sqlx::query_as(
        "select id, rfc3339(at), staff, action, subject, detail from staff_action
         where ($1 = '' or staff = $1) and ($2 = '' or subject = $2) and ($3 = 0 or id < $3)
         order by id desc limit 200",
    )
    .bind(filter.staff)
    .bind(filter.subject)
    .bind(i64::try_from(filter.before).unwrap_or(i64::MAX))
    .fetch_all(database)
    .await
    .map_err(no_database)?;
    let actions = rows
        .into_iter()
        .map(|(id, at, staff, action, subject, detail)| StaffAction {
            id: id as u64,
            at,
            staff,
            action,
            subject,
            detail,
        });
    Ok(StaffActionList {
        actions: actions.collect(),
    })
}
