//! The calls behind the workbench's pages, on the rows of history.sql.

use anyhow::{Result, ensure};
use jiff::{Timestamp, ToSpan, tz::TimeZone};
use reqwest::Method;
use serde_json::{Value, json};

use super::{REPEATS, Times};
use crate::{client::json, ours::Ours};

const MAX_EXPORTED_TURNS: usize = 100_000;

/// A page, its route under /v1/staff, a place that the answer must have, and what that must contain.
#[rustfmt::skip]
const PAGES: &[[&str; 4]] = &[
    ["Queue", "cases", "/cases/0/state", "waiting"],
    ["Queue, ended", "cases?ended=true", "/cases/0/state", "closed"],
    ["A case", "cases/C0", "/history/entries/4/turn", "reply"],
    ["Approvals", "tickets?state=pending_review,in_review&limit=50", "/tickets/0/state", "pending_review"],
    ["Approvals, done", "tickets?state=refunded,closed,rejected,withdrawn&limit=50", "/tickets/0/id", "\"T0\""],
    ["Approvals of an order", "tickets?orderId=G0&limit=50", "/tickets/0/id", "\"T0\""],
    ["A ticket", "tickets/T0", "/state", "closed"],
    ["An order", "orders/G0", "/id", "G0"],
    ["Flagged tickets", "ticket-flags", "/tickets/0/flags", "slow"],
    ["Conversations", "conversations", "/hits/49/sessionId", ""],
    ["Conversations of a customer", "conversations?customerId=customer0", "/hits/0/customerId", "customer0"],
    ["Conversations by a common word", "conversations?words=§", "/hits/49/sessionId", "session"],
    ["Conversations by a word said once", "conversations?words=§0.", "/hits/0/sessionId", "session0"],
    ["Conversations handed off", "conversations?handoff=true", "/hits/9/sessionId", ""],
    ["Conversations of the oldest days", "conversations?until={oldest}", "/hits/0/sessionId", "session"],
    ["A conversation", "conversations/customer0/session0", "/turns/4/request/sessionId", "session0"],
    ["Dashboard, 30 days", "dashboard", "/coupons/0/code", "SPRING"],
    ["Dashboard, 88 days", "dashboard?from={oldest}", "/coupons/0/code", "SPRING"],
    ["Reviews", "reviews", "/reviews/0/state", "open"],
    ["Reviews, decided", "reviews?decided=true", "/reviews/0/state", "dismissed"],
    ["Trainings", "trainings", "/trainings", "[]"],
    ["Documents", "kb/documents", "/documents", "handbook"],
    ["Knowledge versions", "kb/versions", "/versions/0/handoffRate", "0."],
    ["Unanswered questions", "kb/unanswered", "/questions/0/question", "question"],
    ["Precedents", "kb/precedents?q=return+w0+y0", "/precedents/0/request", "y0"],
    ["Audit", "audit", "/actions/0/action", "ticket.approve"],
    ["Audit of one subject", "audit?subject=C0", "/actions/4/subject", "C0"],
    ["Agents", "agents", "/agents", "logistics"],
    ["Accounts", "accounts", "/accounts", "["],
];

/// `turns` is the length of the history.
pub async fn time(ours: &Ours, times: &mut Times, turns: usize) -> Result<()> {
    let oldest = TimeZone::UTC.to_datetime(Timestamp::now()).date() - 87.days();
    for [page, route, place, wanted] in PAGES {
        let route = route.replace("{oldest}", &oldest.to_string());
        let read = async |_| check(ours.as_staff(Method::GET, &route), place, wanted).await;
        times.of(page, REPEATS, read).await?;
    }

    let draw = async |_| {
        let request = ours.as_staff(Method::POST, "reviews/sample");
        check(request.json(&json!({})), "/reviews/19/reason", "random").await
    };
    times.of("Draw a sample of 7 days", REPEATS, draw).await?;

    let export = async |_| {
        let response = ours.as_staff(Method::GET, "conversations.csv").send();
        let file = response.await?.error_for_status()?.text().await?;
        let rows = file.lines().filter(|line| line.starts_with("\"20")).count();
        ensure!(rows >= turns.min(MAX_EXPORTED_TURNS), "only {rows} rows");
        Ok(())
    };
    times.of("Export up to 100,000 turns", 1, export).await
}

async fn check(request: reqwest::RequestBuilder, place: &str, wanted: &str) -> Result<()> {
    let answer: Value = json(request).await?;
    let found = answer.pointer(place).map(Value::to_string);
    ensure!(
        found.as_ref().is_some_and(|found| found.contains(wanted)),
        "{place} is {found:?}, not {wanted}"
    );
    Ok(())
}
