//! Several items go back in one request, which corrections add to and take from.

use super::*;

#[tokio::test]
async fn one_return_covers_the_items_that_the_shopper_settles_on() {
    let shop = &Shop::up(&[]).await;
    let goods = [
        ("ulmara-floor-black", 1),
        ("everyday-tee-white-m", 3),
        ("tactile-87-black", 1),
    ];
    let buyer = bought(shop, "9300", &goods).await;
    for (words, expected) in [
        ("I want to return the lamp and the keyboard", "¥728"),
        ("and the t-shirts too", "How many"),
        ("two", "¥906"),
    ] {
        let reply = buyer.say(words).await;
        assert!(reply.text.contains(expected), "{words}: {}", reply.text);
    }
    let id = ask(shop, &buyer, "not the keyboard", "9300").await;
    assert_eq!(shown(shop, &id).await, 39_900 + 2 * 8_900);
}
