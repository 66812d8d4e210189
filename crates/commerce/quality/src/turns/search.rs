//! Finds turns by their batches' lines, newest first, and reads only those of the page.

use history::turns::lines::{self, BATCH_SPAN, EACH_LINE, LINE_BITS};
use jiff::Timestamp;
use prost::Message;
use protocol::{
    bus::TurnRecord,
    v1::{ConversationHits, ConversationSearch, conversation_hits::Hit},
};
use sqlx::{Postgres, QueryBuilder};
use store::At;

use crate::{
    Error, Quality, Result,
    request::{self, printable},
};

const MAX_WORDS: usize = 8;

#[derive(Clone)]
pub struct Filter {
    customer_id: String,
    /// What a turn's line must hold.
    needles: Vec<String>,
    from: Option<Timestamp>,
    before: Option<Timestamp>,
}

#[derive(sqlx::FromRow)]
pub struct Found {
    pub id: i64,
    at: At,
    record: Vec<u8>,
}

impl Quality {
    pub async fn search(&self, search: &ConversationSearch) -> Result<ConversationHits> {
        let mut filter = self.filter(search)?;
        if filter.needles.is_empty() {
            filter.needles.push(lines::FIRST.into());
        }
        let size = request::page_size(search.limit)?;
        let mut found = self
            .find(&filter, request::cursor(&search.after)?, size + 1)
            .await?;
        let next = request::end_page(&mut found, size, |turn| turn.id);
        let mut hits: Vec<Hit> = found.iter().map(Found::hit).collect::<Result<_>>()?;

        let lengths = sqlx::query_scalar(
            "select (select count(*) from turn where (customer_id, session_id) = (customer, session))
             from unnest($1::text[], $2::text[]) with ordinality hits (customer, session, n) order by n",
        );
        let lengths: Vec<i64> = lengths
            .bind(Vec::from_iter(
                hits.iter().map(|hit| hit.customer_id.as_str()),
            ))
            .bind(Vec::from_iter(
                hits.iter().map(|hit| hit.session_id.as_str()),
            ))
            .fetch_all(&self.database)
            .await?;
        for (hit, turns) in hits.iter_mut().zip(lengths) {
            hit.turns = turns as u32;
        }
        Ok(ConversationHits { hits, next })
    }

    pub(super) fn filter(&self, search: &ConversationSearch) -> Result<Filter> {
        let words = lines::folded(&search.words);
        let mut needles: Vec<String> = words.split_whitespace().map(Into::into).collect();
        if needles.len() > MAX_WORDS {
            return Err(Error::Invalid(format!(
                "a search takes {MAX_WORDS} words at most"
            )));
        }
        if !search.intent.is_empty() {
            needles.push(lines::marked_intent(&search.intent).collect());
        }
        if search.handoff {
            needles.push(lines::HANDOFF.into());
        }
        let (from, until) = request::days(&search.from, &search.until)?;
        Ok(Filter {
            customer_id: printable("customerId", &search.customer_id)?.into(),
            needles,
            from: from.map(|day| self.start_of(day)).transpose()?,
            before: until
                .map(|day| self.start_of(day.tomorrow()?))
                .transpose()?,
        })
    }

    /// Up to `limit` turns that are older than the turn `below`, or the latest for `i64::MAX`.
    pub(super) async fn find(&self, filter: &Filter, below: i64, limit: i64) -> Result<Vec<Found>> {
        let mut query = QueryBuilder::<Postgres>::new(
            "select t.id, t.at, t.record from (select id, first_at, lines from turn_batch where true",
        );
        if below != i64::MAX {
            query.push(" and (first_at, id) <= (select first_at, id from turn_batch where id = ");
            query.push_bind(below >> LINE_BITS).push(")");
        }
        filter.narrow_batches(&mut query);
        // A limit that the planner cannot see makes it walk the index, where it would sort every batch that matches.
        query.push(" order by first_at desc, id desc limit (select null::bigint)) b");
        // `offset 0` keeps each step apart, so that no turn is read before its line has matched.
        query.push(format_args!(
            " cross join lateral (select turn_id from {EACH_LINE} where (b.id <> "
        ));
        query.push_bind(below >> LINE_BITS).push(" or turn_id < ");
        query.push_bind(below).push(")");
        for needle in &filter.needles {
            query
                .push(" and strpos(line, ")
                .push_bind(needle)
                .push(") > 0");
        }
        query.push(" offset 0) matching cross join lateral (select id, at, record from turn where id = turn_id");
        filter.narrow_turns(&mut query);
        query
            .push(" offset 0) t order by b.first_at desc, b.id desc, t.id desc limit ")
            .push_bind(limit);
        Ok(query
            .build_query_as()
            .persistent(false)
            .fetch_all(&self.database)
            .await?)
    }
}

impl Filter {
    fn narrow_batches(&self, query: &mut QueryBuilder<Postgres>) {
        if !self.customer_id.is_empty() {
            query.push(format_args!(" and id = any(array(select distinct id >> {LINE_BITS} from turn where customer_id = "));
            query.push_bind(&self.customer_id).push("))");
        }
        if let Some(from) = self.from {
            query.push(" and last_at >= ").push_bind(At(from));
            query.push(" and first_at > ").push_bind(At(from));
            query.push(format_args!(" - {BATCH_SPAN}"));
        }
        if let Some(before) = self.before {
            query.push(" and first_at < ").push_bind(At(before));
        }
        for needle in &self.needles {
            query
                .push(" and strpos(lines, ")
                .push_bind(needle)
                .push(") > 0");
        }
    }

    fn narrow_turns(&self, query: &mut QueryBuilder<Postgres>) {
        // As a filter only: the id is the better way to the row.
        if !self.customer_id.is_empty() {
            query
                .push(" and customer_id || '' = ")
                .push_bind(&self.customer_id);
        }
        if let Some(from) = self.from {
            query.push(" and at >= ").push_bind(At(from));
        }
        if let Some(before) = self.before {
            query.push(" and at < ").push_bind(At(before));
        }
    }
}

impl Found {
    pub fn hit(&self) -> Result<Hit> {
        let record = TurnRecord::decode(&self.record[..])?;
        let (request, reply) = (
            record.request.unwrap_or_default(),
            record.reply.unwrap_or_default(),
        );
        Ok(Hit {
            customer_id: record.customer_id,
            session_id: request.session_id,
            message_id: request.message_id,
            number: reply.number,
            at: self.at.0.to_string(),
            text: request.text,
            reply: reply.text,
            intent: reply.intents.into_iter().next().unwrap_or_default(),
            handoff: reply
                .handoff
                .map(|handoff| handoff.reason)
                .unwrap_or_default(),
            turns: 0,
        })
    }
}
