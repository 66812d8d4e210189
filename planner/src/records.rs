//! A traveller's own data in PostgreSQL, as tools: the profile, the versions of the plan, and expenses.

use std::collections::BTreeMap;

use itinerary::{Category, Costs, Guide, Plan};
use money::Money;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use service::{
    Task,
    tools::{Backend, Caller, Registry, Risk, Tool, ToolError, ToolResult},
};
use sqlx::{PgPool, types::Json};
use text::Localized;

use crate::preferences::Profile;

const VERSIONS_KEPT: i32 = 50;
const MAX_EXPENSES: i64 = 1000;

pub struct Records(pub PgPool);

#[derive(Debug, Serialize, Deserialize, thiserror::Error)]
pub enum Refusal {
    #[error("the plan has changed meanwhile")]
    Stale,
    #[error("a trip is limited to {MAX_EXPENSES} expenses")]
    Full,
}

impl Backend for Records {
    type Refusal = Refusal;
}

type Stored<T> = ToolResult<T, Records>;

pub fn registry() -> Registry<Records> {
    let profiles = Registry::default()
        .with::<GetProfile>()
        .with::<SetProfile>();
    profiles
        .with::<GetVersion>()
        .with::<SaveVersion>()
        .with::<AdoptSwap>()
        .with::<ListExpenses>()
        .with::<AddExpense>()
}

/// Drops what has not changed for two years.
pub async fn forget_old(database: &PgPool) -> sqlx::Result<()> {
    let forget =
        "with profiles as (delete from traveller where updated_at < now() - interval '2 years'),
                  expenses as (delete from trip_expense where at < now() - interval '2 years')
                  delete from trip_version where at < now() - interval '2 years'";
    sqlx::query(forget).execute(database).await.map(drop)
}

/// A plan with all that it takes to show it.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Snapshot {
    pub plan: Plan,
    pub costs: Option<Costs>,
    pub cities: BTreeMap<String, Localized>,
    pub sample: bool,
}

impl Snapshot {
    pub fn new(guide: &Guide, plan: Plan) -> Self {
        let cities = guide
            .cities
            .iter()
            .map(|city| (city.id.clone(), city.name.clone()));
        Self {
            costs: Costs::of(guide, &plan),
            cities: cities.collect(),
            sample: guide.sample,
            plan,
        }
    }
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Version {
    /// From 1, for each traveller.
    pub number: i32,
    /// The number of the trip's first version.
    pub trip: i32,
    /// Where an undo leads.
    pub parent: Option<i32>,
    pub snapshot: Snapshot,
}

impl Version {
    pub fn next(&self, snapshot: Snapshot) -> Self {
        Self {
            number: self.number + 1,
            trip: self.trip,
            parent: Some(self.number),
            snapshot,
        }
    }
}

/// Names a request. A repeat of it reads the plan as it was before, and so makes no second version.
pub fn origin(task: &Task) -> String {
    serde_json::json!([task.session_id, task.message_id, task.flow]).to_string()
}

pub struct GetProfile;

impl Tool for GetProfile {
    type Backend = Records;
    type Input = ();
    type Output = Profile;
    const NAME: &'static str = "profile.get";
    const ABOUT: &'static str = "The traveller's lasting preferences";
    const RISK: Risk = Risk::Read;
    const CALLERS: &'static [&'static str] = &["preferences"];

    async fn run(records: &Records, caller: &Caller<'_>, (): ()) -> Stored<Profile> {
        let query = sqlx::query_scalar("select profile from traveller where customer_id = $1");
        let found: Option<Json<Profile>> = query
            .bind(caller.customer_id)
            .fetch_optional(&records.0)
            .await?;
        Ok(found.map(|profile| profile.0).unwrap_or_default())
    }
}

pub struct SetProfile;

impl Tool for SetProfile {
    type Backend = Records;
    type Input = Profile;
    type Output = ();
    const NAME: &'static str = "profile.set";
    const ABOUT: &'static str = "Replaces the traveller's preferences";
    const RISK: Risk = Risk::Edit;
    const CALLERS: &'static [&'static str] = &["preferences"];

    async fn run(records: &Records, caller: &Caller<'_>, profile: Profile) -> Stored<()> {
        let upsert = sqlx::query(
            "insert into traveller (customer_id, profile) values ($1, $2)
             on conflict (customer_id) do update set profile = excluded.profile, updated_at = now()",
        );
        upsert
            .bind(caller.customer_id)
            .bind(Json(profile))
            .execute(&records.0)
            .await?;
        Ok(())
    }
}

pub struct GetVersion;

impl Tool for GetVersion {
    type Backend = Records;
    /// A number, and the origin to pass over.
    type Input = (Option<i32>, String);
    type Output = Option<Version>;
    const NAME: &'static str = "plan.get";
    const ABOUT: &'static str = "A version of the traveller's plan, or the latest";
    const RISK: Risk = Risk::Read;
    const CALLERS: &'static [&'static str] = &["planner"];

    async fn run(
        records: &Records,
        caller: &Caller<'_>,
        (number, origin): Self::Input,
    ) -> Stored<Option<Version>> {
        let query = sqlx::query_scalar(
            "select version from trip_version where customer_id = $1 and number = coalesce($2, number) and origin <> $3
             order by number desc limit 1",
        );
        let found: Option<Json<Version>> = query
            .bind(caller.customer_id)
            .bind(number)
            .bind(origin)
            .fetch_optional(&records.0)
            .await?;
        Ok(found.map(|version| version.0))
    }
}

async fn save(
    records: &Records,
    caller: &Caller<'_>,
    version: &Version,
    origin: &str,
) -> Stored<()> {
    // The idle update makes a row that is there already answer too.
    let insert = sqlx::query_scalar(
        "with old as (delete from trip_version where customer_id = $1 and number <= $2 - $5)
         insert into trip_version (customer_id, number, origin, version) values ($1, $2, $3, $4)
         on conflict (customer_id, number) do update set origin = trip_version.origin returning origin = $3",
    );
    let insert = insert
        .bind(caller.customer_id)
        .bind(version.number)
        .bind(origin)
        .bind(Json(version))
        .bind(VERSIONS_KEPT);
    let is_ours: bool = insert.fetch_one(&records.0).await?;
    is_ours
        .then_some(())
        .ok_or(ToolError::Refused(Refusal::Stale))
}

pub struct SaveVersion;

impl Tool for SaveVersion {
    type Backend = Records;
    /// With its origin.
    type Input = (Version, String);
    type Output = ();
    const NAME: &'static str = "plan.save";
    const ABOUT: &'static str = "Adds a version of the plan, unless another has taken its number";
    const RISK: Risk = Risk::Edit;
    const CALLERS: &'static [&'static str] = &["planner"];

    async fn run(
        records: &Records,
        caller: &Caller<'_>,
        (version, origin): Self::Input,
    ) -> Stored<()> {
        save(records, caller, &version, &origin).await
    }
}

pub struct AdoptSwap;

impl Tool for AdoptSwap {
    type Backend = Records;
    type Input = Version;
    type Output = Version;
    const NAME: &'static str = "plan.adopt_swap";
    const ABOUT: &'static str =
        "Adds a cheaper version of the plan, unless the plan has changed since it was proposed";
    const RISK: Risk = Risk::Effect;
    const CALLERS: &'static [&'static str] = &["budget"];

    async fn run(records: &Records, caller: &Caller<'_>, version: Version) -> Stored<Version> {
        save(records, caller, &version, caller.key)
            .await
            .map(|()| version)
    }
}

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
pub struct Expense {
    pub trip: i32,
    pub category: Category,
    pub amount: Money,
}

pub struct ListExpenses;

impl Tool for ListExpenses {
    type Backend = Records;
    type Input = i32;
    type Output = Vec<Expense>;
    const NAME: &'static str = "expense.list";
    const ABOUT: &'static str = "What has been spent on a trip";
    const RISK: Risk = Risk::Read;
    const CALLERS: &'static [&'static str] = &["budget"];

    async fn run(records: &Records, caller: &Caller<'_>, trip: i32) -> Stored<Vec<Expense>> {
        let query = sqlx::query_scalar(
            "select expense from trip_expense where customer_id = $1 and trip = $2",
        );
        let found: Vec<Json<Expense>> = query
            .bind(caller.customer_id)
            .bind(trip)
            .fetch_all(&records.0)
            .await?;
        Ok(found.into_iter().map(|expense| expense.0).collect())
    }
}

pub struct AddExpense;

impl Tool for AddExpense {
    type Backend = Records;
    /// With its place in the message.
    type Input = (Expense, usize);
    type Output = ();
    const NAME: &'static str = "expense.add";
    const ABOUT: &'static str = "Records an expense";
    const RISK: Risk = Risk::Edit;
    const CALLERS: &'static [&'static str] = &["budget"];

    async fn run(records: &Records, caller: &Caller<'_>, (expense, _): Self::Input) -> Stored<()> {
        let insert = sqlx::query_scalar(
            "with room as (select count(*) < $5 as free from trip_expense where customer_id = $1 and trip = $2),
             added as (insert into trip_expense (customer_id, trip, key, expense) select $1, $2, $3, $4 from room where free
                       on conflict do nothing)
             select free from room",
        );
        let insert = insert
            .bind(caller.customer_id)
            .bind(expense.trip)
            .bind(caller.key)
            .bind(Json(&expense))
            .bind(MAX_EXPENSES);
        let had_room: bool = insert.fetch_one(&records.0).await?;
        had_room
            .then_some(())
            .ok_or(ToolError::Refused(Refusal::Full))
    }
}
