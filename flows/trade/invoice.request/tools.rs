//! Reading, quoting and issuing invoices.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use service::tools::{Caller, Registry, Risk, Tool};
use shop::{Invoice, InvoiceTerms, Payer};

use crate::trade::{TRADE, TRADE_AND_WORKER, own_order};
use crate::{Store, StoreResult, failure};

pub fn register(registry: Registry<Store>) -> Registry<Store> {
    registry
        .with::<ListInvoices>()
        .with::<QuoteInvoice>()
        .with::<IssueInvoice>()
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct InvoiceRequest {
    pub order_id: String,
    pub payer: Payer,
}

pub struct ListInvoices;

impl Tool for ListInvoices {
    type Backend = Store;
    type Input = Vec<String>;
    type Output = Vec<Invoice>;

    const NAME: &'static str = "invoices.list";
    const ABOUT: &'static str = "The invoices that stand for these orders of the caller's";
    const RISK: Risk = Risk::Read;
    const CALLERS: &'static [&'static str] = TRADE;

    async fn run(
        store: &Store,
        caller: &Caller<'_>,
        order_ids: Vec<String>,
    ) -> StoreResult<Vec<Invoice>> {
        let invoices = store.shop.invoices(&order_ids).await.map_err(failure)?;
        for invoice in &invoices {
            own_order(store, caller, &invoice.terms.order_id).await?;
        }
        Ok(invoices)
    }
}

pub struct QuoteInvoice;

impl Tool for QuoteInvoice {
    type Backend = Store;
    type Input = InvoiceRequest;
    type Output = InvoiceTerms;

    const NAME: &'static str = "invoices.quote";
    const ABOUT: &'static str =
        "Checks a title and tax number, and says what an invoice would be for";
    const RISK: Risk = Risk::Read;
    const CALLERS: &'static [&'static str] = TRADE;

    async fn run(
        store: &Store,
        caller: &Caller<'_>,
        request: InvoiceRequest,
    ) -> StoreResult<InvoiceTerms> {
        own_order(store, caller, &request.order_id).await?;
        store
            .shop
            .quote_invoice(&request.order_id, &request.payer)
            .await
            .map_err(failure)
    }
}

pub struct IssueInvoice;

impl Tool for IssueInvoice {
    type Backend = Store;
    type Input = InvoiceTerms;
    type Output = Invoice;

    const NAME: &'static str = "invoices.issue";
    const ABOUT: &'static str =
        "Issues an invoice for one of the caller's orders, voiding any earlier one";
    const RISK: Risk = Risk::Effect;
    const CALLERS: &'static [&'static str] = TRADE_AND_WORKER;

    async fn run(store: &Store, caller: &Caller<'_>, terms: InvoiceTerms) -> StoreResult<Invoice> {
        own_order(store, caller, &terms.order_id).await?;
        store
            .shop
            .issue_invoice(caller.key, &terms, caller.now)
            .await
            .map_err(failure)
    }
}
