//! What admins do with accounts, through the API or the command line.

use futures::future::BoxFuture;
use protocol::{
    ApiError, ErrorCode,
    v1::{StaffAccount, StaffAccountChange, StaffAccountList},
};
use service::no_database;
use sqlx::PgPool;

use crate::{
    passwords,
    staff::{Role, Staff},
};

const MAX_NAME_CHARS: usize = 40;

pub fn list<'a>(
    database: &'a PgPool,
    by: &'a Staff,
) -> BoxFuture<'a, Result<StaffAccountList, ApiError>> {
    Box::pin(async move {
        by.require(Role::Admin)?;
        let rows: Vec<(String, String)> =
            sqlx::query_as("select name, role from staff_account order by name")
                .fetch_all(database)
                .await
                .map_err(no_database)?;
        let accounts = rows
            .into_iter()
            .map(|(name, role)| StaffAccount { name, role });
        Ok(StaffAccountList {
            accounts: accounts.collect(),
        })
    })
}

pub fn add<'a>(
    database: &'a PgPool,
    by: &'a Staff,
    account: StaffAccountChange,
) -> BoxFuture<'a, Result<StaffAccount, ApiError>> {
    Box::pin(async move {
        by.require(Role::Admin)?;
        let StaffAccountChange {
            name,
            role,
            password,
        } = account;
        check_name(&name)?;
        role.parse::<Role>()?;
        let hash = passwords::hash(password).await?;
        let mut change = database.begin().await.map_err(no_database)?;
        let added =
            sqlx::query("insert into staff_account values ($1, $2, $3) on conflict do nothing")
                .bind(&name)
                .bind(&role)
                .bind(hash)
                .execute(&mut *change)
                .await
                .map_err(no_database)?;
        if added.rows_affected() == 0 {
            return Err(ErrorCode::Conflict.with(format_args!("{name} has an account already")));
        }
        by.audit(&mut *change, "account.add", &name, &role).await?;
        change.commit().await.map_err(no_database)?;
        Ok(StaffAccount { name, role })
    })
}

/// Sets the role, the password or both.
pub fn change<'a>(
    database: &'a PgPool,
    by: &'a Staff,
    account: StaffAccountChange,
) -> BoxFuture<'a, Result<StaffAccount, ApiError>> {
    Box::pin(async move {
        by.require(Role::Admin)?;
        check_name(&account.name)?;
        let role = Some(account.role).filter(|role| !role.is_empty());
        let role = role.map(|role| role.parse::<Role>()).transpose()?;
        if role.is_some_and(|role| role != by.role) {
            not_oneself(by, &account.name)?;
        }
        let hash = match (role, account.password.is_empty()) {
            (None, true) => {
                return Err(ErrorCode::InvalidArgument.with("give a role or a password"));
            }
            (_, true) => None,
            (_, false) => Some(passwords::hash(account.password).await?),
        };
        update(database, by, account.name, role, hash).await
    })
}

/// Also ends the account's sessions, and forgets its failed attempts to sign in.
pub(crate) async fn update(
    database: &PgPool,
    by: &Staff,
    name: String,
    role: Option<Role>,
    hash: Option<String>,
) -> Result<StaffAccount, ApiError> {
    let mut change = database.begin().await.map_err(no_database)?;
    let role_now: Option<String> = sqlx::query_scalar(
        "update staff_account set role = coalesce($2, role), password_hash = coalesce($3, password_hash)
         where name = $1 returning role",
    )
    .bind(&name)
    .bind(role.map(Role::name))
    .bind(&hash)
    .fetch_optional(&mut *change)
    .await
    .map_err(no_database)?;
    let role_now = role_now.ok_or_else(|| no_account(&name))?;
    // After the update, so that it sees a session whose start the update waited for.
    sqlx::query(
        "with forgotten as (delete from staff_attempts where name = $1)
         delete from staff_session where name = $1",
    )
    .bind(&name)
    .execute(&mut *change)
    .await
    .map_err(no_database)?;
    if role.is_some() {
        by.audit(&mut *change, "account.role", &name, &role_now)
            .await?;
    }
    if hash.is_some() {
        by.audit(&mut *change, "account.password", &name, "")
            .await?;
    }
    change.commit().await.map_err(no_database)?;
    Ok(StaffAccount {
        name,
        role: role_now,
    })
}

/// The account's sessions end, and its cases go back to the queue.
pub fn remove<'a>(
    database: &'a PgPool,
    by: &'a Staff,
    name: String,
) -> BoxFuture<'a, Result<StaffAccount, ApiError>> {
    Box::pin(async move {
        by.require(Role::Admin)?;
        check_name(&name)?;
        not_oneself(by, &name)?;
        let mut change = database.begin().await.map_err(no_database)?;
        let role: Option<String> = sqlx::query_scalar(
            "with off_duty as (delete from staff_duty where name = $1),
              lapsed as (update handoff_case set claimed_until = now()
                         where ended_at is null and state = 'claimed' and staff = $1)
         delete from staff_account where name = $1 returning role",
        )
        .bind(&name)
        .fetch_optional(&mut *change)
        .await
        .map_err(no_database)?;
        let role = role.ok_or_else(|| no_account(&name))?;
        by.audit(&mut *change, "account.remove", &name, "").await?;
        change.commit().await.map_err(no_database)?;
        Ok(StaffAccount { name, role })
    })
}

pub(crate) fn check_name(name: &str) -> Result<(), ApiError> {
    let allowed = |c: char| c.is_alphanumeric() || "._-@".contains(c);
    if name.starts_with(char::is_alphanumeric)
        && name.chars().all(allowed)
        && name.chars().count() <= MAX_NAME_CHARS
    {
        return Ok(());
    }
    Err(ErrorCode::InvalidArgument.with(format_args!(
        "a name is up to {MAX_NAME_CHARS} letters, digits and . _ - @, and starts with a letter or digit"
    )))
}

/// Keeps the last admin from locking everybody out.
fn not_oneself(by: &Staff, name: &str) -> Result<(), ApiError> {
    if by.name == name {
        return Err(ErrorCode::Conflict.with("only another admin can remove or demote you"));
    }
    Ok(())
}

fn no_account(name: &str) -> ApiError {
    ErrorCode::NotFound.with(format_args!("{name} has no account"))
}
