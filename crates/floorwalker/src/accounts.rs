//! The eight services, and what each may do on NATS. The migrations say what each may do in PostgreSQL.

use protocol::subjects::{self, ANSWERS};
use servers::{NatsUser, Needs};
use service::{
    Settings,
    private::{self, ORCHESTRATOR},
};
use tools::{SHOP_READS, SHOP_TRADE};

/// The NATS user of operators.
pub const REPLAY: &str = "replay";
pub const WORKER: &str = "worker";
pub const SERVICES: [&str; 8] = [
    ORCHESTRATOR,
    WORKER,
    "intent",
    "recommend",
    "consult",
    "trade",
    "logistics",
    "after-sales",
];

/// Where `nats micro` finds services.
const DISCOVERY: &str = "$SRV.>";
const ENCODING_JOBS: &str = "floorwalker.encode.*";

pub fn binary(service: &str) -> String {
    match service {
        ORCHESTRATOR | WORKER => service.to_owned(),
        agent => format!("{agent}-agent"),
    }
}

/// The servers whose URLs the settings leave out, with every service's account.
pub fn needs(settings: &Settings) -> Needs {
    private::needs(settings, nats_users(settings), roles(settings))
}

/// Ours, and the merchant's own agents.
pub fn services(settings: &Settings) -> impl Iterator<Item = &str> {
    let extra = settings.extra_agents.iter().map(String::as_str);
    let extra = extra.filter(|agent| !SERVICES.contains(agent) && *agent != REPLAY);
    SERVICES.into_iter().chain(extra)
}

pub fn roles(settings: &Settings) -> Vec<String> {
    services(settings).map(private::role).collect()
}

pub fn nats_users(settings: &Settings) -> Vec<NatsUser> {
    services(settings).chain([REPLAY]).map(nats_user).collect()
}

/// Only the orchestrator may call an agent, and an agent hears only its own calls.
fn nats_user(service: &str) -> NatsUser {
    let mut user = NatsUser {
        name: service.to_owned(),
        publish: Vec::new(),
        subscribe: vec![format!("_INBOX.{service}.>")],
    };
    match service {
        ORCHESTRATOR => {
            user.publish
                .extend(["floorwalker.>".into(), "$JS.API.>".into()]);
            user.subscribe.push("floorwalker.>".into());
        }
        WORKER => user.publish.push("$JS.>".into()),
        REPLAY => user
            .publish
            .extend([subjects::replay(">"), DISCOVERY.into()]),
        agent => {
            // Replays are answered to the operator's inbox. `allow_responses` would do, but it makes the server keep
            // every call's reply subject for two minutes. Inbox names are random, and no agent can hear another's.
            user.publish
                .extend([format!("{ANSWERS}.>"), "_INBOX.>".into()]);
            for name in [agent, &format!("{agent}.*")] {
                user.subscribe
                    .extend([subjects::call(name), subjects::replay(name)]);
            }
            user.subscribe.push(DISCOVERY.into());
        }
    }
    if service == WORKER {
        user.subscribe
            .extend([SHOP_READS, SHOP_TRADE].map(String::from));
        user.publish.push("_INBOX.>".into());
    }
    if matches!(service, WORKER | "trade" | "logistics" | "after-sales") {
        user.publish.push(SHOP_READS.into());
    }
    if matches!(service, WORKER | "trade") {
        user.publish.push(SHOP_TRADE.into());
    }
    if matches!(service, WORKER | "recommend" | "consult") {
        user.publish.push(ENCODING_JOBS.into());
    }
    user
}
