//! A return takes three calls to open and three to receive. An attempt that stopped halfway is
//! discarded, and made afresh.

use serde::Deserialize;
use serde_json::{Value, json};
use tonic::{Code, Status};

use super::{
    Medusa,
    api::{Id, Metadata, Side::Admin, bears},
    orders::Sale,
};
use crate::{
    Answer,
    contract::{RecordReturnRequest, ReturnStage},
};

#[derive(Deserialize)]
struct Returns {
    returns: Vec<Return>,
}

#[derive(Deserialize)]
struct Return {
    id: String,
    status: String,
    metadata: Option<Metadata>,
}

#[derive(Deserialize)]
struct Begun {
    r#return: Id,
}

impl Medusa {
    pub(super) async fn advance_return(
        &self,
        sale: &Sale,
        request: &RecordReturnRequest,
    ) -> Answer<()> {
        let (key, stage, lines) = (&request.key, request.stage(), sale.lines());
        let items = request.lines.iter().map(|units| {
            let item = units.among(&lines);
            let item = item.ok_or(Status::failed_precondition("no such line"))?;
            Ok(json!({"id": item.id, "quantity": units.quantity}))
        });
        let items = json!({"items": items.collect::<Answer<Vec<_>>>()?});

        let fields = "id,status,metadata";
        let query = [
            ("order_id", &*sale.id),
            ("fields", fields),
            ("limit", "100"),
        ];
        let Returns { returns } = self.api.get(Admin, "returns", &query).await?;
        let ours = |it: &Return| bears(&it.metadata, key) && it.status != "canceled";
        let requested = match returns.into_iter().find(ours) {
            Some(half_made) if half_made.status == "open" => {
                let path = format!("returns/{}/request", half_made.id);
                self.api.delete(&path).await?;
                None
            }
            Some(found) if found.status == "requested" => Some(found.id),
            Some(_received) => return Ok(()),
            None => None,
        };
        let id = match (requested, stage) {
            (None, ReturnStage::Cancelled) => return Ok(()),
            (None, _) => self.open_return(sale, key, &items).await?,
            (Some(id), _) => id,
        };
        match stage {
            ReturnStage::Open => Ok(()),
            ReturnStage::Received => self.receive_return(&id, &items).await,
            ReturnStage::Cancelled => self.step(&id, "cancel", &json!({})).await,
        }
    }

    /// The goods go back to where they came from.
    async fn open_return(&self, sale: &Sale, key: &str, items: &Value) -> Answer<String> {
        let location = sale.shipped_from();
        let body = json!({
            "order_id": sale.id,
            "location_id": location.ok_or(Status::failed_precondition("it has not shipped"))?,
            "metadata": {"floorwalker_key": key},
        });
        let begun: Begun = self.api.post(Admin, "returns", body).await?;
        let id = begun.r#return.id;
        if let Err(status) = self.step(&id, "request-items", items).await {
            // A half-made return would keep staff from changing the order.
            self.api.delete(&format!("returns/{id}/request")).await?;
            return Err(status);
        }
        self.step(&id, "request", &json!({})).await?;
        Ok(id)
    }

    async fn receive_return(&self, id: &str, items: &Value) -> Answer<()> {
        let nothing = json!({});
        match self.step(id, "receive", &nothing).await {
            Err(status) if status.code() == Code::FailedPrecondition => {
                let discarded = self.api.delete(&format!("returns/{id}/receive")).await;
                discarded.map_err(|_| status)?;
                self.step(id, "receive", &nothing).await?;
            }
            begun => begun?,
        }
        self.step(id, "receive-items", items).await?;
        self.step(id, "receive/confirm", &nothing).await
    }

    async fn step(&self, id: &str, step: &str, body: &Value) -> Answer<()> {
        let path = format!("returns/{id}/{step}");
        self.api.tell(&path, body.clone()).await
    }
}
