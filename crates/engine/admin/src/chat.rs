//! `floorwalker chat`: a conversation in the terminal.

use std::{
    convert::Infallible,
    io::{IsTerminal, Write, stdin, stdout},
    time::Duration,
};

use protocol::v1::{Reply, SendRequest, SessionEvent};
use service::Settings;

use crate::{
    Program,
    client::{Account, Client, Target, new_id},
};

const RECONNECT_PAUSE: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    target: Target,
    /// Talk as this customer [default: a new demo customer, or a guest in a real shop]
    #[arg(long, value_name = "ID")]
    customer: Option<String>,
    /// If nothing is running, start the demo
    #[arg(long)]
    demo: bool,
    /// Show each reply's intents and agents
    #[arg(long, short)]
    verbose: bool,
}

pub async fn run(
    app: &dyn Program,
    arguments: Arguments,
    mut settings: Settings,
) -> anyhow::Result<()> {
    settings.demo |= arguments.demo;
    let client = Client::connect(app, arguments.target, &settings).await?;
    let account = match arguments.customer {
        Some(id) => client.sign_in(&id).await?,
        None => match client.demo_customer().await? {
            Some(account) => account,
            None => client.sign_in("").await?,
        },
    };
    if stdin().is_terminal() {
        let who = if account.orders.is_empty() {
            ""
        } else {
            "You are a new demo customer with five orders. "
        };
        println!("{who}Type in Chinese or English. Ctrl-D ends.\n");
    }
    let session_id = new_id();
    tokio::select! {
        ended = converse(&client, &account, &session_id, arguments.verbose) => ended,
        never = listen(&client, &account, &session_id) => match never {},
    }
}

/// Prints staff's messages and news as they come.
async fn listen(client: &Client, account: &Account, session_id: &str) -> Infallible {
    let show = |event: &SessionEvent| {
        let from = if event.kind == "message" {
            &event.staff
        } else {
            &event.kind
        };
        let _ = writeln!(stdout(), "\n[{from}] {}\n", printable(&event.text));
    };
    let mut cursor = String::new();
    loop {
        // A broken stream loses nothing, since the next starts at the cursor.
        let _ = client.follow(account, session_id, &mut cursor, show).await;
        tokio::time::sleep(RECONNECT_PAUSE).await;
    }
}

async fn converse(
    client: &Client,
    account: &Account,
    session_id: &str,
    verbose: bool,
) -> anyhow::Result<()> {
    let typed = stdin().is_terminal();
    while let Some(text) = next_line(typed).await? {
        if text.trim().is_empty() {
            continue;
        }
        let message = SendRequest {
            session_id: session_id.into(),
            message_id: new_id(),
            text,
            ..SendRequest::default()
        };
        match client.send(account, &message).await {
            Ok(reply) if reply.with_staff => {}
            Ok(reply) => writeln!(stdout(), "{}\n", shown(&reply, verbose))?,
            Err(error) => eprintln!("{error:#}\n"),
        }
    }
    Ok(())
}

/// The next line, echoed when it was piped in. `None` at the end of input or at Ctrl-C.
async fn next_line(typed: bool) -> anyhow::Result<Option<String>> {
    if typed {
        print!("> ");
        stdout().flush()?;
    }
    // A thread of its own, because a blocked read would hold up the runtime's exit.
    let (sender, line) = tokio::sync::oneshot::channel();
    std::thread::spawn(|| sender.send(stdin().lines().next().transpose()));
    let line = tokio::select! {
        line = line => line??,
        _ = tokio::signal::ctrl_c() => None,
    };
    if let Some(line) = line.as_ref().filter(|_| !typed) {
        writeln!(stdout(), "> {line}")?;
    }
    Ok(line)
}

/// A product's text must not be able to drive the terminal.
fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n', " ")
}

fn shown(reply: &Reply, verbose: bool) -> String {
    let mut text = printable(&reply.text);
    let handoff = reply
        .handoff
        .as_ref()
        .map(|handoff| format!("handoff: {}", handoff.reason));
    let route = verbose.then(|| {
        format!(
            "{} via {}",
            reply.intents.join(", "),
            reply.agents.join(", ")
        )
    });
    for remark in [route, handoff, reply.error_code.clone()]
        .into_iter()
        .flatten()
    {
        text += &format!("\n[{remark}]");
    }
    text
}
