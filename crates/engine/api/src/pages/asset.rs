//! A file with its headers, which a browser fetches again only when it has changed.

use std::hash::{DefaultHasher, Hash, Hasher};

use anyhow::Context as _;
use axum::{
    body::Bytes,
    http::{HeaderMap, HeaderValue, StatusCode, header},
    response::{IntoResponse, Response},
    routing::{MethodRouter, get},
};

#[derive(Clone)]
pub struct Asset {
    body: Bytes,
    media_type: &'static str,
    policy: HeaderValue,
    tag: HeaderValue,
}

impl Asset {
    pub fn new(name: &str, body: impl Into<Bytes>, policy: &HeaderValue) -> anyhow::Result<Self> {
        let body = body.into();
        let mut hasher = DefaultHasher::new();
        body.hash(&mut hasher);
        Ok(Self {
            body,
            media_type: media_type(name).with_context(|| format!("{name} has no media type"))?,
            policy: policy.clone(),
            tag: format!("\"{:016x}\"", hasher.finish()).try_into()?,
        })
    }

    pub fn route(self) -> MethodRouter {
        get(async move |request: HeaderMap| self.answer(&request))
    }

    fn answer(&self, request: &HeaderMap) -> Response {
        let fixed = [
            (header::CONTENT_TYPE, self.media_type),
            (header::CACHE_CONTROL, "no-cache"),
            (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
            (header::REFERRER_POLICY, "no-referrer"),
        ];
        let own = [
            (header::CONTENT_SECURITY_POLICY, self.policy.clone()),
            (header::ETAG, self.tag.clone()),
        ];
        if request.get(header::IF_NONE_MATCH) == Some(&self.tag) {
            return (StatusCode::NOT_MODIFIED, fixed, own).into_response();
        }
        (fixed, own, self.body.clone()).into_response()
    }
}

pub fn media_type(name: &str) -> Option<&'static str> {
    match name.rsplit_once('.')?.1 {
        "html" => Some("text/html; charset=utf-8"),
        "css" => Some("text/css; charset=utf-8"),
        "js" => Some("text/javascript; charset=utf-8"),
        "json" => Some("application/json"),
        "svg" => Some("image/svg+xml"),
        _ => None,
    }
}
