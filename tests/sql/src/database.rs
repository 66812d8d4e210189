//! Asks PostgreSQL whether a statement is right.

use std::collections::VecDeque;

use sqlx::{
    AssertSqlSafe, PgConnection,
    postgres::{PgDatabaseError, PgErrorPosition},
};

/// The program sends its parameters' types, which the source's text does not show. PostgreSQL infers most of them,
/// and where it cannot, as in `now() - $1`, these are tried.
const TYPES: [&str; 7] = [
    "text",
    "interval",
    "timestamptz",
    "bigint",
    "jsonb",
    "text[]",
    "bigint[]",
];
const INFERRED: &str = "unknown";
const MAX_TRIES: usize = 500;
/// The SQLSTATE codes that another type for a parameter may mend.
const TYPE_FAULTS: [&str; 5] = ["42725", "42804", "42883", "42P08", "42P18"];

struct Fault {
    message: String,
    is_of_types: bool,
    /// In characters from the statement's start.
    position: Option<usize>,
}

/// What is wrong with the statement, if anything. It changes nothing.
pub async fn fault(database: &mut PgConnection, sql: &str) -> Option<String> {
    let verb = sql.split_whitespace().next().unwrap_or_default();
    if !["select", "insert", "update", "delete", "with"].contains(&&*verb.to_lowercase()) {
        return run(database, verb, sql).await.err().map(|it| it.message);
    }
    let parameters = parameters(sql);
    let count = parameters.iter().map(|(_, number)| number + 1).max();
    let mut typings = VecDeque::from([(vec![INFERRED; count.unwrap_or(0)], None)]);
    let mut first = None;
    for _ in 0..MAX_TRIES {
        let Some((types, earlier)) = typings.pop_front() else {
            break;
        };
        let fault = plan(database, sql, &types).await.err()?;
        // A type that does not move the fault is the wrong one.
        let place = Some((
            fault.position,
            fault.position.is_none().then(|| fault.message.clone()),
        ));
        if fault.is_of_types && place != earlier {
            let open = parameters.iter().filter(|it| types[it.1] == INFERRED);
            let mut suspects = Vec::from_iter(open.map(|&(at, number)| {
                (fault.position.map(|position| position.abs_diff(at)), number)
            }));
            suspects.sort();
            suspects.truncate(fault.position.map_or(usize::MAX, |_| 2));
            // A parameter that the statement skips is named in the message alone.
            let named = self::parameters(&fault.message).into_iter();
            for number in named.map(|it| it.1).chain(suspects.iter().map(|it| it.1)) {
                typings.extend(TYPES.map(|name| {
                    let mut types = types.clone();
                    types[number] = name;
                    (types, place.clone())
                }));
            }
        }
        if first
            .as_ref()
            .is_none_or(|first: &Fault| first.is_of_types && !fault.is_of_types)
        {
            first = Some(fault);
        }
    }
    first.map(|fault| fault.message)
}

/// Where each `$n` stands, and its number from 0.
fn parameters(sql: &str) -> Vec<(usize, usize)> {
    let numbered = sql.match_indices('$').filter_map(|(at, _)| {
        let digits = sql[at + 1..].split(|c: char| !c.is_ascii_digit()).next()?;
        Some((at, digits.parse::<usize>().ok()?.checked_sub(1)?))
    });
    numbered.collect()
}

/// Planning finds what preparing does not, such as an `on conflict` that no index serves.
async fn plan(database: &mut PgConnection, sql: &str, types: &[&str]) -> Result<(), Fault> {
    let list = |items: &[&str]| match items {
        [] => String::new(),
        _ => format!("({})", items.join(", ")),
    };
    let start = format!("deallocate all; prepare checked {} as ", list(types));
    let nulls = list(&vec!["null"; types.len()]);
    let script = format!("{start}{sql}\n; explain execute checked {nulls}");
    let planned = run(database, "prepare", &script).await;
    planned.map_err(|fault| Fault {
        position: fault.position.map(|at| at.saturating_sub(start.len() + 1)),
        ..fault
    })
}

/// Runs a script in a transaction that is rolled back.
async fn run(database: &mut PgConnection, verb: &str, script: &str) -> Result<(), Fault> {
    let begin = sqlx::raw_sql("begin; set local plan_cache_mode = force_generic_plan");
    begin.execute(&mut *database).await.unwrap();
    let ran = if verb.eq_ignore_ascii_case("copy") {
        match database.copy_in_raw(script).await {
            Ok(copy) => copy.abort("it is only checked").await,
            Err(error) => Err(error),
        }
    } else {
        let script = sqlx::raw_sql(AssertSqlSafe(script));
        script.execute(&mut *database).await.map(drop)
    };
    sqlx::raw_sql("rollback").execute(database).await.unwrap();
    ran.map_err(|error| {
        let error: &PgDatabaseError = error.as_database_error().unwrap().downcast_ref();
        Fault {
            message: error.message().into(),
            is_of_types: TYPE_FAULTS.contains(&error.code()),
            position: match error.position() {
                Some(PgErrorPosition::Original(position)) => Some(position),
                _ => None,
            },
        }
    })
}
