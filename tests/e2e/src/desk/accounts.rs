//! Staff's accounts, and who may use which route.

use std::fs;

use reqwest::Method;
use serde_json::{Value, json};

use super::{Member, PASSWORD, answer};
use crate::harness::{Shop, Shopper, http};

#[tokio::test]
async fn only_staff_get_in_and_only_as_far_as_their_role() {
    let shop = Shop::migrated(&[]);
    let (_orchestrator, url) = shop.orchestrator().await;
    let key = Member::with_key(&shop, &url);
    assert_eq!(key.get("accounts").await.1["accounts"], json!([]));
    let added = shop.run(&["staff", "add", "王芳", "--role", "admin"]);
    let password = added.split_whitespace().last().unwrap();
    let admin = key.sign_in("王芳", password).await.unwrap();
    let mei = admin.hire("mei", "agent").await;
    assert_eq!(shop.run(&["staff", "list"]).lines().count(), 2);
    no_staff_route_opens_to_others(&shop, &url, &admin).await;

    for (name, role, password, status) in [
        ("mei", "agent", PASSWORD, 409),
        ("(system)", "agent", PASSWORD, 400),
        ("tom", "boss", PASSWORD, 400),
        ("tom", "agent", "short", 400),
    ] {
        let account = json!({"name": name, "role": role, "password": password});
        assert_eq!(admin.post("accounts", account).await.0, status);
    }
    assert_eq!(
        admin
            .post("accounts/王芳", json!({"role": "agent"}))
            .await
            .0,
        409
    );
    assert_eq!(
        mei.post("accounts/mei", json!({"role": "admin"})).await.0,
        403
    );
    assert_eq!(mei.get("audit").await.0, 403);

    // Each of these ends a session.
    admin.ok("accounts/mei", json!({"role": "approver"})).await;
    assert_eq!(mei.get("me").await.0, 401);
    let mei = key.sign_in("mei", PASSWORD).await.unwrap();
    assert_eq!(mei.ok("sign-out", json!({})).await["role"], "approver");
    assert_eq!(mei.get("me").await.0, 401);
    let mei = key.sign_in("mei", PASSWORD).await.unwrap();
    let change = |old| json!({"oldPassword": old, "newPassword": "another long password"});
    assert_eq!(mei.post("me/password", change("a guess")).await.0, 403);
    let renewed = Member {
        token: mei.ok("me/password", change(PASSWORD)).await["token"]
            .as_str()
            .unwrap()
            .into(),
        ..mei.clone()
    };
    assert_eq!(
        (mei.get("me").await.0, renewed.get("me").await.0),
        (401, 200)
    );
    sqlx::query("update staff_session set expires_at = now() where name = 'mei'")
        .execute(&shop.database().await)
        .await
        .unwrap();
    assert_eq!(renewed.get("me").await.0, 401);

    let from_device = async |device_key: &Value| {
        let given =
            json!({"name": "mei", "password": "another long password", "deviceKey": device_key});
        key.post("sign-in", given).await
    };
    let device_key = from_device(&json!("")).await.1["deviceKey"].take();
    assert_eq!(key.sign_in("nobody", PASSWORD).await.err(), Some(401));
    for _ in 0..10 {
        assert_eq!(key.sign_in("mei", PASSWORD).await.err(), Some(401));
    }
    assert_eq!(
        key.sign_in("mei", "another long password").await.err(),
        Some(429)
    );
    assert_eq!(from_device(&json!("a guess")).await.0, 429);
    assert_eq!(from_device(&device_key).await.0, 200);
    let reset = shop.run(&["staff", "password", "mei"]);
    let mei = key
        .sign_in("mei", reset.split_whitespace().last().unwrap())
        .await
        .unwrap();
    assert_eq!(
        answer(admin.request(Method::DELETE, "accounts/mei"))
            .await
            .0,
        200
    );
    assert_eq!(mei.get("me").await.0, 401);

    let trail = admin.get("audit?subject=mei").await.1["actions"].take();
    let trail = trail.as_array().unwrap().iter().rev();
    let changes = trail.filter(|done| done["action"] != "sign_in");
    assert_eq!(
        json!(Vec::from_iter(
            changes.map(|done| [&done["staff"], &done["action"]])
        )),
        json!([
            ["王芳", "account.add"],
            ["王芳", "account.role"],
            ["mei", "sign_out"],
            ["mei", "account.password"],
            ["(command line)", "account.password"],
            ["王芳", "account.remove"],
        ])
    );
}

/// Tries every staff call that the contract names, over HTTP and gRPC.
async fn no_staff_route_opens_to_others(shop: &Shop, url: &str, admin: &Member) {
    let others = [
        Shopper::demo(url).await.token,
        shop.data.secret("gateway-key").unwrap(),
    ];
    let (calls, http) = (staff_calls(), http());
    assert!(calls.len() >= 26, "{calls:?}");
    for (method, path, rpc) in calls {
        let request = || http.request(method.clone(), format!("{url}{path}"));
        // All that another site's form can send.
        let form = request().header("cookie", format!("token={}", admin.token));
        assert_eq!(form.send().await.unwrap().status(), 401, "{path}");
        for token in &others {
            let refused = request().bearer_auth(token).send().await.unwrap();
            assert_eq!(refused.status(), 403, "{path}");
            let empty_message = [0_u8; 5].to_vec();
            let grpc = http
                .post(format!("{url}/floorwalker.v1.{rpc}"))
                .bearer_auth(token);
            let grpc = grpc
                .header("content-type", "application/grpc")
                .body(empty_message);
            let code = grpc
                .send()
                .await
                .unwrap()
                .headers()
                .get("grpc-status")
                .cloned();
            assert_eq!(
                code,
                Some((tonic::Code::PermissionDenied as i32).into()),
                "{rpc}"
            );
        }
    }
}

/// Each call's HTTP method, its path with made-up parameters, and its gRPC name.
fn staff_calls() -> Vec<(Method, String, String)> {
    let mut calls = Vec::new();
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../proto/floorwalker/v1");
    for file in fs::read_dir(folder).unwrap() {
        let source = fs::read_to_string(file.unwrap().path()).unwrap();
        let (mut service, mut route) = ("", None);
        for line in source.lines() {
            let words = line
                .split([' ', ',', '(', '?'])
                .filter(|word| !word.is_empty());
            match words.collect::<Vec<_>>()[..] {
                ["service", name, ..] => service = name,
                ["//", method @ ("GET" | "POST" | "PUT" | "DELETE"), path, ..] => {
                    route = Some((method, path.replace(['{', '}'], "")));
                }
                ["rpc", name, ..] if name != "SignIn" => {
                    if let Some((method, path)) = route
                        .take()
                        .filter(|(_, path)| path.starts_with("/v1/staff/"))
                    {
                        calls.push((method.parse().unwrap(), path, format!("{service}/{name}")));
                    }
                }
                _ => {}
            }
        }
    }
    calls
}
