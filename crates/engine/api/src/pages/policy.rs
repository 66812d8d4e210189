//! The pages' Content-Security-Policy, and who may frame them.

use axum::http::HeaderValue;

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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_listed_origins_may_frame() {
        let listed = ["https://shop.example".into(), "http://[::1]:3000".into()];
        let policy = header(&listed).unwrap();
        let ending = "; frame-ancestors https://shop.example http://[::1]:3000";
        assert!(policy.to_str().unwrap().ends_with(ending));
        let policy = header(&[]).unwrap();
        assert!(policy.to_str().unwrap().ends_with("frame-ancestors 'none'"));
    }
}
