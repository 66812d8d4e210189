use std::process::Command;

use crate::{
    DataDir, Error, Program, files,
    lease::Server,
    process::{Process, answers},
};

/// The one user, whose password `requirepass` sets.
pub const REDIS_USER: &str = "default";

pub struct Redis;

pub fn config(data: &DataDir, host: &str, port: u16) -> Result<String, Error> {
    let password = data.password(Program::Redis, REDIS_USER)?;
    Ok(format!(
        "bind {host}\nport {port}\nrequirepass {password}\n\
         appendonly yes\nappendfsync everysec\nauto-aof-rewrite-min-size 256mb\nrdbcompression no\n\
         save \"\"\nloglevel warning\n"
    ))
}

impl Server for Redis {
    fn program(&self) -> Program {
        Program::Redis
    }

    fn command(&self, process: &Process, port: u16) -> Result<Command, Error> {
        files::write(
            &process.file("conf"),
            &config(&process.data, "127.0.0.1", port)?,
        )?;
        let mut command = process.command(Program::Redis.locate(None)?);
        command.arg(process.file("conf")).current_dir(&process.dir);
        Ok(command)
    }

    fn is_ready(&self, process: &Process, port: u16) -> Result<bool, Error> {
        let password = process.data.password(Program::Redis, REDIS_USER)?;
        Ok(answers(
            port,
            &format!("AUTH {password}\r\nPING\r\n"),
            "+PONG",
        ))
    }
}
