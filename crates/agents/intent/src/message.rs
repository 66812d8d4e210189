//! Finds the separate requests in a message, by weighing its clauses against the whole.

use std::ops::Range;

use crate::clause::{Clause, Reader};
use crate::courtesy;
use crate::cues::{Cue, Cues};
use crate::labels::*;
use crate::run_on;
use crate::split::{self, Joint, Piece};

/// How much a clause's own reading counts when it is read again with its neighbours.
const CLAUSE_ODDS: f32 = 6.0;

pub struct Message {
    pub whole: Clause,
    /// Empty when the message is a single clause.
    pub parts: Vec<Part>,
}

pub struct Part {
    pub clause: Clause,
    pub bytes: Range<usize>,
    pub joint: Joint,
}

/// Parts that make one request.
struct Group<'a> {
    head: &'a Clause,
    members: Vec<usize>,
}

impl Message {
    pub async fn read(typed: &str, reader: Reader<'_>) -> Self {
        let pieces = split::pieces(typed);
        let is_asked = reader.context.is_asked();
        if let Some(request) = courtesy::trimmed(typed, &pieces).filter(|_| !is_asked) {
            let whole = reader.read(request).await;
            if whole.is_request() {
                return Self::of(request, whole, split::pieces(request), reader).await;
            }
        }
        Self::of(typed, reader.read(typed).await, pieces, reader).await
    }

    async fn of(
        typed: &str,
        mut whole: Clause,
        mut pieces: Vec<Piece>,
        reader: Reader<'_>,
    ) -> Self {
        if pieces.len() > 1 && split::holds_a_name_or_address(&whole.plain.text) {
            pieces.dedup_by(|next, piece| {
                // "Don't cancel, send it to…" opens with a clause of its own.
                let refuses = || {
                    let text = text::normalize(&typed[piece.bytes.clone()]);
                    let cues = Cues::of(&text);
                    let says_no = reader.context.proposing().is_some() && cues.has(Cue::Negation);
                    piece.bytes.start == 0 && (says_no || cues.refused().next().is_some())
                };
                let joins = next.joint == Joint::Pause && !refuses();
                if joins {
                    piece.bytes.end = next.bytes.end;
                }
                joins
            });
        }
        let mut parts = Vec::new();
        if pieces.len() > 1 {
            for Piece { bytes, joint } in pieces {
                parts.push(Part {
                    clause: reader.read_part(&typed[bytes.clone()]).await,
                    bytes,
                    joint,
                });
            }
        } else if let Some(halves) = run_on::parts(&whole, reader).await {
            parts = halves.into();
        }
        // A fault in any clause outweighs the second thoughts that "I want to return it" suggests.
        let stated = parts.iter().map(|part| &part.clause.reason);
        let stated = std::iter::once(&whole.reason).chain(stated).flatten();
        whole.reason = stated
            .min_by_key(|reason| *reason == "changed_mind")
            .cloned();
        Self { whole, parts }
    }

    pub fn clauses(&self) -> impl Iterator<Item = &Clause> {
        std::iter::once(&self.whole).chain(self.parts.iter().map(|part| &part.clause))
    }

    /// A clause's alarm needs its word too, since a scrap of a message is easily misread.
    pub fn alarm(&self) -> Option<&'static str> {
        let is_worded = |clause: &&Clause| clause.cues.any(&[Cue::Danger, Cue::Legal]);
        let clauses = self.clauses().filter(|_| self.whole.intent != POLICY);
        self.whole
            .alarm()
            .or_else(|| clauses.filter(is_worded).find_map(Clause::alarm))
    }

    /// One clause for each request, in order. With fewer than two, the message as one clause.
    pub async fn requests(&self, reader: Reader<'_>) -> Vec<Clause> {
        let is_one_supposition = self.whole.intent == POLICY
            && self
                .parts
                .first()
                .is_some_and(|first| first.clause.cues.has(Cue::Suppose))
            && self.joint(0..self.parts.len()) != Joint::Also;
        if is_one_supposition {
            return vec![self.whole.clone()];
        }
        let mut requests = Vec::new();
        let mut groups = self.groups();
        self.attach_the_rest(&mut groups);
        for group in &groups {
            let mut clause = match group.members[..] {
                [only] => self.parts[only].clause.clone(),
                _ if group.members.len() == self.parts.len() => self.whole.clone(),
                _ => reader.read(&self.text_of(&group.members)).await,
            };
            self.read_without_story(&mut clause, &group.members, reader)
                .await;
            // A condition changes what its neighbour means, so only the whole can be trusted.
            if !(clause.cues.has(Cue::Suppose) && clause.intent == POLICY) {
                let odds =
                    CLAUSE_ODDS * group.head.confidence / (1.05 - group.head.confidence).sqrt();
                let is_a_rival = |intent: &str| {
                    !matches!(intent, PROBLEM | COMPLAINT | TRACK | VIEW)
                        && is_request(intent)
                        && group
                            .members
                            .iter()
                            .any(|&member| self.parts[member].clause.intent == intent)
                };
                clause.weigh(|intent| match intent {
                    _ if intent == group.head.intent => odds,
                    _ if is_a_rival(intent) => odds.sqrt(),
                    _ => 1.0,
                });
            }
            let stated = group
                .members
                .iter()
                .find_map(|&member| self.parts[member].clause.reason.clone());
            clause.reason = clause.reason.or(stated);
            requests.push(clause);
        }
        requests.dedup_by(|next, first| is_same_request(first, next));
        if requests.len() > 1 && requests.iter().any(Clause::is_request) {
            requests.retain(Clause::is_request);
        }
        if requests.is_empty() {
            requests.push(self.without_negations(reader).await);
        }
        requests
    }

    /// What is left once "I don't want X" is taken out, if that asks for something.
    async fn without_negations(&self, reader: Reader<'_>) -> Clause {
        let kept: Vec<_> = (0..self.parts.len())
            .filter(|&index| !self.parts[index].clause.is_negated())
            .collect();
        if !kept.is_empty() && kept.len() < self.parts.len() {
            let rest = reader.read(&self.text_of(&kept)).await;
            if rest.is_request() {
                return rest;
            }
        }
        let (mut whole, all) = (self.whole.clone(), Vec::from_iter(0..self.parts.len()));
        self.read_without_story(&mut whole, &all, reader).await;
        if whole.is_request() {
            whole
        } else {
            self.whole.clone()
        }
    }

    /// The clauses that ask for something, with those that make one request put together.
    fn groups(&self) -> Vec<Group<'_>> {
        let mut groups: Vec<Group> = Vec::new();
        for (index, part) in self.parts.iter().enumerate() {
            let clause = &part.clause;
            let since = groups
                .last()
                .and_then(|group| group.members.last())
                .map(|last| last + 1);
            let joint = self.joint(
                since.unwrap_or(index + 1)
                    ..self
                        .parts
                        .len()
                        .min(index + 1 + usize::from(since.is_none())),
            );
            if !self.is_head(index, joint) {
                continue;
            }
            let same = groups
                .iter()
                .position(|group| is_same_request(group.head, clause));
            let related = groups
                .len()
                .checked_sub(1)
                .filter(|&last| self.belongs(index, groups[last].head, joint));
            match same.or(related).map(|group| &mut groups[group]) {
                Some(group) => {
                    group.members.push(index);
                    group.head = leading(group.head, clause);
                }
                None => groups.push(Group {
                    head: clause,
                    members: vec![index],
                }),
            }
        }
        groups
    }

    /// The strongest joint before any of these parts.
    fn joint(&self, parts: Range<usize>) -> Joint {
        self.parts[parts]
            .iter()
            .map(|part| part.joint)
            .max()
            .unwrap_or(Joint::Pause)
    }

    /// The weaker the joint, the surer a clause has to be to count as a request.
    fn is_head(&self, index: usize, joint: Joint) -> bool {
        let clause = &self.parts[index].clause;
        let least = match joint {
            Joint::Also => 0.3,
            Joint::And if clause.is_a_statement() && clause.things.is_empty() => 0.95,
            Joint::And => 0.55,
            Joint::Pause if clause.intent == self.whole.intent => 0.4,
            Joint::Pause if clause.is_a_scrap() => return false,
            Joint::Pause => 0.7,
        };
        clause.is_request()
            && clause.confidence > least
            && !clause.is_negated()
            && !self.only_sounds_like_a_request(index)
    }

    fn belongs(&self, index: usize, head: &Clause, joint: Joint) -> bool {
        let clause = &self.parts[index].clause;
        let (first, second) = (head.intent.as_str(), clause.intent.as_str());
        let before = index
            .checked_sub(1)
            .map(|before| &self.parts[before].clause);
        let ends_a_condition = before
            .is_some_and(|before| before.cues.has(Cue::Suppose) && !before.cues.has(Cue::Question));
        let is_related = explains(first, second) || explains(second, first);
        let is_fault_and_remedy =
            is_related && (first == PROBLEM || second == PROBLEM) && first != ASK && second != ASK;
        match joint {
            _ if are_about_different_things(head, clause) => false,
            Joint::Also => false,
            Joint::And => {
                is_fault_and_remedy
                    || sets_the_scene(head)
                    || [first, second].contains(&COMPLAINT)
                    || matches!(
                        (first, second),
                        (CANCEL, RETURN) | (CANCEL | RETURN, REFUND)
                    ) && !clause.cues.has(Cue::Question)
            }
            Joint::Pause => {
                is_related
                    || sets_the_scene(head)
                    || sets_the_scene(clause)
                    || is_an_afterthought(head, clause)
                    || ends_a_condition
                    || clause.cues.has(Cue::Suppose) && !clause.cues.has(Cue::Question)
            }
        }
    }

    /// Background leads up to a request and anything else trails one, unless a joint says otherwise.
    fn attach_the_rest(&self, groups: &mut [Group]) {
        let owners: Vec<_> = (0..self.parts.len())
            .map(|index| {
                groups
                    .iter()
                    .position(|group| group.members.contains(&index))
            })
            .collect();
        for (index, part) in self.parts.iter().enumerate() {
            if owners[index].is_some() || part.clause.is_negated() {
                continue;
            }
            let before = (0..index).rev().find(|&other| owners[other].is_some());
            let after = (index + 1..owners.len()).find(|&other| owners[other].is_some());
            let neighbour = match before.zip(after) {
                Some((before, after)) => {
                    let (back, forth) = (
                        self.joint(before + 1..index + 1),
                        self.joint(index + 1..after + 1),
                    );
                    let trails = matches!(part.clause.intent.as_str(), FRAGMENT | FIND);
                    Some(if back < forth || back == forth && trails {
                        before
                    } else {
                        after
                    })
                }
                None => before.or(after),
            };
            if let Some(group) = neighbour.and_then(|neighbour| owners[neighbour]) {
                groups[group].members.push(index);
            }
        }
        groups
            .iter_mut()
            .for_each(|group| group.members.sort_unstable());
    }

    pub fn text_of(&self, members: &[usize]) -> String {
        let text_of_run = |run: &[usize]| {
            &self.whole.typed
                [self.parts[run[0]].bytes.start..self.parts[run[run.len() - 1]].bytes.end]
        };
        members
            .chunk_by(|a, b| a + 1 == *b)
            .map(text_of_run)
            .collect::<Vec<_>>()
            .join(", ")
    }
}

/// Of two clauses of one request, the one that says what is wanted.
fn leading<'a>(first: &'a Clause, second: &'a Clause) -> &'a Clause {
    // After a fault, a question about the rules is about this case: it stays a report.
    let asks_rules_of_a_fault = first.intent == PROBLEM && second.intent == POLICY;
    let gives_way = explains(&first.intent, &second.intent)
        || sets_the_scene(first) && !explains(&second.intent, &first.intent);
    if gives_way && !asks_rules_of_a_fault {
        second
    } else {
        first
    }
}

/// A bare statement, such as "I have already paid", is there for the sake of its neighbour.
fn sets_the_scene(clause: &Clause) -> bool {
    matches!(clause.intent.as_str(), TRACK | PARCEL_PROBLEM | PAY | VIEW)
        && clause.things.is_empty()
        && clause.is_a_statement()
        && !clause.cues.has(Cue::Urge)
}

/// "How do I do that?" after an errand reads like a question about a product, and is none.
fn is_an_afterthought(head: &Clause, clause: &Clause) -> bool {
    is_about_an_order(&head.intent)
        && clause.things.is_empty()
        && (matches!(clause.intent.as_str(), ASK | COMPARE | CART_CHANGE)
            || clause.labels().top().0 == REFINE)
}

/// Two orders need an errand each, while one search or cart edit can take several products.
fn is_same_request(first: &Clause, second: &Clause) -> bool {
    first.intent == second.intent
        && !(is_about_an_order(&first.intent) && are_about_different_things(first, second))
}

fn are_about_different_things(first: &Clause, second: &Clause) -> bool {
    let things = crate::slots::thing(first).zip(crate::slots::thing(second));
    things.is_some_and(|(first, second)| !first.contains(second) && !second.contains(first))
        && ![first, second]
            .iter()
            .any(|clause| matches!(clause.intent.as_str(), ASK | COMPLAINT))
}
