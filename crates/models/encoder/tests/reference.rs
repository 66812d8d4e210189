//! Real models against the f32 forward pass in `reference.py`. The first run downloads them.

use encoder::{DEFAULT_MODEL, Encoder, Error, Role, Settings, dot};
use serde::Deserialize;

#[derive(Deserialize)]
struct Case {
    model: String,
    text: String,
    ids: Vec<u32>,
    vector: Vec<f32>,
}

fn start(model: &str) -> Encoder {
    Encoder::start(Settings {
        encoder: model.into(),
        ..Settings::default()
    })
}

fn check(name: &str) {
    let mut cases: Vec<Case> = serde_json::from_str(include_str!("reference.json")).unwrap();
    cases.retain(|case| case.model == name);
    assert!(!cases.is_empty());
    let encoder = start(name);
    let model = encoder.ready_blocking().unwrap();
    let texts: Vec<_> = cases.iter().map(|case| &case.text).collect();
    for (case, batched) in cases.iter().zip(encoder.passages_blocking(&texts).unwrap()) {
        assert_eq!(
            model.tokenize(&case.text, Role::Query),
            case.ids,
            "{}",
            case.text
        );
        let cosine = dot(&batched, &case.vector);
        assert!(cosine > 0.998, "{cosine} for {}", case.text);
        assert_eq!(encoder.query_blocking(&case.text).unwrap(), batched);
    }
    let [parcel, package, kettle] = ["parcel", "package", "kettle"].map(|w| model.static_vector(w));
    assert!(dot(&parcel, &package) > dot(&parcel, &kettle));
}

#[test]
fn the_default_model_matches_the_reference() {
    check(DEFAULT_MODEL);
}

#[test]
fn a_wordpiece_model_matches_the_reference() {
    check("intfloat/e5-small-v2");
}

#[test]
fn a_folder_without_a_model_is_never_ready_and_says_why() {
    let folder = tempfile::tempdir().unwrap();
    let encoder = start(folder.path().to_str().unwrap());
    assert!(pollster::block_on(encoder.eventually_ready()).is_err());
    let error = encoder.query_blocking("hello").unwrap_err();
    assert!(matches!(error, Error::NotReady(reason) if reason.contains("config.json")));
}
