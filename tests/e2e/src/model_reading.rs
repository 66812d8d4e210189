//! Messages that a language model reads. The model is a mock that gives the answers below.

use crate::{
    harness::Shop,
    models::mock::{Act, Mock},
};

pub async fn shop(mock: &Mock) -> Shop {
    let settings = [
        ("agent_timeout", "8s"),
        ("llm_provider", "openai"),
        ("llm_url", &mock.url),
        ("llm_small", "small"),
    ];
    Shop::up(&settings).await
}

/// What the model was last shown.
fn last_scene(mock: &Mock) -> String {
    let request = mock.requests().pop().expect("the model was asked");
    request["messages"][1]["content"].as_str().unwrap().into()
}

#[tokio::test]
async fn its_reading_is_acted_on_only_as_far_as_the_scene_bears_it_out() {
    let mock = Mock::start(&[Act::Say("")]).await;
    let shop = shop(&mock).await;
    let message = "la camiseta me queda pequeña, quiero la talla L";
    let answering = async |answer| {
        mock.follow(&[Act::Say(answer)]);
        shop.customer().await.say(message).await
    };

    let read = answering(r#"{"r":[{"l":"exchange.request","why":"size","m":[["item","camiseta","o3.1"],["option","L"]]}]}"#).await;
    assert!(
        last_scene(&mock).contains("o3.1 1× "),
        "{}",
        last_scene(&mock)
    );
    assert!(
        read.proposal.is_some() && read.text.contains("T-shirt"),
        "{read:?}"
    );

    let shopper = shop.customer().await;
    shopper.say("swap the t-shirt for a black one in XL").await;
    let scene = last_scene(&mock);
    assert!(scene.contains("/XL "), "{scene}");

    // No such order is in the scene, and the shopper named no laptop.
    let invented =
        answering(r#"{"r":[{"l":"return.request","m":[["item","laptop","o9.1"]]}]}"#).await;
    assert_eq!(invented.proposal, None, "{invented:?}");

    let local = answering("not JSON").await;
    let unknown = answering(r#"{"r":[{"l":"refund.approve"}]}"#).await;
    assert_eq!(
        (&unknown.intents, &unknown.error_code),
        (&local.intents, &None)
    );
}

#[tokio::test]
async fn it_is_shown_no_address_name_or_phone() {
    let mock = Mock::start(&[Act::Say("not JSON")]).await;
    let shop = shop(&mock).await;
    let shopper = shop.customer().await;
    let proposed = shopper
        .say("send the backpack to 12 Mill Lane, Leeds instead, phone 07700 900123")
        .await;
    assert!(proposed.proposal.is_some(), "{proposed:?}");
    shopper.say("hmm no, number 15 and not 12").await;
    assert!(last_scene(&mock).contains("consent to order.change"));
    let shown = serde_json::to_string(&mock.requests()).unwrap();
    let address = &shopper.order("unshipped").await["address"];
    let stored = ["recipient", "phone", "line1"].map(|part| address[part].as_str());
    for secret in ["Mill Lane", "900123"]
        .into_iter()
        .chain(stored.into_iter().flatten())
    {
        assert!(
            !shown.contains(secret),
            "{secret} is in {}",
            last_scene(&mock)
        );
    }
}
