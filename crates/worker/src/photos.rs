//! A vision model's advice to staff on after-sales photos. It decides nothing.

use std::time::Duration;

use jiff::Timestamp;
use llm::{Allowance, Deadlines, Image, Llm, Prompt, Spent, Tier};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use service::{Secret, Settings};
use store::PgShop;

const INSTRUCTIONS: &str = include_str!("../prompts/photo.md");
/// Nobody is waiting.
const PATIENCE: Duration = Duration::from_secs(60);

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Answer {
    advice: Advice,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Advice {
    ShowsFault,
    ShowsNoFault,
    OtherItem,
    Unclear,
}

pub fn vision_model(settings: &Settings) -> Result<Option<Llm>, llm::Error> {
    let deadlines = Deadlines {
        part: PATIENCE,
        total: PATIENCE,
    };
    let llm = Llm::new(
        &settings.llm,
        settings.llm_key.as_ref().map(Secret::expose),
        deadlines,
    )?;
    Ok(llm.filter(|llm| llm.has(Tier::Vision)))
}

pub async fn advise(shop: &PgShop, llm: &Llm) -> anyhow::Result<()> {
    let now = Timestamp::now();
    let Some(photo) = shop.claim_unadvised_photo(now).await? else {
        return Ok(());
    };
    let items: Vec<_> = photo
        .terms
        .lines
        .iter()
        .map(|line| &line.item.title)
        .collect();
    let input = json!({"items": items, "note": photo.terms.request.note});
    let images = vec![Image {
        media_type: "image/jpeg",
        bytes: photo.jpeg,
    }];
    let prompt = Prompt {
        images,
        ..Prompt::new(Tier::Vision, INSTRUCTIONS, input)
    };

    let allowance = Allowance::new(Spent {
        session: 0,
        day: shop.photo_tokens_in_last_day(now).await?,
    });
    let answer = llm.ask::<Answer>(&prompt, &allowance).await;
    let tokens = allowance
        .usage()
        .iter()
        .map(|used| used.prompt_tokens + used.completion_tokens)
        .sum();
    let advice = answer.as_ref().ok().map(|answer| json!(answer.advice));
    shop.store_photo_advice(
        &photo.id,
        advice.as_ref().and_then(|it| it.as_str()),
        tokens,
    )
    .await?;
    answer?;
    Ok(())
}
