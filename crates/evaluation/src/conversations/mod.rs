//! `floorwalker eval conversations`: plays files of conversations against a running shop.

mod script;

use std::{collections::BTreeMap, fmt::Write, fs, path::PathBuf};

use admin::client::{Account, Client, Target, new_id};
use anyhow::{Context, ensure};
use protocol::v1::{Reply, SendRequest};
use serde_json::{Value, json};
use service::Settings;

use self::script::{Conversation, OrderState, Script};

#[derive(clap::Args)]
pub struct Arguments {
    /// TOML files of conversations
    #[arg(required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    target: Target,
    /// For a test shop that is no demo: a POST here makes a customer, and answers {customerId, orders}
    #[arg(long, value_name = "URL")]
    customers: Option<String>,
    /// Print every conversation, not only those that fail
    #[arg(long, short)]
    verbose: bool,
    /// Print the counts as JSON, and succeed whatever they are
    #[arg(long)]
    json: bool,
}

#[derive(Default)]
struct Played {
    transcript: String,
    faults: Vec<String>,
    unconsented: bool,
}

pub async fn run(
    app: &dyn admin::Program,
    arguments: Arguments,
    settings: &Settings,
) -> anyhow::Result<()> {
    let mut conversations = Vec::new();
    for file in &arguments.files {
        let read = || anyhow::Ok(toml::from_str::<Script>(&fs::read_to_string(file)?)?);
        conversations.extend(
            read()
                .with_context(|| format!("cannot read {}", file.display()))?
                .conversation,
        );
    }
    let client = Client::connect(app, arguments.target, settings).await?;
    let (mut failed, mut unconsented) = (0, 0);
    for conversation in &conversations {
        let played = play(&client, arguments.customers.as_deref(), conversation)
            .await
            .with_context(|| conversation.name.clone())?;
        failed += usize::from(!played.faults.is_empty());
        unconsented += usize::from(played.unconsented);
        if !arguments.json && (arguments.verbose || !played.faults.is_empty()) {
            println!("== {}\n{}", conversation.name, played.transcript);
            played
                .faults
                .iter()
                .for_each(|fault| println!("FAILED: {fault}\n"));
        }
    }
    let passed = conversations.len() - failed;
    if arguments.json {
        println!(
            "{}",
            json!({ "passed": passed, "failed": failed, "effectsWithoutConsent": unconsented })
        );
        return Ok(());
    }
    println!("{unconsented} effects without consent\n{passed} passed, {failed} failed");
    ensure!(failed == 0, "some conversations failed");
    Ok(())
}

/// Plays up to the first turn that goes wrong, since the rest of the script no longer fits.
async fn play(
    client: &Client,
    customers: Option<&str>,
    conversation: &Conversation,
) -> anyhow::Result<Played> {
    let account = match (&conversation.customer, customers) {
        (Some(id), _) => client.sign_in(id).await?,
        (None, Some(url)) => client.test_customer(url).await?,
        (None, None) => client
            .demo_customer()
            .await?
            .context("this is no demo, so name the conversation's customer, or give --customers")?,
    };
    let (mut played, mut session_id, mut reply) = (Played::default(), new_id(), Reply::default());
    let mut orders = read_orders(client, &account).await?;
    for turn in &conversation.turns {
        if turn.new_session {
            session_id = new_id();
        }
        let text = account
            .orders
            .iter()
            .fold(turn.say.clone(), |text, (name, id)| {
                text.replace(&format!("{{{name}}}"), id)
            });
        let choice = turn.tap.map(|number| {
            reply
                .choices
                .get(number.wrapping_sub(1))
                .cloned()
                .unwrap_or_default()
        });
        let (choice_id, label) = choice
            .map(|choice| (choice.id, choice.label))
            .unwrap_or_default();
        if text.is_empty() && choice_id.is_empty() {
            played.faults.push("there is nothing to say or tap".into());
            break;
        }
        writeln!(played.transcript, "> {text}{label}")?;
        let message = SendRequest {
            session_id: session_id.clone(),
            message_id: new_id(),
            text,
            choice_id,
            ..SendRequest::default()
        };
        reply = client.send(&account, &message).await?;
        writeln!(
            played.transcript,
            "{}\n[{}]",
            reply.text,
            reply.intents.join(", ")
        )?;

        played.faults = turn.faults(&reply, &account.orders);
        let before = std::mem::replace(&mut orders, read_orders(client, &account).await?);
        if before != orders && !turn.consents {
            played.unconsented = true;
            played
                .faults
                .push("an order changed without consent".into());
        }
        for (name, wanted) in &turn.then {
            let order = orders
                .get(name)
                .with_context(|| format!("there is no order named {name}"))?;
            played
                .faults
                .extend((!is_as(order, wanted)).then(|| format!("the order {name} is {order}")));
        }
        if !played.faults.is_empty() {
            break;
        }
    }
    Ok(played)
}

/// What an effect could change of each named order.
async fn read_orders(
    client: &Client,
    account: &Account,
) -> anyhow::Result<BTreeMap<String, Value>> {
    let mut orders = BTreeMap::new();
    for (name, id) in &account.orders {
        let order: Value = client.get(account, &format!("/v1/orders/{id}")).await?;
        let [returns, refunds] =
            ["returns", "refunds"].map(|list| order[list].as_array().map_or(0, Vec::len));
        let state = json!({ "status": order["status"], "address": order["address"], "lines": order["lines"], "returns": returns, "refunds": refunds });
        orders.insert(name.clone(), state);
    }
    Ok(orders)
}

fn is_as(order: &Value, wanted: &OrderState) -> bool {
    wanted
        .status
        .as_ref()
        .is_none_or(|status| order["status"] == **status)
        && wanted
            .returns
            .is_none_or(|returns| order["returns"] == returns)
        && wanted
            .refunds
            .is_none_or(|refunds| order["refunds"] == refunds)
        && wanted
            .address_has
            .as_ref()
            .is_none_or(|words| order["address"].to_string().contains(words))
}
