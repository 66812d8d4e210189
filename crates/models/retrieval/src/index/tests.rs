use std::collections::BTreeMap;

use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};

use super::*;
use crate::Field;

#[derive(Clone, Debug)]
struct Note {
    id: String,
    title: String,
    body: String,
}

impl Document for Note {
    fn id(&self) -> &str {
        &self.id
    }

    fn fields(&self) -> Vec<Field<'_>> {
        vec![Field::new(&self.title, 3.0), Field::new(&self.body, 1.0)]
    }

    fn pieces(&self) -> Vec<String> {
        vec![self.title.clone(), self.body.clone()]
    }
}

fn note(id: &str, title: &str, body: &str) -> Note {
    Note {
        id: id.into(),
        title: title.into(),
        body: body.into(),
    }
}

/// A direction that depends on the text alone.
fn direction(text: &str) -> Vec<f32> {
    let mut random = StdRng::seed_from_u64(u128::from_le_bytes(ContentHash::of(text).0) as u64);
    (0..128).map(|_| random.random_range(-1.0..1.0)).collect()
}

fn encode(texts: &[&str]) -> Vec<Vector> {
    texts
        .iter()
        .map(|text| Vector::new(&direction(text)))
        .collect()
}

fn ids(hits: &[Hit<Note>]) -> Vec<&str> {
    hits.iter().map(|hit| hit.document.id()).collect()
}

fn shelf() -> Index<Note> {
    Index::from_iter([
        note("case", "Carrying case", "Fits any kettle"),
        note("kettle", "Steel kettle", "Boils a litre in three minutes"),
        note("buds", "无线运动耳机", "跑步不掉，防水防汗"),
    ])
}

#[test]
fn titles_outweigh_bodies_and_filters_hold() {
    let query = Query::new("kettles", None);
    assert_eq!(
        ids(&shelf().search(&query, 5, |_| true)),
        ["kettle", "case"]
    );
    assert_eq!(
        ids(&shelf().search(&query, 1, |note| note.id != "kettle")),
        ["case"]
    );
}

#[test]
fn a_shared_character_is_not_a_match() {
    let matches = |text| shelf().search(&Query::new(text, None), 1, |_| true)[0].coverage >= 0.5;
    assert!(matches("有没有跑步耳機"));
    assert!(!matches("洗衣机"));
}

#[test]
fn meaning_beats_a_stray_word_of_the_other_language() {
    let index = shelf();
    index.encode_with(encode);
    let query = Query::new(
        "适合跑步以后烧开水泡茶喝的不锈钢电热壶",
        Some(&direction("Steel kettle")),
    );
    assert_eq!(ids(&index.search(&query, 1, |_| true)), ["kettle"]);
}

#[test]
fn only_changed_pieces_are_encoded_again() {
    let index = shelf();
    index.encode_with(encode);
    index.upsert(note("kettle", "Steel kettle", "Now quieter"));
    let wanted: Vec<_> = index
        .wanted(0, 9)
        .into_iter()
        .map(|piece| piece.text)
        .collect();
    assert_eq!(wanted, ["Now quieter"]);
}

#[test]
fn any_history_of_changes_searches_like_a_fresh_index() {
    let words = [
        "red", "wool", "scarf", "围巾", "羊毛", "红色", "lamp", "desk",
    ];
    let mut random = StdRng::seed_from_u64(3);
    let phrase = |r: &mut StdRng| [0; 2].map(|_| *words.choose(r).unwrap()).join(" ");
    let (index, mut kept) = (Index::default(), BTreeMap::new());
    for _ in 0..150 {
        let id = random.random_range(0..12).to_string();
        if random.random_bool(0.3) {
            index.remove(&id);
            kept.remove(&id);
        } else {
            let note = note(&id, &phrase(&mut random), &phrase(&mut random));
            index.upsert(note.clone());
            kept.insert(id, note);
        }
        let fresh = Index::from_iter(kept.values().cloned());
        let text = phrase(&mut random);
        let query = Query::new(&text, Some(&direction(&text)));
        let [changed, fresh] = [&index, &fresh].map(|index| {
            index.encode_with(encode);
            let hits = index.search(&query, 20, |_| true).into_iter();
            hits.map(|hit| (hit.document.id.clone(), hit.score))
                .collect::<Vec<_>>()
        });
        assert_eq!(changed, fresh);
        assert_eq!((index.len(), index.waiting()), (kept.len(), 0));
    }
}

#[test]
fn a_narrow_filter_reaches_past_the_shortlists() {
    let notes = (0..5 * survey::SMALL).map(|n| note(&n.to_string(), "lamp", &format!("model {n}")));
    let index = Index::from_iter(notes);
    index.encode_with(encode);
    for query in [
        Query::new("lamp", None),
        Query::new("", Some(&direction("model 7"))),
    ] {
        assert_eq!(
            ids(&index.search(&query, 3, |note| note.id == "1999")),
            ["1999"]
        );
    }
}
