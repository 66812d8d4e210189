//! The files that a merchant loads.

use std::{fs, process::Command};

use reqwest::Method;

use super::{Capped, answer};
use crate::harness::{NO_ENCODER, Shop, eventually};

/// What `floorwalker` says against the file, with 3 GiB of memory and two minutes of CPU. `None` if it takes it.
fn refusal(shop: &Shop, arguments: &str, file: &str) -> Option<String> {
    let is_a_guide = arguments.starts_with("import guide");
    let floorwalker = shop.command(if is_a_guide { "planner" } else { "floorwalker" });
    let variables = floorwalker
        .get_envs()
        .filter_map(|(name, value)| Some((name, value?)));
    let script = format!(r#"ulimit -d 3145728; ulimit -t 120; exec "$0" {arguments} {file}"#);
    let mut capped = Command::new("sh");
    capped.args(["-c", &script]).arg(floorwalker.get_program());
    let output = capped
        .envs(variables)
        .current_dir(shop.data.path())
        .output()
        .unwrap();
    assert!(matches!(output.status.code(), Some(0 | 1)), "{output:?}");
    (!output.status.success()).then(|| String::from_utf8_lossy(&output.stderr).into_owned())
}

#[test]
fn each_limit_of_a_file_holds() {
    let shop = Shop::migrated(NO_ENCODER);
    let try_rows = |arguments, file, (header, row): (&str, &str), count: usize| {
        // A header may bring the first rows with it.
        let rows = (header.lines().count()..=count)
            .map(|number| row.replace('#', &number.to_string()) + "\n");
        let text = format!("{header}\n{}", String::from_iter(rows));
        fs::write(shop.data.path().join(file), text).unwrap();
        refusal(&shop, arguments, file)
    };
    let coupons = (
        "[rules]",
        "[[coupons]]\ncode = 'CODE#'\ntitle.en = 'a'\noffer = { kind = 'fixed', off = 1 }",
    );
    let lines = (
        "Order,Customer ID,Date,Product,Price",
        "A1,c1,2025-01-20,Mug #,5",
    );
    let places = (
        "kind,name,city,lat,lng,currency\nhotel,Inn,Rome,41.9,12.5,EUR",
        "sight,Sight #,Rome,41.9,12.5,EUR",
    );
    for (arguments, file, rows, limit) in [
        ("sales", "a.toml", coupons, 200),
        ("import orders --dry-run", "a.csv", lines, 1000),
        ("import guide --dry-run", "a.csv", places, 20_000),
    ] {
        assert_eq!(try_rows(arguments, file, rows, limit), None);
        let refusal = try_rows(arguments, file, rows, limit + 1).unwrap();
        assert!(refusal.contains(&format!(" {limit} ")), "{refusal}");
    }
    // Training at these limits takes too long for a test.
    for (row, limit) in [("text #,label#", 500), ("text #,label", 80_000)] {
        let arguments = "eval intents --test a.csv --train";
        let refusal = try_rows(arguments, "a.csv", ("text,label", row), limit + 1).unwrap();
        assert!(refusal.contains(&format!(" {limit}\n")), "{refusal}");
    }
    for (arguments, megabytes) in [("import products", 512), ("kb add", 32)] {
        let file = fs::File::create(shop.data.path().join("a.csv")).unwrap();
        file.set_len((megabytes << 20) + 1).unwrap();
        let refusal = refusal(&shop, arguments, "a.csv").unwrap();
        assert!(refusal.contains(&format!("{megabytes} MB")), "{refusal}");
    }
}

#[tokio::test]
#[ignore = "reads files of the largest size; `make fuzz` runs it"]
async fn fuzz_the_largest_files() {
    let capped = Capped::start(&[]).await;
    let upload = |name: &str, bytes: Vec<u8>| {
        let path = format!("/kb/documents?name={name}");
        answer(capped.as_staff(Method::POST, &path).body(bytes))
    };
    assert_eq!(upload("large.txt", vec![b'a'; (32 << 20) + 1]).await.0, 413);
    for (name, text) in [
        ("passages.md", "# A\n\nb\n\n".repeat(50_001)),
        ("nested.html", "<div><ul>".repeat((32 << 20) / 9)),
    ] {
        let (_, accepted) = upload(name, text.into()).await;
        let path = format!(
            "/kb/uploads/{}",
            accepted["upload"].to_string().trim_matches('"')
        );
        eventually("it is refused", async || {
            let (_, upload) = answer(capped.as_staff(Method::GET, &path)).await;
            upload["cause"]
                .as_str()
                .filter(|it| !it.is_empty())
                .map(drop)
        })
        .await;
    }
    capped.finish().await;
}
