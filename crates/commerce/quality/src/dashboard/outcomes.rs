//! How sessions went. Each piece of evidence moves the totals of the session's first day by the
//! difference that it makes, so hearing it twice changes nothing.

use std::collections::BTreeMap;

use history::turns::recorded::Turn;
use jiff::Timestamp;
use sqlx::PgConnection;
use store::At;

use super::counts::{Counts, HANDOFFS, RATINGS, RESOLVED, STARS};
use crate::{Quality, Result};

const SATISFIED_STARS: i32 = 4;
pub const POOR_STARS: i32 = 2;

#[derive(Clone, Copy, Default, sqlx::FromRow)]
struct Outcome {
    helped: bool,
    handed_off: bool,
    stars: Option<i32>,
    rated_at: Option<At>,
}

impl Outcome {
    fn is_resolved(self) -> bool {
        !self.handed_off
            && self.stars.map_or(self.helped, |stars| {
                stars >= SATISFIED_STARS || self.helped && stars > POOR_STARS
            })
    }

    fn totals(self) -> [(&'static str, i64); 3] {
        [
            (RESOLVED, self.is_resolved().into()),
            (RATINGS, self.stars.is_some().into()),
            (STARS, self.stars.unwrap_or_default().into()),
        ]
    }
}

/// Something learnt of a session.
pub struct Mark<'a> {
    /// Its customer, its id and its start.
    pub session: (&'a str, &'a str, Timestamp),
    pub evidence: Evidence<'a>,
}

#[derive(Clone, Copy)]
pub enum Evidence<'a> {
    Helped,
    HandedOff { reason: &'a str },
    Rated { stars: i32, at: At },
}

impl<'a> Mark<'a> {
    pub fn of(turn: &'a Turn) -> Option<Self> {
        let evidence = match &turn.handoff {
            Some(reason) => Evidence::HandedOff { reason },
            None => turn.shows_help().then_some(Evidence::Helped)?,
        };
        let session = (
            &*turn.customer_id,
            &*turn.request.session_id,
            turn.started_at?,
        );
        Some(Self { session, evidence })
    }
}

impl Quality {
    /// Stores `counts`, and what `marks` change. Call it last in a transaction: writers take turns from here on.
    pub(crate) async fn tally<'a>(
        &self,
        db: &mut PgConnection,
        mut counts: Counts<'a>,
        marks: &[Mark<'a>],
    ) -> Result<()> {
        if !marks.is_empty() {
            let lock = "select pg_advisory_xact_lock('session_outcome'::regclass::oid::bigint)";
            sqlx::query(lock).execute(&mut *db).await?;
            let mut outcomes = read(db, marks).await?;
            for mark in marks {
                let (day, outcome) = (
                    self.day(mark.session.2),
                    outcomes.entry(mark.session).or_default(),
                );
                let before = *outcome;
                match mark.evidence {
                    Evidence::Helped => outcome.helped = true,
                    Evidence::HandedOff { reason } => {
                        counts.add(day, HANDOFFS, reason, (!before.handed_off).into());
                        outcome.handed_off = true;
                    }
                    Evidence::Rated { stars, at } => {
                        (outcome.stars, outcome.rated_at) = (Some(stars), Some(at))
                    }
                }
                for ((name, now), (_, was)) in outcome.totals().into_iter().zip(before.totals()) {
                    counts.add(day, name, "", now - was);
                }
            }
            write(db, &outcomes).await?;
        }
        Ok(counts.store(db).await?)
    }
}

type Outcomes<'a> = BTreeMap<(&'a str, &'a str, Timestamp), Outcome>;

async fn read<'a>(db: &mut PgConnection, marks: &[Mark<'a>]) -> Result<Outcomes<'a>> {
    #[derive(sqlx::FromRow)]
    struct Known {
        n: i64,
        #[sqlx(flatten)]
        outcome: Outcome,
    }
    let known = sqlx::query_as(
        "select n, helped, handed_off, stars, rated_at
         from unnest($1::text[], $2::text[], $3::bigint[]) with ordinality given (customer, session, started, n),
             lateral (
                 select * from session_outcome where customer_id = customer and session_id = session
                     and started_at = 'epoch'::timestamptz + started * interval '1 ms' offset 0) found",
    );
    let known: Vec<Known> = known
        .bind(Vec::from_iter(marks.iter().map(|mark| mark.session.0)))
        .bind(Vec::from_iter(marks.iter().map(|mark| mark.session.1)))
        .bind(Vec::from_iter(
            marks.iter().map(|mark| mark.session.2.as_millisecond()),
        ))
        .fetch_all(db)
        .await?;
    let keyed = |Known { n, outcome }| (marks[n as usize - 1].session, outcome);
    Ok(known.into_iter().map(keyed).collect())
}

async fn write(db: &mut PgConnection, outcomes: &Outcomes<'_>) -> Result<()> {
    let upsert = sqlx::query(
        "insert into session_outcome
         select customer, session, 'epoch'::timestamptz + started * interval '1 ms', helped, handed_off, stars, rated_at::timestamptz
         from unnest($1::text[], $2::text[], $3::bigint[], $4::bool[], $5::bool[], $6::int[], $7::text[])
             given (customer, session, started, helped, handed_off, stars, rated_at)
         on conflict (customer_id, session_id, started_at) do update set helped = excluded.helped,
             handed_off = excluded.handed_off, stars = excluded.stars, rated_at = excluded.rated_at",
    );
    upsert
        .bind(Vec::from_iter(outcomes.keys().map(|session| session.0)))
        .bind(Vec::from_iter(outcomes.keys().map(|session| session.1)))
        .bind(Vec::from_iter(
            outcomes.keys().map(|session| session.2.as_millisecond()),
        ))
        .bind(Vec::from_iter(
            outcomes.values().map(|outcome| outcome.helped),
        ))
        .bind(Vec::from_iter(
            outcomes.values().map(|outcome| outcome.handed_off),
        ))
        .bind(Vec::from_iter(
            outcomes.values().map(|outcome| outcome.stars),
        ))
        .bind(Vec::from_iter(
            outcomes
                .values()
                .map(|outcome| outcome.rated_at.map(|at| at.0.to_string())),
        ))
        .execute(db)
        .await?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_session_is_resolved_only_on_evidence() {
        let resolved = |helped, handed_off, stars| {
            Outcome {
                helped,
                handed_off,
                stars,
                rated_at: None,
            }
            .is_resolved()
        };
        assert!(
            resolved(true, false, None)
                && resolved(false, false, Some(4))
                && resolved(true, false, Some(3))
        );
        assert!(!resolved(false, false, None) && !resolved(false, false, Some(3)));
        assert!(!resolved(true, false, Some(2)) && !resolved(true, true, Some(5)));
    }
}
