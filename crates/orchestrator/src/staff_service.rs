//! One table of a staff service's calls gives both its gRPC methods and its HTTP routes.

/// Each line reads `call(Request) -> Response, Role`, and then its route: the method, the path, where the
/// request comes from, and the fields that the path sets. `call` is a function of the module, which takes
/// `&Front`, `&Staff` and the request. The routes come out as `fn routes()`.
macro_rules! staff_service {
    ($service:path { $(
        $call:ident($request:ty) -> $response:ty, $role:ident
            $(, $method:ident $path:literal $source:ident [$($field:ident),*])?;
    )* }) => {
        #[tonic::async_trait]
        impl $service for $crate::Front {$(
            async fn $call(
                &self,
                request: tonic::Request<$request>,
            ) -> Result<tonic::Response<$response>, tonic::Status> {
                let (staff, request) = access::Authenticate::staff_call(self, request).await?;
                staff.require(access::Role::$role)?;
                Ok($call(self, &staff, request).await?.into())
            }
        )*}

        #[allow(unused_mut, reason = "only some paths set a field")]
        fn routes() -> axum::Router<$crate::Front> {
            axum::Router::new()$($(.route($path, axum::routing::$method(
                async |axum::extract::State(front): axum::extract::State<$crate::Front>,
                       staff: access::Staff,
                       _path: axum::extract::RawPathParams,
                       api::$source(mut request): api::$source<$request>| {
                    staff.require(access::Role::$role)?;
                    $(
                        request.$field = $crate::staff_service::field(&_path, stringify!($field));
                    )*
                    $call(&front, &staff, request).await.map(axum::Json)
                },
            )))?)*
        }
    };
}
pub(crate) use staff_service;

pub type Answer<T> = Result<T, protocol::ApiError>;

pub fn field(path: &axum::extract::RawPathParams, name: &str) -> String {
    let found = path.iter().find(|(field, _)| *field == name);
    found.map(|(_, value)| value.into()).unwrap_or_default()
}

/// `None` for a field that the request leaves out.
pub fn given<T: Default + PartialEq>(value: T) -> Option<T> {
    (value != T::default()).then_some(value)
}

impl crate::Front {
    pub(crate) async fn audit(
        &self,
        staff: &access::Staff,
        action: &str,
        subject: &str,
        detail: &str,
    ) -> Answer<()> {
        let database = &self.runtime.context.database;
        staff.audit(database, action, subject, detail).await
    }
}
