//! A return keeps our key in its lines' notes, since no return mutation takes an idempotency key.

use serde::Deserialize;
use serde_json::json;
use tonic::Status;

use super::{
    Shopify,
    api::{Connection, Id},
    orders::Sale,
};
use crate::{
    Answer,
    contract::{RecordReturnRequest, ReturnStage},
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Return {
    id: String,
    status: String,
    return_line_items: Connection<Returned>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Returned {
    id: String,
    unprocessed_quantity: u32,
    return_reason_note: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Returnable {
    returnable_fulfillment_line_items: Connection<Units>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Units {
    quantity: u32,
    fulfillment_line_item: Packed,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Packed {
    id: String,
    line_item: Id,
}

impl Shopify {
    /// Each step starts from what Shopify then holds, so an attempt may stop anywhere.
    pub(super) async fn advance_return(
        &self,
        sale: &Sale,
        request: &RecordReturnRequest,
    ) -> Answer<()> {
        let find = async || self.find_return(sale, &request.key).await;
        let (stage, mut found) = (request.stage(), find().await?);
        if found.is_none() && stage != ReturnStage::Cancelled {
            self.open_return(sale, request).await?;
            let unlisted = || Status::unavailable("Shopify does not list the return yet");
            found = Some(find().await?.ok_or_else(unlisted)?);
        }
        let Some(open) = found.filter(|found| found.status == "OPEN") else {
            return Ok(());
        };
        let id = json!({"id": open.id});
        match stage {
            ReturnStage::Open => Ok(()),
            ReturnStage::Cancelled => self.api.mutate("CancelReturn", id).await,
            ReturnStage::Received => {
                self.process_return(&open).await?;
                match find().await? {
                    Some(it) if it.status == "OPEN" => self.api.mutate("CloseReturn", id).await,
                    _ => Ok(()),
                }
            }
        }
    }

    async fn find_return(&self, sale: &Sale, key: &str) -> Answer<Option<Return>> {
        let returns = self
            .api
            .query("Returns", json!({"id": sale.id}), "/order/returns/nodes");
        let returns: Vec<Return> = returns.await?;
        Ok(returns.into_iter().find(|it| {
            let mut lines = it.return_line_items.nodes.iter();
            it.status != "CANCELED" && lines.any(|line| line.return_reason_note == key)
        }))
    }

    /// A line's units may have left in several fulfilments.
    async fn open_return(&self, sale: &Sale, request: &RecordReturnRequest) -> Answer<()> {
        let at = "/returnableFulfillments/nodes";
        let sent: Vec<Returnable> = self
            .api
            .query("Returnable", json!({"id": sale.id}), at)
            .await?;
        let mut items = Vec::new();
        for wanted in &request.lines {
            let line = wanted.among(&sale.line_items.nodes);
            let line = line.ok_or(Status::failed_precondition("no such line"))?;
            let mut left = wanted.quantity;
            for units in sent
                .iter()
                .flat_map(|it| &it.returnable_fulfillment_line_items.nodes)
            {
                let (packed, quantity) = (&units.fulfillment_line_item, units.quantity.min(left));
                if packed.line_item.id == line.id && quantity > 0 {
                    left -= quantity;
                    items.push(json!({
                        "fulfillmentLineItemId": packed.id,
                        "quantity": quantity,
                        "returnReasonNote": request.key,
                    }));
                }
            }
            if left > 0 {
                return Err(Status::failed_precondition("not that many can be returned"));
            }
        }
        let variables = json!({"id": sale.id, "items": items});
        self.api.mutate("OpenReturn", variables).await
    }

    /// With no financial transfer, so that no money moves.
    async fn process_return(&self, open: &Return) -> Answer<()> {
        let lines = open.return_line_items.nodes.iter();
        let lines = lines.filter(|line| line.unprocessed_quantity > 0);
        let items = lines.map(|line| json!({"id": line.id, "quantity": line.unprocessed_quantity}));
        let items: Vec<_> = items.collect();
        if items.is_empty() {
            return Ok(());
        }
        let variables = json!({"id": open.id, "items": items});
        self.api.mutate("ProcessReturn", variables).await
    }
}
