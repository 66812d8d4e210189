use std::{process::Command, time::Duration};

use rustix::process::Signal;

use crate::{
    DataDir, Error, Program, files,
    lease::Server,
    process::{Process, answers},
};

/// The user who may publish and subscribe to anything.
pub const OPERATOR: &str = "operator";

const RELOAD_LIMIT: Duration = Duration::from_secs(10);

/// A NATS user, who may use the listed subjects (wildcards allowed) and no others.
#[derive(Clone, Debug)]
pub struct NatsUser {
    pub name: String,
    pub publish: Vec<String>,
    pub subscribe: Vec<String>,
}

pub struct Nats {
    pub users: Vec<NatsUser>,
}

fn logs_in(data: &DataDir, port: u16, user: &str) -> Result<bool, Error> {
    let password = data.password(Program::Nats, user)?;
    let login = format!(r#"{{"verbose":false,"user":"{user}","pass":"{password}"}}"#);
    Ok(answers(
        port,
        &format!("CONNECT {login}\r\nPING\r\n"),
        "PONG",
    ))
}

/// NATS takes an empty `allow` list to allow everything.
fn permission(subjects: &[String]) -> String {
    match subjects {
        [] => r#"{deny: [">"]}"#.to_owned(),
        _ => format!("{{allow: {subjects:?}}}"),
    }
}

pub fn config(data: &DataDir, users: &[NatsUser]) -> Result<String, Error> {
    let operator = NatsUser {
        name: OPERATOR.to_owned(),
        publish: vec![">".to_owned()],
        subscribe: vec![">".to_owned()],
    };
    // Left to itself, NATS allows three quarters of the free disk, and refuses a stream whose
    // limit is larger although the stream is empty.
    let mut config = String::from(
        "jetstream {store_dir: \".\", max_file_store: 8GB}\nauthorization {users: [\n",
    );
    for user in users.iter().chain([&operator]) {
        config += &format!(
            "  {{user: {:?}, password: {:?}, permissions: {{publish: {}, subscribe: {}}}}}\n",
            user.name,
            data.password(Program::Nats, &user.name)?,
            permission(&user.publish),
            permission(&user.subscribe),
        );
    }
    Ok(config + "]}\n")
}

impl Nats {
    /// Writes the configuration, and says whether it has changed.
    fn configure(&self, process: &Process) -> Result<bool, Error> {
        let old = files::read(&process.file("conf"))?;
        let config = config(&process.data, &self.users)?;
        let changed = old.is_empty() || (old != config && !self.users.is_empty());
        if changed {
            files::write(&process.file("conf"), &config)?;
        }
        Ok(changed)
    }
}

impl Server for Nats {
    fn program(&self) -> Program {
        Program::Nats
    }

    fn command(&self, process: &Process, port: u16) -> Result<Command, Error> {
        self.configure(process)?;
        let mut command = process.command(Program::Nats.locate(None)?);
        command.arg("--config").arg(process.file("conf"));
        command.args(["--addr", "127.0.0.1", "--port", &port.to_string()]);
        command.current_dir(&process.dir);
        // It shares this machine with the services. With a thread for every core, it spends as much on
        // waking threads as on messages.
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        command.env("GOMAXPROCS", cores.div_ceil(4).to_string());
        Ok(command)
    }

    fn is_ready(&self, process: &Process, port: u16) -> Result<bool, Error> {
        logs_in(&process.data, port, OPERATOR)
    }

    fn admit(&self, process: &Process, port: u16) -> Result<(), Error> {
        if !self.configure(process)? {
            return Ok(());
        }
        process.signal(Signal::HUP)?;
        for user in &self.users {
            if !files::wait_until(RELOAD_LIMIT, || logs_in(&process.data, port, &user.name))? {
                return Err(process.failure());
            }
        }
        Ok(())
    }
}
