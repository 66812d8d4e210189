//! The travel planner, offline, with a folder for its feed.

use std::{fs, time::Instant};

use protocol::v1::Reply;

use crate::harness::{Shop, Shopper, eventually};

/// The lines of one day of a whole plan.
fn day(reply: &Reply, number: usize) -> &str {
    let title = format!("第{number}天 ·");
    let found = reply
        .text
        .split("\n\n")
        .find(|part| part.starts_with(&title));
    found.unwrap_or_else(|| panic!("no day {number} in {}", reply.text))
}

async fn hears(traveller: &Shopper, text: &str, wanted: &[&str]) -> Reply {
    let reply = traveller.say(text).await;
    assert!(
        wanted.iter().all(|words| reply.text.contains(words)),
        "{text}: {}",
        reply.text
    );
    reply
}

#[tokio::test]
async fn a_trip_is_planned_changed_undone_trimmed_and_rescued() {
    let feed = tempfile::tempdir().unwrap();
    fs::create_dir(feed.path().join("flights")).unwrap();
    let flight = serde_json::json!({ "updatedAt": jiff::Timestamp::now(), "status": "delayed", "delayMinutes": 240 });
    fs::write(feed.path().join("flights/CA925.json"), flight.to_string()).unwrap();
    let feeds = ("travel_feeds", feed.path().to_str().unwrap());
    let shop = Shop::prepared(
        "planner",
        &["migrate"],
        &[
            ("encoder", "off"),
            ("travel_weather", "off"),
            ("travel_rates", "off"),
            feeds,
        ],
    );
    let (_up, url) = shop.listen("planner", &["up"]).await;
    let made = crate::harness::http()
        .post(format!("{url}/v1/demo/customers"))
        .send()
        .await
        .unwrap();
    let made: protocol::v1::Token = made.json().await.unwrap();
    let key = shop.data.secret("gateway-key").unwrap();
    let mut traveller = Shopper::signed_in(&url, &key, &made.customer_id).await;

    let started = Instant::now();
    let request = "帮我规划一次四月份的日本之旅，七天，预算一万五左右";
    let first = hears(
        &traveller,
        request,
        &[
            "7天行程，4月",
            "在预算¥15,000之内",
            "备用金¥1,500",
            "参考汇率",
        ],
    )
    .await;
    println!("the first plan took {:?}", started.elapsed());
    assert_eq!(
        first.agents,
        ["preferences", "planner", "live", "routes", "budget"]
    );
    assert_eq!(first.links.len(), 7);

    let change = traveller.message("我想在第四天增加一个奈良的行程");
    let changed = traveller.send(&change).await;
    assert!(
        changed.text.contains("• 第4天：增加") && day(&changed, 4).contains("奈良"),
        "{}",
        changed.text
    );
    assert_ne!(changed.comparison, first.comparison);
    // With the session lost, a repeat of the message finds its version.
    shop.redis(&["flushall"]);
    assert_eq!(traveller.send(&change).await.text, changed.text);
    traveller.session = "another".into();
    let second = hears(&traveller, "看看我的行程", &["第2版"]).await;
    assert!((1..=7).all(|number| (day(&first, number) == day(&second, number)) == (number != 4)));
    hears(&traveller, "撤销", &["恢复到第1版"]).await;
    assert_eq!(day(&traveller.say("显示行程").await, 4), day(&first, 4));

    let over = hears(&traveller, "预算改成九千五", &["超出", "可以省"]).await;
    assert!(over.proposal.is_some());
    hears(&traveller, "不用了", &["没有做任何改动"]).await;
    hears(&traveller, "显示行程", &["第4版"]).await;
    let swap = traveller.say("帮我省点钱").await;
    assert!(
        traveller
            .confirm(&swap)
            .await
            .text
            .contains("在预算¥9,500之内")
    );

    hears(
        &traveller,
        "CA925延误了怎么办",
        &["240分钟", "推荐方案", "备选方案"],
    )
    .await;
    hears(&traveller, "好的", &["第6版", "13:00"]).await;
    hears(&traveller, "午饭花了3000日元", &["已记入餐饮", "实际¥142"]).await;
    hears(&traveller, "不对，是2000", &["已从餐饮中撤回", "实际¥95"]).await;
    hears(&traveller, "撤销", &["已从餐饮中撤回"]).await;
    hears(&traveller, "东京天气怎么样", &["查不到"]).await;
    hears(&traveller, "带爸妈, 节奏慢一点", &["最多3个景点", "休息"]).await;
    assert!(traveller.say("转人工").await.handoff.is_some());

    let guide = feed.path().join("guide.csv");
    fs::write(
        &guide,
        "name,city,lat,lng,price\nOld Fort,Porto,41.14,-8.61,8\nTile Hall,Porto,41.15,-8.62,5\n",
    )
    .unwrap();
    let planner = |arguments: &[&str]| {
        let output = shop.command("planner").args(arguments).output().unwrap();
        assert!(
            output.status.success() && output.stderr.is_empty(),
            "{output:?}"
        );
        String::from_utf8(output.stdout).unwrap()
    };
    planner(&[
        "import",
        "guide",
        "--currency",
        "EUR",
        guide.to_str().unwrap(),
    ]);
    let plan = eventually("the guide is in use", async || {
        traveller.session = format!("{:x}", rand::random::<u64>());
        Some(traveller.say("Plan one day in Porto for €500").await)
            .filter(|reply| reply.text.contains("Old Fort"))
    });
    let plan = plan.await.text;
    assert!(
        plan.contains("Party of 3, slow pace") && !plan.contains("sample"),
        "{plan}"
    );

    let shop_tables = sqlx::query_scalar(
        "select count(*) from pg_tables where tablename in ('orders', 'products')",
    );
    assert_eq!(
        shop_tables.fetch_one(&shop.database().await).await.ok(),
        Some(0_i64)
    );
    let erased = planner(&["customer", "erase", &traveller.id]);
    assert!(
        erased.contains("trip_version") && erased.contains("turn "),
        "{erased}"
    );
}
