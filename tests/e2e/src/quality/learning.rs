//! Corrections, and two replicas that learn from them.

use super::*;

/// The shop's own word for an invoice, which no model could know.
const JARGON: [&str; 3] = [
    "zorblat docket please",
    "send the zorblat docket",
    "I need my zorblat docket",
];

/// Waiting for a replica to retrain takes more messages than a shopper may send in a minute.
const UNLIMITED: Settings = &[("messages_a_minute", "1000000")];

#[tokio::test]
async fn corrections_go_live_everywhere_and_spoil_no_reviewed_message() {
    let shop = Shop::up(&[STAFFED, UNLIMITED].concat()).await;
    let _second_replica = shop.service("intent").await;
    let mut shopper = shop.customer().await;
    let mut read = async |text: &str| {
        shopper.session = format!("{:x}", rand::random::<u64>());
        shopper.say(text).await.intents.remove(0)
    };
    let unseen = "zorblat docket for me";
    for text in JARGON {
        assert_ne!(read(text).await, "invoice.request");
    }
    counted(&shop, "turns", 3).await;
    label_all(&shop, |_| "invoice.request").await;

    let first = retrain(&shop).await;
    assert_eq!(first["state"], "live", "{first}");
    assert_eq!(
        (&first["cases"], &first["liveRight"]),
        (&json!(3), &json!(0))
    );
    let (mut in_a_row, mut said) = (0, 3);
    eventually("both replicas have learnt it", async || {
        in_a_row = if read(unseen).await == "invoice.request" {
            in_a_row + 1
        } else {
            0
        };
        said += 1;
        (in_a_row == 16).then_some(())
    })
    .await;
    assert_eq!(
        retrain(&shop).await["cause"],
        "the live model has learnt every correction already"
    );

    // A careless correction of one wording must not cost the case that is nearly the same.
    let (careless, neighbour) = ("flimflam wibble", "flimflam wibble now");
    let before = [read(careless).await, read(neighbour).await];
    assert!(!before.contains(&"coupon.ask".into()));
    counted(&shop, "turns", said + 2).await;
    label_all(&shop, |text| match text {
        _ if text == careless => "coupon.ask",
        _ if text == neighbour => &before[1],
        _ => "",
    })
    .await;
    let guarded = retrain(&shop).await;
    assert_eq!(guarded["candidateRight"], guarded["cases"], "{guarded}");
    eventually("it holds for its own sentence", async || {
        (read(careless).await == "coupon.ask").then_some(())
    })
    .await;
    assert_eq!(read(neighbour).await, before[1]);
}

/// Draws every message that has not been drawn yet, and decides it.
async fn label_all<'a>(shop: &Shop, intent: impl Fn(&str) -> &'a str) {
    loop {
        let drawn = post(shop, "reviews/sample", json!({ "count": 100 })).await["reviews"].take();
        let reviews = column(&drawn, "id").into_iter().zip(column(&drawn, "text"));
        for (id, text) in reviews {
            post(
                shop,
                &format!("reviews/{id}"),
                json!({ "intent": intent(text) }),
            )
            .await;
        }
        if drawn == json!([]) {
            return;
        }
    }
}

async fn retrain(shop: &Shop) -> Value {
    post(shop, "trainings", json!({})).await;
    eventually("the training ends", async || {
        let latest = get(shop, "trainings").await["trainings"][0].take();
        (latest["state"] != "waiting" && latest["state"] != "running").then_some(latest)
    })
    .await
}
