//! What a replica needs in order to serve: the versions, and which revisions each may quote when.

use std::collections::HashMap;

use jiff::Timestamp;
use sha2::{Digest, Sha256};
use sqlx::{Row, types::Json};
use store::At;

use crate::{Chunk, KnowledgeBase, Result, State, Validity, documents::timestamp};

#[derive(Debug, Default)]
pub struct Snapshot {
    pub generation: i64,
    pub versions: Vec<Version>,
    /// Those that some version quotes now or will later.
    pub revisions: HashMap<i64, Revision>,
}

#[derive(Debug)]
pub struct Version {
    pub name: String,
    state: State,
    percent: i32,
    in_force: HashMap<i64, Validity>,
}

#[derive(Clone, Debug)]
pub struct Revision {
    pub id: i64,
    pub document: String,
    pub number: i32,
    pub title: String,
}

impl Version {
    pub fn quotes(&self, revision: i64, now: Timestamp) -> bool {
        self.in_force
            .get(&revision)
            .is_some_and(|validity| validity.contains(now))
    }
}

impl Snapshot {
    /// A session stays on the version it `had` for as long as that one is in service. A new session
    /// falls to the same version on every replica.
    pub fn version_for(&self, session: &str, had: Option<&str>) -> Option<&Version> {
        let in_state = |state| self.versions.iter().find(|version| version.state == state);
        let (live, canary) = (in_state(State::Live), in_state(State::Canary));
        let kept = [live, canary]
            .into_iter()
            .flatten()
            .find(|v| Some(v.name.as_str()) == had);
        let drawn = canary.filter(|canary| {
            let lot = Sha256::new()
                .chain_update(&canary.name)
                .chain_update(session)
                .finalize();
            i32::from(u16::from_be_bytes([lot[0], lot[1]]) % 100) < canary.percent
        });
        kept.or(drawn).or(live)
    }
}

impl KnowledgeBase {
    /// Rises with every change. Reading it is cheap enough to poll.
    pub async fn generation(&self) -> Result<i64> {
        let read = sqlx::query_scalar("select generation from knowledge_state");
        Ok(read.fetch_one(&self.database).await?)
    }

    pub async fn snapshot(&self, now: Timestamp) -> Result<Snapshot> {
        // One statement, so that it is one moment's state.
        let rows = sqlx::query(
            "select generation, name, state, percent, revision, document, number, title, valid_from,
                 least(valid_until, replaced_at) as valid_until
             from knowledge_state, knowledge_versions left join knowledge_documents
                 on version = name and not deleted and least(valid_until, replaced_at, 'infinity') > $1
             order by name",
        );
        let mut snapshot = Snapshot::default();
        for row in rows.bind(At(now)).fetch_all(&self.database).await? {
            snapshot.generation = row.try_get("generation")?;
            let name = row.try_get("name")?;
            let mut version = match snapshot.versions.pop_if(|last| last.name == name) {
                Some(version) => version,
                None => Version {
                    name,
                    state: row.try_get("state")?,
                    percent: row.try_get("percent")?,
                    in_force: HashMap::new(),
                },
            };
            if let Some(id) = row.try_get("revision")? {
                let (from, until) = (
                    timestamp(&row, "valid_from")?,
                    timestamp(&row, "valid_until")?,
                );
                version.in_force.insert(id, Validity { from, until });
                let (document, title) = (row.try_get("document")?, row.try_get("title")?);
                let number = row.try_get("number")?;
                snapshot.revisions.insert(
                    id,
                    Revision {
                        id,
                        document,
                        number,
                        title,
                    },
                );
            }
            snapshot.versions.push(version);
        }
        Ok(snapshot)
    }

    pub async fn chunks(&self, revision: i64) -> Result<Vec<Chunk>> {
        let read = "select chunk from knowledge_chunks where revision = $1 order by position";
        let chunks: Vec<Json<Chunk>> = sqlx::query_scalar(read)
            .bind(revision)
            .fetch_all(&self.database)
            .await?;
        Ok(chunks.into_iter().map(|chunk| chunk.0).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn snapshot(new: State, percent: i32) -> Snapshot {
        let version = |name: &str, state, percent| Version {
            name: name.into(),
            state,
            percent,
            in_force: HashMap::new(),
        };
        let versions = vec![version("old", State::Live, 0), version("new", new, percent)];
        Snapshot {
            versions,
            ..Snapshot::default()
        }
    }

    #[test]
    fn a_canary_takes_its_share_of_new_sessions() {
        for (percent, expected) in [(0, 0..=0), (20, 170..=230), (100, 1000..=1000)] {
            let snapshot = snapshot(State::Canary, percent);
            let drawn =
                (0..1000).filter_map(|session| snapshot.version_for(&session.to_string(), None));
            assert!(expected.contains(&drawn.filter(|version| version.name == "new").count()));
        }
    }

    #[test]
    fn a_session_keeps_its_version_until_that_is_withdrawn() {
        let version =
            |snapshot: Snapshot, had| snapshot.version_for("s", Some(had)).unwrap().name.clone();
        assert_eq!(version(snapshot(State::Canary, 100), "old"), "old");
        assert_eq!(version(snapshot(State::Canary, 0), "new"), "new");
        assert_eq!(version(snapshot(State::Draft, 0), "new"), "old");
    }
}
