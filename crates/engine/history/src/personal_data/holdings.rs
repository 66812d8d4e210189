//! The places that hold something of a customer's, in the order in which they are erased.

use prost::Message;
use protocol::{bus::Flow, v1::Disagreement};
use serde_json::{Value, to_value};
use sqlx::PgPool;

use super::Result;

pub struct Holding {
    pub table: &'static str,
    /// The condition on the table's rows, with `$1` for the customer's id.
    pub rows: &'static str,
    pub fate: Fate,
    /// A binary column, and how an export shows it.
    pub binary: Option<(&'static str, Decoder)>,
}

pub type Decoder =
    fn(&[u8]) -> std::result::Result<Value, Box<dyn std::error::Error + Send + Sync>>;

pub enum Fate {
    Delete,
    /// A financial record, which these assignments part from its person. `$2` is the alias.
    Anonymise(&'static str),
    /// A financial record that stays as it is.
    Keep,
}

const OWN: &str = "customer_id = $1";

pub const fn holding(table: &'static str, rows: &'static str, fate: Fate) -> Holding {
    Holding {
        table,
        rows,
        fate,
        binary: None,
    }
}

pub const fn own(table: &'static str) -> Holding {
    holding(table, OWN, Fate::Delete)
}

pub const fn encoded(table: &'static str, column: &'static str, decoder: Decoder) -> Holding {
    Holding {
        table,
        rows: OWN,
        fate: Fate::Delete,
        binary: Some((column, decoder)),
    }
}

#[rustfmt::skip]
const CONVERSATIONS: &[Holding] = &[
    encoded("turn", "record", |bytes| Ok(to_value(crate::turns::trace(bytes)?)?)),
    encoded("open_flow", "flow", |bytes| Ok(to_value(Flow::decode(bytes)?)?)),
    encoded("disagreement", "record", |bytes| Ok(to_value(Disagreement::decode(bytes)?)?)),
    own("handoff_case"),
    own("session_event"),
    own("rating"),
    own("operation"),
    own("audit"),
];

/// Every application's, then this one's `own`.
pub(super) fn all(own: &[Holding]) -> impl Iterator<Item = &Holding> {
    CONVERSATIONS.iter().chain(own)
}

/// The tables that have a customer's column and no holding.
pub async fn uncovered_tables(database: &PgPool, own: &[Holding]) -> Result<Vec<String>> {
    let uncovered = sqlx::query_scalar(
        "select distinct table_name::text from information_schema.columns join information_schema.tables using (table_schema, table_name)
         where table_schema = current_schema() and table_type = 'BASE TABLE'
             and column_name ~ 'customer|guest|shopper|^owner' and table_name <> all($1) order by 1",
    );
    let covered = Vec::from_iter(all(own).map(|holding| holding.table));
    Ok(uncovered.bind(covered).fetch_all(database).await?)
}
