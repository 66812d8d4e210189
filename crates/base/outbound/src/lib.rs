//! The one policy for calls to outside services: a deadline, retries only where they are safe, `Retry-After`, a token
//! bucket, and bounded answers. No error shows an address, a header or a body, since any of them may hold a secret.

mod answer;
mod bucket;
mod client;
mod error;
pub mod signature;
#[cfg(test)]
mod tests;

pub use answer::Answer;
pub use bucket::Rate;
pub use client::{Client, Policy, Repeat};
pub use error::Error;

/// Chooses the process's TLS implementation. `reqwest` wants one even for plain HTTP.
pub fn install_tls() {
    #[expect(
        deprecated,
        reason = "ring has no post-quantum key exchange, but builds in seconds"
    )]
    let provider = rustls::crypto::ring::default_provider();
    // It fails only when this has been done before.
    let _ = provider.install_default();
}

/// A client with no policy, for downloads and for Floorwalker's own API.
pub fn client() -> reqwest::ClientBuilder {
    install_tls();
    reqwest::Client::builder()
}
