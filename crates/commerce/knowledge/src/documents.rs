//! Adding, deleting and listing the documents of a version.

use jiff::{Timestamp, civil::Date, tz::TimeZone};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use sqlx::{Row, postgres::PgRow, types::Json};
use store::At;

use crate::{
    Contents, Error, KnowledgeBase, Result,
    base::{check_name, drop_unused_revisions, version_name},
};

const MAX_NAME_CHARS: usize = 500;
/// A version keeps this many revisions of a document that are no longer in force.
const HISTORY: i64 = 10;

/// From `from` up to, but not including, `until`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Validity {
    pub from: Option<Timestamp>,
    pub until: Option<Timestamp>,
}

impl Validity {
    /// Both days are included, and they are days in the shop's time zone.
    pub fn of_days(first: Option<Date>, last: Option<Date>, zone: &TimeZone) -> Result<Self> {
        if first.zip(last).is_some_and(|(first, last)| last < first) {
            return Err(Error::Invalid(
                "the last day of validity is before the first".into(),
            ));
        }
        let start = |day: Date| {
            day.to_zoned_datetime(zone.clone())
                .map(|start| start.timestamp())
        };
        let invalid = |error: jiff::Error| Error::Invalid(error.to_string());
        Ok(Self {
            from: first.map(start).transpose().map_err(invalid)?,
            until: last
                .map(|last| start(last.tomorrow()?))
                .transpose()
                .map_err(invalid)?,
        })
    }

    pub fn contains(self, now: Timestamp) -> bool {
        self.from.is_none_or(|from| from <= now) && self.until.is_none_or(|until| now < until)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Added {
    pub document: String,
    /// Counts the document's revisions from 1.
    pub number: i32,
    pub passages: usize,
    /// False when the version already had just this.
    pub changed: bool,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct DocumentInfo {
    pub document: String,
    pub number: i32,
    pub title: String,
    pub passages: i32,
    pub status: Status,
    pub validity: Validity,
    pub loaded_at: Timestamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Status {
    InForce,
    Upcoming,
    Expired,
    Replaced,
    Deleted,
}

impl KnowledgeBase {
    /// Adds a revision of `document`. It replaces the earlier ones from its first day on.
    pub async fn add(
        &self,
        version: Option<&str>,
        document: &str,
        contents: &Contents,
        validity: Validity,
        now: Timestamp,
    ) -> Result<Added> {
        check_document_name(document)?;
        let whole = serde_json::json!([contents, validity]).to_string();
        let checksum = hex::encode(Sha256::digest(whole));
        let passages = contents.chunks.len();
        let added = |number, changed| Added {
            document: document.into(),
            number,
            passages,
            changed,
        };

        let mut change = self.change().await?;
        let version = version_name(&mut change, version).await?;
        let same = sqlx::query_scalar(
            "select number from knowledge_documents where version = $1 and document = $2
                 and checksum = $3 and not deleted and replaced_at is null",
        );
        let same = same.bind(&version).bind(document).bind(&checksum);
        if let Some(number) = same.fetch_optional(&mut *change).await? {
            return Ok(added(number, false));
        }
        let number = sqlx::query_scalar(
            "with revision as (
                 insert into knowledge_revisions
                     (document, number, title, checksum, passages, valid_from, valid_until, loaded_at)
                 select $2, coalesce(max(number), 0) + 1, $3, $4, jsonb_array_length($5), $6, $7, $8
                 from knowledge_revisions where document = $2
                 returning id, number
             ), chunks as (
                 insert into knowledge_chunks select id, position, chunk
                 from revision, jsonb_array_elements($5) with ordinality given (chunk, position)
             ), member as (
                 insert into knowledge_members select $1, id from revision
             ), forgotten as (
                 delete from knowledge_members where version = $1 and revision in (
                     select revision from knowledge_documents
                     where version = $1 and document = $2 and (deleted or replaced_at <= $8)
                     order by number desc offset $9)
             )
             select number from revision",
        )
        .bind(&version)
        .bind(document)
        .bind(&contents.title)
        .bind(&checksum)
        .bind(Json(&contents.chunks))
        .bind(validity.from.map(At))
        .bind(validity.until.map(At))
        .bind(At(now))
        .bind(HISTORY)
        .fetch_one(&mut *change)
        .await?;
        drop_unused_revisions(&mut change).await?;
        change.commit().await?;
        Ok(added(number, true))
    }

    /// Deletes a document softly, or brings it back.
    pub async fn set_deleted(
        &self,
        version: Option<&str>,
        document: &str,
        deleted: bool,
    ) -> Result<()> {
        let mut change = self.change().await?;
        let version = version_name(&mut change, version).await?;
        let update = sqlx::query(
            "update knowledge_members set deleted = $3 from knowledge_revisions
             where id = revision and version = $1 and document = $2",
        );
        let updated = update
            .bind(version)
            .bind(document)
            .bind(deleted)
            .execute(&mut *change)
            .await?;
        if updated.rows_affected() == 0 {
            return Err(Error::NotFound("document", document.into()));
        }
        Ok(change.commit().await?)
    }

    /// Every revision that the version keeps, by document and then newest first.
    pub async fn documents(
        &self,
        version: Option<&str>,
        now: Timestamp,
    ) -> Result<Vec<DocumentInfo>> {
        let mut db = self.database.acquire().await?;
        let version = version_name(&mut db, version).await?;
        let list =
            "select * from knowledge_documents where version = $1 order by document, number desc";
        let list = sqlx::query(list)
            .bind(version)
            .try_map(|row| document_info(&row, now));
        Ok(list.fetch_all(&mut *db).await?)
    }
}

pub(crate) fn check_document_name(name: &str) -> Result<()> {
    check_name("document", name, MAX_NAME_CHARS)
}

pub(crate) fn timestamp(row: &PgRow, column: &str) -> sqlx::Result<Option<Timestamp>> {
    Ok(row.try_get::<Option<At>, _>(column)?.map(|at| at.0))
}

fn document_info(row: &PgRow, now: Timestamp) -> sqlx::Result<DocumentInfo> {
    let validity = Validity {
        from: timestamp(row, "valid_from")?,
        until: timestamp(row, "valid_until")?,
    };
    let status = if row.try_get("deleted")? {
        Status::Deleted
    } else if timestamp(row, "replaced_at")?.is_some_and(|at| at <= now) {
        Status::Replaced
    } else if validity.contains(now) {
        Status::InForce
    } else if validity.from.is_some_and(|from| now < from) {
        Status::Upcoming
    } else {
        Status::Expired
    };
    Ok(DocumentInfo {
        document: row.try_get("document")?,
        number: row.try_get("number")?,
        title: row.try_get("title")?,
        passages: row.try_get("passages")?,
        status,
        validity,
        loaded_at: row.try_get::<At, _>("loaded_at")?.0,
    })
}

#[cfg(test)]
mod tests {
    use jiff::{civil::date, tz::offset};

    use super::*;

    #[test]
    fn the_last_day_lasts_until_the_shops_midnight() {
        let (day, zone) = (Some(date(2030, 6, 18)), offset(8).to_time_zone());
        let validity = Validity::of_days(day, day, &zone).unwrap();
        let holds = |at: &str| validity.contains(at.parse().unwrap());
        assert!(!holds("2030-06-17T15:59:59Z") && holds("2030-06-17T16:00:00Z"));
        assert!(holds("2030-06-18T15:59:59Z") && !holds("2030-06-18T16:00:00Z"));
        assert!(Validity::of_days(day, Some(date(2030, 6, 17)), &zone).is_err());
    }
}
