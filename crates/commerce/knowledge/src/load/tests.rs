use std::io::Write;

use pdf_extract::{
    Document, EncryptionState, EncryptionVersion, Object, Permissions, Stream, dictionary,
};

use super::*;

/// Each chunk as `page headings | text`.
fn outline(name: &str, bytes: impl AsRef<[u8]>) -> Vec<String> {
    let chunks = load(name, bytes.as_ref(), None).unwrap().chunks.into_iter();
    let page = |page: Option<u32>| page.map(|page| format!("p{page} ")).unwrap_or_default();
    chunks
        .map(|c| format!("{}{} | {}", page(c.page), c.headings.join(" > "), c.text))
        .collect()
}

fn failure(name: &str, bytes: impl AsRef<[u8]>) -> String {
    load(name, bytes.as_ref(), None).unwrap_err().to_string()
}

fn zipped(parts: &[(&str, &str)]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, xml) in parts {
        writer
            .start_file(*name, zip::write::SimpleFileOptions::default())
            .unwrap();
        writer.write_all(xml.as_bytes()).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

/// Each page is a list of lines, as font size and text.
fn pdf(pages: &[&[(u32, &str)]], password: Option<&str>) -> Vec<u8> {
    let mut document = Document::with_version("1.5");
    let tree = document.new_object_id();
    let font = dictionary! { "Type" => "Font", "Subtype" => "Type1", "BaseFont" => "Courier" };
    let mut kids: Vec<Object> = Vec::new();
    for lines in pages {
        let shown = lines.iter().zip(0..).map(|((size, text), line)| {
            format!("BT /F {size} Tf 50 {} Td ({text}) Tj ET\n", 700 - 20 * line)
        });
        let stream = Stream::new(dictionary! {}, shown.collect::<String>().into());
        let contents = document.add_object(stream);
        let page = dictionary! { "Type" => "Page", "Parent" => tree, "Contents" => contents };
        kids.push(document.add_object(page).into());
    }
    let pages = dictionary! {
        "Type" => "Pages", "Count" => kids.len() as i64, "Kids" => kids,
        "MediaBox" => [0, 0, 600, 800].map(Object::from).to_vec(),
        "Resources" => dictionary! { "Font" => dictionary! { "F" => font } },
    };
    document.objects.insert(tree, pages.into());
    let root = document.add_object(dictionary! { "Type" => "Catalog", "Pages" => tree });
    document.trailer.set("Root", root);
    document
        .trailer
        .set("ID", vec![Object::string_literal("id"); 2]);
    if let Some(password) = password {
        let state = EncryptionState::try_from(EncryptionVersion::V1 {
            document: &document,
            owner_password: "owner",
            user_password: password,
            permissions: Permissions::all(),
        });
        document.encrypt(&state.unwrap()).unwrap();
    }
    let mut bytes = Vec::new();
    document.save_to(&mut bytes).unwrap();
    bytes
}

#[test]
fn markdown_follows_headings_clauses_and_tables() {
    let markdown = "---\nowner: legal\n---\n# 售后\n## 退货\n第一条 七天内\n可退。\n\n运费~~免~~自理。\n\n\
        第二条 另行约定。\n\n| 地区 | 运费 |\n|--|--|\n| 华东 | **6** 元 |\n<!-- draft -->";
    assert_eq!(
        load("a.md", markdown.as_bytes(), None).unwrap().title,
        "售后"
    );
    assert_eq!(
        outline("a.md", markdown),
        [
            "退货 > 第一条 | 七天内可退。\n运费自理。",
            "退货 > 第二条 | 另行约定。",
            "退货 > 第二条 | 地区: 华东; 运费: 6 元"
        ]
    );
}

#[test]
fn a_web_page_loses_its_furniture() {
    let html = "<title>x</title><nav><p>Home</nav><script>if (a<b) go()</script><h2>Fees</h2>\
        <p>Tea &amp; cups<table><tr><th>North<td>5<tr><th>South<td>7</table>\
        <details><summary>Gift wrap?</summary>No.</details><footer>2026</footer>";
    let expected = [
        "Fees | Tea & cups",
        "Fees | North; 5\nSouth; 7",
        "Fees > Gift wrap? | No.",
    ];
    assert_eq!(outline("a.HTML", html), expected);
}

#[test]
fn plain_text_joins_wrapped_lines() {
    let text = "Chapter 1 Returns\r\nAnything that you bought from us in the last thirty days\r\n\
        may come back.\r\n\r\nQ: Who pays?\r\nWe do.";
    assert_eq!(
        outline("a.txt", text),
        [
            "Chapter 1 Returns | Anything that you bought from us in the last thirty days may come back.",
            "Chapter 1 Returns > Q: Who pays? | We do."
        ]
    );
}

#[test]
fn word_follows_styles_and_skips_tracked_deletions() {
    let styles = r#"<w:style w:styleId="1"><w:pPr><w:outlineLvl w:val="0"/></w:pPr></w:style>"#;
    let cell = |text| format!("<w:tc><w:p><w:r><w:t>{text}</w:t></w:r></w:p></w:tc>");
    let document = format!(
        r#"<w:p><w:pPr><w:pStyle w:val="1"/></w:pPr><w:r><w:t>Fees</w:t></w:r></w:p>
        <w:p><w:r><w:t>P&amp;P is </w:t></w:r><w:del><w:r><w:delText>9</w:delText></w:r></w:del>
        <w:r><w:t>5.</w:t></w:r></w:p><w:p><w:r><w:lastRenderedPageBreak/></w:r></w:p>
        <w:tbl><w:tr>{}{}</w:tr><w:tr>{}{}</w:tr></w:tbl>"#,
        cell("Zone"),
        cell("Days"),
        cell("North"),
        cell("3"),
    );
    let file = zipped(&[
        ("word/document.xml", &document),
        ("word/styles.xml", styles),
    ]);
    assert_eq!(
        outline("a.docx", file),
        ["p1 Fees | P&P is 5.", "p2 Fees | Zone: North; Days: 3"]
    );
}

#[test]
fn faq_tables_read_alike_in_every_form() {
    let expected = ["包邮吗？ | 满 59, 包邮"];
    assert_eq!(
        outline(
            "a.csv",
            "\u{feff}问题,答案\n包邮吗？,\"满 59, 包邮\"\n待定,\n"
        ),
        expected
    );
    assert_eq!(
        outline(
            "a.csv",
            "Our FAQ\n\n Answer ;QUESTION\n满 59, 包邮;包邮吗？"
        ),
        expected
    );
    let cell = |text| format!(r#"<c t="inlineStr"><is><t>{text}</t></is></c>"#);
    let [q, a, question, answer] = ["Q", "A", "包邮吗？", "满 59, 包邮"].map(cell);
    let rows = format!("<row>{q}{a}</row><row>{question}{answer}</row>");
    let link = |id, kind, to| {
        let kind =
            format!("http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}");
        format!(
            r#"<Relationships><Relationship Id="{id}" Type="{kind}" Target="{to}"/></Relationships>"#
        )
    };
    let workbook = zipped(&[
        (
            "_rels/.rels",
            &link("w", "officeDocument", "xl/workbook.xml"),
        ),
        (
            "xl/workbook.xml",
            r#"<workbook><sheets><sheet name="S" r:id="s"/></sheets></workbook>"#,
        ),
        (
            "xl/_rels/workbook.xml.rels",
            &link("s", "worksheet", "worksheets/s.xml"),
        ),
        (
            "xl/worksheets/s.xml",
            &format!("<worksheet><sheetData>{rows}</sheetData></worksheet>"),
        ),
    ]);
    assert_eq!(outline("a.xlsx", workbook), expected);
    let gbk = encoding_rs::GBK.encode("问题,答案\n包邮吗,是").0;
    assert!(failure("a.csv", &gbk).contains("not UTF-8"));
    assert_eq!(
        load("a.csv", &gbk, Some("gbk")).unwrap().chunks[0].text,
        "是"
    );
}

#[test]
fn a_pdf_keeps_its_pages_and_joins_a_paragraph_across_them() {
    let first = [
        (16, "Terms"),
        (10, "Article 1 Goods that you did not open may be"),
        (10, "1"),
    ];
    let second = [
        (10, "returned."),
        (13, "Fees"),
        (10, "Delivery is free in the whole of the country."),
    ];
    for password in [None, Some("")] {
        assert_eq!(
            outline("a.pdf", pdf(&[&first, &second], password)),
            [
                "p1 Article 1 | Goods that you did not open may be returned.",
                "p2 Fees | Delivery is free in the whole of the country."
            ]
        );
    }
}

#[test]
fn a_file_that_cannot_be_read_says_why() {
    let page = [(10, "Secret terms.")];
    for (name, bytes, cause) in [
        ("a.pdf", pdf(&[&[]], None), "scan"),
        ("a.pdf", pdf(&[&page], Some("sesame")), "encrypted"),
        ("a.pdf", pdf(&[&page], None)[..90].to_vec(), "broken"),
        ("a.docx", b"\xd0\xcf\x11\xe0".to_vec(), "encrypted"),
        ("a.docx", b"not a zip".to_vec(), "broken"),
        ("a.csv", b"sku,price\n1,2".to_vec(), "no header row"),
        (
            "a.csv",
            b"q,a\nWhen?,Today, or later".to_vec(),
            "row 2 has more cells",
        ),
        ("a.md", b"# Only a title".to_vec(), "no text"),
        ("a.doc", Vec::new(), "not supported"),
    ] {
        assert!(
            failure(name, &bytes).contains(cause),
            "{name}: {}",
            failure(name, &bytes)
        );
    }
}
