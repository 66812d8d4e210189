//! Resolved tickets, made anonymous, for staff who want to know how a like case was handled.
//!
//! They are searched in PostgreSQL by their words, because the staff API keeps no index.

use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};
use shop::ticket::{Step, Terms, TicketKind, TicketState};
use sqlx::types::Json;
use store::At;
use text::{Localized, is_han, normalize, terms};

use crate::{KnowledgeBase, Result};

const TICKETS_A_ROUND: i64 = 200;
const MAX_QUERY_TERMS: usize = 40;
const HIDDEN: &str = "***";

/// Order, ticket, tracking and account numbers.
static REFERENCE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"[a-z]*[0-9]{6,}[a-z0-9]*").expect("the pattern is valid"));

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Precedent {
    pub kind: TicketKind,
    pub outcome: TicketState,
    pub products: Vec<Localized>,
    /// What the shopper said.
    pub request: String,
    /// The reasons that staff gave.
    pub handling: Vec<String>,
}

#[derive(sqlx::FromRow)]
struct Resolved {
    id: String,
    changed_at: At,
    state: TicketState,
    terms: Json<Terms>,
    steps: Json<Vec<Step>>,
    /// The customer's name and e-mail address, and every part of their addresses.
    details: Json<Vec<String>>,
}

impl KnowledgeBase {
    /// Files up to 200 newly resolved tickets, and returns how many.
    pub async fn file_precedents(&self) -> Result<usize> {
        let resolved = sqlx::query_as(
            "select tickets.id, changed_at, state, terms, steps, jsonb_path_query_array(
                 jsonb_build_array(name, email, address, sale::jsonb -> 'address'),
                 'strict $.** ? (@.type() == \"string\")') as details
             from tickets
                 left join customers on customers.id = customer_id
                 left join orders on orders.id = order_id
             where state in ('closed', 'rejected')
                 and changed_at > (select coalesce(max(resolved_at) - interval '1 hour', '-infinity') from precedents)
                 and not exists (select from precedents where ticket_id = tickets.id)
             order by changed_at limit $1",
        );
        let resolved: Vec<Resolved> = resolved
            .bind(TICKETS_A_ROUND)
            .fetch_all(&self.database)
            .await?;
        for ticket in &resolved {
            let precedent = ticket.anonymous();
            let titles = precedent.products.iter().flat_map(Localized::versions);
            let notes = precedent
                .handling
                .iter()
                .chain([&precedent.request])
                .map(String::as_str);
            let terms = terms(&titles.chain(notes).collect::<Vec<_>>().join(" "));
            sqlx::query("insert into precedents values ($1, $2, $3, $4) on conflict do nothing")
                .bind(&ticket.id)
                .bind(ticket.changed_at)
                .bind(Json(&precedent))
                .bind(terms)
                .execute(&self.database)
                .await?;
        }
        Ok(resolved.len())
    }

    /// The ten that share the most with `query`, rare words counting more. Each word reaches its
    /// latest 500 tickets.
    pub async fn precedents(&self, query: &str) -> Result<Vec<Precedent>> {
        let mut terms = terms(query);
        terms.truncate(MAX_QUERY_TERMS);
        let search = sqlx::query_scalar(
            "select precedent from unnest($1::text[]) term, lateral (
                 select *, count(*) over () as holders from (
                     select resolved_at, precedent from precedents where terms @> array[term]
                     order by resolved_at desc limit 500) latest
             ) holding
             group by resolved_at, precedent
             order by sum(ln(1000.0 / holders)) desc, resolved_at desc limit 10",
        );
        let found: Vec<Json<Precedent>> = search.bind(terms).fetch_all(&self.database).await?;
        Ok(found.into_iter().map(|precedent| precedent.0).collect())
    }
}

impl Resolved {
    fn anonymous(&self) -> Precedent {
        let staff = self
            .steps
            .iter()
            .filter(|step| ![Step::SHOPPER, Step::SYSTEM].contains(&&*step.by));
        let names: Vec<&str> = self
            .details
            .iter()
            .chain(staff.clone().map(|step| &step.by))
            .map(String::as_str)
            .collect();
        let reasons = staff.filter(|step| !step.why.is_empty());
        Precedent {
            kind: self.terms.request.kind,
            outcome: self.state,
            products: self
                .terms
                .lines
                .iter()
                .map(|line| line.item.title.clone())
                .collect(),
            request: hide(&self.terms.request.note, &names),
            handling: reasons.map(|step| hide(&step.why, &names)).collect(),
        }
    }
}

/// Hides the known `details`, each word of a short one such as a name, and whatever looks personal.
fn hide(note: &str, details: &[&str]) -> String {
    let mut note = text::mask::personal(&normalize(note)).into_owned();
    let mut details: Vec<String> = details.iter().map(|detail| normalize(detail)).collect();
    let names = details
        .iter()
        .filter(|detail| detail.split(' ').count() <= 3);
    details.extend(
        names
            .flat_map(|name| name.split(' ').map(str::to_owned))
            .collect::<Vec<_>>(),
    );
    details.sort_by_key(|detail| std::cmp::Reverse(detail.len()));
    for detail in details.iter().filter(|detail| detail.chars().count() > 1) {
        let inside_a_word = |at: usize| {
            let is_letter = |c: char| c.is_ascii_alphabetic();
            !detail.starts_with(is_han)
                && (note[..at].ends_with(is_letter)
                    || note[at + detail.len()..].starts_with(is_letter))
        };
        let places = note
            .rmatch_indices(detail)
            .map(|(at, _)| at)
            .filter(|&at| !inside_a_word(at));
        for at in places.collect::<Vec<_>>() {
            note.replace_range(at..at + detail.len(), HIDDEN);
        }
    }
    REFERENCE.replace_all(&note, HIDDEN).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn people_and_references_go_and_the_fault_stays() {
        let details = ["Ann Lee", "王小雨", "Maple Court"];
        let note = "ANN here from Maple Court: order FW10002345 cannot connect. 王小雨，电话13812345678，耳机断连";
        let hidden = hide(note, &details);
        for private in ["ann ", "maple", "10002345", "王小雨", "12345678"] {
            assert!(!hidden.contains(private), "{hidden}");
        }
        assert!(
            hidden.contains("cannot connect") && hidden.contains("耳机断连"),
            "{hidden}"
        );
    }
}
