//! Signing in and out. A session is a row, so ending it takes effect on every replica at once.

use std::time::Duration;

use anyhow::Context as _;
use axum::http::HeaderMap;
use futures::future::BoxFuture;
use protocol::{
    ApiError, ErrorCode,
    v1::{ChangePasswordRequest, SignInRequest, StaffAccount, StaffSession},
};
use service::{Context, no_database};
use sqlx::PgPool;

use crate::{
    accounts,
    credentials::{KeyDigest, bearer, digest},
    passwords,
    staff::{Role, Staff},
};

const TOKEN_PREFIX: &str = "fws.";
const MAX_ATTEMPTS: i32 = 10;
const ATTEMPT_WINDOW: Duration = Duration::from_secs(15 * 60);
/// An account's oldest session ends when it starts one more.
const MAX_SESSIONS: i64 = 20;

pub struct SignIn {
    database: PgPool,
    /// Each of `staff_keys`, with its name.
    keys: Vec<(String, KeyDigest)>,
    session_lifetime: Duration,
}

impl SignIn {
    pub fn new(context: &Context) -> anyhow::Result<Self> {
        let keys = context.settings.staff_keys.iter().map(|entry| {
            let (name, key) = entry
                .expose()
                .split_once(':')
                .context("each of staff_keys must read NAME:KEY")?;
            Ok((name.to_owned(), digest(key)))
        });
        Ok(Self {
            database: context.database.clone(),
            keys: keys.collect::<anyhow::Result<_>>()?,
            session_lifetime: context.settings.staff_session_lifetime,
        })
    }

    /// The caller, who has signed in or is a program with one of `staff_keys`. A program may do all that an admin may.
    pub fn staff<'a>(&'a self, headers: &'a HeaderMap) -> BoxFuture<'a, Result<Staff, ApiError>> {
        Box::pin(async move {
            let token = bearer(headers)?;
            if token.starts_with(TOKEN_PREFIX) {
                return self.signed_in(token).await;
            }
            let given = digest(token);
            let program = self.keys.iter().find(|(_, key)| *key == given);
            program
                .map(|(name, _)| Staff {
                    name: name.clone(),
                    role: Role::Admin,
                })
                .ok_or_else(|| ErrorCode::PermissionDenied.with("this is for staff"))
        })
    }

    pub async fn sign_in(&self, request: SignInRequest) -> Result<StaffSession, ApiError> {
        accounts::check_name(&request.name)?;
        let known = |hash: &str| digest(&device_key(hash)) == digest(&request.device_key);
        let found = self
            .check_password(request.name, request.password, known)
            .await?;
        let (staff, hash) = found.ok_or_else(wrong_password)?;
        self.start_session(&staff, &hash).await
    }

    pub async fn sign_out(&self, headers: &HeaderMap) -> Result<StaffAccount, ApiError> {
        let (staff, database) = (self.staff(headers).await?, &self.database);
        sqlx::query(
            "with off_duty as (delete from staff_duty where name = $2)
             delete from staff_session where digest = $1",
        )
        .bind(digest(bearer(headers)?))
        .bind(&staff.name)
        .execute(database)
        .await
        .map_err(no_database)?;
        staff.audit(database, "sign_out", &staff.name, "").await?;
        Ok(staff.account())
    }

    pub async fn change_password(
        &self,
        caller: Staff,
        request: ChangePasswordRequest,
    ) -> Result<StaffSession, ApiError> {
        let hash = passwords::hash(request.new_password).await?;
        let found = self
            .check_password(caller.name, request.old_password, |_| true)
            .await?;
        let (staff, _) =
            found.ok_or_else(|| ErrorCode::PermissionDenied.with("the old password is wrong"))?;
        let (database, name) = (&self.database, staff.name.clone());
        accounts::update(database, &staff, name, None, Some(hash.clone())).await?;
        self.start_session(&staff, &hash).await
    }

    async fn signed_in(&self, token: &str) -> Result<Staff, ApiError> {
        let account: Option<(String, String)> = sqlx::query_as(
            "select name, role from staff_session join staff_account using (name)
             where digest = $1 and expires_at > now()",
        )
        .bind(digest(token))
        .fetch_optional(&self.database)
        .await
        .map_err(no_database)?;
        let (name, role) = account
            .ok_or_else(|| ErrorCode::Unauthenticated.with("the session has ended; sign in"))?;
        Ok(Staff {
            name,
            role: role.parse()?,
        })
    }

    /// The account and its hash, if the password is right. The attempt counts first, so guesses side by side gain nothing.
    /// Callers who are `known` to the account's hash are counted apart, so that a stranger cannot lock them out.
    async fn check_password(
        &self,
        name: String,
        password: String,
        known: impl FnOnce(&str) -> bool,
    ) -> Result<Option<(Staff, String)>, ApiError> {
        let database = &self.database;
        let account: Option<(String, String)> =
            sqlx::query_as("select role, password_hash from staff_account where name = $1")
                .bind(&name)
                .fetch_optional(database)
                .await
                .map_err(no_database)?;
        let (role, hash) = account.unzip();
        let attempts: i32 = sqlx::query_scalar(
            "insert into staff_attempts as earlier values ($1, $2, 1, now())
             on conflict (name, known) do update set
                 attempts = case when earlier.since < now() - $3 then 1 else earlier.attempts + 1 end,
                 since = case when earlier.since < now() - $3 then now() else earlier.since end
             returning attempts",
        )
        .bind(&name)
        .bind(hash.as_deref().is_some_and(known))
        .bind(ATTEMPT_WINDOW)
        .fetch_one(database)
        .await
        .map_err(no_database)?;
        if attempts > MAX_ATTEMPTS {
            return Err(ErrorCode::RateLimited.with(format_args!(
                "a name gets {MAX_ATTEMPTS} attempts in {} minutes; wait, use a browser that has signed in before, or have an admin set a new password",
                ATTEMPT_WINDOW.as_secs() / 60
            )));
        }
        let right = passwords::verify(password, hash.clone()).await?;
        let Some((role, hash)) = role.zip(hash).filter(|_| right) else {
            return Ok(None);
        };
        let role = role.parse()?;
        Ok(Some((Staff { name, role }, hash)))
    }

    /// Fails if the password has changed since it was checked against `hash`.
    async fn start_session(&self, staff: &Staff, hash: &str) -> Result<StaffSession, ApiError> {
        let database = &self.database;
        let token = [TOKEN_PREFIX, &hex::encode(rand::random::<[u8; 32]>())].concat();
        let expires_at: Option<String> = sqlx::query_scalar(
            "with forgotten as (delete from staff_attempts where name = $2),
                  oldest as (delete from staff_session where digest in (
                      select digest from staff_session where name = $2 order by expires_at desc offset $5))
             insert into staff_session
             select $1, name, now() + $4 from staff_account where name = $2 and password_hash = $3 for share
             returning rfc3339(expires_at)",
        )
        .bind(digest(&token))
        .bind(&staff.name)
        .bind(hash)
        .bind(self.session_lifetime)
        .bind(MAX_SESSIONS - 1)
        .fetch_optional(database)
        .await
        .map_err(no_database)?;
        let expires_at = expires_at.ok_or_else(wrong_password)?;
        staff.audit(database, "sign_in", &staff.name, "").await?;
        Ok(StaffSession {
            token,
            expires_at,
            account: Some(staff.account()),
            device_key: device_key(hash),
        })
    }
}

/// Shows that its holder has signed in with the present password. The hash's salt makes it useless for guessing that.
fn device_key(hash: &str) -> String {
    hex::encode(digest(hash))
}

fn wrong_password() -> ApiError {
    ErrorCode::Unauthenticated.with("the name or the password is wrong")
}
