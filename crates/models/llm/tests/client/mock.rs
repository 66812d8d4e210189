//! An OpenAI-compatible server on loopback that follows a script, written from the published API.

use std::collections::VecDeque;
use std::convert::Infallible;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::body::Body;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::{Json, Router};
use futures::{StreamExt, stream};
use serde_json::{Value, json};

#[derive(Clone, Copy)]
pub enum Act {
    /// Answers in full, and reports 100 prompt and 20 completion tokens.
    Say(&'static str),
    /// Says this, then adds a letter every few milliseconds for ever.
    Drip(&'static str),
    /// Says this, then sends only keep-alive comments.
    Stall(&'static str),
    /// Says this, then reports that it ran out of tokens.
    RunOut(&'static str),
    /// Says this, then closes the connection.
    HangUp(&'static str),
    /// A status and its `Retry-After`.
    Refuse(u16, &'static str),
}

#[derive(Clone)]
pub struct Mock {
    pub url: String,
    script: Arc<Mutex<VecDeque<Act>>>,
    requests: Arc<Mutex<Vec<Value>>>,
}

impl Mock {
    pub async fn start(script: &[Act]) -> Self {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let mock = Self {
            url: format!("http://{}/v1", listener.local_addr().unwrap()),
            script: Arc::default(),
            requests: Arc::default(),
        };
        mock.follow(script);
        let routes = Router::new().route("/v1/chat/completions", axum::routing::post(complete));
        tokio::spawn(axum::serve(listener, routes.with_state(mock.clone())).into_future());
        mock
    }

    /// The script's last act repeats.
    pub fn follow(&self, script: &[Act]) {
        *self.script.lock().unwrap() = script.iter().copied().collect();
    }

    pub fn requests(&self) -> Vec<Value> {
        self.requests.lock().unwrap().clone()
    }
}

async fn complete(State(mock): State<Mock>, Json(request): Json<Value>) -> Response {
    mock.requests.lock().unwrap().push(request);
    let mut script = mock.script.lock().unwrap();
    let act = if script.len() > 1 {
        script.pop_front().unwrap()
    } else {
        script[0]
    };
    let event = |data: Value| format!("data: {data}\r\n\r\n");
    let delta = |text: char| event(json!({"choices": [{"delta": {"content": text}}]}));
    let finish = |reason| event(json!({"choices": [{"delta": {}, "finish_reason": reason}]}));
    let usage =
        event(json!({"choices": [], "usage": {"prompt_tokens": 100, "completion_tokens": 20}}));
    let (text, ending, repeated) = match act {
        Act::Say(text) => (text, finish("stop") + &usage + "data: [DONE]\n\n", None),
        Act::Drip(text) => (text, String::new(), Some(delta('m'))),
        Act::Stall(text) => (text, String::new(), Some(": keep-alive\n\n".into())),
        Act::RunOut(text) => (text, finish("length"), None),
        Act::HangUp(text) => (text, String::new(), None),
        Act::Refuse(status, wait) => {
            let error = Json(json!({"error": {"message": "not now"}}));
            return (
                StatusCode::from_u16(status).unwrap(),
                [("retry-after", wait)],
                error,
            )
                .into_response();
        }
    };
    // Odd-sized pieces split lines and characters, as networks do.
    let opening = text.chars().map(delta).collect::<String>() + &ending;
    let pieces: Vec<Vec<u8>> = opening.as_bytes().chunks(37).map(Vec::from).collect();
    let endless = stream::iter(repeated.into_iter().cycle()).then(async |event: String| {
        tokio::time::sleep(Duration::from_millis(20)).await;
        event.into_bytes()
    });
    Body::from_stream(stream::iter(pieces).chain(endless).map(Ok::<_, Infallible>)).into_response()
}
