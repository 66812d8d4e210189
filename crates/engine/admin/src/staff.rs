//! `floorwalker staff`: the accounts with which people sign in to the workbench.

use std::io::stdin;

use access::accounts;
use launcher::{App, database, demo_staff::operator};
use protocol::v1::StaffAccountChange;
use rand::distr::{Alphanumeric, SampleString};
use service::Settings;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Add an account, and print its generated password
    Add {
        /// Shoppers see it
        name: String,
        /// An agent takes cases, an approver also decides refunds, and an admin may do everything
        #[arg(long, default_value = "agent", value_parser = ROLES)]
        role: String,
        #[command(flatten)]
        password: PasswordSource,
    },
    /// List the accounts and their roles
    List,
    /// Remove an account. Its sessions end, and its cases go back to the queue
    Remove { name: String },
    /// Give an account a new generated password, and end its sessions
    Password {
        name: String,
        #[command(flatten)]
        password: PasswordSource,
    },
    /// Give an account another role, and end its sessions
    Role {
        name: String,
        #[arg(value_parser = ROLES)]
        role: String,
    },
}

const ROLES: [&str; 3] = ["agent", "approver", "admin"];

#[derive(clap::Args)]
pub struct PasswordSource {
    /// Read the password from standard input instead
    #[arg(long)]
    password_stdin: bool,
}

impl PasswordSource {
    /// The password, and what to print of it.
    fn obtain(&self) -> anyhow::Result<(String, String)> {
        if self.password_stdin {
            let line = stdin().lines().next().transpose()?.unwrap_or_default();
            anyhow::ensure!(!line.is_empty(), "standard input holds no password");
            return Ok((line, String::new()));
        }
        let password = Alphanumeric.sample_string(&mut rand::rng(), 20);
        let shown = format!(" The password, shown only now: {password}");
        Ok((password, shown))
    }
}

pub async fn run(app: &dyn App, command: Command, settings: Settings) -> anyhow::Result<()> {
    if !matches!(command, Command::Add { .. }) {
        database::ensure_exists(&settings)?;
    }
    let by = operator();
    let (password, shown) = match &command {
        Command::Add { password, .. } | Command::Password { password, .. } => password.obtain()?,
        _ => Default::default(),
    };
    let account = |name: &str, role: &str| StaffAccountChange {
        name: name.into(),
        role: role.into(),
        password,
    };
    database::with(app, &settings, async |pool| {
        match command {
            Command::Add { name, role, .. } => {
                accounts::add(pool, &by, account(&name, &role)).await?;
                println!("Added {name} as {role}.{shown}");
            }
            Command::List => {
                let accounts = accounts::list(pool, &by).await?.accounts;
                if accounts.is_empty() {
                    eprintln!("There are no accounts. `floorwalker staff add NAME` adds one.");
                }
                for account in accounts {
                    println!("{:9} {}", account.role, account.name);
                }
            }
            Command::Remove { name } => {
                println!("Removed {}.", accounts::remove(pool, &by, name).await?.name);
            }
            Command::Password { name, .. } => {
                accounts::change(pool, &by, account(&name, "")).await?;
                println!("Changed the password of {name}.{shown}");
            }
            Command::Role { name, role } => {
                accounts::change(pool, &by, account(&name, &role)).await?;
                println!("The role of {name} is now {role}.");
            }
        }
        Ok(())
    })
    .await
}
