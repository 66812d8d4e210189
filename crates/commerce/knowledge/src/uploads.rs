//! Files from the staff API. They wait in a table for a worker, so that reading a heavy or damaged
//! one never touches the process that serves shoppers.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use sqlx::types::Json;
use store::At;

use crate::{
    Added, Contents, Error, Fetched, KnowledgeBase, Reach, Result, Validity, base::version_name,
    fetch, load_apart,
};

const MAX_WAITING: i64 = 100;
/// An upload whose worker died goes to another after this long.
const RETRY_AFTER: SignedDuration = SignedDuration::from_secs(60);
const MAX_ATTEMPTS: i32 = 3;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Upload {
    /// A file's name, or a URL when no file comes with it.
    pub document: String,
    pub version: Option<String>,
    pub encoding: Option<String>,
    pub validity: Validity,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "state", rename_all = "lowercase")]
pub enum UploadState {
    Waiting,
    Loaded(Added),
    Failed { cause: String },
}

impl KnowledgeBase {
    /// Returns the upload's id.
    pub async fn upload(
        &self,
        upload: &Upload,
        file: Option<&[u8]>,
        now: Timestamp,
    ) -> Result<i64> {
        crate::documents::check_document_name(&upload.document)?;
        let mut db = self.database.acquire().await?;
        version_name(&mut db, upload.version.as_deref()).await?;
        let insert = sqlx::query_scalar(
            "insert into knowledge_uploads (request, file, received_at) select $1, $2, $3
             where (select count(*) from knowledge_uploads where outcome is null) < $4 returning id",
        );
        let insert = insert
            .bind(Json(upload))
            .bind(file)
            .bind(At(now))
            .bind(MAX_WAITING);
        let full = || {
            Error::Invalid(format!(
                "{MAX_WAITING} uploads are waiting; try again later"
            ))
        };
        insert.fetch_optional(&mut *db).await?.ok_or_else(full)
    }

    pub async fn upload_state(&self, id: i64) -> Result<UploadState> {
        let read = sqlx::query_scalar("select outcome from knowledge_uploads where id = $1");
        let row: Option<Option<Json<_>>> = read.bind(id).fetch_optional(&self.database).await?;
        let outcome = row.ok_or_else(|| Error::NotFound("upload", id.to_string()))?;
        Ok(outcome.map_or(UploadState::Waiting, |outcome| outcome.0))
    }

    /// Loads the oldest waiting upload, and returns whether there was one. Loading twice is harmless.
    pub async fn load_next_upload(&self, now: Timestamp) -> Result<bool> {
        let claim = sqlx::query_as(
            "update knowledge_uploads set attempts = attempts + 1, attempted_at = $1 where id = (
                 select id from knowledge_uploads
                 where outcome is null and (attempted_at is null or attempted_at < $2)
                 order by id limit 1 for update skip locked)
             returning id, request, file, attempts",
        );
        let claim = claim.bind(At(now)).bind(At(now - RETRY_AFTER));
        let claimed: Option<(i64, Json<Upload>, _, i32)> =
            claim.fetch_optional(&self.database).await?;
        let Some((id, Json(upload), file, attempts)) = claimed else {
            return Ok(false);
        };
        let loaded = async {
            if attempts > MAX_ATTEMPTS {
                return Err(Error::Invalid(format!(
                    "reading it stopped {MAX_ATTEMPTS} workers"
                )));
            }
            let contents = read(&upload, file)
                .await
                .map_err(|e| Error::Invalid(e.to_string()))?;
            let version = upload.version.as_deref();
            self.add(version, &upload.document, &contents, upload.validity, now)
                .await
        };
        let outcome = match loaded.await {
            Ok(added) => UploadState::Loaded(added),
            Err(error @ Error::Database(_)) => return Err(error),
            Err(cause) => UploadState::Failed {
                cause: cause.to_string(),
            },
        };
        let finish =
            sqlx::query("update knowledge_uploads set outcome = $2, file = null where id = $1");
        finish
            .bind(id)
            .bind(Json(outcome))
            .execute(&self.database)
            .await?;
        Ok(true)
    }
}

async fn read(
    upload: &Upload,
    file: Option<Vec<u8>>,
) -> std::result::Result<Contents, Box<dyn std::error::Error + Send + Sync>> {
    let Fetched {
        file_name,
        bytes,
        encoding,
    } = match file {
        Some(bytes) => Fetched {
            file_name: upload.document.clone(),
            bytes,
            encoding: None,
        },
        None => fetch(&upload.document, Reach::PublicOnly).await?,
    };
    let (program, encoding) = (
        std::env::current_exe()?,
        upload.encoding.clone().or(encoding),
    );
    Ok(load_apart(&program, &file_name, &bytes, encoding.as_deref()).await?)
}
