//! A model's output, from the bytes of its stream to the checked sentence.

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use clap::Parser;
use llm::{Allowance, Deadlines, Facts, Llm, Prompt, Spent, Tier};
use serde_json::{Value, json};

const SENTENCES: [&str; 3] = [
    "It costs ¥399.50, lasts 30 hours and comes on 2027-01-05. See https://shop.example/a.",
    "这款三百九十九元，打八五折，1月5日送达，七天无理由退货，电话400-800-1234。",
    "Twenty-five percent off, a free gift, and a full refund of 1,299 yuan within two weeks.",
];

#[derive(Parser)]
struct Flags {
    #[command(flatten)]
    settings: llm::Settings,
}

fn stream(text: &str) -> String {
    let events = [
        json!({"choices": [{"delta": {"content": text}}]}),
        json!({"choices": [{"delta": {}, "finish_reason": "stop"}]}),
        json!({"choices": [], "usage": {"prompt_tokens": 100, "completion_tokens": 20}}),
    ];
    events.map(|event| format!("data: {event}\n\n")).concat() + "data: [DONE]\n\n"
}

#[test]
fn fuzz_grounding() {
    fuzz::texts(&SENTENCES, |text| {
        let mut facts = Facts::new(&tools::PROMISES);
        facts.quote(&["Buds 2"], text);
        assert!(facts.check("It costs ¥399.50.").is_err());
        assert!(
            facts
                .check(&format!("{text} and it costs ¥77.13."))
                .is_err()
        );
        facts.state(&[], text);
        let _ = facts.check(text);
    });
}

#[test]
fn fuzz_streams() {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .unwrap();
    let body = Arc::new(Mutex::new(Vec::new()));
    let served = body.clone();
    let routes = axum::Router::new().fallback(async move || served.lock().unwrap().clone());
    let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0"));
    let listener = listener.unwrap();
    let url = format!("--llm-url=http://{}", listener.local_addr().unwrap());
    runtime.spawn(axum::serve(listener, routes).into_future());
    let flags = Flags::parse_from(["", "--llm-provider=openai", "--llm-small=tiny=2/10", &url]);

    let mut facts = Facts::new(&tools::PROMISES);
    facts.state(&[], "¥399.50");
    let prompt = Prompt::new(Tier::Small, "Help.", json!({}));
    let (part, total) = (Duration::from_secs(60), Duration::from_secs(60));
    let llm = Llm::new(&flags.settings, None, Deadlines { part, total });
    let llm = llm.unwrap().unwrap();
    let shown = |stream: &[u8]| {
        *body.lock().unwrap() = stream.into();
        let allowance = Allowance::new(Spent::default());
        runtime.block_on(async {
            let mut shown = Vec::new();
            if let Ok(mut sentences) = llm.write(&prompt, &facts, &allowance).await {
                while let Ok(Some(sentence)) = sentences.next().await {
                    shown.push(sentence);
                }
            }
            let _ = llm.ask::<Value>(&prompt, &allowance).await;
            shown.concat()
        })
    };
    let examples = [
        "It costs ¥399.50. 很好用。Now it is ¥77.13.",
        r#"{"intent": "cart.add"}"#,
    ]
    .map(stream);
    fuzz::bytes(&examples.each_ref().map(String::as_bytes), |stream| {
        assert!(!shown(stream).contains("¥77.13"));
        // A sound stream follows each, so that failures never add up to a pause.
        assert_eq!(shown(examples[0].as_bytes()), "It costs ¥399.50. 很好用。");
    });
}
