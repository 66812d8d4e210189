//! What staff may send, and whoever comes to their sign-in.

use futures::future::join_all;
use reqwest::Method;
use serde_json::json;

use super::{Capped, answer};

pub async fn accounts(capped: &Capped) {
    for (name, password, status) in [
        (41, 12, 400),
        (1, 11, 400),
        (1, 257, 400),
        (40, 256, 200),
        (1, 12, 200),
    ] {
        let account =
            json!({"name": "a".repeat(name), "role": "agent", "password": "密".repeat(password)});
        let request = capped.as_staff(Method::POST, "/accounts").json(&account);
        assert_eq!(answer(request).await.0, status, "{name} and {password}");
    }
    let sign_in = |name: String| {
        let request = capped
            .http
            .post(format!("{}/v1/staff/sign-in", capped.shop.url));
        answer(request.json(&json!({"name": name, "password": "密".repeat(12)})))
    };
    let mut tokens = Vec::new();
    for _ in 0..21 {
        tokens.push(sign_in("a".into()).await.1["token"].take());
    }
    for (token, status) in tokens.iter().zip([401, 200]) {
        let request = capped.http.get(format!("{}/v1/staff/me", capped.shop.url));
        assert_eq!(
            answer(request.bearer_auth(token.as_str().unwrap())).await.0,
            status
        );
    }
    // Hashed all at once, these would take 1.8 GiB.
    for (status, body) in join_all((0..100).map(|guess| sign_in(format!("b{guess}")))).await {
        assert!(matches!(status, 401 | 429 | 503), "{body}");
    }
}

pub async fn searches(capped: &Capped) {
    for (within, beyond) in [
        ("/conversations?limit=200", "/conversations?limit=201"),
        (
            "/conversations?words=a+b+c+d+e+f+g+h",
            "/conversations?words=a+b+c+d+e+f+g+h+i",
        ),
        (
            "/dashboard?from=2024-01-01&until=2024-12-31",
            "/dashboard?from=2024-01-01&until=2025-01-01",
        ),
    ] {
        for (path, status) in [(within, 200), (beyond, 400)] {
            assert_eq!(
                answer(capped.as_staff(Method::GET, path)).await.0,
                status,
                "{path}"
            );
        }
    }
    let database = capped.shop.database().await;
    let flood = sqlx::raw_sql(
        "insert into staff_action (staff, action, subject, detail) select 'a', 'sign_in', 'a', '' from generate_series(0, 200);
         insert into handoff_case (customer_id, session_id, reason, priority, language, summary)
         select 'c', n::text, 'requested', 3, 'en', '{}' from generate_series(0, 200) n",
    );
    flood.execute(&database).await.unwrap();
    for (path, list) in [("/audit", "actions"), ("/cases", "cases")] {
        let (_, page) = answer(capped.as_staff(Method::GET, path)).await;
        assert_eq!(page[list].as_array().unwrap().len(), 200);
    }
}

pub async fn knowledge(capped: &Capped) {
    for count in 2..=9 {
        let draft = capped.as_staff(Method::POST, &format!("/kb/versions/draft{count}"));
        assert_eq!(answer(draft).await.0 == 200, count <= 8, "version {count}");
    }
    // As if other workers had these in hand.
    let waiting = sqlx::query(
        "insert into knowledge_uploads (request, received_at, attempted_at)
         select '{}', now(), now() + interval '1 day' from generate_series(1, 100)",
    );
    waiting
        .execute(&capped.shop.database().await)
        .await
        .unwrap();
    let upload = capped.as_staff(Method::POST, "/kb/documents?name=a.txt");
    let (_, refusal) = answer(upload.body("Returns are free.")).await;
    assert!(
        refusal["message"].to_string().contains("100 uploads"),
        "{refusal}"
    );
}
