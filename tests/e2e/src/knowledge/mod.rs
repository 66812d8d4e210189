//! The knowledge base while it serves: loading, validity, versions, encoding and the staff API.

mod loading;
mod staff_api;
mod versions;

use std::fs;

use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};

use crate::harness::body;
use crate::harness::{Shop, eventually, http};

const STAFF_KEY: &str = "a-key-for-the-knowledge-tests";
const STAFFED: &[(&str, &str)] = &[
    ("encoder", "off"),
    ("staff_keys", "mei:a-key-for-the-knowledge-tests"),
];

/// Writes a file beside the shop's data, and returns its path.
fn file(shop: &Shop, name: &str, contents: impl AsRef<[u8]>) -> String {
    let path = shop.data.path().with_file_name(name);
    fs::write(&path, contents).unwrap();
    path.display().to_string()
}

/// The consult agent's reply, with no classifier in between.
async fn consult(nats: &async_nats::Client, flow: &str, language: &str, text: &str) -> Value {
    // As the reader would mark it.
    let marked = text.split(['[', ']']).nth(1);
    let slots =
        json!({"items": json!(Vec::from_iter(marked.map(|it| json!({"words": it})))).to_string()});
    let text = text.replace(['[', ']'], "");
    let call = json!({"call": {"flow": flow, "action": "answer", "language": language, "text": text, "slots": slots}});
    let answer = nats.request(
        protocol::subjects::replay("consult"),
        call.to_string().into(),
    );
    serde_json::from_slice::<Value>(&answer.await.unwrap().payload).unwrap()["outcome"]["reply"]
        .take()
}

fn staff(shop: &Shop, method: Method, path: &str) -> RequestBuilder {
    http()
        .request(method, format!("{}/v1/staff/{path}", shop.url))
        .bearer_auth(STAFF_KEY)
}
