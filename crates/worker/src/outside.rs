//! The jobs for an outside shop, whose key only the worker holds, and the answers to other services' calls about it.

use std::time::Duration;

use async_nats::Message;
use backends::Bridge;
use futures::{StreamExt, stream::select};
use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use service::{
    Context,
    tools::{Tool, operation},
};
use shop::{
    OrderChange, Refusal, ShopError, ShopResult,
    outside::{Read, Trade},
};
use store::passes::Passes;
use tools::{
    SHOP_READS, SHOP_TRADE,
    order_place::PlaceOrder,
    trade::{ChangeOrder, ChangeTerms},
};
use upkeep::Jobs;

use crate::SECOND;

const CALLS_AT_ONCE: usize = 128;
const QUEUE: &str = "worker";

pub fn add_jobs<'a>(
    jobs: &mut Jobs<'a>,
    context: &'a Context,
    bridge: &'a Bridge,
    sync_every: Duration,
) {
    jobs.every(SECOND, "answer for the shop", move || {
        answer(context, bridge)
    });
    jobs.every(SECOND, "pay refunds", move || async move {
        Ok(bridge.pay_due(Timestamp::now()).await?)
    });
    jobs.every(SECOND, "report returns", move || async move {
        Ok(bridge.report_returns().await?)
    });
    jobs.every(5 * SECOND, "sync the catalogue", move || async move {
        Ok(bridge.sync_when_due(sync_every).await?)
    });
}

/// Its one round lasts until the worker is told to stop, and the calls in hand are answered.
async fn answer(context: &Context, bridge: &Bridge) -> anyhow::Result<()> {
    let subscribe = |subject| context.nats.queue_subscribe(subject, QUEUE.into());
    let calls = select(
        service::until_stopped(context, subscribe(SHOP_READS).await?),
        service::until_stopped(context, subscribe(SHOP_TRADE).await?),
    );
    let answer = async |call: Message| {
        let answer = match call.subject.as_str() {
            SHOP_READS => read(bridge, &call.payload).await,
            _ => trade(context, bridge, &call.payload).await,
        };
        if let Err(error @ (ShopError::Unavailable(_) | ShopError::OutcomeUnknown(_))) = &answer {
            tracing::warn!("{error}");
        }
        if let Some(inbox) = call.reply
            && let Err(error) = context
                .nats
                .publish(inbox, json!(answer).to_string().into())
                .await
        {
            tracing::warn!(%error, "an answer about the shop is lost");
        }
    };
    calls.for_each_concurrent(CALLS_AT_ONCE, answer).await;
    Ok(())
}

async fn read(bridge: &Bridge, call: &[u8]) -> ShopResult<Value> {
    Ok(
        match serde_json::from_slice(call).map_err(ShopError::invalid)? {
            Read::Order { id } => json!(bridge.order(&id).await?),
            Read::RecentOrders { customer_id } => json!(bridge.recent_orders(&customer_id).await?),
            Read::AfterSales => json!(bridge.after_sales().await?),
        },
    )
}

async fn trade(context: &Context, bridge: &Bridge, call: &[u8]) -> ShopResult<Value> {
    Ok(
        match serde_json::from_slice(call).map_err(ShopError::invalid)? {
            Trade::Checkout {
                customer_id,
                address,
                now,
            } => json!(bridge.checkout(&customer_id, address, now).await?),
            Trade::PaymentLink { order_id } => json!(bridge.payment_link(&order_id).await?),
            Trade::QuoteChange {
                order_id,
                change,
                now,
            } => json!(bridge.quote_change(&order_id, &change, now).await?),
            Trade::Apply { operation_id } => match apply(context, bridge, &operation_id).await {
                // It has consent, so the worker goes on trying.
                Err(ShopError::Unavailable(cause)) => return Err(ShopError::OutcomeUnknown(cause)),
                applied => applied?,
            },
        },
    )
}

/// The terms come from the operation's row, whose consent no agent can write.
async fn apply(context: &Context, bridge: &Bridge, id: &str) -> ShopResult<Value> {
    let unconsented = || ShopError::invalid("the shopper has not consented");
    let operation = operation::find(&context.database, id).await?;
    let operation = operation.ok_or_else(unconsented)?;
    let consented_at = operation.confirmed_at.ok_or_else(unconsented)?;
    let now = Timestamp::from_millisecond(consented_at).map_err(ShopError::invalid)?;
    let (customer_id, terms) = (&operation.customer_id, operation.terms);
    match (operation.result, operation.tool.as_str()) {
        (Some(output), _) if operation.state == "done" => Ok(output),
        (Some(refusal), _) => Err(parse::<Refusal>(refusal)?.into()),
        (None, PlaceOrder::NAME) => {
            let terms = parse(terms)?;
            Ok(json!(
                bridge.place_order(id, customer_id, &terms, now).await?
            ))
        }
        (None, ChangeOrder::NAME) => {
            let ChangeTerms {
                request,
                settlement,
            } = parse(terms)?;
            let (order_id, change) = (&request.order_id, &request.change);
            // A guest's pass is good for cancelling its order.
            let passes = Passes::new(context.database.clone());
            let pass = passes.held(customer_id, now).await?.filter(|pass| {
                pass.order_id == *order_id && matches!(change, OrderChange::Cancel { .. })
            });
            let owner = pass.as_ref().map_or(customer_id, |pass| &pass.customer_id);
            let changed = bridge.change_order(id, owner, order_id, change, settlement, now);
            Ok(json!(changed.await?))
        }
        (None, _) => Err(unconsented()),
    }
}

fn parse<T: DeserializeOwned>(value: Value) -> ShopResult<T> {
    serde_json::from_value(value).map_err(ShopError::invalid)
}
