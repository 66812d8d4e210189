//! What `floorwalker up` prints when it is ready.

use std::{
    io::{Write, stdout},
    net::Ipv4Addr,
    path::Path,
};

use servers::DataDir;
use service::{
    Settings,
    private::{GATEWAY_KEY, STAFF_KEY},
    telemetry::above_progress,
};

use crate::{
    App,
    demo_staff::{DEMO_ACCOUNT, DEMO_PASSWORD},
};

const FIRST_MESSAGE: &str = r#"{"sessionId":"first","messageId":"1","text":"What can you do?"}"#;

/// Where a client on this machine connects, as HOST:PORT.
pub fn address(settings: &Settings) -> String {
    let mut address = settings.listen;
    if address.ip().is_unspecified() {
        address.set_ip(Ipv4Addr::LOCALHOST.into());
    }
    address.to_string()
}

pub fn print(app: &dyn App, settings: &Settings, data: &DataDir) -> anyhow::Result<()> {
    let address = address(settings);
    let folder = quoted(data.path());
    let with = app.title(settings).map(|title| format!(" with {title}"));
    let token = app
        .chat_token(settings, data)?
        .map(|token| format!("#token={token}"));
    let (with, token) = (with.unwrap_or_default(), token.unwrap_or_default());
    let mut text = format!(
        "Floorwalker is ready{with}. Ctrl-C stops it.\n\n  Chat         http://{address}/{token}\n  Workbench    http://{address}/staff\n  HTTP         http://{address}\n  gRPC         {address}\n  Data         {folder}\n"
    );
    let mut key = "$GATEWAY_KEY".to_owned();
    if settings.gateway_keys.is_empty() {
        let file = quoted(&data.secret_path(GATEWAY_KEY)?);
        text += &format!("  Gateway key  in {file}\n");
        key = format!("$(cat {file})");
    }
    if settings.staff_keys.is_empty() {
        text += &format!(
            "  Staff key    in {}\n",
            quoted(&data.secret_path(STAFF_KEY)?)
        );
    }
    let program = quoted(&std::env::current_exe()?);
    text += &if settings.demo {
        let password = data.secret(DEMO_PASSWORD)?;
        format!(
            "\nSign in to the workbench as the demo's admin:\n\n  \
             http://{address}/staff#name={DEMO_ACCOUNT}&password={password}\n"
        )
    } else {
        format!(
            "\nMake an account for the workbench:\n\n  {program} staff add NAME --role admin --data-dir {folder}\n"
        )
    };
    text += &format!(
        "\nTalk to it:\n\n  {program} chat --data-dir {folder}\n\nOr send a first message:\n\n  \
         curl http://{address}/v1/chat/send -H \"authorization: Bearer {key}\" -H 'floorwalker-guest: me' \
         -H 'content-type: application/json' -d '{FIRST_MESSAGE}'\n"
    );
    Ok(above_progress(|| writeln!(stdout(), "{text}"))?)
}

/// A path as one word of a shell command.
fn quoted(path: &Path) -> String {
    let path = path.to_string_lossy();
    if path
        .chars()
        .all(|c| c.is_alphanumeric() || "/._-".contains(c))
    {
        return path.into_owned();
    }
    format!("'{}'", path.replace('\'', r"'\''"))
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use super::*;

    #[test]
    fn a_shell_reads_a_quoted_path_back() {
        for path in ["/plain/路径", "/a b/it's $HOME `id`"] {
            let script = format!("printf %s {}", quoted(Path::new(path)));
            let output = Command::new("sh").args(["-c", &script]).output().unwrap();
            assert_eq!(output.stdout, path.as_bytes());
        }
    }
}
