//! A conversation's way from the assistant to a person and back, on two replicas.

use futures::future::join_all;
use protocol::v1::{History, SendRequest};
use reqwest::Method;
use serde_json::json;

use super::{Events, Member, answer};
use crate::{
    harness::{Shop, eventually, http},
    refunds::agree_to,
};

#[tokio::test]
async fn a_person_takes_over_and_hands_back_and_refunds_make_news() {
    let shop = Shop::up(&[]).await;
    let (_second, other) = shop.orchestrator().await;
    let admin = Member::with_key(&shop, &shop.url);
    let mei = admin.hire("mei", "agent").await;
    let tom = admin.hire("tom", "approver").await.at(&other);
    take_over_and_hand_back(&shop, &other, &mei, &tom).await;
    a_large_refund_goes_from_hand_off_to_payment(&shop, &mei, &tom).await;
}

async fn take_over_and_hand_back(shop: &Shop, other: &str, mei: &Member, tom: &Member) {
    let shopper = shop.customer().await;
    let far = shopper.at(other);
    let words = "my earbuds are broken, I want a refund";
    let ticket = agree_to(shop, &shopper, words, "defective").await;
    let handoff = shopper.say("talk to a human").await.handoff.unwrap();
    let summary = handoff.summary.unwrap();
    assert_eq!(summary.order_ids, [shopper.orders["defective"].clone()]);
    assert!(summary.done[0].outcome.contains(&ticket), "{summary:?}");
    assert!(summary.done[0].grounds.contains("45"), "{summary:?}");
    assert!(summary.text.contains(words), "{summary:?}");

    // The assistant helps while the case waits, and its proposal lapses with the claim.
    let proposed = shopper.say("cancel the backpack order").await;
    let mut events = Events::of(&far, "").await;
    let case = |step: &str| format!("cases/{}/{step}", handoff.case_id);
    let claim = case("claim");
    let claims = join_all([mei, tom].map(|member| member.post(&claim, json!({})))).await;
    let (holder, loser) = match (claims[0].0, claims[1].0) {
        (200, 409) => (mei, tom),
        (409, 200) => (tom, mei),
        both => panic!("{both:?}"),
    };
    let joined = events.next("joined").await;
    let silent = far.confirm(&proposed).await;
    assert!(silent.with_staff && silent.text.is_empty(), "{silent:?}");

    shop.redis(&["FLUSHALL"]);
    let (_third, late) = shop.orchestrator().await;
    assert!(far.say("are you there?").await.with_staff);
    assert!(
        shopper
            .at(&late)
            .say("where is my keyboard")
            .await
            .with_staff
    );
    eventually("the person sees the message", async || {
        let (_, shown) = holder.get(&format!("cases/{}", handoff.case_id)).await;
        let last = shown["history"]["entries"].as_array()?.last()?.clone();
        (last["turn"]["text"] == "where is my keyboard").then_some(())
    })
    .await;
    let (_, suggested) = holder.get(&case("suggestion")).await;
    let order = &shopper.orders["inTransit"];
    assert!(suggested["text"].as_str().unwrap().contains(order));
    assert!(far.say("cancel the backpack order").await.with_staff);
    let (_, suggested) = holder.get(&case("suggestion")).await;
    assert_eq!(suggested["answers"], "cancel the backpack order");
    let open =
        sqlx::query_scalar::<_, i64>("select count(*) from operation where state = 'proposed'");
    assert_eq!(open.fetch_one(&shop.database().await).await.unwrap(), 0);

    // What is sent while the shopper is away arrives once, on whichever replica they come back to.
    drop(events);
    let message = json!({"messageId": "1", "text": "<b>Hello</b>\n\ndata: 你好"});
    assert_eq!(loser.post(&case("messages"), message.clone()).await.0, 409);
    assert_eq!(loser.post(&case("close"), json!({})).await.0, 409);
    let sent = holder.ok(&case("messages"), message.clone()).await;
    assert_eq!(holder.ok(&case("messages"), message.clone()).await, sent);
    let mut events = Events::of(&shopper, &joined.cursor).await;
    assert_eq!(events.next("message").await.text, message["text"]);
    holder.at(other).ok(&case("hand-back"), json!({})).await;
    let handed_back = events.next("handed_back").await;
    assert!(!shopper.confirm(&proposed).await.text.is_empty());
    assert_eq!(shopper.order("unshipped").await["status"], "paid");

    let rate = async |session: &str, stars: u32| {
        let request = shopper.request(Method::POST, &format!("/v1/sessions/{session}/rating"));
        answer(request.json(&json!({"stars": stars}))).await.0
    };
    assert_eq!(rate("session", 6).await, 400);
    assert_eq!(rate("never", 5).await, 404);
    assert_eq!(
        (rate("session", 2).await, rate("session", 4).await),
        (200, 200)
    );
    let (_, history) = shopper.get("/v1/sessions/session/history").await;
    let history: History = serde_json::from_value(history).unwrap();
    assert_eq!((history.stars, history.cursor), (4, handed_back.cursor));
    let told = history
        .entries
        .iter()
        .filter_map(|entry| entry.event.as_ref());
    assert!(
        told.map(|event| &event.kind)
            .eq(["joined", "message", "handed_back"])
    );
    assert_eq!(history.entries[0].turn.as_ref().unwrap().text, words);
    let stranger = shop.customer().await;
    let (_, theirs) = stranger.get("/v1/sessions/session/history").await;
    assert_eq!(theirs["entries"], json!([]));

    tom.ok(
        &format!("tickets/{ticket}/reject"),
        json!({"why": "water damage"}),
    )
    .await;
    let rejected = events.next("news").await.text;
    assert!(
        rejected.contains("not approved") && rejected.contains("water damage"),
        "{rejected}"
    );
}

async fn a_large_refund_goes_from_hand_off_to_payment(shop: &Shop, mei: &Member, tom: &Member) {
    let shopper = shop.customer().await;
    let gateway = http().get(format!("{}/v1/events", tom.url));
    let gateway = gateway.bearer_auth(shop.data.secret("gateway-key").unwrap());
    let mut everything = Events::open(gateway).await;
    assert_eq!(shopper.get("/v1/events").await.0, 401);
    let mut events = Events::of(&shopper, "").await;
    let asked = SendRequest {
        own_staff: true,
        ..shopper.message("笔记本电脑屏幕坏了，我要退款")
    };
    let handoff = shopper.send(&asked).await.handoff.unwrap();
    assert_eq!(
        [handoff.reason, handoff.status, handoff.case_id],
        ["large_refund", "own_staff", ""]
    );
    let order = &shopper.orders["expensive"];
    assert!(handoff.summary.unwrap().text.contains(order));
    assert_eq!(
        mei.get(&format!("orders/{order}")).await.1["status"],
        "delivered"
    );

    let new = json!({"requestId": "1", "orderId": order, "kind": "return", "reason": "defect"});
    let ticket = mei.ok("tickets", new.clone()).await;
    assert_eq!(mei.post("tickets", new).await.0, 409);
    assert_eq!(ticket["rule"]["right"], "defect");
    assert_eq!(ticket["actions"], json!(["review"]));
    let id = ticket["id"].as_str().unwrap();
    let approvers = [tom.clone(), Member::with_key(shop, &shop.url)];
    for step in ["approve", "receive"] {
        let path = format!("tickets/{id}/{step}");
        assert_eq!(mei.post(&path, json!({})).await.0, 403);
        let answers = join_all(approvers.iter().map(|one| one.post(&path, json!({})))).await;
        let mut statuses = Vec::from_iter(answers.iter().map(|(status, _)| *status));
        statuses.sort_unstable();
        assert_eq!(statuses, [200, 409], "{answers:?}");
    }
    for words in ["已通过审核", "已收到", "已退款 ¥8,999"] {
        let news = events.next("news").await;
        assert!(news.text.contains(words), "{news:?}");
        assert_eq!(everything.next("news").await, news);
    }
    let payouts = sqlx::query_scalar::<_, i64>("select count(*) from payouts");
    assert_eq!(payouts.fetch_one(&shop.database().await).await.unwrap(), 1);
}
