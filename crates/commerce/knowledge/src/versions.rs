//! A version's life: draft, canary, live, and previous, from where a rollback brings it back.

use serde::Serialize;
use sqlx::PgConnection;

use crate::base::{check_name, drop_unused_revisions, version_name};
use crate::{Error, KnowledgeBase, Result};

const MAX_NAME_CHARS: usize = 64;
/// Replicas index every version, so that any of them can serve at once.
const MAX_VERSIONS: i64 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, sqlx::Type)]
#[serde(rename_all = "lowercase")]
#[sqlx(type_name = "text", rename_all = "lowercase")]
pub enum State {
    Live,
    Canary,
    Previous,
    Draft,
}

/// A version, and how it has fared in the sessions that asked it something.
#[derive(Clone, Debug, Serialize, sqlx::FromRow)]
#[serde(rename_all = "camelCase")]
pub struct VersionInfo {
    pub name: String,
    pub state: State,
    pub percent: i32,
    pub sessions: i64,
    pub questions: i64,
    pub answer_rate: Option<f64>,
    /// The share of those sessions that went to a person.
    pub handoff_rate: Option<f64>,
    /// The mean of those sessions' ratings.
    pub rating: Option<f64>,
    pub ratings: i64,
}

impl KnowledgeBase {
    /// Starts a draft with the live version's documents. Changes to either leave the other alone.
    pub async fn draft(&self, name: &str) -> Result<()> {
        check_name("version", name, MAX_NAME_CHARS)?;
        let mut change = self.change().await?;
        let names = sqlx::query_scalar("select name from knowledge_versions");
        let names: Vec<String> = names.fetch_all(&mut *change).await?;
        if names.iter().any(|taken| taken == name) {
            return Err(Error::Invalid(format!("version {name:?} exists already")));
        }
        if names.len() as i64 >= MAX_VERSIONS {
            return Err(Error::Invalid(format!(
                "{MAX_VERSIONS} versions is the limit; discard one"
            )));
        }
        let copy = sqlx::query(
            "with version as (insert into knowledge_versions values ($1, 'draft')),
                 figures as (delete from knowledge_sessions where version = $1)
             insert into knowledge_members select $1, revision, deleted
             from knowledge_members join knowledge_versions on name = version where state = 'live'",
        );
        copy.bind(name).execute(&mut *change).await?;
        Ok(change.commit().await?)
    }

    /// Gives the version `percent` of the sessions. Any other canary becomes a draft again.
    pub async fn canary(&self, name: &str, percent: u8) -> Result<()> {
        if percent > 100 {
            return Err(Error::Invalid("a percentage is from 0 to 100".into()));
        }
        let mut change = self.change().await?;
        refuse_live(&mut change, name).await?;
        demote(&mut change, State::Canary, State::Draft).await?;
        set_state(&mut change, name, State::Canary, percent).await?;
        Ok(change.commit().await?)
    }

    pub async fn promote(&self, name: &str) -> Result<()> {
        let mut change = self.change().await?;
        refuse_live(&mut change, name).await?;
        demote(&mut change, State::Previous, State::Draft).await?;
        demote(&mut change, State::Live, State::Previous).await?;
        set_state(&mut change, name, State::Live, 0).await?;
        Ok(change.commit().await?)
    }

    /// Stops the canary, or else undoes the last promotion. Returns the version taken out of service.
    pub async fn roll_back(&self) -> Result<String> {
        let mut change = self.change().await?;
        let mut withdrawn = demote(&mut change, State::Canary, State::Draft).await?;
        if withdrawn.is_none()
            && let Some(previous) = demote(&mut change, State::Previous, State::Draft).await?
        {
            withdrawn = demote(&mut change, State::Live, State::Draft).await?;
            set_state(&mut change, &previous, State::Live, 0).await?;
        }
        let nothing = || Error::Invalid("there is no canary and no previous version".into());
        let withdrawn = withdrawn.ok_or_else(nothing)?;
        change.commit().await?;
        Ok(withdrawn)
    }

    /// Forgets a version that is not live, and the revisions that only it held.
    pub async fn discard(&self, name: &str) -> Result<()> {
        let mut change = self.change().await?;
        refuse_live(&mut change, name).await?;
        let delete = sqlx::query("delete from knowledge_versions where name = $1");
        delete.bind(name).execute(&mut *change).await?;
        drop_unused_revisions(&mut change).await?;
        Ok(change.commit().await?)
    }

    pub async fn versions(&self) -> Result<Vec<VersionInfo>> {
        let versions = sqlx::query_as(
            "select name, state, percent, count(session_id) as sessions,
                 coalesce(sum(asked), 0) as questions,
                 sum(answered)::float8 / sum(asked) as answer_rate,
                 count(*) filter (where handed_off)::float8 / nullif(count(session_id), 0) as handoff_rate,
                 avg(stars)::float8 as rating, count(stars) as ratings
             from knowledge_versions left join knowledge_sessions on version = name
                 left join (
                     select customer_id, session_id, bool_or(handed_off) as handed_off, avg(stars) as stars
                     from session_outcome where handed_off or stars is not null group by 1, 2
                 ) outcomes using (customer_id, session_id)
             group by name order by array_position('{live,canary,previous}', state), name",
        );
        Ok(versions.fetch_all(&self.database).await?)
    }
}

async fn refuse_live(db: &mut PgConnection, name: &str) -> Result<()> {
    if version_name(db, Some(name)).await? == version_name(db, None).await? {
        return Err(Error::Invalid(format!("version {name:?} is the live one")));
    }
    Ok(())
}

/// Returns the name of the version that was in state `from`, if any was.
async fn demote(db: &mut PgConnection, from: State, to: State) -> Result<Option<String>> {
    let update =
        "update knowledge_versions set state = $2, percent = 0 where state = $1 returning name";
    Ok(sqlx::query_scalar(update)
        .bind(from)
        .bind(to)
        .fetch_optional(db)
        .await?)
}

async fn set_state(db: &mut PgConnection, name: &str, state: State, percent: u8) -> Result<()> {
    let update =
        sqlx::query("update knowledge_versions set state = $2, percent = $3 where name = $1");
    update
        .bind(name)
        .bind(state)
        .bind(i32::from(percent))
        .execute(db)
        .await?;
    Ok(())
}
