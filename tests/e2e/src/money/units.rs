//! A line with several units goes back only in the number that the shopper means.

use protocol::v1::SendRequest;

use super::*;

#[tokio::test]
async fn three_shirts_are_never_all_taken_for_granted() {
    let shop = &Shop::up(&[]).await;
    // Each message but the last is answered with a question or with choices.
    let talks: &[(&[&str], &str, u32)] = &[
        (&["I want to return one of the t-shirts"], "return", 1),
        (&["I want to return one t-shirt"], "return", 1),
        (
            &["I want to return the t-shirts", "all of them"],
            "return",
            3,
        ),
        (&["T恤我要退货", "全部"], "return", 3),
        (&["T恤退1件"], "return", 1),
        (&["return one"], "return", 1),
        (&["I want to return the t-shirts", "2"], "return", 2),
        (&["I want to return the t-shirts", "All 3"], "return", 3),
        (&["I want to return the t-shirts", "7", "two"], "return", 2),
        (&["我买了3件T恤，想退货", "一件"], "return", 1),
        (
            &[
                "I want to keep one of the t-shirts and return the rest",
                "2",
            ],
            "return",
            2,
        ),
        (&["exchange the t-shirt for white L", "2"], "exchange", 2),
        (
            &[
                "only 2 of my 3 t-shirts came, one is missing",
                "Send what is missing",
            ],
            "missing",
            1,
        ),
        (&["T恤少了一件，请补发"], "missing", 1),
    ];
    for ((messages, kind, units), order) in talks.iter().zip(9001..) {
        let order = order.to_string();
        let buyer = bought(shop, &order, &[("everyday-tee-white-m", 3)]).await;
        let (last, earlier) = messages.split_last().unwrap();
        for message in earlier {
            let reply = buyer.say(message).await;
            assert!(
                reply.proposal.is_none() && !reply.choices.is_empty(),
                "{messages:?}: {reply:?}"
            );
        }
        ask(shop, &buyer, last, &order).await;
        let ticket = latest(shop, &order).await;
        let asked = (&ticket["kind"], &ticket["lines"][0]["item"]["quantity"]);
        assert_eq!(asked, (&json!(kind), &json!(units)), "{messages:?}");
    }

    for (words, order) in ["cancel one of the t-shirts", "T恤退1件"]
        .into_iter()
        .zip(9200..)
    {
        let file = format!(
            "Order,Customer ID,Date,SKU,Quantity,Price\n{order},c{order},{},everyday-tee-white-m,3,89",
            days_ago(1)
        );
        import(shop, "orders", file.as_bytes(), &[]);
        let (buyer, order) = (
            shop.signed_in(&format!("c{order}")).await,
            order.to_string(),
        );
        let id = ask(shop, &buyer, words, &order).await;
        assert_eq!(shown(shop, &id).await, 8_900, "{words}");
    }

    let buyer = bought(shop, "9100", &[("everyday-tee-white-m", 3)]).await;
    let question = buyer.say("I want to return the t-shirts").await;
    let tap = SendRequest {
        choice_id: question.choices[0].id.clone(),
        ..buyer.message("")
    };
    assert!(buyer.send(&tap).await.text.contains("×1"));
    let corrected = buyer.say("I want to return 2 of them").await;
    assert!(corrected.text.contains("¥178"), "{corrected:?}");
}
