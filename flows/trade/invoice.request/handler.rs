//! Issuing, showing and correcting invoices.

use protocol::{
    bus::{Command, Outcome},
    v1::Link,
};
use serde_json::{Value, json};
use service::Outcomes;
use shop::{Invoice, InvoiceTerms, Order, Payer, Refusal, SaleState};
use tools::{
    invoice_request::{InvoiceRequest, IssueInvoice, ListInvoices, QuoteInvoice},
    memory, slots,
    trade::ViewCustomer,
};

use crate::{
    details::PayerWords,
    errand::{Errand, Step, Stop},
    orders,
};

/// `personal` or `company`, from a tap.
const PAYER: &str = "payer";
const TITLE: &str = "title";
const TAX_NUMBER: &str = "tax_number";

pub async fn act(errand: &Errand<'_>) -> Step {
    match errand.action.as_str() {
        "apply" => issue(errand).await,
        _ => propose(errand).await,
    }
}

async fn propose(errand: &Errand<'_>) -> Step {
    errand.only_built_in()?;
    let step = for_order_meant(errand).await;
    if errand.slot(slots::DETAIL) != Some("special") {
        return step;
    }
    let outcome = errand.remark(Some(errand.phrase("invoice.only_a_link")?), step)?;
    let person = errand.offer("person", Command::hand_off("unsupported"))?;
    Ok(outcome.keep(slots::DETAIL, "").offer(vec![person]))
}

async fn for_order_meant(errand: &Errand<'_>) -> Step {
    let orders = orders::list(errand).await?;
    let invoices = errand
        .call::<ListInvoices>(orders.iter().map(|order| order.id.clone()).collect())
        .await?;
    let invoice_of = |order: &Order| {
        invoices
            .iter()
            .find(|invoice| invoice.terms.order_id == order.id)
    };
    let expects_one = matches!(errand.slot(slots::DETAIL), Some("view" | "correct"));
    let (purpose, about_issued) = match (expects_one, invoices.is_empty()) {
        (true, true) => ("first_invoice", false),
        (true, false) => ("issued_invoice", true),
        (false, _) => ("invoice", false),
    };
    let fits = |order: &Order| {
        order.sale.state == SaleState::Paid && (!about_issued || invoice_of(order).is_some())
    };
    let Some(order) = orders::meant(errand, &orders, purpose, fits)? else {
        return errand.done("invoice.nothing", json!({}));
    };
    orders::about(
        errand,
        order,
        for_order(errand, order, invoice_of(order), expects_one).await,
    )
}

async fn for_order(
    errand: &Errand<'_>,
    order: &Order,
    standing: Option<&Invoice>,
    expects_one: bool,
) -> Step {
    let described = orders::describe(errand, order)?;
    if order.sale.state != SaleState::Paid {
        return errand.done("invoice.not_paid", json!({"order": described}));
    }
    let words = payer_words(errand);
    let corrects = errand.slot(slots::DETAIL) == Some("correct");
    let adds_nothing = |invoice: &Invoice| {
        let company = invoice.terms.payer.tax_number.is_some();
        words.title.is_none()
            && words.tax_number.is_none()
            && words.company.is_none_or(|wanted| wanted == company)
    };
    let payer = match standing {
        Some(invoice) if adds_nothing(invoice) && corrects => {
            return errand.ask(
                "invoice.ask_correction",
                describe(errand, &invoice.terms),
                TITLE,
                Vec::new(),
            );
        }
        Some(invoice) if adds_nothing(invoice) => {
            let correct = orders::start("invoice.request", order).with(slots::DETAIL, "correct");
            return Ok(show(errand, "invoice.standing", invoice)?
                .offer(vec![errand.offer("correct_invoice", correct)?]));
        }
        Some(invoice) => {
            let Payer { title, tax_number } = invoice.terms.payer.clone();
            let old = PayerWords {
                title: Some(title),
                company: Some(tax_number.is_some()),
                tax_number,
            };
            complete(errand, words.or(old)).await?
        }
        None if words == PayerWords::default() => {
            let offers =
                ["personal", "company"].map(|kind| errand.offer(kind, Command::fill(PAYER, kind)));
            let values = json!({"order": described, "expected": expects_one});
            return errand.ask(
                "invoice.ask_payer",
                values,
                PAYER,
                offers.into_iter().collect::<Step<_>>()?,
            );
        }
        None => complete(errand, words).await?,
    };
    let terms = match errand
        .call::<QuoteInvoice>(InvoiceRequest {
            order_id: order.id.clone(),
            payer,
        })
        .await
    {
        Err(Stop::Refused(Refusal::BadTaxNumber)) => {
            return errand.ask("refused.bad_tax_number", json!({}), TAX_NUMBER, Vec::new());
        }
        quoted => quoted?,
    };
    let text = errand.tell("invoice.propose", describe(errand, &terms))?;
    errand.propose::<IssueInvoice>(terms, text).await
}

/// What has been given so far, the later words counting.
fn payer_words(errand: &Errand<'_>) -> PayerWords {
    let tapped = PayerWords {
        company: errand.slot(PAYER).map(|kind| kind == "company"),
        ..PayerWords::default()
    };
    let kept = PayerWords {
        title: errand.slot(TITLE).map(String::from),
        ..PayerWords::default()
    };
    let earlier = errand
        .earlier
        .iter()
        .fold(tapped, |old, text| PayerWords::read(text).or(old));
    let read = if errand.asked == TITLE {
        PayerWords::read_answer
    } else {
        PayerWords::read
    };
    read(&errand.text).or(kept.or(earlier))
}

async fn complete(errand: &Errand<'_>, words: PayerWords) -> Step<Payer> {
    let question = match words {
        PayerWords {
            company: Some(true),
            title: Some(title),
            tax_number: None,
        } => errand
            .ask(
                "invoice.ask_tax_number",
                json!({"title": title}),
                TAX_NUMBER,
                Vec::new(),
            )?
            .keep(TITLE, title),
        PayerWords {
            title: Some(title),
            tax_number,
            ..
        } => return Ok(Payer { title, tax_number }),
        PayerWords {
            company: Some(true),
            tax_number,
            ..
        } => errand.ask(
            "invoice.ask_title",
            json!({"has_number": tax_number.is_some()}),
            TITLE,
            Vec::new(),
        )?,
        PayerWords { .. } => {
            let name = errand.call::<ViewCustomer>(()).await?.name;
            let title = if name.is_empty() {
                errand.phrase("offer.personal")?
            } else {
                name
            };
            return Ok(Payer {
                title,
                tax_number: None,
            });
        }
    };
    Err(question.into())
}

async fn issue(errand: &Errand<'_>) -> Step {
    let invoice = errand.apply::<IssueInvoice>().await?;
    let orders = orders::list(errand).await?;
    let issued = show(errand, "invoice.issued", &invoice)?;
    match orders
        .iter()
        .find(|order| order.id == invoice.terms.order_id)
    {
        Some(order) => orders::about(errand, order, Ok(issued)),
        None => Ok(issued.remember(memory::LAST_ORDER, invoice.terms.order_id)),
    }
}

fn describe(errand: &Errand<'_>, terms: &InvoiceTerms) -> Value {
    json!({
        "id": terms.order_id,
        "title": terms.payer.title,
        "tax_number": terms.payer.tax_number,
        "amount": errand.price(terms.amount),
        "tax": errand.price_if_any(shop::Money::new(terms.tax, terms.amount.currency)),
        "replaces": terms.replaces,
    })
}

fn show(errand: &Errand<'_>, key: &str, invoice: &Invoice) -> Step<Outcome> {
    let mut values = describe(errand, &invoice.terms);
    values["number"] = json!(invoice.number);
    values["link"] = json!(invoice.link);
    let link = invoice.link.clone().map(|url| Link {
        label: invoice.number.clone(),
        url,
    });
    Ok(errand
        .done(key, values)?
        .show(|reply| reply.links.extend(link)))
}
