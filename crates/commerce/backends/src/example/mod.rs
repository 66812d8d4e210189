//! A whole server of the contract, with the demo's goods in memory. It is for tests, and for
//! reading before you write your own.

mod goods;

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use async_trait::async_trait;
use axum::{Json, Router, http::StatusCode, routing::post};
use jiff::Timestamp;
use serde_json::json;
use shop::ShopResult;
use store::demo;
use tonic::{Status, service::Routes};

use self::goods::listing;
pub(crate) use self::goods::publish;
use crate::{
    Answer, Backend,
    backend::Served,
    contract::{shop_service_server::ShopServiceServer, *},
};

const PAGE: usize = 50;
const SHIPPING_FEE: i64 = 1000;
const FIRST_NUMBER: usize = 10_005_001;

pub struct Example {
    capabilities: Capabilities,
    products: Vec<shop::Product>,
    books: Mutex<Books>,
}

#[derive(Default)]
pub struct Books {
    pub orders: Vec<Order>,
    pub returns: BTreeMap<String, ReturnStage>,
    /// The position of the order that each key was applied to.
    keys: BTreeMap<String, usize>,
}

impl Example {
    pub fn everything() -> Capabilities {
        Capabilities {
            checkout: Checkout::Order.into(),
            cancellation: Cancellation::KeepsMoney.into(),
            address_change: true,
            returns: true,
            refunds: true,
            ..Self::read_only()
        }
    }

    pub fn read_only() -> Capabilities {
        Capabilities {
            currency: demo::CURRENCY.to_string(),
            catalogue: true,
            ..Capabilities::default()
        }
    }

    pub fn new(capabilities: Capabilities) -> ShopResult<Arc<Self>> {
        Ok(Arc::new(Self {
            capabilities,
            products: demo::products()?,
            books: Mutex::default(),
        }))
    }

    /// The contract, and `POST /customers`, which makes a test customer.
    pub fn routes(self: Arc<Self>, key: &str) -> Router {
        let served = Served {
            backend: self.clone(),
            key: key.into(),
        };
        let customer = async move || match self.add_customer(Timestamp::now()) {
            Ok((id, orders)) => Ok(Json(json!({"customerId": id, "orders": orders}))),
            Err(error) => Err((StatusCode::INTERNAL_SERVER_ERROR, error.to_string())),
        };
        Routes::new(ShopServiceServer::new(served))
            .into_axum_router()
            .route("/customers", post(customer))
    }

    /// A customer's id, and those of their five demo orders by name.
    pub fn add_customer(&self, now: Timestamp) -> ShopResult<(String, BTreeMap<String, String>)> {
        let mut books = self.books();
        let id = format!("customer-{}", books.orders.len() + 1);
        let mut numbers = books.orders.len()..;
        let next_id = || order_id(numbers.next().unwrap_or_default());
        let mut named = BTreeMap::new();
        for (name, order) in demo::orders(&self.products, &id, next_id, now)? {
            named.insert(name, order.id.clone());
            books.orders.push(publish(order));
        }
        Ok((id, named))
    }

    pub fn books(&self) -> MutexGuard<'_, Books> {
        self.books.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Applies a key once. In a database, store the key in the write's own transaction.
    fn once(&self, key: String, write: impl FnOnce(&mut Books) -> Answer<usize>) -> Answer<Order> {
        let mut books = self.books();
        let position = match books.keys.get(&key) {
            Some(position) => *position,
            None => write(&mut books)?,
        };
        books.keys.insert(key, position);
        Ok(books.orders[position].clone())
    }

    fn change(
        &self,
        key: String,
        order_id: &str,
        change: impl FnOnce(&mut Order) -> Answer<()>,
    ) -> Answer<Order> {
        self.once(key, |books| {
            let position = books.find(order_id)?;
            change(&mut books.orders[position]).map(|()| position)
        })
    }

    fn price(&self, basket: &Basket) -> Answer<(Vec<Line>, Quote)> {
        let line = |wanted: &BasketLine| {
            let found = shop::Product::find_variant(&self.products, &wanted.variant_id);
            let found = found.filter(|(_, variant)| variant.has(wanted.quantity));
            let (product, variant) = found.ok_or(Status::failed_precondition("not in stock"))?;
            Ok(Line {
                product_id: product.id.clone(),
                variant_id: variant.id.clone(),
                title: Some(product.title.clone().into()),
                quantity: wanted.quantity,
                unit_price: variant.price,
                paid: variant.price * i64::from(wanted.quantity),
                ..Line::default()
            })
        };
        let lines = basket.lines.iter().map(line).collect::<Answer<Vec<_>>>()?;
        let quote = Quote {
            shipping_fee: SHIPPING_FEE,
            total: lines.iter().map(|line| line.paid).sum::<i64>() + SHIPPING_FEE,
            tax: lines.iter().map(|line| line.tax).sum(),
        };
        Ok((lines, quote))
    }
}

impl Books {
    fn find(&self, id: &str) -> Answer<usize> {
        let position = self.orders.iter().position(|order| order.id == id);
        position.ok_or(Status::not_found("no such order"))
    }
}

fn order_id(position: usize) -> String {
    format!("EX{}", FIRST_NUMBER + position)
}

fn require(holds: bool, otherwise: &str) -> Answer<()> {
    let refusal = || Status::failed_precondition(otherwise);
    holds.then_some(()).ok_or_else(refusal)
}

#[async_trait]
impl Backend for Example {
    async fn get_capabilities(&self, _: GetCapabilitiesRequest) -> Answer<Capabilities> {
        Ok(self.capabilities.clone())
    }

    async fn list_orders(&self, request: ListOrdersRequest) -> Answer<OrderList> {
        let mut orders = self.books().orders.clone();
        orders.retain(|order| order.customer_id == request.customer_id);
        orders.sort_by_key(|order| std::cmp::Reverse(order.placed_at.parse::<Timestamp>().ok()));
        orders.truncate(request.limit as usize);
        Ok(OrderList { orders })
    }

    async fn get_order(&self, request: GetOrderRequest) -> Answer<Order> {
        let books = self.books();
        Ok(books.orders[books.find(&request.id)?].clone())
    }

    async fn list_products(&self, request: ListProductsRequest) -> Answer<ProductPage> {
        let from: usize = request.page_token.parse().unwrap_or(0);
        let page = self.products.iter().skip(from).take(PAGE);
        let next = Some(from.saturating_add(PAGE)).filter(|next| *next < self.products.len());
        Ok(ProductPage {
            products: page.cloned().map(listing).collect(),
            next_page_token: next.map(|next| next.to_string()).unwrap_or_default(),
        })
    }

    async fn quote_order(&self, basket: Basket) -> Answer<Quote> {
        Ok(self.price(&basket)?.1)
    }

    async fn place_order(&self, request: PlaceOrderRequest) -> Answer<Order> {
        let basket = request.basket.unwrap_or_default();
        self.once(request.key, |books| {
            let (lines, quote) = self.price(&basket)?;
            if quote.total != request.total {
                return Err(Status::aborted("the total has changed"));
            }
            let id = order_id(books.orders.len());
            books.orders.push(Order {
                payment_link: format!("https://shop.example/pay/{id}"),
                id,
                customer_id: basket.customer_id,
                placed_at: Timestamp::now().to_string(),
                state: OrderState::Unpaid.into(),
                currency: self.capabilities.currency.clone(),
                lines,
                shipping_fee: quote.shipping_fee,
                total: quote.total,
                address: basket.address,
                ..Order::default()
            });
            Ok(books.orders.len() - 1)
        })
    }

    async fn cancel_order(&self, request: CancelOrderRequest) -> Answer<Order> {
        self.change(request.key, &request.order_id, |order| {
            require(order.parcels.is_empty(), "it has shipped")?;
            order.set_state(OrderState::Cancelled);
            Ok(())
        })
    }

    async fn change_address(&self, request: ChangeAddressRequest) -> Answer<Order> {
        self.change(request.key, &request.order_id, |order| {
            let open = order.parcels.is_empty() && !order.is_cancelled();
            require(open, "it has shipped, or is cancelled")?;
            order.address = request.address;
            Ok(())
        })
    }

    async fn record_return(&self, request: RecordReturnRequest) -> Answer<Order> {
        let mut books = self.books();
        let order = books.orders[books.find(&request.order_id)?].clone();
        require(!order.parcels.is_empty(), "it has not shipped")?;
        let wanted = request.stage();
        let stage = books.returns.entry(request.key).or_insert(wanted);
        if *stage == ReturnStage::Open {
            *stage = wanted;
        }
        Ok(order)
    }

    async fn refund(&self, request: RefundRequest) -> Answer<Order> {
        self.change(request.key.clone(), &request.order_id, |order| {
            let mut payments = order.payments.iter_mut();
            let payment = payments.find(|payment| payment.id == request.payment_id);
            let payment = payment.ok_or(Status::failed_precondition("no such payment"))?;
            let covered = (1..=payment.left()).contains(&request.amount);
            require(covered, "the payment has less left")?;
            payment.refunds.push(PaymentRefund {
                key: request.key,
                amount: request.amount,
                pending: false,
            });
            Ok(())
        })
    }
}
