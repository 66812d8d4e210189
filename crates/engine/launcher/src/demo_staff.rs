//! The demo's account for the workbench.

use access::{Role, Staff, accounts};
use protocol::{ErrorCode, v1::StaffAccountChange};
use servers::DataDir;
use service::Settings;

use crate::{App, database};

pub const DEMO_ACCOUNT: &str = "demo";
/// The name of its secret in the data directory.
pub const DEMO_PASSWORD: &str = "demo-password";

/// Gives the demo an admin whose password is the one that the banner prints.
pub async fn prepare(app: &dyn App, settings: &Settings, data: &DataDir) -> anyhow::Result<()> {
    let account = StaffAccountChange {
        name: DEMO_ACCOUNT.into(),
        role: Role::Admin.to_string(),
        password: data.secret(DEMO_PASSWORD)?,
    };
    database::with(app, settings, async |pool| {
        match accounts::add(pool, &operator(), account.clone()).await {
            Err(error) if error.error_code == ErrorCode::Conflict => {
                accounts::change(pool, &operator(), account).await?
            }
            added => added?,
        };
        Ok(())
    })
    .await
}

/// Who acts at the command line. No account can have this name, so the audit trail tells them apart.
pub fn operator() -> Staff {
    Staff {
        name: "(command line)".into(),
        role: Role::Admin,
    }
}
