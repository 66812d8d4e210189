//! Shopify's Admin GraphQL API, which reports most failures with HTTP 200.

use std::time::{Duration, Instant};

use outbound::{Client, Error, Repeat};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};
use tonic::Status;

use crate::{
    Answer,
    http::{self, malformed},
};

const VERSION: &str = "2026-07";
const DOCUMENT: &str = include_str!("admin.graphql");
/// Other callers may take the points that a pause has restored, several times in a row.
const THROTTLED_TRIES: usize = 20;
const LONGEST_PAUSE: Duration = Duration::from_secs(20);

pub struct Api {
    http: Client,
    url: String,
    token: String,
}

#[derive(Deserialize)]
struct Envelope {
    #[serde(default)]
    data: Value,
    #[serde(default)]
    errors: Vec<Complaint>,
    extensions: Option<Extensions>,
}

#[derive(Deserialize)]
struct Complaint {
    message: String,
    #[serde(default)]
    extensions: Value,
}

#[derive(Deserialize)]
struct Extensions {
    cost: Option<Cost>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Cost {
    requested_query_cost: f64,
    throttle_status: Bucket,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Bucket {
    maximum_available: f64,
    currently_available: f64,
    restore_rate: f64,
}

impl Bucket {
    fn time_until(self, points: f64) -> Duration {
        let seconds = (points - self.currently_available) / self.restore_rate;
        let wait = Duration::try_from_secs_f64(seconds).unwrap_or_default();
        wait.min(LONGEST_PAUSE)
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Connection<T> {
    pub nodes: Vec<T>,
    page_info: Option<PageInfo>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PageInfo {
    has_next_page: bool,
    end_cursor: Option<String>,
}

impl<T> Connection<T> {
    /// Where the next page starts, if there is one.
    pub fn next(&self) -> Option<String> {
        let info = self.page_info.as_ref().filter(|info| info.has_next_page);
        info?.end_cursor.clone()
    }
}

#[derive(Deserialize)]
pub struct Id {
    pub id: String,
}

/// The number that ends an id such as `gid://shopify/Customer/7`, as Liquid and the admin show it.
pub fn number(id: &str) -> String {
    id.rsplit('/').next().unwrap_or_default().into()
}

impl Api {
    pub fn new(shop_url: &str, token: String) -> Result<Self, Error> {
        Ok(Self {
            http: http::client()?,
            url: format!("{shop_url}/admin/api/{VERSION}/graphql.json"),
            token,
        })
    }

    /// What the query's data holds at the JSON pointer `at`, or null.
    pub async fn query<T: DeserializeOwned>(
        &self,
        name: &str,
        variables: Value,
        at: &str,
    ) -> Answer<T> {
        let (data, _) = self.call(name, variables, Repeat::Safe).await?;
        pick(data, at)
    }

    /// As `query`, and then waits until the bucket is full again, so that shoppers find points in it.
    pub async fn query_at_leisure<T: DeserializeOwned>(
        &self,
        name: &str,
        variables: Value,
        at: &str,
    ) -> Answer<T> {
        let (data, cost) = self.call(name, variables, Repeat::Safe).await?;
        if let Some(bucket) = cost.map(|cost| cost.throttle_status) {
            tokio::time::sleep(bucket.time_until(bucket.maximum_available)).await;
        }
        pick(data, at)
    }

    pub async fn mutate(&self, name: &str, variables: Value) -> Answer<()> {
        let (data, _) = self.call(name, variables, Repeat::Unsafe).await?;
        let errors: Vec<Complaint> = pick(data, "/result/userErrors")?;
        match errors.into_iter().next() {
            Some(error) => Err(Status::failed_precondition(error.message)),
            None => Ok(()),
        }
    }

    /// A throttled call has not run, so even a write may be sent again.
    async fn call(
        &self,
        name: &str,
        variables: Value,
        repeat: Repeat,
    ) -> Answer<(Value, Option<Cost>)> {
        let body = json!({"query": DOCUMENT, "operationName": name, "variables": variables});
        let began = Instant::now();
        for _ in (0..THROTTLED_TRIES).take_while(|_| began.elapsed() < LONGEST_PAUSE) {
            let request = self.http.post(&self.url).json(&body);
            let request = request.header("x-shopify-access-token", &self.token);
            let answer = self.http.json::<Envelope>(request, repeat).await;
            let answer = answer.map_err(http::failure)?;
            let cost = answer.extensions.and_then(|extensions| extensions.cost);
            match answer.errors.first() {
                None => return Ok((answer.data, cost)),
                Some(error) if error.extensions["code"] == "THROTTLED" => {
                    let wait =
                        cost.map(|it| it.throttle_status.time_until(it.requested_query_cost));
                    self.http.pause(wait.unwrap_or(Duration::from_secs(1)));
                }
                Some(error) => return Err(Status::unavailable(&error.message)),
            }
        }
        Err(Status::resource_exhausted(
            "Shopify is throttling our calls",
        ))
    }
}

fn pick<T: DeserializeOwned>(mut data: Value, at: &str) -> Answer<T> {
    let part = data.pointer_mut(at).map(Value::take).unwrap_or_default();
    serde_json::from_value(part).map_err(|error| malformed(Error::from(error)))
}
