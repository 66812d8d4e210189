//! Each of the benchmark's calls, made with our tools.

use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;
use service::{
    Task,
    tools::{Gate, Tool, ToolError, operation},
};
use shop::{
    Address, CancelReason, ItemChange, Order, OrderChange, PayWith, Product, Refusal,
    policy::Reason,
    ticket::{Request, RequestedLine, TicketKind},
};
use tools::{
    Store, StoreResult, failure,
    order_change::{DefaultAddress, SaveAddress},
    orders::{ListOrders, Listing},
    tickets::{self, OpenTicket, QuoteTicket},
    trade::{
        ChangeOrder, ChangeRequest, ChangeTerms, FindGoods, GoodsQuery, QuoteChange, ViewCustomer,
    },
};

use crate::{
    rig::Rig,
    source::{Place, Source},
};

#[derive(Deserialize)]
pub struct Call {
    pub name: String,
    arguments: Value,
    pub error: Option<String>,
    result: Option<String>,
}

/// A call's answer, where the benchmark records one.
type Ended = StoreResult<Option<String>>;

impl Call {
    pub fn concerns_the_shop(&self) -> bool {
        !matches!(self.name.as_str(), "calculate" | "transfer_to_human_agents")
    }

    /// Whose task this call shows it to be.
    pub fn customer<'a>(&'a self, source: &'a Source) -> Option<&'a str> {
        let order = self.arguments["order_id"]
            .as_str()
            .and_then(|id| source.orders.get(id));
        self.arguments["user_id"]
            .as_str()
            .or(order.map(|order| order.user_id.as_str()))
    }

    /// An expected failure must be a refusal, and for the same cause.
    pub fn fault(&self, ended: Ended) -> anyhow::Result<Option<String>> {
        let cause = |refusal: &Refusal| match refusal {
            Refusal::NoSuchOrder => "order not found".into(),
            Refusal::NoSuchProduct => "product not found".into(),
            Refusal::BalanceTooLow => "balance".into(),
            other => other.to_string(),
        };
        Ok(match (ended, &self.error) {
            (Ok(answer), None) => (answer != self.result)
                .then(|| format!("answered {answer:?}, not {:?}", self.result)),
            (Ok(_), Some(error)) => Some(format!("succeeded, and should fail with: {error}")),
            (Err(ToolError::Refused(refusal)), error) => {
                let expected = error
                    .as_ref()
                    .is_some_and(|error| error.to_lowercase().contains(&cause(&refusal)));
                (!expected)
                    .then(|| format!("refused ({refusal}), where the benchmark has {error:?}"))
            }
            (Err(error), _) => anyhow::bail!("{}: {error}", self.name),
        })
    }

    fn get<T: DeserializeOwned>(&self, name: &str) -> StoreResult<T> {
        Ok(T::deserialize(&self.arguments[name])?)
    }

    fn address(&self) -> StoreResult<Address> {
        Ok(Place::deserialize(&self.arguments)?.into())
    }
}

fn invalid(cause: &str) -> ToolError<Refusal> {
    ToolError::Refused(Refusal::Invalid {
        cause: cause.into(),
    })
}

/// A signed-in customer, who consents to whatever is proposed.
pub struct Shopper<'a> {
    rig: &'a Rig,
    message: protocol::bus::Call,
    task: Task,
}

impl<'a> Shopper<'a> {
    pub fn new(rig: &'a Rig, customer_id: &str, number: usize) -> Self {
        let message = protocol::bus::Call {
            customer_id: customer_id.into(),
            message_id: number.to_string(),
            ..Default::default()
        };
        Self {
            rig,
            task: Task::live(message.clone()),
            message,
        }
    }

    pub async fn make(&self, call: &Call) -> Ended {
        let (trade, task) = (&self.rig.trade, &self.task);
        match call.name.as_str() {
            "find_user_id_by_email" | "find_user_id_by_name_zip" => {
                return self.sign_in(call).await.map(Some);
            }
            "get_user_details" => {
                if trade.call::<ViewCustomer>(task, ()).await?.id
                    != call.get::<String>("user_id")?
                {
                    return Err(invalid("user not found"));
                }
            }
            "get_order_details" => drop(self.order(call).await?),
            "get_product_details" => {
                let query = GoodsQuery {
                    ids: vec![call.get("product_id")?],
                    clause: String::new(),
                };
                trade
                    .call::<FindGoods>(task, query)
                    .await?
                    .by_id
                    .pop()
                    .ok_or(ToolError::Refused(Refusal::NoSuchProduct))?;
            }
            "get_item_details" => {
                let id: String = call.get("item_id")?;
                let named = trade
                    .call::<FindGoods>(
                        task,
                        GoodsQuery {
                            ids: Vec::new(),
                            clause: id.clone(),
                        },
                    )
                    .await?
                    .named;
                Product::find_variant(&named, &id).ok_or(invalid("item not found"))?;
            }
            "modify_user_address" => {
                self.consent::<SaveAddress>(
                    trade,
                    DefaultAddress {
                        address: call.address()?,
                    },
                )
                .await?;
            }
            "return_delivered_order_items" => self.send_back(call, TicketKind::Return).await?,
            "exchange_delivered_order_items" => self.send_back(call, TicketKind::Exchange).await?,
            _ => self.change(call).await?,
        }
        Ok(None)
    }

    /// Saying who the shopper is falls to the merchant's gateway, so this is no tool of ours.
    async fn sign_in(&self, call: &Call) -> StoreResult<String> {
        let given = |name: &str| call.arguments[name].as_str();
        let found = sqlx::query_scalar(
            "select id from customers where lower(email) = lower($1)
                 or lower(name) = lower($2 || ' ' || $3) and address ->> 'postcode' = $4",
        );
        let found = found
            .bind(given("email"))
            .bind(given("first_name"))
            .bind(given("last_name"))
            .bind(given("zip"));
        found
            .fetch_optional(self.rig.orchestrator.pool())
            .await?
            .ok_or(invalid("user not found"))
    }

    async fn order(&self, call: &Call) -> StoreResult<Order> {
        let id: String = call.get("order_id")?;
        let orders = self
            .rig
            .trade
            .call::<ListOrders>(
                &self.task,
                Listing {
                    numbers: vec![id.clone()],
                    ..Listing::default()
                },
            )
            .await?;
        orders
            .into_iter()
            .find(|order| order.id == id)
            .ok_or(ToolError::Refused(Refusal::NoSuchOrder))
    }

    async fn consent<T: Tool<Backend = Store>>(
        &self,
        gate: &Gate<Store>,
        terms: T::Input,
    ) -> StoreResult<T::Output> {
        let operation_id = gate.propose::<T>(&self.task, terms).await?.id;
        operation::confirm(
            self.rig.orchestrator.pool(),
            &operation_id,
            &self.task.customer_id,
            &operation_id,
        )
        .await?;
        gate.apply::<T>(&Task::live(protocol::bus::Call {
            operation_id,
            ..self.message.clone()
        }))
        .await
    }

    async fn change(&self, call: &Call) -> StoreResult<()> {
        let (trade, order) = (&self.rig.trade, self.order(call).await?);
        let change = match call.name.as_str() {
            "cancel_pending_order" => {
                let reason = Value::from(call.get::<String>("reason")?.replace(' ', "_"));
                OrderChange::Cancel {
                    reason: CancelReason::deserialize(reason).unwrap_or(CancelReason::Other),
                }
            }
            "modify_pending_order_address" => OrderChange::Address {
                address: call.address()?,
            },
            "modify_pending_order_items" => {
                let pairs = lines(call, &order)?
                    .into_iter()
                    .zip(call.get::<Vec<String>>("new_item_ids")?);
                let changes = pairs.map(|(line, variant_id)| ItemChange {
                    line,
                    variant_id,
                    quantity: 1,
                });
                OrderChange::Items {
                    changes: changes.collect(),
                    settle_with: call.get("payment_method_id")?,
                }
            }
            "modify_pending_order_payment" => {
                let method_id: Option<String> = call.get("payment_method_id")?;
                let methods = trade
                    .call::<ViewCustomer>(&self.task, ())
                    .await?
                    .payment_methods;
                let method = methods
                    .iter()
                    .find(|method| Some(&method.id) == method_id.as_ref());
                let kind = method.ok_or(invalid("payment method not found"))?.kind;
                OrderChange::Payment {
                    pay_with: PayWith { kind, method_id },
                }
            }
            other => return Err(ToolError::Denied(format!("{other} is not a known call"))),
        };
        let request = ChangeRequest {
            order_id: order.id,
            change,
        };
        let settlement = trade
            .call::<QuoteChange>(&self.task, request.clone())
            .await?
            .settlement;
        let changed = self
            .consent::<ChangeOrder>(
                trade,
                ChangeTerms {
                    request,
                    settlement,
                },
            )
            .await?;
        self.rig.move_money(&changed.order).await.map_err(failure)
    }

    async fn send_back(&self, call: &Call, kind: TicketKind) -> StoreResult<()> {
        let order = self.order(call).await?;
        let mut replacements = call
            .get::<Option<Vec<String>>>("new_item_ids")?
            .into_iter()
            .flatten();
        let wanted = |line| RequestedLine {
            line,
            quantity: Some(1),
            variant_id: replacements.next(),
        };
        let request = Request {
            items: lines(call, &order)?.into_iter().map(wanted).collect(),
            reason: Some(Reason::ChangedMind),
            method_id: call.get("payment_method_id")?,
            ..tickets::request(&self.task, kind, Some(&order.id))
        };
        let terms = self
            .rig
            .after_sales
            .call::<QuoteTicket>(&self.task, request)
            .await?;
        self.consent::<OpenTicket>(&self.rig.after_sales, terms)
            .await
            .map(drop)
    }
}

/// An item that is named twice is two of the order's lines.
fn lines(call: &Call, order: &Order) -> StoreResult<Vec<u32>> {
    let mut numbers = Vec::new();
    for id in call.get::<Vec<String>>("item_ids")? {
        let mut lines = order.sale.lines.iter();
        let line = lines.find(|line| line.item.variant_id == id && !numbers.contains(&line.number));
        numbers.push(line.ok_or(invalid("not found"))?.number);
    }
    Ok(numbers)
}
