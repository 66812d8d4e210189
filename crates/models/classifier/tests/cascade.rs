use classifier::{Cache, Classifier, Example, OUT_OF_SCOPE};
use encoder::Encoder;

fn encoder() -> Encoder {
    Encoder::shared(&Default::default())
}

fn examples() -> Vec<Example> {
    let kinds = [
        (
            "track",
            "where is my %|has my % shipped|track the %|when will the % arrive|% still not here",
        ),
        (
            "refund",
            "refund the %|money back for the %|return my %|send the % back|give back the %",
        ),
        (
            "price",
            "how much is the %|price of the %|what does the % cost|is the % expensive",
        ),
    ];
    let mut examples = Vec::new();
    for (label, patterns) in kinds {
        for pattern in patterns.split('|') {
            for (thing, mood) in [
                ("lamp", ""),
                ("kettle", ""),
                ("coat", ""),
                ("damn phone", "angry"),
            ] {
                let labels = vec![label.into(), mood.into()];
                examples.push(Example {
                    text: pattern.replace('%', thing),
                    labels,
                });
            }
        }
    }
    examples
}

fn train(examples: &[Example]) -> (Classifier, tempfile::TempDir) {
    let folder = tempfile::tempdir().unwrap();
    (
        Classifier::train(examples, Cache::at(folder.path())).unwrap(),
        folder,
    )
}

#[tokio::test]
async fn ngrams_serve_alone_and_read_through_typos() {
    let (classifier, _folder) = train(&examples());
    assert!(classifier.with_encoder(Encoder::off()).await.is_err());
    let reading = classifier.read("has the damn sofa shiped").await;
    assert_eq!(
        (reading.head(0).top().0, reading.head(1).top().0),
        ("track", "angry")
    );
    for text in ["", "🙂", "退", &"very long ".repeat(10_000)] {
        assert!((classifier.quick(text).head(0).sum(|_| true) - 1.0).abs() < 1e-4);
    }
}

#[tokio::test]
async fn the_encoder_brings_other_languages_and_finds_what_is_out_of_scope() {
    let (classifier, _folder) = train(&examples());
    let classifier = classifier.with_encoder(encoder()).await.unwrap();
    for (text, label) in [
        ("这个水壶多少钱", "price"),
        ("who won the chess olympiad", OUT_OF_SCOPE),
    ] {
        let reading = classifier.read(text).await;
        assert_eq!(reading.head(0).top().0, label);
        assert_eq!(reading.vector, encoder().query(text).await.ok());
    }
}

#[tokio::test]
async fn order_and_the_state_of_the_cache_change_nothing() {
    let read = async |examples: &[Example], folder: &std::path::Path| {
        let classifier = Classifier::train(examples, Cache::at(folder)).unwrap();
        classifier
            .with_encoder(encoder())
            .await
            .unwrap()
            .read("any news")
            .await
    };
    let (first, second) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let mut examples = examples();
    let expected = read(&examples, first.path()).await;
    assert_eq!(read(&examples, first.path()).await, expected);

    examples.reverse();
    read(&examples[5..], second.path()).await;
    assert_eq!(read(&examples, second.path()).await, expected);

    for file in std::fs::read_dir(first.path()).unwrap() {
        std::fs::write(file.unwrap().path(), "damaged").unwrap();
    }
    assert_eq!(read(&examples, first.path()).await, expected);
}

#[tokio::test]
async fn the_smallest_corpora_train_and_bad_ones_say_why() {
    let example = |text: &str, label: &str| Example {
        text: text.into(),
        labels: vec![label.into()],
    };
    for second in [
        example("hi", "greet"),
        example("bye", "leave"),
        example("?", OUT_OF_SCOPE),
    ] {
        let (classifier, _folder) = train(&[example("hi", "greet"), second]);
        let reading = classifier
            .with_encoder(encoder())
            .await
            .unwrap()
            .read("hi")
            .await;
        assert_eq!(reading.head(0).top().0, "greet");
    }
    let fault = |examples: &[Example]| {
        Classifier::train(examples, Cache::at("unused"))
            .err()
            .unwrap()
            .to_string()
    };
    assert!(fault(&[]).contains("0 examples"));
    assert!(fault(&[example("hi", "greet"), example("bye", "")]).contains("\"bye\" has no label"));
}
