//! The small pages that links in replies lead to.

use std::sync::Arc;

use axum::{
    extract::{FromRequestParts, Path, State},
    http::{header, request::Parts},
    response::{Html, IntoResponse, Response},
};
use minijinja::Environment;
use protocol::{ApiError, ErrorCode};
use service::Settings;
use text::{Language, Serde, Texts, context};

use super::{checked_token, no_such_link};
use crate::{Front, errors::api_error};

const TEMPLATE: &str = "slip.html";

pub struct Pages {
    texts: Texts,
    templates: Environment<'static>,
}

impl Pages {
    pub fn load(settings: &Settings) -> anyhow::Result<Self> {
        let mut templates = Environment::new();
        templates.add_template(TEMPLATE, include_str!("slip.html"))?;
        let texts = text::texts!(
            "../../texts",
            "trade",
            settings.texts_dir.as_deref(),
            flows::texts!("trade")
        )?;
        Ok(Self { texts, templates })
    }
}

/// A heading and a remark from the texts `page.<name>`, a table, and buttons that post a `kind`.
pub struct Page {
    pub name: &'static str,
    pub rows: Vec<(&'static str, String)>,
    pub buttons: Vec<(String, String)>,
}

/// The pages, in the browser's language.
pub struct Reader {
    pages: Arc<Pages>,
    pub language: Language,
}

impl FromRequestParts<Front> for Reader {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, front: &Front) -> Result<Self, ApiError> {
        let accepted = parts
            .headers
            .get(header::ACCEPT_LANGUAGE)
            .and_then(|value| value.to_str().ok());
        let mut tags = accepted.unwrap_or_default().split([',', ';']);
        let language = tags.find_map(|tag| Language::from_tag(tag.trim()));
        let pages = parts
            .extensions
            .get()
            .cloned()
            .ok_or_else(|| internal("the pages are not loaded"))?;
        Ok(Self {
            pages,
            language: language.unwrap_or(front.runtime.context.settings.language),
        })
    }
}

impl Reader {
    pub fn word(&self, key: &str) -> Result<String, ApiError> {
        self.pages
            .texts
            .render(self.language, key, context! {})
            .map_err(internal)
    }

    pub fn show(
        &self,
        Page {
            name,
            rows,
            buttons,
        }: Page,
    ) -> Result<Response, ApiError> {
        let row = |(label, value)| Ok((self.word(&format!("page.{label}"))?, value));
        let values = context! {
            language => self.language.code(),
            heading => self.word(&format!("page.{name}"))?,
            remark => self.word(&format!("page.{name}_remark"))?,
            rows => Serde(rows.into_iter().map(row).collect::<Result<Vec<_>, ApiError>>()?),
            buttons => Serde(buttons),
        };
        let html = self
            .pages
            .templates
            .get_template(TEMPLATE)
            .and_then(|template| template.render(values));
        // The address is the only credential, so it must not be cached or passed on.
        let headers = [
            (header::CACHE_CONTROL, "no-store"),
            (header::REFERRER_POLICY, "no-referrer"),
            (
                header::CONTENT_SECURITY_POLICY,
                "default-src 'none'; style-src 'unsafe-inline'; form-action 'self'; frame-ancestors 'none'",
            ),
        ];
        Ok((headers, Html(html.map_err(internal)?)).into_response())
    }
}

fn internal(cause: impl std::fmt::Display) -> ApiError {
    ErrorCode::Internal.with(cause)
}

pub async fn invoice(
    State(front): State<Front>,
    reader: Reader,
    Path(token): Path<String>,
) -> Result<Response, ApiError> {
    let invoice = front.records.invoice_of_token(checked_token(&token)?).await;
    let invoice = invoice.map_err(api_error)?.ok_or_else(no_such_link)?;
    let terms = invoice.terms;
    let mut rows = vec![
        ("number", invoice.number),
        (
            "date",
            front.store.policy.date(invoice.issued_at).to_string(),
        ),
        ("title", terms.payer.title),
    ];
    rows.extend(terms.payer.tax_number.map(|number| ("tax_number", number)));
    rows.extend([
        ("order", terms.order_id),
        ("amount", terms.amount.format(reader.language)),
    ]);
    let tax = shop::Money::new(terms.tax, terms.amount.currency);
    rows.extend(
        tax.is_positive()
            .then(|| ("tax", tax.format(reader.language))),
    );
    reader.show(Page {
        name: "invoice",
        rows,
        buttons: Vec::new(),
    })
}
