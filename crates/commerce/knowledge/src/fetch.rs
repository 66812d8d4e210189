//! A document from a URL.

use std::net::{IpAddr, SocketAddr};
use std::time::Duration;

use outbound::{Answer, Client, Policy, Repeat};
use reqwest::Url;

use crate::MAX_FILE_BYTES;

const MAX_REDIRECTS: usize = 5;
const TIMEOUT: Duration = Duration::from_secs(30);

#[derive(Debug, thiserror::Error)]
pub enum FetchError {
    #[error("{0:?} is not an http or https URL")]
    Url(String),
    #[error("{0} is not a public address; upload the file instead")]
    Private(String),
    #[error("its host cannot be found: {0}")]
    Host(#[from] std::io::Error),
    #[error("it cannot be fetched: {0}")]
    Http(#[from] outbound::Error),
    #[error("it redirects more than {MAX_REDIRECTS} times")]
    Redirects,
    #[error("it is larger than {} MB", MAX_FILE_BYTES >> 20)]
    TooLarge,
}

/// A server that fetches for others must not let them into its own network.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    PublicOnly,
    Anywhere,
}

pub struct Fetched {
    /// Ends in the extension of its kind.
    pub file_name: String,
    pub bytes: Vec<u8>,
    pub encoding: Option<String>,
}

pub async fn fetch(url: &str, reach: Reach) -> Result<Fetched, FetchError> {
    let invalid = || FetchError::Url(url.to_owned());
    let mut url = Url::parse(url).map_err(|_| invalid())?;
    for _ in 0..=MAX_REDIRECTS {
        let host = url
            .host_str()
            .filter(|_| matches!(url.scheme(), "http" | "https"));
        let (host, port) = host.zip(url.port_or_known_default()).ok_or_else(invalid)?;
        let mut client = outbound::client();
        if reach == Reach::PublicOnly {
            let found = tokio::net::lookup_host(format!("{host}:{port}")).await?;
            let found: Vec<SocketAddr> = found.collect();
            if !found.iter().all(|address| is_public(address.ip())) {
                return Err(FetchError::Private(host.to_owned()));
            }
            // Connecting to what was checked leaves no room for a second, different look-up.
            client = client.resolve_to_addrs(host, &found);
        }
        let policy = Policy {
            deadline: TIMEOUT,
            max_bytes: MAX_FILE_BYTES,
            ..Policy::default()
        };
        let client = Client::from_builder(client, policy)?;
        match client.send(client.get(url.clone()), Repeat::Safe).await {
            Ok(answer) => return Ok(read(&url, answer)),
            Err(outbound::Error::Refused(answer)) if answer.status.is_redirection() => {
                let next = answer.header("location").and_then(|to| url.join(to).ok());
                url = next.ok_or_else(invalid)?;
            }
            Err(outbound::Error::TooLarge(_)) => return Err(FetchError::TooLarge),
            Err(error) => return Err(error.into()),
        }
    }
    Err(FetchError::Redirects)
}

fn read(url: &Url, answer: Answer) -> Fetched {
    let kind = answer
        .header("content-type")
        .unwrap_or("")
        .to_ascii_lowercase();
    let encoding = kind
        .split_once("charset=")
        .map(|(_, name)| name.trim_matches('"').to_owned());
    let mut file_name = url.path().trim_matches('/').to_owned();
    if kind.contains("html") || kind.contains("pdf") {
        file_name.push_str(if kind.contains("html") {
            ".html"
        } else {
            ".pdf"
        });
    }
    Fetched {
        file_name,
        bytes: answer.body,
        encoding,
    }
}

fn is_public(address: IpAddr) -> bool {
    match address.to_canonical() {
        IpAddr::V4(address) => {
            let reserved = matches!(address.octets(), [0 | 224.., ..] | [100, 64..=127, ..]);
            !(reserved || address.is_private() || address.is_loopback() || address.is_link_local())
        }
        IpAddr::V6(address) => matches!(address.segments(), [0x2000..=0x3fff, ..]),
    }
}

#[cfg(test)]
mod tests {
    use tokio::io::{AsyncReadExt, AsyncWriteExt};

    use super::*;

    #[test]
    fn only_global_addresses_are_public() {
        for private in [
            "10.0.0.1",
            "100.64.0.1",
            "169.254.0.9",
            "0.0.0.0",
            "fd00::1",
            "::ffff:10.0.0.1",
        ] {
            assert!(!is_public(private.parse().unwrap()), "{private}");
        }
        assert!(is_public("203.0.113.5".parse().unwrap()));
    }

    #[tokio::test]
    async fn follows_a_redirect_but_not_into_its_own_network_for_others() {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}/old", listener.local_addr().unwrap());
        tokio::spawn(async move {
            for reply in [
                "302 Found\r\nlocation: /help/fees\r\n\r\n",
                "200 OK\r\ncontent-type: text/html; charset=GBK\r\n\r\n<p>Free",
            ] {
                let (mut socket, _) = listener.accept().await.unwrap();
                assert!(socket.read(&mut [0; 4096]).await.unwrap() > 0);
                socket
                    .write_all(format!("HTTP/1.0 {reply}").as_bytes())
                    .await
                    .unwrap();
            }
        });
        assert!(matches!(
            fetch(&url, Reach::PublicOnly).await,
            Err(FetchError::Private(_))
        ));
        let page = fetch(&url, Reach::Anywhere).await.unwrap();
        assert_eq!(page.file_name, "help/fees.html");
        assert_eq!(
            (&page.bytes[..], page.encoding.as_deref()),
            (&b"<p>Free"[..], Some("gbk"))
        );
    }
}
