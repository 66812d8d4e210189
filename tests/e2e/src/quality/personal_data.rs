//! Export, erasure and lifetimes, checked against everything that the three stores hold.

use protocol::subjects::TURN_STREAM;
use sqlx::{AssertSqlSafe, PgPool};

use super::*;

const SECRET: &str = "zebra-striped";

#[tokio::test]
async fn a_customer_is_exported_then_erased_and_the_rest_expires() {
    let shop = Shop::up(STAFFED).await;
    let database = shop.database().await;
    every_table_with_a_customer_is_covered(&database).await;

    let (leaving, staying) = (shop.customer().await, shop.customer().await);
    let ticket = return_the_shirt(&leaving).await;
    for step in ["approve", "receive"] {
        post(
            &shop,
            &format!("tickets/{ticket}/{step}"),
            json!({ "why": SECRET }),
        )
        .await;
    }
    let request = format!("where is my {SECRET} keyboard");
    tokio::join!(leaving.say(&request), staying.say("where is my keyboard"));
    leaving.say(&request).await;
    leaving.say("cancel the backpack order").await;
    leaving.say("I want to talk to a human").await;
    rate(&leaving, 1, SECRET).await;
    counted(&shop, "turns", 7).await;
    counted(&shop, "rating", 1).await;
    let id = get(&shop, &format!("tickets/{ticket}")).await["customerId"]
        .as_str()
        .unwrap()
        .to_owned();

    // What the worker has in hand would be written after the erasure.
    let in_hand = "select (select count(*) from payouts where paid_at is null and last_error is null) + count(*) from history_change";
    eventually("the worker is idle", async || {
        (count(&database, in_hand).await == 0).then_some(())
    })
    .await;

    let export: Value = serde_json::from_str(&shop.run(&["customer", "export", &id])).unwrap();
    let tables = &export["tables"];
    assert_eq!(
        (
            column(&tables["turn"], "text").len(),
            column(&tables["orders"], "id").len()
        ),
        (6, 5)
    );
    assert!(
        tables["turn"][0]["record"]["reply"]["text"].is_string()
            && tables["orders"][0].get("pay_token").is_none()
    );
    assert_eq!(tables["rating"][0]["comment"], SECRET);
    assert!(
        export["openSessions"]["session"]
            .to_string()
            .contains(SECRET)
    );

    let report = shop.run(&["customer", "erase", &id]);
    assert!(report.contains(&leaving.orders["unshipped"]), "{report}");
    for trace in [&id, SECRET] {
        assert_eq!(tables_holding(&database, trace).await, [""; 0], "{trace}");
        assert!(!stream_holds(&shop, trace).await, "{trace}");
    }
    assert_eq!(shop.redis(&["KEYS", "fw:{*}"]).lines().count(), 1);
    assert!(
        shop.run(&["customer", "erase", &id])
            .starts_with("Nothing is stored")
    );

    // The books still add up, and nobody else has lost anything.
    let refund = get(&shop, &format!("tickets/{ticket}")).await;
    assert!(
        refund["refund"]["minorUnits"].is_string()
            && refund["customerId"]
                .as_str()
                .unwrap()
                .starts_with("erased:")
    );
    let addressed = "select count(*) from orders where customer_id like 'erased:%' and sale #>> '{address,line1}' <> ''";
    assert_eq!(count(&database, addressed).await, 1);
    assert_eq!(
        column(
            &get(&shop, "conversations?words=keyboard").await["hits"],
            "text"
        ),
        ["where is my keyboard"]
    );
    assert_eq!(figure(&shop, "turns").await["value"], 7.0);

    let drawn = post(&shop, "reviews/sample", json!({})).await["reviews"][0].take();
    post(
        &shop,
        &format!("reviews/{}", drawn["id"].as_str().unwrap()),
        json!({ "intent": "order.view" }),
    )
    .await;
    let age = "
        update turn_batch set last_at = last_at - interval '91 days';
        update review set at = at - interval '91 days';
        insert into audit (at, caller, customer_id, tool, arguments, result) values (now() - interval '3 years', '', 'old', '', '', '');
        insert into vector values ('e', 'unused', '', current_date - 15), ('e', 'used', '', current_date);
        update orders set sale = jsonb_set(sale::jsonb, '{state}', '{\"cancelled\": {\"reason\": \"other\", \"at\": \"2026-01-01T00:00:00Z\"}}')::json
            where customer_id like 'erased:%' and parcels::text = '[]'";
    sqlx::raw_sql(age).execute(&database).await.unwrap();
    let _sweeps_as_it_starts = shop.service("worker").await;
    for left in [
        "select count(*) from turn",
        "select count(*) from turn_batch",
        "select count(*) from review where customer_id <> ''",
        "select count(*) from audit where customer_id = 'old'",
        "select count(*) from vector where hash = 'unused'",
        addressed,
    ] {
        eventually(left, async || {
            (count(&database, left).await == 0).then_some(())
        })
        .await;
    }
    assert_eq!(count(&database, "select count(*) from vector").await, 1);
    assert_eq!(get(&shop, "trainings").await["cases"], 1);
}

async fn every_table_with_a_customer_is_covered(database: &PgPool) {
    let uncovered = async || {
        history::personal_data::uncovered_tables(database, store::personal_data::HOLDINGS)
            .await
            .unwrap()
    };
    assert_eq!(
        uncovered().await,
        [""; 0],
        "add these to crates/commerce/store/src/personal_data/holdings.rs"
    );
    sqlx::raw_sql("create table wish (customer_id text)")
        .execute(database)
        .await
        .unwrap();
    assert_eq!(uncovered().await, ["wish"]);
    sqlx::raw_sql("drop table wish")
        .execute(database)
        .await
        .unwrap();
}

async fn count(database: &PgPool, query: &'static str) -> i64 {
    sqlx::query_scalar(query).fetch_one(database).await.unwrap()
}

/// In any column of any table, as text or as bytes.
async fn tables_holding(database: &PgPool, words: &str) -> Vec<String> {
    let tables = sqlx::query_scalar(
        "select tablename::text from pg_tables where schemaname = current_schema()",
    );
    let tables: Vec<String> = tables.fetch_all(database).await.unwrap();
    let mut holding = Vec::new();
    for table in tables {
        let search = format!(
            "select exists (select from {table} t where t::text ~* ($1 || '|' || encode(convert_to($1, 'utf8'), 'hex')))"
        );
        if sqlx::query_scalar(AssertSqlSafe(search))
            .bind(words)
            .fetch_one(database)
            .await
            .unwrap()
        {
            holding.push(table);
        }
    }
    holding
}

async fn stream_holds(shop: &Shop, words: &str) -> bool {
    let stream = async_nats::jetstream::new(shop.operator().await)
        .get_stream(TURN_STREAM)
        .await
        .unwrap();
    for sequence in 1..=stream.cached_info().state.last_sequence {
        let message = stream.get_raw_message(sequence).await;
        if message.is_ok_and(|message| String::from_utf8_lossy(&message.payload).contains(words)) {
            return true;
        }
    }
    false
}
