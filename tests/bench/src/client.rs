//! Sends one turn by one route, and checks the reply.

use std::net::SocketAddr;

use anyhow::{Result, ensure};
use protocol::v1::{Reply, SendRequest, chat_service_client::ChatServiceClient};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use tonic::transport::Channel;

use crate::{
    peer::TRACKING_PREFIX,
    workload::{Customer, Message, Work},
};

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Route {
    Peer,
    Http,
    Grpc,
}

pub struct Turn<'a> {
    pub customer: &'a Customer,
    pub session: &'a str,
    pub number: usize,
    pub message: &'a Message<'a>,
}

pub struct Client {
    pub route: Route,
    pub address: SocketAddr,
    pub http: reqwest::Client,
    /// All shoppers share it, as they do in a gateway.
    pub channel: Channel,
}

/// One shopper's connection.
pub enum Connection {
    Peer(reqwest::Client, String),
    Http(reqwest::Client, String),
    Grpc(ChatServiceClient<Channel>),
}

#[derive(Debug, Deserialize)]
struct PeerReply {
    intent: String,
    reply: String,
}

impl Client {
    pub fn connect(&self) -> Connection {
        let (http, base) = (self.http.clone(), format!("http://{}", self.address));
        match self.route {
            Route::Peer => Connection::Peer(http, base + "/v1/chat"),
            Route::Http => Connection::Http(http, base + "/v1/chat/send"),
            Route::Grpc => Connection::Grpc(ChatServiceClient::new(self.channel.clone())),
        }
    }
}

impl Connection {
    /// Whether the message was understood. A wrong or failed reply is an error.
    pub async fn send(&mut self, turn: &Turn<'_>) -> Result<bool> {
        let body = SendRequest {
            session_id: turn.session.to_owned(),
            message_id: turn.number.to_string(),
            text: turn.message.text.clone(),
            ..SendRequest::default()
        };
        match self {
            Self::Peer(http, url) => {
                let body = serde_json::json!({
                    "session_id": body.session_id, "message_id": body.message_id, "text": body.text,
                });
                check_peer(turn.message, &json(http.post(&*url).json(&body)).await?)
            }
            Self::Http(http, url) => {
                let request = http
                    .post(&*url)
                    .bearer_auth(&turn.customer.token)
                    .json(&body);
                check_ours(turn, &json(request).await?)
            }
            Self::Grpc(grpc) => {
                let mut request = tonic::Request::new(body);
                let token = format!("Bearer {}", turn.customer.token).parse()?;
                request.metadata_mut().insert("authorization", token);
                check_ours(turn, grpc.send(request).await?.get_ref())
            }
        }
    }
}

pub async fn json<T: DeserializeOwned>(request: reqwest::RequestBuilder) -> Result<T> {
    let response = request.send().await?;
    let (status, body) = (response.status(), response.bytes().await?);
    ensure!(
        status.is_success(),
        "{status}: {}",
        String::from_utf8_lossy(&body)
    );
    Ok(serde_json::from_slice(&body)?)
}

fn check_peer(message: &Message, reply: &PeerReply) -> Result<bool> {
    let right = match message.work {
        Work::Tracking => reply
            .reply
            .contains(&format!("{TRACKING_PREFIX}{}", message.order)),
        _ => !reply.reply.is_empty(),
    };
    ensure!(right, "wrong reply: {reply:?}");
    Ok(reply.intent != "other")
}

fn check_ours(turn: &Turn, reply: &Reply) -> Result<bool> {
    let Turn {
        customer, message, ..
    } = turn;
    let own = |id: &String| customer.orders.values().any(|own| own == id);
    let sound = reply.error_code.is_none()
        && (!reply.text.is_empty() || reply.handoff.is_some())
        && reply.number as usize == turn.number + 1
        && reply.orders.iter().all(|order| own(&order.id));
    let tracked = || {
        let asked_about = reply
            .orders
            .iter()
            .filter(|order| order.id == message.order);
        let mut parcels = asked_about.flat_map(|order| &order.parcels);
        parcels.any(|parcel| reply.text.contains(&parcel.tracking_number))
    };
    let understood = reply
        .intents
        .iter()
        .any(|intent| message.intents.contains(intent));
    let must_track = understood && message.work == Work::Tracking;
    ensure!(
        sound && (!must_track || tracked()),
        "wrong reply: {reply:?}"
    );
    Ok(understood)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_fallback_or_another_orders_parcel_is_wrong() {
        let customer = Customer {
            token: String::new(),
            orders: [("a", "FW1"), ("b", "FW2")]
                .map(|(name, id)| (name.into(), id.into()))
                .into(),
        };
        let message = Message {
            work: Work::Tracking,
            text: String::new(),
            intents: &["shipment.track".into()],
            order: "FW1",
        };
        let turn = Turn {
            customer: &customer,
            session: "s",
            number: 0,
            message: &message,
        };
        let passes = |order: &str, text: &str, error: Option<&str>| {
            let orders = json!([{"id": order, "parcels": [{"trackingNumber": "T1"}]}]);
            let reply = json!({"text": text, "intents": message.intents, "number": 1, "orders": orders, "errorCode": error});
            check_ours(&turn, &serde_json::from_value(reply).unwrap()).is_ok()
        };
        assert!(passes("FW1", "T1 is on its way", None));
        assert!(!passes("FW1", "Which order?", None));
        assert!(!passes("FW1", "T1 is on its way", Some("AgentTimeout")));
        assert!(!passes("FW2", "T1 is on its way", None));
    }
}
