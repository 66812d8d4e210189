//! `floorwalker calls` and `floorwalker replay`.

mod context;
mod session;

use std::io::{Write, stdout};

use anyhow::{Context, anyhow, bail};
use async_nats::{Client, Request, RequestErrorKind};
use prost::Message;
use protocol::{
    bus::{CallRecord, Dialogue, Envelope, Outcome, TurnRecord, envelope::Kind},
    subjects,
    v1::Transition,
};
use servers::Program;
use service::Settings;

pub use self::context::print_context;
use self::session::{Session, describe, envelope, heading};
use launcher::{App, accounts::REPLAY, attach::attach};

#[derive(clap::Args)]
pub struct Calls {
    #[command(flatten)]
    session: Session,
    /// Print this call's envelope as JSON, for its agent's replay subject
    number: Option<usize>,
}

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    session: Session,
}

pub async fn calls(
    app: &dyn App,
    Calls { session, number }: Calls,
    settings: Settings,
) -> anyhow::Result<()> {
    let turns = session.turns(app, &settings).await?;
    if let Some(number) = number {
        let calls: Vec<_> = turns.iter().flat_map(|turn| &turn.calls).collect();
        let call = calls.get(number.wrapping_sub(1));
        let call = call.with_context(|| format!("the session's calls are 1 to {}", calls.len()))?;
        return Ok(writeln!(
            stdout(),
            "{}",
            serde_json::to_string(&envelope(call)?)?
        )?);
    }
    let mut numbers = 1..;
    for turn in &turns {
        writeln!(stdout(), "{}", heading(turn))?;
        for (call, number) in turn.calls.iter().zip(&mut numbers) {
            let (what, subject) = (describe(call)?, subjects::replay(&call.agent));
            writeln!(stdout(), "{number:4}  {what}: {}  {subject}", call.result)?;
        }
    }
    Ok(())
}

pub async fn run(
    app: &dyn App,
    Arguments { session }: Arguments,
    mut settings: Settings,
) -> anyhow::Result<()> {
    let turns = session.turns(app, &settings).await?;
    let application = app.dialogue(&settings)?;
    let _servers = attach(&mut settings, &[Program::Nats], REPLAY)?;
    let nats = service::connect_nats(REPLAY, &settings).await?;
    let (mut dialogue, mut differing, mut unanswered) = (Dialogue::default(), 0, 0);
    for turn in &turns {
        writeln!(stdout(), "{}", heading(turn))?;
        let transitions;
        (dialogue, transitions) = runtime::replay::advance(&application, dialogue, turn);
        let mut differs = transitions != turn.transitions;
        if differs {
            let (then, today) = (path(&turn.transitions), path(&transitions));
            writeln!(
                stdout(),
                "  the flows DIFFER\n    then:  {then}\n    today: {today}"
            )?;
        }
        for call in &turn.calls {
            let verdict = match ask(&nats, call, &settings).await {
                Ok(today) => changes(turn, call, &today).inspect(|_| differs = true),
                Err(error) => {
                    unanswered += 1;
                    Some(format!("NO ANSWER, {error}"))
                }
            };
            let verdict = verdict.as_deref().unwrap_or("the same");
            writeln!(stdout(), "  {}: {verdict}", describe(call)?)?;
        }
        differing += usize::from(differs);
    }
    writeln!(
        stdout(),
        "\nThe session's state:\n{}",
        serde_json::to_string_pretty(&dialogue)?
    )?;
    writeln!(
        stdout(),
        "{differing} of {} turns differ today.",
        turns.len()
    )?;
    if unanswered > 0 {
        bail!("{unanswered} calls got no answer");
    }
    Ok(())
}

async fn ask(nats: &Client, call: &CallRecord, settings: &Settings) -> anyhow::Result<Outcome> {
    let request = Request::new()
        .payload(call.envelope.clone())
        .timeout(Some(settings.turn_timeout));
    let answer = nats
        .send_request(subjects::replay(&call.agent), request)
        .await;
    let answer = answer.map_err(|error| match error.kind() {
        RequestErrorKind::NoResponders => anyhow!("the agent is not running"),
        _ => error.into(),
    })?;
    match Envelope::decode(answer.payload)?.kind {
        Some(Kind::Outcome(outcome)) => Ok(*outcome),
        Some(Kind::Failure(failure)) => bail!("{}: {:?}", failure.code, failure.message),
        _ => bail!("the answer is empty"),
    }
}

fn changes(turn: &TurnRecord, call: &CallRecord, today: &Outcome) -> Option<String> {
    let changes = runtime::replay::changes(turn, call, today);
    let [replied, words] =
        [&turn.reply, &today.reply].map(|it| it.as_ref().map_or("", |it| &it.text));
    let commands = today.commands.iter().map(|command| {
        format!(
            " {} {} {:?}",
            command.kind().as_str_name(),
            command.name,
            command.slots
        )
    });
    let commands: String = commands.collect();
    (!changes.is_empty()).then(|| {
        format!(
            "DIFFERS in {}\n    then:  {} {replied:?}\n    today: {} {words:?}{commands}",
            changes.join(", "),
            call.result,
            today.name
        )
    })
}

fn path(transitions: &[Transition]) -> String {
    let moves = transitions
        .iter()
        .map(|it| format!("{} -{}-> {}", it.flow, it.on, it.to));
    moves.collect::<Vec<_>>().join(", ")
}
