use itinerary::{Kind, Taste};
use money::{Currency, Money};

use super::{File, cells, read};

fn file(bytes: impl Into<Vec<u8>>) -> [File; 1] {
    [File {
        name: "guide.csv".into(),
        bytes: bytes.into(),
    }]
}

#[test]
fn a_table_of_sights_alone_is_a_guide() {
    let text = "\u{feff}成都景点表\r\n\r\n景点名称;城市;纬度;经度;游览时长;门票（元）;开放时间;闭馆日;标签\r\n\
                金沙遗址;成都;30,6820;104,0120;1.5小时;70元;9：00～18：00;每周一;博物馆、室内\r\n\
                人民公园;成都;30.6590;104.0570;;免费;全天;无;公园\r\n";
    let imported = read(&file(text), None, Some(Currency::CNY)).unwrap();
    let site = imported.guide.place("成都/金沙遗址").unwrap();
    assert_eq!(
        (site.minutes, site.price.minor, site.opens, site.closes),
        (90, 7000, 540, 1080)
    );
    assert_eq!(
        (&site.closed_weekdays[..], &site.tastes[..], site.indoor),
        (&[1][..], &[Taste::Museums][..], true)
    );
    assert_eq!(imported.guide.places_in("成都", Kind::Hotel).count(), 1);
    assert!(imported.notes[0].contains("no price for hotels"));
}

#[test]
fn wrong_rows_are_named() {
    let text = "name,city,lat,lng,hours,currency\nA,Rome,41.9,12.5,9-17,EUR\nB,Rome,12.5,41.9,,\nC,Rome,41.9,12.5,noon,\nA,Rome,41.9,12.5,,\n";
    let error = read(&file(text), None, None).err().unwrap().to_string();
    for fault in [
        "row 3: it is over 200 km",
        "row 4: cannot read hours \"noon\"",
        "row 5: the place is listed twice",
    ] {
        assert!(error.contains(fault), "{error}");
    }
    assert!(read(&file("a,b\n1,2"), None, None).is_err());
}

#[test]
fn cells_are_read_as_people_write_them() {
    for (cell, minor) in [
        ("¥1,200", 120_000),
        ("12,50 €", 1250),
        ("1.200,5", 120_050),
        ("19.9", 1990),
        ("free", 0),
    ] {
        assert_eq!(
            cells::price(cell, Currency::CNY),
            Some(Money::new(minor, Currency::CNY)),
            "{cell}"
        );
    }
    assert_eq!(cells::price("-5", Currency::CNY), None);
    assert_eq!(cells::hours("9am to 5:30 pm"), Some((540, 1050)));
    assert_eq!(cells::hours("18:00-02:00"), Some((1080, 1440)));
    assert_eq!(
        ["45", "2-3 hours", "1h30", "90 min", "2:00"].map(cells::minutes),
        [45, 150, 90, 90, 120].map(Some)
    );
    assert_eq!(
        cells::closed("sat-mon, 2027-01-01").unwrap(),
        (vec![6, 7, 1], vec![jiff::civil::date(2027, 1, 1)])
    );
}
