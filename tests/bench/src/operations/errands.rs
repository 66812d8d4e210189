//! What shoppers wait for, and the approval of their returns.

use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use protocol::v1::{Reply, ReplyEvent, reply_event::Event};
use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};

use super::Times;
use crate::{client::json, ours::Ours, report::percentile_ms, workload::Customer};

const SEARCH: &str = "recommend some wireless earphones under 500";

struct Shopper<'a> {
    ours: &'a Ours,
    customer: &'a Customer,
    session: &'a str,
}

impl Shopper<'_> {
    fn post(&self, route: &str, mut message: Value) -> RequestBuilder {
        message["sessionId"] = self.session.into();
        message["messageId"] = rand::random::<u64>().to_string().into();
        let request = self.ours.request(Method::POST, route);
        request.bearer_auth(&self.customer.token).json(&message)
    }

    async fn send(&self, message: Value) -> Result<Reply> {
        let reply: Reply = json(self.post("/v1/chat/send", message)).await?;
        ensure!(reply.error_code.is_none(), "failed: {reply:?}");
        Ok(reply)
    }

    /// Asks for something, and confirms what is proposed.
    async fn agree_to(&self, text: &str) -> Result<Reply> {
        let reply = self.send(json!({ "text": text })).await?;
        let proposal = reply.proposal.as_ref();
        let proposal = proposal.with_context(|| format!("no proposal: {reply:?}"))?;
        self.send(json!({ "confirm": proposal.id })).await
    }
}

/// Each errand is run once by each of `count` new customers.
pub async fn time(ours: &Ours, times: &mut Times, count: usize) -> Result<()> {
    let customers = ours.customers(count).await?;
    let shopper = |session, number: usize| Shopper {
        ours,
        customer: &customers[number],
        session,
    };

    let check_out = async |number| {
        let shopper = shopper("checkout", number);
        let add = json!({"text": "add the black City Pack backpack to my cart"});
        shopper.send(add).await?;
        let placed = shopper.agree_to("check out").await?;
        let is_placed = placed.orders.len() == 1 && !placed.links.is_empty();
        ensure!(is_placed, "no order to pay for: {placed:?}");
        Ok(())
    };
    times.of("Checkout, 3 turns", count, check_out).await?;

    let send_back = async |number| {
        let shopper = shopper("return", number);
        shopper.agree_to("T恤不喜欢，我要退货").await.map(drop)
    };
    times.of("Return, 2 turns", count, send_back).await?;

    let mut tickets = Vec::new();
    for customer in &customers {
        let route = format!("tickets?orderId={}", customer.orders["delivered"]);
        let list: Value = json(ours.as_staff(Method::GET, &route)).await?;
        let id = list["tickets"][0]["id"].as_str();
        tickets.push(id.context("a return left no ticket")?.to_owned());
    }
    let approve = async |number: usize| {
        let request = ours.as_staff(
            Method::POST,
            &format!("tickets/{}/approve", tickets[number]),
        );
        let ticket: Value = json(request.json(&json!({}))).await?;
        ensure!(
            ticket["state"] == "awaiting_goods",
            "not approved: {ticket}"
        );
        Ok(())
    };
    times.of("Approval", count, approve).await?;

    let mut waits = Vec::new();
    for number in 0..count {
        let request = shopper("stream", number).post("/v1/chat/stream", json!({ "text": SEARCH }));
        let started = Instant::now();
        waits.push(first_part(request).await? - started);
    }
    waits.sort();
    times.note("A streamed search's first part", percentile_ms(&waits, 50));
    Ok(())
}

/// When the first event arrived. The last must be a reply with products.
async fn first_part(request: RequestBuilder) -> Result<Instant> {
    let mut response = request.send().await?.error_for_status()?;
    let mut body = response.chunk().await?.context("no event")?.to_vec();
    let arrived = Instant::now();
    body.extend(response.bytes().await?);
    let body = String::from_utf8(body)?;
    let last = body
        .lines()
        .rev()
        .find_map(|line| line.strip_prefix("data:"));
    match serde_json::from_str::<ReplyEvent>(last.context("no event")?)?.event {
        Some(Event::Reply(reply)) if !reply.products.is_empty() => Ok(arrived),
        _ => bail!("the stream found no product: {body}"),
    }
}
