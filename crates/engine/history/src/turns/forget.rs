//! Taking turns away, together with their lines.

use std::time::Duration;

use sqlx::{AssertSqlSafe, PgConnection, PgPool};

use super::lines::{EACH_LINE, LINE_BITS};

const BATCHES_A_STATEMENT: i64 = 100;

pub async fn delete_old_turns(database: &PgPool, lifetime: Duration) -> sqlx::Result<()> {
    let statement = format!(
        "with old as (
             delete from turn_batch where last_at < now() - $1 and id in (select id from turn_batch order by id limit $2)
             returning id
         ), turns as (
             delete from turn where id = any(array(
                 select own.id from old, lateral (
                     select id from turn where id between old.id << {LINE_BITS} and (old.id + 1) << {LINE_BITS} offset 0) own))
         )
         select from old"
    );
    let round = || {
        sqlx::query(AssertSqlSafe(&*statement))
            .bind(lifetime)
            .bind(BATCHES_A_STATEMENT)
    };
    while round().execute(database).await?.rows_affected() > 0 {}
    Ok(())
}

/// Empties the lines of a customer's turns. Their batches stay, so that a redelivery cannot bring them back.
pub async fn blank_lines(db: &mut PgConnection, customer_id: &str) -> sqlx::Result<()> {
    let blank = sqlx::query(AssertSqlSafe(format!(
        "update turn_batch b set lines = (
             select string_agg(case when (select customer_id from turn where id = turn_id) = $1 then '' else line end,
                 chr(10) order by turn_id)
             from {EACH_LINE})
         where id in (select id >> {LINE_BITS} from turn where customer_id = $1)"
    )));
    blank.bind(customer_id).execute(db).await.map(drop)
}
