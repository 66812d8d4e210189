//! Backup and restore, the schema's version, and `floorwalker doctor`.

mod released;

use std::process::Command;

use crate::{
    harness::{AGENTS, NO_ENCODER, Process, Shop, free_address},
    refunds::agree_to,
};

/// Whether it succeeded, and all that it printed.
fn outcome(command: &mut Command) -> (bool, String) {
    let output = command.output().unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat());
    (output.status.success(), printed.unwrap())
}

#[tokio::test]
async fn a_running_shops_backup_restores_elsewhere_and_no_number_is_used_twice() {
    let secret = ("token_secret", "a-secret-that-both-shops-share");
    let shop = Shop::up(&[NO_ENCODER[0], secret]).await;
    let shopper = shop.customer().await;
    let kept = agree_to(&shop, &shopper, "cancel my order", "unshipped").await;
    shop.run(&["backup", "shop.dump"]);
    let lost = agree_to(&shop, &shopper, "I want to return the t-shirt", "delivered").await;

    let floorwalker = |arguments: &[&str]| outcome(shop.command("floorwalker").args(arguments));
    assert!(floorwalker(&["backup", "shop.dump"]).1.contains("exists"));
    assert!(
        floorwalker(&["restore", "shop.dump"])
            .1
            .contains("not empty")
    );
    assert!(!floorwalker(&["restore", "up.lock", "--data-dir", "new"]).0);
    shop.run(&["restore", "shop.dump", "--data-dir", "new"]);

    let (address, mut up) = (free_address(), shop.command("floorwalker"));
    up.args(["up", "--data-dir", "new", "--listen", &address]);
    let _up = Process::start(&mut up, &address).await;
    let shopper = shopper.at(&format!("http://{address}"));
    let order = shopper.order("unshipped").await;
    assert_eq!(order["status"], "cancelled");
    assert_eq!(order["refunds"][0]["id"], kept);
    shopper
        .confirm(&shopper.say("I want to return the t-shirt").await)
        .await;
    let returns = shopper.order("delivered").await["returns"].clone();
    assert!(returns[0]["id"].is_string() && returns[1].is_null());
    assert_ne!(returns[0]["id"], lost);
}

#[tokio::test]
async fn the_doctor_names_each_fault_and_every_service_refuses_another_schema() {
    let address = free_address();
    let shop = Shop::migrated(&[NO_ENCODER[0], ("listen", &address)]);
    let doctor = |variables: &[(&str, &str)]| {
        let mut command = shop.command("floorwalker");
        outcome(command.arg("doctor").envs(variables.iter().copied()))
    };
    let (healthy, findings) = doctor(&[]);
    assert!(healthy && findings.contains("schema version"), "{findings}");
    let (healthy, findings) = doctor(&[("FLOORWALKER_DATA_DIR", "absent")]);
    assert!(
        healthy && !shop.data.path().join("absent").exists(),
        "{findings}"
    );

    let database = shop.database().await;
    let newer = sqlx::query("update schema_version set version = version + 1");
    newer.execute(&database).await.unwrap();
    let (healthy, findings) = doctor(&[
        (
            "FLOORWALKER_REDIS_URL",
            &format!("redis://:hunter2@{address}"),
        ),
        ("FLOORWALKER_NATS_REPLICAS", "3"),
        ("FLOORWALKER_POLICY", "absent.toml"),
    ]);
    assert!(!healthy && !findings.contains("hunter2"));
    for cause in [
        "cannot connect to Redis",
        "needs a cluster",
        "absent.toml",
        "newer Floorwalker",
    ] {
        assert!(findings.contains(cause), "{findings}");
    }

    let agents = AGENTS.map(|agent| format!("{agent}-agent"));
    for binary in agents
        .iter()
        .map(String::as_str)
        .chain(["orchestrator", "worker"])
    {
        let (started, printed) = outcome(&mut shop.command(binary));
        assert!(
            !started && printed.contains("newer Floorwalker"),
            "{printed}"
        );
    }
    let unmigrated = sqlx::query("drop table schema_version");
    unmigrated.execute(&database).await.unwrap();
    let (_, printed) = outcome(&mut shop.command("worker"));
    assert!(printed.contains("run `floorwalker migrate`"), "{printed}");
}
