//! From a file to an answer: encoding, PDFs and catalogues.

use std::path::Path;

use super::*;

#[tokio::test]
async fn a_worker_killed_mid_import_loses_and_repeats_nothing() {
    let shop = Shop::migrated(&[]);
    let rules = |last: &str| {
        let rule = |n| {
            format!(
                "Parcels for district number {n} leave the depot on the first van of the day.\n\n"
            )
        };
        file(
            &shop,
            "districts.txt",
            (0..600).map(rule).collect::<String>() + last,
        )
    };
    shop.run(&[
        "kb",
        "add",
        &rules("Parcels for the islands leave by the ferry on Mondays only."),
    ]);
    let (database, _consult) = (shop.database().await, shop.service("consult").await);
    // A row's transaction id shows whether it was written again.
    let stored = async || -> Vec<(Vec<u8>, String)> {
        sqlx::query_as("select hash, xmin::text from vector")
            .fetch_all(&database)
            .await
            .unwrap()
    };

    let worker = shop.service("worker").await;
    eventually("encoding has begun", async || {
        (!stored().await.is_empty()).then_some(())
    })
    .await;
    worker.kill();
    let before = stored().await;
    let _workers = tokio::join!(shop.service("worker"), shop.service("worker"));
    shop.run(&["kb", "progress"]);
    let after = stored().await;
    assert!(before.len() < after.len() && after.len() > 600);
    assert!(before.iter().all(|row| after.contains(row)));

    shop.run(&[
        "kb",
        "add",
        "--wait",
        &rules("Parcels for the islands leave by the ferry on Fridays only."),
    ]);
    assert_eq!(stored().await.len(), after.len() + 1);
}

#[tokio::test]
#[ignore = "set CONSUMER_LAW_PDF to a PDF of China's consumer protection law, with a .md copy beside it"]
async fn a_pdf_answers_as_its_markdown_copy_does() {
    let pdf = std::env::var("CONSUMER_LAW_PDF").unwrap();
    let markdown = Path::new(&pdf).with_extension("md").display().to_string();
    let questions = [
        ("网购的商品几天内可以无理由退货", "第二十五条"),
        ("商家欺诈要赔几倍", "第五十五条"),
        ("经营者可以搜查消费者的身体吗", "第二十七条"),
        ("交了预付款商家不提供服务怎么办", "第五十三条"),
        ("在展销会买的东西出问题找谁赔", "第四十三条"),
        ("商家能随便给我发商业性信息吗", "第二十九条"),
        ("农民买种子等生产资料适用吗", "第六十二条"),
    ];
    let mut answers = Vec::new();
    for source in [&pdf, &markdown] {
        let shop = Shop::migrated(&[("demo", "false")]);
        let _worker = shop.service("worker").await;
        shop.run(&["kb", "add", source]);
        let first = shop.service("consult").await;
        shop.run(&["kb", "progress"]);
        // A new replica starts from the stored vectors.
        drop(first);
        let (_consult, nats) = (shop.service("consult").await, shop.operator().await);
        let mut quoted = Vec::new();
        for (question, article) in questions {
            let cited = eventually(article, async || {
                let cited = consult(&nats, "policy.ask", "zh", question).await["citations"]
                    .get(0)?
                    .clone();
                cited["heading"]
                    .as_str()?
                    .ends_with(article)
                    .then_some(cited)
            });
            let cited = cited.await;
            assert_eq!(cited["page"].is_number(), source == &pdf);
            quoted.push(
                cited["text"]
                    .as_str()
                    .unwrap()
                    .replace(|c: char| !c.is_alphanumeric(), ""),
            );
        }
        answers.push(quoted);
    }
    assert_eq!(answers[0], answers[1]);
}

#[tokio::test]
async fn an_imported_english_catalogue_answers_in_both_languages() {
    let shop = Shop::migrated(&[("demo", "false"), ("encoder", "off")]);
    let catalogue = "Handle,Title,Body (HTML),Option1 Name,Option1 Value,Variant Price,Variant Inventory Qty\n\
        reed-throw,Reed Wool Throw,<p>Woven in Wales. Hand wash cold.</p>,Color,Grey,45.00,3\n\
        reed-throw,,,,Red,49.00,0\n";
    shop.run(&[
        "import",
        "products",
        &file(&shop, "products.csv", catalogue),
    ]);
    let (_consult, nats) = (shop.service("consult").await, shop.operator().await);
    for (language, question, answer) in [
        ("en", "is the [wool throw] in stock in red", "sold out"),
        ("en", "how much is the [grey reed throw]", "45"),
        ("zh", "[Reed Wool Throw] 怎么清洗", "Hand wash cold."),
        ("en", "is the [throw] fireproof", "I don't know"),
    ] {
        let reply = consult(&nats, "product.ask", language, question).await;
        assert!(
            reply["text"].as_str().unwrap().contains(answer),
            "{question}: {reply}"
        );
    }
}
