//! Tables of questions and answers. Each question becomes a heading over its answer.

use tables::Table;

use super::{Block, Kind, LoadError, plain::tidy};

const QUESTION: &[&str] = &[
    "question",
    "questions",
    "q",
    "问题",
    "问",
    "标准问",
    "标准问题",
    "常见问题",
];
const ANSWER: &[&str] = &[
    "answer",
    "answers",
    "a",
    "reply",
    "答案",
    "答",
    "回答",
    "回复",
    "标准答案",
];
const CATEGORY: &[&str] = &["category", "topic", "section", "分类", "类别", "主题"];

struct Columns {
    question: usize,
    answer: usize,
    category: Option<usize>,
}

pub(super) fn read_delimited(text: &str) -> Result<Vec<Block>, LoadError> {
    entries(&tables::read_delimited(text, is_header).ok_or(LoadError::NoFaqHeader)?)
}

pub(super) fn read_workbook(bytes: &[u8]) -> Result<Vec<Block>, LoadError> {
    let sheets = tables::read_workbook(bytes, is_header)?;
    if sheets.is_empty() {
        return Err(LoadError::NoFaqHeader);
    }
    Ok(sheets
        .iter()
        .map(entries)
        .collect::<Result<Vec<_>, _>>()?
        .concat())
}

fn is_header(cells: &[String]) -> bool {
    columns(cells).is_some()
}

fn columns(header: &[String]) -> Option<Columns> {
    let column = |names: &[&str]| {
        let trimmed = |cell: &str| text::normalize(cell.trim_matches(|c: char| !c.is_alphabetic()));
        header
            .iter()
            .position(|cell| names.contains(&trimmed(cell).as_str()))
    };
    Some(Columns {
        question: column(QUESTION)?,
        answer: column(ANSWER)?,
        category: column(CATEGORY),
    })
}

fn entries(table: &Table) -> Result<Vec<Block>, LoadError> {
    let columns = columns(&table.header).ok_or(LoadError::NoFaqHeader)?;
    let mut blocks = Vec::new();
    for row in &table.rows {
        if table.overflows(row) {
            return Err(LoadError::Row(
                row.number,
                "has more cells than the header; quote its text",
            ));
        }
        let cell = |column: usize| tidy(row.cell(column));
        let (question, answer) = (cell(columns.question), cell(columns.answer));
        // Notes, totals and questions that nobody has answered yet.
        if answer.is_empty() {
            continue;
        }
        if question.is_empty() {
            return Err(LoadError::Row(row.number, "has an answer but no question"));
        }
        let category = columns
            .category
            .map(cell)
            .filter(|category| !category.is_empty());
        let parts = [
            (Kind::Heading(2), category),
            (Kind::Heading(3), Some(question)),
        ];
        let parts = parts.into_iter().chain([(Kind::Paragraph, Some(answer))]);
        blocks.extend(parts.filter_map(|(kind, text)| {
            Some(Block {
                kind,
                text: text?,
                page: None,
            })
        }));
    }
    Ok(blocks)
}
