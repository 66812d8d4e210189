//! Kuaidi100's real-time query.

use std::time::Duration;

use jiff::{civil::DateTime, tz};
use md5::{Digest, Md5};
use outbound::{Client, Policy, Rate, Repeat};
use serde::Deserialize;
use serde_json::{Value, json};
use shop::ParcelState;

use crate::carriers::{Scan, TrackingError};

const NOTHING_YET: &str = "500";
const CHINA: tz::Offset = tz::offset(8);
/// A company's code, and how its names start.
const COMPANIES: &[(&str, &[&str])] = &[
    ("shunfeng", &["顺丰", "sf"]),
    ("yuantong", &["圆通", "yto"]),
    ("zhongtong", &["中通", "zto"]),
    ("shentong", &["申通", "sto express"]),
    ("yunda", &["韵达"]),
    ("jtexpress", &["极兔"]),
    ("jd", &["京东"]),
    ("debangkuaidi", &["德邦", "deppon"]),
    ("ems", &["邮政ems", "中国邮政ems"]),
    ("youzhengguonei", &["邮政", "中国邮政", "china post"]),
];

pub struct Kuaidi100 {
    http: Client,
    url: String,
    customer: String,
    key: String,
}

/// Failures come with HTTP 200 too, and codes as either numbers or strings.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Found {
    return_code: Option<Value>,
    #[serde(default)]
    status: Value,
    #[serde(default)]
    state: Value,
    /// The latest first.
    #[serde(default)]
    data: Vec<Step>,
}

#[derive(Deserialize)]
struct Step {
    ftime: DateTime,
    context: String,
}

pub fn company(name: &str) -> Option<&'static str> {
    let name = name.to_lowercase();
    let found = COMPANIES
        .iter()
        .find(|(code, starts)| name == *code || starts.iter().any(|start| name.starts_with(start)));
    found.map(|(code, _)| *code)
}

pub fn is_code(name: &str) -> bool {
    name.bytes().all(|byte| byte.is_ascii_lowercase())
}

impl Kuaidi100 {
    pub fn new(url: &str, customer: &str, key: &str) -> Result<Self, outbound::Error> {
        Ok(Self {
            http: Client::new(Policy {
                deadline: Duration::from_secs(30),
                rate: Some(Rate::per_second(1)),
                ..Policy::default()
            })?,
            url: format!("{}/poll/query.do", url.trim_end_matches('/')),
            customer: customer.into(),
            key: key.into(),
        })
    }

    /// Several companies answer only to the recipient's `phone`.
    pub async fn scans(
        &self,
        company: &str,
        number: &str,
        phone: &str,
    ) -> Result<Vec<Scan>, TrackingError> {
        let param = json!({"com": company, "num": number, "phone": phone, "order": "desc"});
        let param = param.to_string();
        let sign = hex::encode_upper(Md5::digest([&*param, &self.key, &self.customer].concat()));
        let form = [
            ("customer", &self.customer),
            ("param", &param),
            ("sign", &sign),
        ];
        let request = self.http.post(&self.url).form(&form);
        read(self.http.json(request, Repeat::Costly).await?)
    }
}

fn read(found: Found) -> Result<Vec<Scan>, TrackingError> {
    let plain = |code: &Value| code.to_string().replace('"', "");
    match plain(found.return_code.as_ref().unwrap_or(&found.status)).as_str() {
        "200" => {}
        NOTHING_YET => return Ok(Vec::new()),
        code => return Err(TrackingError::Kuaidi100(code.chars().take(8).collect())),
    }
    let latest = match plain(&found.state).as_str() {
        "3" => ParcelState::Delivered,
        "5" => ParcelState::OutForDelivery,
        // Signed for by the sender, on its way back, and refused.
        "4" | "6" | "14" => ParcelState::Returning,
        _ => ParcelState::InTransit,
    };
    let states = std::iter::once(latest).chain(std::iter::repeat(ParcelState::InTransit));
    let scan = |(step, state): (Step, _)| {
        Ok(Scan {
            at: CHINA.to_timestamp(step.ftime)?,
            state,
            description: step.context,
        })
    };
    found.data.into_iter().zip(states).map(scan).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn failures_inside_http_200_are_not_scans() {
        let read = |body: Value| read(serde_json::from_value(body).unwrap());
        assert_eq!(
            read(json!({"result": false, "returnCode": "500"})).unwrap(),
            []
        );
        assert!(read(json!({"result": false, "returnCode": "503"})).is_err());
        assert!(read(json!({})).is_err());
        let step = json!({"ftime": "2026-03-02 08:00:00", "context": "退回签收"});
        let scans = read(json!({"status": "200", "state": 4, "data": [step]})).unwrap();
        assert_eq!(scans[0].state, ParcelState::Returning);
        assert_eq!(scans[0].at.to_string(), "2026-03-02T00:00:00Z");
    }
}
