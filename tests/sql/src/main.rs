//! Finds every SQL statement in the product's source, and has PostgreSQL plan it on the migrated schema.
//!
//! It checks syntax, tables, columns, functions and operators. It does not see the Rust types that are bound and read,
//! nor a role's grants.

mod calls;
mod database;
mod macros;
mod programs;
mod source;
mod value;
mod walk;

use std::{collections::BTreeSet, path::Path};

use self::{
    calls::Statements,
    programs::{Postgres, linked_folders},
    source::{Place, Source},
};

/// The programs that have a database of their own, and link everything that uses it.
const PROGRAMS: [&str; 2] = ["floorwalker", "planner"];
/// The files and functions whose statements cannot all be read from the source.
const EXEMPT: [(&str, &str); 3] = [
    // A script for psql, which every start of a private server runs.
    ("postgres.rs", "accounts_script"),
    // PostgreSQL itself words them, from a backup's roles.
    ("backup.rs", "create_roles"),
    // An application hands over its own tables at run time. Erasure's statements check the same conditions.
    ("personal_data/export.rs", "export"),
];
/// A program, and a word of the statements that it links and never sends.
const NEVER_SENT: [(&str, &str); 2] = [
    // Only a shop digests turns into long-term memory.
    ("planner", "digested"),
    ("planner", "ended_session"),
];

fn at(place: &Place) -> String {
    format!("{}:{}", place.file.display(), place.line)
}

#[tokio::test]
async fn every_statement_fits_the_schema() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let root = root.canonicalize().unwrap();
    let source = Source::read(&root);
    let statements = Statements::of(&source);
    let mut escaped = statements.escaped(&source);
    for (file, function) in EXEMPT {
        escaped.retain(|place| !(place.file.ends_with(file) && place.function == function));
    }
    let mut faults = Vec::from_iter(escaped.into_iter().map(|place| {
        format!(
            "{}: this SQL escapes the check; make it of literals, constants, concat! and format!",
            at(place)
        )
    }));

    let mut unlinked = BTreeSet::from_iter(statements.known.values().flatten());
    for program in PROGRAMS {
        let (folders, postgres) = (linked_folders(program), Postgres::start());
        postgres.migrate(program);
        let mut database = postgres.connect().await;
        let is_linked = |place: &&Place| {
            let file = root.join(&place.file);
            folders.iter().any(|folder| file.starts_with(folder))
        };
        unlinked.retain(|place| !is_linked(place));
        for (sql, places) in &statements.known {
            if let Some(place) = places.iter().find(is_linked)
                && !NEVER_SENT
                    .iter()
                    .any(|it| it.0 == program && sql.contains(it.1))
                && let Some(fault) = database::fault(&mut database, sql).await
            {
                faults.push(format!("{}, in {program}: {fault}\n    {sql}", at(place)));
            }
        }
    }
    let unlinked = unlinked.into_iter().map(at);
    faults.extend(unlinked.map(|place| format!("{place}: none of PROGRAMS links this")));
    println!("{} statements", statements.known.len());
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
    assert!(!statements.known.is_empty());
}

#[test]
fn statements_are_found_however_they_are_put_together() {
    let code = r#"
        macro_rules! from_a { ($rest:literal) => { concat!("select 1 from a ", $rest) }; }
        const fn rule(table: &str, act: Act) -> Rule { Rule { table, act } }
        const RULES: &[Rule] = &[rule("b", Act::Delete), rule("c", Act::Set("x = 1"))];
        const LIMIT: i64 = 1_000;
        fn limited(select: &str) { sqlx::query(AssertSqlSafe(format!("{select} limit {}", LIMIT))); }
        fn narrow(query: &mut QueryBuilder) { if x { query.push(" and y = ").push_bind(y); } }
        async fn all() {
            let sql = if x { from_a!("for update") } else { from_a!("") };
            try_join!(sqlx::query_as::<_, Row>(sql).fetch_one(db), db.execute("select 2"));
            for Rule { table, act } in RULES {
                sqlx::query(AssertSqlSafe(match act {
                    Act::Delete => format!("delete from {table}"),
                    Act::Set(changes) => format!("update {table} set {changes}, z = '{{}}'"),
                }));
            }
            limited("select 3");
            let mut query = QueryBuilder::new("select 4 where true");
            narrow(&mut query);
            query.build();
        }
        #[cfg(test)] mod tests { fn test() { sqlx::query("select 5"); } }
    "#;
    let mut source = Source::default();
    source.add(Path::new("lib.rs"), code);
    let statements = Statements::of(&source);
    assert_eq!(
        Vec::from_iter(statements.known.keys()),
        [
            "delete from b",
            "select 1 from a ",
            "select 1 from a for update",
            "select 2",
            "select 3 limit 1000",
            "select 4 where true and y = $1",
            "update c set x = 1, z = '{}'",
        ]
    );
    assert!(statements.escaped(&source).is_empty());
}

#[test]
fn a_statement_that_cannot_be_followed_escapes() {
    for body in [
        "sqlx::query(made_elsewhere())",
        "db.execute(AssertSqlSafe(given))",
        r#"sqlx::query(AssertSqlSafe(format!("select {given}")))"#,
        r#"sqlx::query(if x { "select 1" } else { given })"#,
        r#"let mut sql = "select 1".to_owned(); sql += given; sqlx::query(AssertSqlSafe(sql))"#,
        r#"let sql = "select 1"; names.map(|sql| sqlx::query(sql))"#,
        r#"QueryBuilder::new("select 1").push(given).build()"#,
        r#"select! { _ = sqlx::query(SQL).execute(db) => {} }"#,
        r#"another_library::run("delete from a")"#,
    ] {
        let mut source = Source::default();
        source.add(
            Path::new("lib.rs"),
            &format!("fn f(given: &str) {{ {body} }}"),
        );
        let statements = Statements::of(&source);
        assert!(!statements.escaped(&source).is_empty(), "{body}");
    }
}

#[tokio::test]
async fn a_wrong_statement_is_named() {
    let postgres = Postgres::start();
    let mut database = postgres.connect().await;
    let table = sqlx::raw_sql("create table a (id text, at timestamptz)");
    table.execute(&mut database).await.unwrap();
    for (sql, expected) in [
        ("delete from a where at < now() - $1 and id = $2", None),
        ("select $2::text", None),
        ("copy a (id) from stdin", None),
        ("select id form a", Some("syntax error")),
        ("select id from b", Some("\"b\" does not exist")),
        (
            "select from a where at < now() - $1 and di = $2",
            Some("\"di\" does not exist"),
        ),
        ("select lenght($1)", Some("lenght")),
        (
            "select from a where id = at",
            Some("operator does not exist"),
        ),
        (
            "insert into a values ($1) on conflict (id) do nothing",
            Some("no unique"),
        ),
        ("lock b", Some("\"b\" does not exist")),
        ("copy a (di) from stdin", Some("\"di\"")),
    ] {
        let fault = database::fault(&mut database, sql).await;
        let is_expected = match (&fault, expected) {
            (Some(fault), Some(expected)) => fault.contains(expected),
            (fault, expected) => fault.is_none() && expected.is_none(),
        };
        assert!(is_expected, "{sql}: {fault:?}");
    }
}
