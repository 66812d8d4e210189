//! The stated limits of carts, changes and invoices, at the limit and past it.

use shop::{Invoices, Payer, Refusal, ShopError};

use super::*;

fn refusal<T>(result: ShopResult<T>) -> Option<Refusal> {
    match result {
        Ok(_) => None,
        Err(ShopError::Refused(refusal)) => Some(refusal),
        Err(error) => panic!("{error}"),
    }
}

#[tokio::test]
async fn each_limit_of_a_sale_holds() {
    let till = Till::open().await;
    let variant = |number| Variant {
        id: format!("pen-{number}"),
        price: 100,
        stock: None,
        options: Vec::new(),
    };
    let pens = Product {
        id: "pen".into(),
        title: Localized::single("pen"),
        variants: (0..=50).map(variant).collect(),
        ..Product::default()
    };
    let edits = Vec::from_iter(pens.variants.iter().map(|pen| add(&pen.id, 99)));
    let mut db = till.owner.pool().begin().await.unwrap();
    store::upsert_products(&mut db, Currency::CNY, &[pens])
        .await
        .unwrap();
    db.commit().await.unwrap();
    let full = refusal(till.fill_cart("ann", &edits).await);
    assert_eq!(full, Some(Refusal::CartFull { limit: 50 }));
    let order = till.paid_order(&edits[..50]).await;

    for (length, expected) in [(200, None), (201, Some(Refusal::TooLong { limit: 200 }))] {
        let note = "长".repeat(length);
        let address = Address {
            line1: note.clone(),
            city: "Leeds".into(),
            ..Address::default()
        };
        for change in [OrderChange::Note { note }, OrderChange::Address { address }] {
            assert_eq!(refusal(till.change(&order.id, &change).await), expected);
        }
    }

    let invoice = async |length| {
        let payer = Payer {
            title: "长".repeat(length),
            tax_number: None,
        };
        let terms = till.trade.quote_invoice(&order.id, &payer).await?;
        till.trade.issue_invoice(&key(), &terms, now()).await
    };
    assert_eq!(
        refusal(invoice(101).await),
        Some(Refusal::TooLong { limit: 100 })
    );
    for length in 91..=100 {
        invoice(length).await.unwrap();
    }
    assert_eq!(
        refusal(invoice(1).await),
        Some(Refusal::TooManyInvoices { limit: 10 })
    );
}
