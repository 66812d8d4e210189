//! Reading what is known of one customer.

use merger::{Lines, Lookups};
use sqlx::{PgPool, types::Json};

use crate::profile::{Basket, Fact};

const FACTS: &str = "select to_jsonb(fact) - 'vector', vector from customer_fact fact where customer_id = $1 order by at desc, topic";
const BASKETS: &str = "select placed_at, array_agg(distinct product_id) from purchases
    where customer_id = $1 and placed_at > coalesce((select at from memory_erasure where customer_id = $1), '-infinity')
    group by order_id, placed_at order by placed_at desc";
const MAX_BASKETS: i64 = 200;

#[derive(Clone)]
pub struct Profiles {
    facts: Lookups,
    baskets: Lookups,
}

impl Profiles {
    /// Must be called inside a Tokio runtime.
    pub fn new(database: PgPool) -> Self {
        let lines = Lines::new(database);
        Self {
            facts: Lookups::spawn(&lines, FACTS, i64::MAX),
            baskets: Lookups::spawn(&lines, BASKETS, MAX_BASKETS),
        }
    }

    /// Those that the connection's role may read, newest first.
    pub async fn facts(&self, customer_id: &str) -> sqlx::Result<Vec<Fact>> {
        let rows: Vec<(Json<Fact>, Vec<u8>)> = self.facts.read(customer_id).await?;
        let with_vector = |(Json(fact), vector)| Fact { vector, ..fact };
        Ok(rows.into_iter().map(with_vector).collect())
    }

    /// The customer's latest orders since they last erased their memory.
    pub async fn baskets(&self, customer_id: &str) -> sqlx::Result<Vec<Basket>> {
        Ok(Basket::all(self.baskets.read(customer_id).await?))
    }
}
