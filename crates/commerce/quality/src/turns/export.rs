//! A search's turns as CSV, read and sent a page at a time.

use std::borrow::Cow;

use futures::{Stream, stream};
use protocol::v1::{ConversationSearch, conversation_hits::Hit};

use crate::{Quality, Result};

const TURNS_A_PAGE: i64 = 1000;
const MAX_PAGES: u32 = 100;
/// The byte order mark tells spreadsheets that the Chinese is UTF-8.
const HEADER: &str = "\u{feff}at,customer,session,number,message,intent,handoff,reply\n";

impl Quality {
    /// The latest 100,000 matching turns, newest first.
    pub fn export(
        self,
        search: &ConversationSearch,
    ) -> Result<impl Stream<Item = Result<Vec<u8>>> + use<>> {
        let filter = self.filter(search)?;
        Ok(stream::try_unfold(Some((0, i64::MAX)), move |place| {
            let (quality, filter) = (self.clone(), filter.clone());
            async move {
                let Some((page, below)) = place else {
                    return Ok(None);
                };
                let found = quality.find(&filter, below, TURNS_A_PAGE).await?;
                let mut bytes = Vec::from(if page == 0 { HEADER } else { "" });
                let hits: Vec<Hit> = found.iter().map(|turn| turn.hit()).collect::<Result<_>>()?;
                write(&mut bytes, &hits)?;
                let has_more = found.len() as i64 == TURNS_A_PAGE && page + 1 < MAX_PAGES;
                let next = found
                    .last()
                    .filter(|_| has_more)
                    .map(|last| (page + 1, last.id));
                Ok(Some((bytes, next)))
            }
        }))
    }
}

fn write(bytes: &mut Vec<u8>, hits: &[Hit]) -> csv::Result<()> {
    // Quoted, a cell stays whole in a spreadsheet that also splits at semicolons.
    let mut file = csv::WriterBuilder::new()
        .quote_style(csv::QuoteStyle::NonNumeric)
        .from_writer(bytes);
    for hit in hits {
        let number = hit.number.to_string();
        let cells = [
            &hit.at,
            &hit.customer_id,
            &hit.session_id,
            &number,
            &hit.text,
            &hit.intent,
            &hit.handoff,
            &hit.reply,
        ];
        file.write_record(
            cells
                .map(|cell| as_text(cell))
                .iter()
                .map(|cell| cell.as_bytes()),
        )?;
    }
    Ok(file.flush()?)
}

/// Puts an apostrophe before whatever a spreadsheet would take for a formula.
fn as_text(cell: &str) -> Cow<'_, str> {
    let starts_a_formula = cell
        .trim_start()
        .starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    if starts_a_formula || cell.starts_with(char::is_control) {
        format!("'{cell}").into()
    } else {
        cell.into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formulas_stay_text_in_every_cell() {
        let hit = Hit {
            customer_id: "@SUM(1)".into(),
            session_id: " =1".into(),
            text: "=1+1\",=2\n-3".into(),
            reply: "\t＝4".into(),
            ..Hit::default()
        };
        let mut bytes = Vec::new();
        write(&mut bytes, &[hit]).unwrap();
        assert_eq!(
            String::from_utf8(bytes).unwrap(),
            "\"\",\"'@SUM(1)\",\"' =1\",0,\"'=1+1\"\",=2\n-3\",\"\",\"\",\"'\t＝4\"\n"
        );
    }
}
