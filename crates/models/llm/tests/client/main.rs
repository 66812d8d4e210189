mod mock;

use std::{sync::LazyLock, time::Duration};

use clap::Parser;
use llm::{
    Allowance, Deadlines, Error, Facts, Image, Llm, Promises, Prompt, Settings, Spent, Tier, Usage,
};
use mock::{Act, Mock};
use serde_json::json;

#[derive(Parser)]
struct Arguments {
    #[command(flatten)]
    settings: Settings,
}

#[derive(Debug, PartialEq, serde::Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
struct Answer {
    verdict: Verdict,
}

#[derive(Debug, PartialEq, serde::Deserialize, schemars::JsonSchema)]
enum Verdict {
    Yes,
}

const YES: Act = Act::Say(r#"{"verdict": "Yes"}"#);

fn configure(flags: &str) -> Result<Option<Llm>, Error> {
    configure_with(flags, Duration::from_secs(2))
}

fn configure_with(flags: &str, part: Duration) -> Result<Option<Llm>, Error> {
    let arguments = Arguments::parse_from(format!("test {flags}").split_whitespace());
    let deadlines = Deadlines {
        part,
        total: part * 5,
    };
    Llm::new(&arguments.settings, None, deadlines)
}

async fn start(provider: &str, script: &[Act]) -> (Llm, Mock) {
    let mock = Mock::start(script).await;
    let flags = format!(
        "--llm-provider {provider} --llm-url {} --llm-small tiny=2/10",
        mock.url
    );
    (configure(&flags).unwrap().unwrap(), mock)
}

fn prompt() -> Prompt {
    Prompt::new(
        Tier::Small,
        "Help.",
        json!({"message": ["ring me on 13812345678"]}),
    )
}

async fn ask(llm: &Llm, prompt: &Prompt) -> Result<Answer, Error> {
    llm.ask(prompt, &Allowance::new(Spent::default())).await
}

fn no_facts() -> Facts {
    static PROMISES: LazyLock<Promises> = LazyLock::new(|| Promises::new(&[], &[]));
    Facts::new(&PROMISES)
}

/// What a shopper would see, how it ended, and what it cost.
async fn write(act: Act) -> (String, Option<Error>, Vec<Usage>) {
    let (llm, _) = start("openai", &[act]).await;
    let (mut facts, allowance) = (no_facts(), Allowance::new(Spent::default()));
    facts.state(&[], "¥399.50");
    let mut sentences = llm.write(&prompt(), &facts, &allowance).await.unwrap();
    let mut seen = String::new();
    let error = loop {
        match sentences.next().await {
            Ok(Some(sentence)) => seen += &sentence,
            end => break end.err(),
        }
    };
    drop(sentences);
    (seen, error, allowance.usage())
}

#[tokio::test]
async fn a_good_answer_streams_whole_and_is_costed() {
    let text = "It is ¥399.50. 很适合跑步。Enjoy!";
    let usage = Usage {
        tier: Tier::Small,
        prompt_tokens: 100,
        completion_tokens: 20,
        cost_micros: 400,
    };
    assert_eq!(
        write(Act::Say(text)).await,
        (text.into(), None, vec![usage])
    );
}

#[tokio::test]
async fn a_bad_answer_stops_after_its_last_good_sentence_and_still_counts() {
    let cases = [
        (
            Act::Say("Good pick. It is ¥199. Enjoy!"),
            Error::Unsupported("¥199".into()),
        ),
        (Act::Drip("Good pick. It is"), Error::Timeout),
        (Act::Stall("Good pick. It is"), Error::Timeout),
        (Act::RunOut("Good pick. It is ¥399"), Error::Truncated),
        (Act::HangUp("Good pick. It is ¥399"), Error::Truncated),
    ];
    let checks = cases.map(async |(act, expected)| {
        let (seen, error, usage) = write(act).await;
        assert_eq!((seen.as_str(), error), ("Good pick. ", Some(expected)));
        assert!(usage[0].prompt_tokens > 0 && usage[0].completion_tokens > 0);
    });
    futures::future::join_all(checks).await;
}

#[tokio::test]
async fn requests_are_masked_and_fit_the_provider() {
    let (llm, mock) = start("openai", &[YES]).await;
    assert_eq!(
        ask(&llm, &prompt()).await,
        Ok(Answer {
            verdict: Verdict::Yes
        })
    );
    let request = &mock.requests()[0];
    assert!(!request.to_string().contains("13812345678"));
    assert_eq!(
        request["response_format"]["json_schema"]["schema"]["required"],
        json!(["verdict"])
    );
    assert!(request["seed"].is_u64() && request["max_completion_tokens"].is_u64());

    let (llm, mock) = start(
        r#"deepseek --llm-fields {"seed":null} --llm-vision eye"#,
        &[YES],
    )
    .await;
    let images = vec![Image {
        media_type: "image/png",
        bytes: b"png".into(),
    }];
    ask(
        &llm,
        &Prompt {
            tier: Tier::Vision,
            images,
            ..prompt()
        },
    )
    .await
    .unwrap();
    let request = &mock.requests()[0];
    assert_eq!(
        (&request["model"], request.get("seed")),
        (&json!("eye"), None)
    );
    assert_eq!(request["thinking"]["type"], "disabled");
    assert_eq!(request["response_format"]["type"], "json_object");
    assert!(
        request["messages"][0]["content"]
            .as_str()
            .unwrap()
            .contains("verdict")
    );
    assert_eq!(
        request["messages"][1]["content"][1]["image_url"]["url"],
        "data:image/png;base64,cG5n"
    );
}

#[tokio::test]
async fn only_valid_answers_to_shareable_prompts_are_cached() {
    let (llm, mock) = start("ollama", &[Act::Say(r#"{"verdict": "Refund"}"#), YES]).await;
    assert!(matches!(
        ask(&llm, &prompt().shareable()).await,
        Err(Error::Malformed(_))
    ));
    for (prompt, requests) in [
        (prompt().shareable(), 2),
        (prompt().shareable(), 2),
        (prompt(), 3),
    ] {
        ask(&llm, &prompt).await.unwrap();
        assert_eq!(mock.requests().len(), requests);
    }
}

#[tokio::test]
async fn passing_refusals_are_retried_and_lasting_ones_pause_calls() {
    let (llm, _) = start("qwen", &[Act::Refuse(429, "0"), Act::Refuse(503, ""), YES]).await;
    ask(&llm, &prompt()).await.unwrap();

    for (refusal, attempts) in [(Act::Refuse(429, "60"), 1), (Act::Refuse(402, ""), 3)] {
        let (llm, mock) = start("qwen", &[refusal]).await;
        for _ in 0..attempts {
            assert!(matches!(
                ask(&llm, &prompt()).await,
                Err(Error::Refused { .. })
            ));
        }
        assert_eq!(ask(&llm, &prompt()).await, Err(Error::Paused));
        assert_eq!(mock.requests().len(), attempts);
    }
}

#[tokio::test]
async fn nothing_is_sent_beyond_a_budget() {
    let (llm, mock) = start(
        "vllm --llm-session-tokens 400 --llm-day-tokens 9000",
        &[YES],
    )
    .await;
    let allowance = Allowance::new(Spent::default());
    llm.ask::<Answer>(&prompt(), &allowance).await.unwrap();
    assert_eq!(
        llm.ask::<Answer>(&prompt(), &allowance).await,
        Err(Error::OverBudget("session"))
    );
    let allowance = Allowance::new(Spent {
        session: 0,
        day: 8900,
    });
    assert_eq!(
        llm.ask::<Answer>(&prompt(), &allowance).await,
        Err(Error::OverBudget("day"))
    );
    assert_eq!(mock.requests().len(), 1);
}

#[test]
fn half_a_configuration_names_the_other_half() {
    assert!(configure("").unwrap().is_none());
    for (flags, missing) in [
        ("--llm-small tiny", "llm_provider"),
        ("--llm-provider vllm", "llm_small"),
        ("--llm-provider vllm --llm-small tiny", "llm_url"),
    ] {
        assert!(
            configure(flags)
                .err()
                .unwrap()
                .to_string()
                .ends_with(missing)
        );
    }
}

#[tokio::test]
#[ignore = "needs a llama.cpp server at LLAMA_CPP_URL"]
async fn a_real_llama_cpp_keeps_to_the_schema_streams_and_reports_usage() {
    let url = std::env::var("LLAMA_CPP_URL").unwrap();
    let flags = format!("--llm-provider llamacpp --llm-url {url} --llm-small any");
    let llm = configure_with(&flags, Duration::from_secs(60));
    let (llm, allowance) = (llm.unwrap().unwrap(), Allowance::new(Spent::default()));
    assert_eq!(
        llm.ask(&prompt(), &allowance).await,
        Ok(Answer {
            verdict: Verdict::Yes
        })
    );
    // The chat template's tokens are in the server's count and not in our estimate.
    assert!(allowance.usage()[0].prompt_tokens > 15);

    let (facts, allowance) = (no_facts(), Allowance::new(Spent::default()));
    let greeting = Prompt::new(Tier::Small, "Greet the user briefly.", json!("Hello"));
    let mut sentences = llm.write(&greeting, &facts, &allowance).await.unwrap();
    assert!(sentences.next().await.unwrap().is_some());
}
