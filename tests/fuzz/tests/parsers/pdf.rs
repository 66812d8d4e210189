//! A damaged PDF is read or refused with a cause. They go to the built `worker`'s reader, as uploads do.

use knowledge::{ReadError, load_apart};

/// The objects of a file, numbered from 1, with a blank line between them.
const OBJECTS: &str = "<< /Type /Catalog /Pages 2 0 R >>

<< /Type /Pages /Count 1 /Kids [3 0 R] /MediaBox [0 0 600 800]
/Resources << /Font << /A 5 0 R /B 6 0 R >> /XObject << /X 9 0 R >> >> >>

<< /Type /Page /Parent 2 0 R /Contents 4 0 R >>

stream
q 1 0 0 1 0 0 cm BT /A 16 Tf 50 700 Td (Returns) Tj 0 -30 TD /A 10 Tf [(Within) -250 (7 days.)] TJ ET Q /X Do

<< /Type /Font /Subtype /Type1 /BaseFont /Courier /Encoding << /Differences [65 /A /B] >> >>

<< /Type /Font /Subtype /Type0 /BaseFont /Song /Encoding /Identity-H /DescendantFonts [7 0 R] /ToUnicode 8 0 R >>

<< /Type /Font /Subtype /CIDFontType2 /FontDescriptor << /FontName /Song >> /DW 1000 /W [1 [1000 1000]] >>

stream
1 beginbfchar <0001> <9000> endbfchar 1 beginbfrange <0002> <0003> <8D27> endbfrange

stream
BT /B 10 Tf 50 600 Td <00010002> Tj ET";

/// Its lengths and offsets are right whatever the objects hold, so that damage in them is reached.
fn file(objects: &str) -> Vec<u8> {
    let (mut file, mut offsets) = ("%PDF-1.5\n".to_owned(), Vec::new());
    for (object, number) in objects.split("\n\n").zip(1..) {
        offsets.push(format!("{:010} 00000 n \n", file.len()));
        let object = match object.strip_prefix("stream\n") {
            Some(data) => format!("<< /Length {} >>\n{object}\nendstream", data.len()),
            None => object.into(),
        };
        file += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    let (start, size, offsets) = (file.len(), offsets.len() + 1, offsets.concat());
    file += &format!("xref\n0 {size}\n0000000000 65535 f \n{offsets}");
    file += &format!("trailer\n<< /Size {size} /Root 1 0 R >>\nstartxref\n{start}\n%%EOF\n");
    file.into()
}

async fn read(bytes: &[u8]) -> Result<String, ReadError> {
    let tests = std::env::current_exe().unwrap();
    let worker = tests.ancestors().nth(2).unwrap().join("worker");
    let contents = load_apart(&worker, "a.pdf", bytes, None).await?;
    Ok(contents.chunks.into_iter().map(|it| it.text).collect())
}

#[tokio::test]
async fn fuzz_pdf() {
    let whole = file(OBJECTS);
    let text = read(&whole).await.unwrap();
    assert!(
        text.contains("Within 7 days.") && text.contains("退货"),
        "{text}"
    );
    let objects = fuzz::byte_inputs(&[OBJECTS.as_bytes()]);
    let objects = objects.map(|objects| file(&String::from_utf8_lossy(&objects)));
    for bytes in objects.chain(fuzz::byte_inputs(&[&whole])) {
        let sound = match read(&bytes).await {
            Ok(text) => !text.trim().is_empty() && !text.contains('\0'),
            Err(error) => !matches!(error, ReadError::Process(_)),
        };
        assert!(sound, "{}", bytes.escape_ascii());
    }
}

#[tokio::test]
async fn a_form_that_draws_itself_is_refused() {
    let endless = file(&OBJECTS.replace("<00010002> Tj ET", "ET /X Do"));
    assert!(matches!(read(&endless).await, Err(ReadError::TooHeavy)));
}

#[tokio::test]
#[ignore = "uses up the reader's time or memory; `make fuzz` runs it"]
async fn fuzz_pdf_beyond_the_readers_limits() {
    let every_code = OBJECTS.replace("<0002> <0003> <8D27>", "<00000000> <FFFFFFFF> <00000000>");
    let circle = OBJECTS.replace("/MediaBox [0 0 600 800]", "/Parent 3 0 R");
    for objects in [every_code, circle] {
        let error = read(&file(&objects)).await.unwrap_err();
        assert!(
            matches!(error, ReadError::TooSlow | ReadError::TooHeavy),
            "{error}"
        );
    }
}
