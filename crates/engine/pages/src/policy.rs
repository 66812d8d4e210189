//! The pages' Content-Security-Policy, and who may frame them.

use anyhow::Context as _;
use axum::http::{HeaderValue, Uri};

/// With Trusted Types and no policy for them, the browser refuses to parse any string as HTML.
const OWN_FILES_ONLY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; \
    img-src 'self' blob:; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'; trusted-types 'none'";

pub fn header(framers: &[String]) -> anyhow::Result<HeaderValue> {
    let framers = match framers {
        [] => "'none'".into(),
        origins => origins.join(" "),
    };
    Ok(format!("{OWN_FILES_ONLY}; frame-ancestors {framers}").try_into()?)
}

/// The setting's origins as a browser writes them.
pub fn origins(setting: &[String]) -> anyhow::Result<Vec<String>> {
    let read = |given: &String| {
        origin(given).with_context(|| {
            format!("cors_origins takes origins such as https://shop.example, not {given}")
        })
    };
    setting.iter().map(read).collect()
}

fn origin(given: &str) -> Option<String> {
    let uri: Uri = given.trim().parse().ok()?;
    let origin = format!("{}://{}", uri.scheme()?, uri.authority()?);
    (uri.path() == "/" && !origin.contains([';', ',', '*'])).then_some(origin)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_listed_origins_may_frame() {
        let listed = [" https://shop.example/".into(), "http://[::1]:3000".into()];
        let policy = header(&origins(&listed).unwrap()).unwrap();
        let ending = "; frame-ancestors https://shop.example http://[::1]:3000";
        assert!(policy.to_str().unwrap().ends_with(ending));
        let policy = header(&[]).unwrap();
        assert!(policy.to_str().unwrap().ends_with("frame-ancestors 'none'"));
    }

    #[test]
    fn what_is_not_one_origin_is_refused() {
        for given in [
            "*",
            "shop.example",
            "https://*.example",
            "https://a.example/help",
            "https://a.example;img-src",
        ] {
            assert!(origins(&[given.into()]).is_err(), "{given}");
        }
    }
}
