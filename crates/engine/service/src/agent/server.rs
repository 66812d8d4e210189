//! The agent loop: takes calls from NATS, answers them, and finishes what it holds before it stops.

use std::{mem, sync::Arc, time::Duration};

use async_nats::{
    Client, Message,
    service::{Request, ServiceExt},
};
use futures::{StreamExt, future::BoxFuture};
use jiff::Timestamp;
use prost::Message as _;
use protocol::{
    ErrorCode,
    bus::{Envelope, Failure, Outcome, envelope::Kind},
    subjects,
};
use tokio::time::{Instant, timeout};
use tokio_util::task::TaskTracker;

use super::{
    Agent, AgentError, Outcomes, Task,
    answerer::{Answerer, answer},
    queue::Queue,
};
use crate::{
    Context,
    leaving::{leave, round_trip},
    telemetry::{
        self, Trace,
        metrics::{Counter, METRICS, series},
    },
};

/// An agent of any type, so that the loop is compiled once and not again in every agent.
trait AnyAgent: Send + Sync {
    fn act<'a>(&'a self, task: &'a Task) -> BoxFuture<'a, Result<Outcome, AgentError>>;
}

impl<A: Agent> AnyAgent for A {
    fn act<'a>(&'a self, task: &'a Task) -> BoxFuture<'a, Result<Outcome, AgentError>> {
        Box::pin(Agent::act(self, task))
    }
}

struct Server {
    agent: Box<dyn AnyAgent>,
    name: &'static str,
    nats: Client,
    llm: Option<llm::Llm>,
    queue: Arc<Queue>,
    expired: Counter,
    agent_timeout: Duration,
    longest_call: Duration,
}

/// Serves the agent's live and replay subjects, in a queue group, until the service is told to stop.
pub async fn serve(context: &Context, agent: impl Agent) -> anyhow::Result<()> {
    serve_boxed(context, Box::new(agent)).await
}

fn serve_boxed(context: &Context, agent: Box<dyn AnyAgent>) -> BoxFuture<'_, anyhow::Result<()>> {
    Box::pin(listen(context, agent))
}

async fn listen(context: &Context, agent: Box<dyn AnyAgent>) -> anyhow::Result<()> {
    let Context {
        name,
        nats,
        signals,
        settings,
        ..
    } = context;
    let address = match &settings.agent_version {
        Some(version) => format!("{name}.{version}"),
        None => name.to_string(),
    };
    let labels = [("agent", address.as_str())];
    let server = Arc::new(Server {
        agent,
        name,
        nats: nats.clone(),
        llm: settings.connect_llm()?,
        queue: Queue::new(
            settings.calls_at_once.get(),
            settings.agent_timeout / 12,
            series(&METRICS.queue_depth, &labels),
        ),
        expired: series(&METRICS.calls_expired, &labels),
        agent_timeout: settings.agent_timeout,
        longest_call: settings.turn_timeout,
    });
    let mut live = nats
        .queue_subscribe(subjects::call(&address), name.to_string())
        .await?;
    // Being a NATS service is what lists the agent in `nats micro ls`.
    let listing = nats
        .service_builder()
        .description(format!("Floorwalker's {address} agent"))
        .start(address.replace('.', "_"), env!("CARGO_PKG_VERSION"))
        .await
        .map_err(anyhow::Error::from_boxed)?;
    let mut replays = listing
        .endpoint_builder()
        .name("replay")
        .add(subjects::replay(&address))
        .await
        .map_err(anyhow::Error::from_boxed)?;
    timeout(settings.turn_timeout, round_trip(nats)).await??;
    signals.set_ready();

    let calls = TaskTracker::new();
    let take = |message| calls.spawn(server.clone().answer_live(message));
    let mut stopping = std::pin::pin!(signals.stopping());
    loop {
        tokio::select! {
            biased;
            () = &mut stopping => break,
            Some(message) = live.next() => take(message),
            Some(request) = replays.next() => calls.spawn(server.clone().answer_replay(request)),
        };
    }
    drop(replays);
    let last_calls = async {
        leave(nats, &mut live).await?;
        while let Some(message) = live.next().await {
            take(message);
        }
        anyhow::Ok(())
    };
    let left = timeout(settings.agent_timeout, last_calls).await;
    calls.close();
    calls.wait().await;
    left??;
    timeout(settings.agent_timeout, round_trip(nats)).await?
}

impl Server {
    async fn answer_live(self: Arc<Self>, message: Message) {
        let Some(subject) = message.reply else { return };
        let decoded = Envelope::decode(message.payload);
        let answerer = Answerer {
            nats: self.nats.clone(),
            subject,
            agent: self.name,
            id: decoded.as_ref().map_or(0, |envelope| envelope.id),
        };
        let kind = match decoded {
            Ok(envelope) => {
                let left = envelope
                    .deadline
                    .saturating_sub(Timestamp::now().as_millisecond());
                let Ok(left) = u64::try_from(left).map(Duration::from_millis) else {
                    self.expired.inc();
                    return;
                };
                self.handle(envelope, left, Some(answerer.clone())).await
            }
            Err(cause) => failure(ErrorCode::InvalidArgument, cause),
        };
        answerer.send(kind).await;
    }

    /// Answers in the caller's format. A replay has no deadline of its own, and waits behind every live call.
    async fn answer_replay(self: Arc<Self>, request: Request) {
        let payload = &request.message.payload;
        let json = payload.trim_ascii_start().starts_with(b"{");
        let decoded = if json {
            serde_json::from_slice(payload).map_err(|error| error.to_string())
        } else {
            Envelope::decode(payload.clone()).map_err(|error| error.to_string())
        };
        let id = decoded.as_ref().map_or(0, |envelope| envelope.id);
        // Only a protobuf caller sends protobuf that decodes; anything else was typed by hand.
        let json = json || !decoded.as_ref().is_ok_and(|it| it.kind.is_some());
        let kind = match decoded {
            Ok(mut envelope) => {
                (envelope.priority, envelope.patience) = (u32::MAX, 0);
                self.handle(envelope, self.agent_timeout, None).await
            }
            Err(cause) => failure(ErrorCode::InvalidArgument, cause),
        };
        let envelope = answer(self.name, id, kind);
        let payload = if json {
            serde_json::to_vec(&envelope).unwrap_or_default()
        } else {
            envelope.encode_to_vec()
        };
        if let Err(error) = request.respond(Ok(payload.into())).await {
            tracing::warn!(agent = self.name, "cannot answer a replay: {error}");
        }
    }

    /// A call with no `answerer` is a replay.
    async fn handle(&self, envelope: Envelope, left: Duration, answerer: Option<Answerer>) -> Kind {
        let Some(Kind::Call(call)) = envelope.kind else {
            return failure(ErrorCode::InvalidArgument, "the envelope holds no call");
        };
        let (verb, mut task) = match answerer {
            Some(_) => ("act", Task::live(*call)),
            None => ("replay", Task::replay(*call)),
        };
        let span = tracing::info_span!(
            "act",
            otel.name = format_args!("{verb} {}", self.name),
            otel.kind = "server",
            floorwalker.flow = task.flow,
            floorwalker.action = task.action,
        );
        let trace = Trace::join(&span, Some(&envelope.traceparent));
        let patience = match envelope.patience {
            0 => self.longest_call,
            millis => Duration::from_millis(millis.into()),
        };
        let due = Instant::now() + patience.min(left);
        let kind = match self.queue.acquire(envelope.priority, due).await {
            Some(permit) => {
                // The calls that came with this one join the queue first. Otherwise those that never wait would pile
                // up in the scheduler, where nothing is shed.
                tokio::task::yield_now().await;
                (task.llm, task.answerer) = (self.llm.clone(), answerer);
                task.permit = Some(permit).into();
                trace.around(self.perform(&task)).await
            }
            None => failure(ErrorCode::Overloaded, "the call would be answered too late"),
        };
        if let Kind::Failure(failure) = &kind {
            telemetry::fail(&span, &failure.code);
        }
        kind
    }

    async fn perform(&self, task: &Task) -> Kind {
        let acted = match timeout(self.longest_call, self.agent.act(task)).await {
            Ok(Ok(outcome)) => Ok(outcome),
            Ok(Err(write @ AgentError::WouldWrite(_))) => Ok(Outcome {
                stopped_at_write: true,
                ..Outcome::done(write.to_string())
            }),
            Ok(Err(error)) => Err((ErrorCode::AgentFailed, error.to_string())),
            Err(elapsed) => Err((ErrorCode::AgentTimeout, elapsed.to_string())),
        };
        let tool_calls = mem::take(&mut *task.tool_calls());
        match acted {
            Ok(outcome) => Kind::Outcome(Box::new(Outcome {
                tool_calls,
                model_uses: task.model_uses(),
                ..outcome
            })),
            Err((code, message)) => {
                let (agent, flow, action) = (self.name, &task.flow, &task.action);
                tracing::warn!(agent, flow, action, "{message}");
                Kind::Failure(Failure {
                    code: code.to_string(),
                    message,
                    tool_calls,
                    model_uses: task.model_uses(),
                })
            }
        }
    }
}

fn failure(code: ErrorCode, message: impl ToString) -> Kind {
    Kind::Failure(Failure {
        code: code.to_string(),
        message: message.to_string(),
        ..Failure::default()
    })
}
