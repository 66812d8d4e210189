//! Makes guests' one-time codes, and has the merchant deliver them. No agent ever sees one before the guest types it.

use jiff::Timestamp;
use serde_json::json;
use shop::{Order, ShopResult};
use store::passes::{CODE_DIGITS, CODE_LIFETIME, CodeRequest};
use tools::{Store, settings::Connections};
use upkeep::Webhook;

pub fn webhook(settings: &Connections) -> anyhow::Result<Option<Webhook>> {
    Webhook::new(
        "guest_code_webhook",
        &settings.guest_code_webhook_url,
        &settings.guest_code_webhook_secret,
        2,
    )
}

/// A code that cannot be delivered is dropped, and the guest asks again.
pub async fn send(store: &Store, webhook: &Webhook, now: Timestamp) -> anyhow::Result<()> {
    let requests = store.passes.take_requests(now).await?;
    let sent = requests.iter().map(|it| answer(store, webhook, it, now));
    futures::future::join_all(sent).await.into_iter().collect()
}

async fn answer(
    store: &Store,
    webhook: &Webhook,
    request: &CodeRequest,
    now: Timestamp,
) -> anyhow::Result<()> {
    let Some(order) = find(store, &request.number).await? else {
        return Ok(());
    };
    let customer = store.shop.customer(&order.customer_id).await?;
    let code = rand::random_range(0..10_u32.pow(CODE_DIGITS as u32));
    let code = format!("{code:0CODE_DIGITS$}");
    if !store.passes.set_code(request, &order, &code).await? {
        tracing::warn!(order = order.id, "guests ask for too many codes");
        return Ok(());
    }
    let body = json!({
        "code": code,
        "orderId": order.id,
        "customerId": order.customer_id,
        "email": customer.unwrap_or_default().email,
        "phone": order.sale.address.phone,
        "language": request.language,
        "expiresAt": format!("{:.0}", request.asked_at.0 + CODE_LIFETIME),
    });
    webhook.post(&request.key, body.to_string(), now).await
}

/// Numbers reach us in capitals and without their `#`.
async fn find(store: &Store, number: &str) -> ShopResult<Option<Order>> {
    for id in [number.into(), number.to_lowercase(), format!("#{number}")] {
        if let Some(order) = store.shop.order(&id).await? {
            return Ok(Some(order));
        }
    }
    Ok(None)
}
