//! The contract as a trait, with its two ends on gRPC.

use std::{sync::Arc, time::Duration};

use async_trait::async_trait;
use tonic::{
    Request, Response, Status,
    metadata::AsciiMetadataValue,
    transport::{Channel, Endpoint},
};

use crate::{
    SetupError,
    contract::{shop_service_client::ShopServiceClient, shop_service_server::ShopService, *},
};

/// For any one call to a shop.
pub(crate) const CALL_TIMEOUT: Duration = Duration::from_secs(25);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(3);

/// A failure's code means what the contract says.
pub type Answer<T> = Result<T, Status>;

/// A merchant's own server.
pub(crate) struct Grpc {
    client: ShopServiceClient<Channel>,
    bearer: AsciiMetadataValue,
}

impl Grpc {
    pub fn new(url: String, key: &str) -> Result<Self, SetupError> {
        outbound::install_tls();
        let endpoint = Endpoint::new(url)?
            .connect_timeout(CONNECT_TIMEOUT)
            .timeout(CALL_TIMEOUT)
            .http2_keep_alive_interval(CALL_TIMEOUT * 12);
        let bearer = format!("Bearer {key}").parse();
        let mut bearer: AsciiMetadataValue = bearer.map_err(|_| SetupError::Key)?;
        bearer.set_sensitive(true);
        Ok(Self {
            client: ShopServiceClient::new(endpoint.connect_lazy()),
            bearer,
        })
    }

    fn signed<T>(&self, message: T) -> Request<T> {
        let mut request = Request::new(message);
        let metadata = request.metadata_mut();
        metadata.insert("authorization", self.bearer.clone());
        request
    }
}

/// Serves a back end to callers who bear the key.
pub(crate) struct Served {
    pub backend: Arc<dyn Backend>,
    pub key: String,
}

impl Served {
    fn admit<T>(&self, request: Request<T>) -> Answer<T> {
        let bearer = request.metadata().get("authorization");
        match bearer.and_then(|bearer| bearer.to_str().ok()?.strip_prefix("Bearer ")) {
            Some(key) if key == self.key => Ok(request.into_inner()),
            _ => Err(Status::unauthenticated("the key is wrong")),
        }
    }
}

macro_rules! calls {
    ($($name:ident($request:ty) -> $answer:ty;)*) => {
        /// The contract's calls. Those that a back end leaves out answer `UNIMPLEMENTED`.
        #[async_trait]
        pub trait Backend: Send + Sync + 'static {
            $(async fn $name(&self, _request: $request) -> Answer<$answer> {
                Err(Status::unimplemented(stringify!($name)))
            })*
        }

        #[async_trait]
        impl Backend for Grpc {
            $(async fn $name(&self, request: $request) -> Answer<$answer> {
                let answer = self.client.clone().$name(self.signed(request)).await;
                answer.map(Response::into_inner)
            })*
        }

        #[async_trait]
        impl ShopService for Served {
            $(async fn $name(&self, request: Request<$request>) -> Answer<Response<$answer>> {
                self.backend.$name(self.admit(request)?).await.map(Response::new)
            })*
        }
    };
}

calls! {
    get_capabilities(GetCapabilitiesRequest) -> Capabilities;
    list_orders(ListOrdersRequest) -> OrderList;
    get_order(GetOrderRequest) -> Order;
    list_products(ListProductsRequest) -> ProductPage;
    get_checkout_link(Basket) -> CheckoutLink;
    quote_order(Basket) -> Quote;
    place_order(PlaceOrderRequest) -> Order;
    cancel_order(CancelOrderRequest) -> Order;
    change_address(ChangeAddressRequest) -> Order;
    record_return(RecordReturnRequest) -> Order;
    refund(RefundRequest) -> Order;
}
