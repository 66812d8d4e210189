//! An application's services, and what each may do on NATS. The migrations say what each may do in PostgreSQL.

use protocol::subjects::{self, ANSWERS};
use servers::{NatsUser, Needs};
use service::{
    Settings,
    private::{self, ORCHESTRATOR},
};

use crate::App;

/// The NATS user of operators.
pub const REPLAY: &str = "replay";
pub const WORKER: &str = "worker";

/// Where `nats micro` finds services.
const DISCOVERY: &str = "$SRV.>";

/// The servers whose URLs the settings leave out, with every service's account.
pub fn needs(app: &dyn App, settings: &Settings) -> Needs {
    private::needs(settings, nats_users(app, settings), roles(app, settings))
}

/// The application's, and the merchant's own agents.
pub fn services<'a>(app: &dyn App, settings: &'a Settings) -> Vec<&'a str> {
    let mut names = vec![ORCHESTRATOR];
    names.extend(app.services().into_iter().map(|(name, _)| name));
    for agent in &settings.extra_agents {
        if !names.contains(&agent.as_str()) && agent != REPLAY {
            names.push(agent);
        }
    }
    names
}

pub fn roles(app: &dyn App, settings: &Settings) -> Vec<String> {
    let services = services(app, settings).into_iter();
    services.map(private::role).collect()
}

pub fn nats_users(app: &dyn App, settings: &Settings) -> Vec<NatsUser> {
    let names = services(app, settings).into_iter().chain([REPLAY]);
    let mut users: Vec<NatsUser> = names.map(nats_user).collect();
    users.iter_mut().for_each(|user| app.grant(user));
    users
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
    user
}
