//! Follows docs/extending.md, with the page's own files.

use std::{collections::BTreeMap, fs};

use super::{OwnAgent, gifts};
use crate::harness::{NO_ENCODER, Shop};

const PAGE: &str = include_str!("../../../../docs/extending.md");

#[tokio::test]
async fn the_page_adds_an_agent_and_a_flow() {
    assert!(PAGE.contains(include_str!("gifts.rs")));
    let handler = include_str!("../../../../flows/trade/cart.view/handler.rs");
    assert!(PAGE.contains(handler));
    offers_cards(&files_of_the_page()).await;
}

#[tokio::test]
async fn a_flow_may_be_a_bare_file_with_its_words_elsewhere() {
    let page = files_of_the_page();
    let flow = page["own/flows/gift.card/flow.toml"].lines();
    let flow = flow.filter(|line| !line.starts_with("title") && !line.starts_with("description"));
    let flow = Vec::from_iter(flow).join("\n");
    let settings = format!(
        "{}texts_dir = \"own/texts\"\nintent_examples = \"own/examples.csv\"",
        page["floorwalker.toml"]
    );
    // With the title go overrides, in one language, of texts that lie in the folders of the shop's flows.
    let english = "flow.'gift.card' = 'Write a card'\nflow.'order.view' = 'My orders'\n\
                   button.confirm.'order.cancel' = 'Call it off'";
    let shop = offers_cards(&BTreeMap::from([
        ("own/flows/gift.card.toml", &*flow),
        ("own/texts/en/orchestrator.toml", english),
        (
            "own/texts/zh/orchestrator.toml",
            "flow.'gift.card' = '写贺卡'",
        ),
        ("own/texts/en/trade.toml", "order.list = 'Here they are.'"),
        ("own/examples.csv", page["own/flows/gift.card/examples.csv"]),
        ("floorwalker.toml", &settings),
    ]))
    .await;
    let shopper = shop.customer().await;
    assert_eq!(shopper.say("show my orders").await.text, "Here they are.");
    shopper.say("cancel my order").await;
    let proposed = shopper.say("ok but only if it's free").await;
    let labels = Vec::from_iter(proposed.choices.iter().map(|choice| &*choice.label));
    assert_eq!(labels, ["Call it off", "Keep the order"]);
}

/// A block that is a file has its path after its language.
fn files_of_the_page() -> BTreeMap<&'static str, &'static str> {
    let blocks = PAGE.split("```").skip(1).step_by(2);
    let file = |block: &'static str| {
        let (opening, content) = block.split_once('\n')?;
        Some((opening.split_once(' ')?.1, content))
    };
    blocks.filter_map(file).collect()
}

async fn offers_cards(files: &BTreeMap<&str, &str>) -> Shop {
    let folder = tempfile::tempdir().unwrap();
    for (path, content) in files {
        let path = folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }
    let file = folder.path().join("floorwalker.toml");
    let own = format!("\"{}/own/", folder.path().display());
    fs::write(
        &file,
        fs::read_to_string(&file).unwrap().replace("\"own/", &own),
    )
    .unwrap();

    let shop = Shop::up(&[NO_ENCODER[0], ("config", file.to_str().unwrap())]).await;
    assert!(shop.run(&["flows"]).contains("## gift.card"));
    let agent = OwnAgent::start(&shop, "gifts", "", gifts::run).await;
    let shopper = shop.customer().await;
    let asked = shopper
        .say("can I write a greeting card for the gift")
        .await;
    assert_eq!(asked.text, "Which occasion?\n1. Birthday\n2. Wedding");
    assert_eq!(shopper.say("2").await.text, "Ask for card B2 at checkout.");
    agent.stop().await;
    shop
}
