use std::{
    fs::{self, File},
    io::Write,
    os::unix::{
        fs::{MetadataExt, chown, fchown},
        process::CommandExt,
    },
    path::{Path, PathBuf},
    process::Command,
};

use tempfile::NamedTempFile;

use crate::{
    DataDir, Program,
    error::{At, Error},
    files,
    lease::Server,
    process::{INHERITED_DIR, Process},
    programs::printed,
};

/// The role that owns the database and runs migrations.
pub const OWNER: &str = "floorwalker";

pub const DATABASE: &str = "floorwalker";
const CLUSTER: &str = "cluster";
/// Where `initdb` works, so that an interrupted first start leaves no half-made cluster.
const DRAFT: &str = "draft";
const SETTINGS: [&str; 5] = [
    "listen_addresses=127.0.0.1",
    "unix_socket_directories=",
    "max_connections=300",
    "timezone=UTC",
    "jit=off",
];

pub struct Postgres {
    pub roles: Vec<String>,
}

/// A cluster, and how to run PostgreSQL's programs on it.
struct Cluster<'a> {
    process: &'a Process,
    postgres: PathBuf,
    /// The user and group to run as. Set when we are root, which PostgreSQL refuses to be.
    account: Option<(u32, u32)>,
}

impl<'a> Cluster<'a> {
    fn open(process: &'a Process) -> Result<Self, Error> {
        let version = files::read(&process.dir.join(CLUSTER).join("PG_VERSION"))?;
        let postgres = Program::Postgres.locate(version.lines().next())?;
        let as_root = rustix::process::geteuid().is_root();
        Ok(Self {
            process,
            // `initdb` and `psql` lie beside the real file, not beside a link to it.
            postgres: postgres.canonicalize().at(&postgres)?,
            account: as_root.then(|| hand_over(&process.dir)).transpose()?,
        })
    }

    fn command(&self, program: &str, cluster: &str) -> Command {
        let mut command = self.process.command(self.postgres.with_file_name(program));
        if let Some((user, group)) = self.account {
            command.uid(user).gid(group);
        }
        command.arg("-D").arg(self.path_for_server(cluster));
        command
    }

    /// Another user may be unable to enter the directory's parents, such as /root, and PostgreSQL makes every
    /// relative path absolute. So it goes through the open directory that it inherits.
    fn path_for_server(&self, name: impl AsRef<Path>) -> PathBuf {
        match self.account {
            Some(_) => Path::new(INHERITED_DIR).join(name),
            None => self.process.dir.join(name),
        }
    }

    fn create(&self) -> Result<(), Error> {
        let Process { dir, data, .. } = self.process;
        let draft = dir.join(DRAFT);
        files::or_absent(fs::remove_dir_all(&draft)).at(&draft)?;
        files::write(&self.process.file("applied"), "")?;

        let mut secret = NamedTempFile::new_in(dir).at(dir)?;
        secret
            .write_all(data.password(Program::Postgres, OWNER)?.as_bytes())
            .at(dir)?;
        fchown(&secret, self.account.map(|(user, _)| user), None).at(dir)?;
        let secret_name = secret.path().file_name().unwrap_or_default();

        let mut initdb = self.command("initdb", DRAFT);
        initdb.args(["--no-sync", "--no-locale", "--encoding=UTF8"]);
        initdb.args(["--auth=scram-sha-256", "--username", OWNER]);
        initdb
            .arg("--pwfile")
            .arg(self.path_for_server(secret_name));
        // Without a time zone, initdb tries every one that it knows.
        initdb.env("TZ", "UTC");
        if !self.process.spawn(initdb)?.wait().at(dir)?.success() {
            return Err(self.process.failure());
        }
        fs::rename(&draft, dir.join(CLUSTER)).at(&draft)
    }
}

/// Gives the directory to an unprivileged user, unless one has it already, and returns that user and group.
fn hand_over(dir: &Path) -> Result<(u32, u32), Error> {
    let owner = fs::metadata(dir).at(dir)?;
    if owner.uid() != 0 {
        return Ok((owner.uid(), owner.gid()));
    }
    let id = |flag, name| {
        printed(Command::new("/usr/bin/id").args([flag, name]))
            .ok()?
            .parse()
            .ok()
    };
    let (user, group) = ["postgres", "nobody"]
        .into_iter()
        .find_map(|name| id("-u", name).zip(id("-g", name)))
        .ok_or(Error::NoAccount)?;
    chown(dir, Some(user), Some(group)).at(dir)?;
    Ok((user, group))
}

fn status_path(process: &Process) -> PathBuf {
    process.dir.join(CLUSTER).join("postmaster.pid")
}

/// The state in PostgreSQL's own lock file, if the process that we last spawned wrote it.
fn status(process: &Process) -> Result<Option<String>, Error> {
    let text = files::read(&status_path(process))?;
    let mut lines = text.lines();
    let writer = lines.next().and_then(|pid| pid.parse().ok());
    let ours = writer.is_some() && writer == process.recorded_pid()?;
    Ok(ours.then(|| lines.nth(6).unwrap_or_default().trim().to_owned()))
}

/// A script for psql that is safe to repeat. `password` checks that each name is plain.
pub fn accounts_script(data: &DataDir, roles: &[String]) -> Result<String, Error> {
    let mut script = format!(
        "select 'create database {DATABASE}' \
             where not exists (select from pg_database where datname = '{DATABASE}') \\gexec\nbegin;\n"
    );
    for role in roles {
        let password = data.password(Program::Postgres, role)?;
        script += &format!(
            "select 'create role \"{role}\"' where to_regrole('\"{role}\"') is null \\gexec\n\
                 alter role \"{role}\" login password '{password}';\n"
        );
    }
    Ok(script + "commit;\n")
}

impl Server for Postgres {
    fn program(&self) -> Program {
        Program::Postgres
    }

    fn command(&self, process: &Process, port: u16) -> Result<Command, Error> {
        let cluster = Cluster::open(process)?;
        if !process.dir.join(CLUSTER).exists() {
            cluster.create()?;
        }
        // We know that server to be dead. PostgreSQL would take a zombie or a reused pid for it.
        if status(process)?.is_some() {
            fs::remove_file(status_path(process)).at(status_path(process))?;
        }
        let mut command = cluster.command("postgres", CLUSTER);
        command.args(["-p", &port.to_string()]);
        command.args(SETTINGS.iter().flat_map(|setting| ["-c", setting]));
        Ok(command)
    }

    fn is_ready(&self, process: &Process, _port: u16) -> Result<bool, Error> {
        Ok(status(process)?.is_some_and(|status| status == "ready"))
    }

    fn admit(&self, process: &Process, port: u16) -> Result<(), Error> {
        let script = accounts_script(&process.data, &self.roles)?;
        let (pending, applied) = (process.file("sql"), process.file("applied"));
        let done = files::read(&applied)?;
        if script.lines().all(|line| done.contains(line)) {
            return Ok(());
        }
        files::write(&pending, &script)?;
        let psql = Cluster::open(process)?.postgres.with_file_name("psql");
        let output = Command::new(&psql)
            .args(["--no-psqlrc", "--no-password", "--set=ON_ERROR_STOP=1"])
            .arg(format!("postgres://{OWNER}@127.0.0.1:{port}/postgres"))
            .env_clear()
            .env(
                "PGPASSWORD",
                process.data.password(Program::Postgres, OWNER)?,
            )
            .stdin(File::open(&pending).at(&pending)?)
            .output()
            .at(&psql)?;
        if !output.status.success() {
            return Err(Error::Start {
                program: Program::Postgres,
                log: String::from_utf8_lossy(&output.stderr).into_owned(),
            });
        }
        fs::rename(&pending, &applied).at(&applied)
    }
}
