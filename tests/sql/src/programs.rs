//! A program's crates, and its database.

use std::{env, path::PathBuf, process::Command};

use servers::{DataDir, Needs, OWNER, Servers};
use sqlx::{Connection, PgConnection};
use tempfile::TempDir;

/// The folders of our crates that the program is made of.
pub fn linked_folders(program: &str) -> Vec<PathBuf> {
    let mut tree = Command::new(env!("CARGO"));
    tree.current_dir(env!("CARGO_MANIFEST_DIR"));
    tree.args([
        "tree",
        "--edges=normal",
        "--prefix=none",
        "--package",
        program,
    ]);
    let tree = output(&mut tree);
    let folders = tree.lines().filter_map(|line| {
        let folder = line.trim_end_matches(" (*)").split_once(" (")?.1;
        PathBuf::from(folder.strip_suffix(')')?).canonicalize().ok()
    });
    folders.collect()
}

fn output(command: &mut Command) -> String {
    let ran = command.output();
    let ran = ran.unwrap_or_else(|error| panic!("{command:?}: {error}; `make test` builds it"));
    assert!(
        ran.status.success(),
        "{}",
        String::from_utf8_lossy(&ran.stderr)
    );
    String::from_utf8(ran.stdout).unwrap()
}

pub struct Postgres {
    servers: Servers,
    folder: TempDir,
}

impl Postgres {
    pub fn start() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let needs = Needs {
            postgres: Some(Vec::new()),
            ..Needs::default()
        };
        let servers = Servers::start(&DataDir::open(folder.path()).unwrap(), &needs).unwrap();
        Self { servers, folder }
    }

    pub fn migrate(&self, program: &str) {
        // A test runs from `deps`, which lies beside the programs.
        let test = env::current_exe().unwrap();
        let mut migrate = Command::new(test.parent().unwrap().with_file_name(program));
        migrate.arg("migrate").current_dir(&self.folder);
        output(migrate.env("FLOORWALKER_DATABASE_URL", self.url()));
    }

    pub async fn connect(&self) -> PgConnection {
        PgConnection::connect(&self.url()).await.unwrap()
    }

    fn url(&self) -> String {
        self.servers.postgres_url(OWNER).unwrap()
    }
}
