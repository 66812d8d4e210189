//! A subscriber reads its events once, and again only when it is woken.

use std::{
    future::pending,
    sync::{Arc, Mutex},
    time::Duration,
};

use access::Shopper;
use foldhash::HashMap;
use futures::{
    StreamExt,
    stream::{self, BoxStream},
};
use protocol::{
    ApiError, ErrorCode, check_id,
    v1::{SessionEvent, SubscribeRequest},
};
use service::{lock, no_database};
use tokio::{
    sync::{Semaphore, mpsc, watch},
    time::sleep,
};

use super::{Events, store};

const MAX_SUBSCRIPTIONS: usize = 20_000;
const MAX_OF_A_CUSTOMER: usize = 16;
/// Connecting again checks the shopper's token again.
const LIFETIME: Duration = Duration::from_secs(600);

/// It ends after an error, and when the orchestrator stops. Subscribing again with the last cursor loses nothing.
pub type Subscription = BoxStream<'static, Result<SessionEvent, ApiError>>;

pub struct Subscribers {
    customers: Mutex<HashMap<String, watch::Sender<()>>>,
    gateways: watch::Sender<()>,
    room: Arc<Semaphore>,
}

impl Subscribers {
    pub fn new() -> Self {
        Self {
            customers: Mutex::default(),
            gateways: watch::Sender::new(()),
            room: Arc::new(Semaphore::new(MAX_SUBSCRIPTIONS)),
        }
    }

    pub fn wake(&self, customer_id: &str) {
        if let Some(subscribers) = lock(&self.customers).get(customer_id) {
            subscribers.send_replace(());
        }
        self.gateways.send_replace(());
    }

    pub fn forget_those_gone(&self) {
        lock(&self.customers).retain(|_, subscribers| !subscribers.is_closed());
    }

    fn add(&self, customer_id: &str) -> Result<watch::Receiver<()>, ApiError> {
        let mut customers = lock(&self.customers);
        let subscribers = customers.entry(customer_id.into()).or_default();
        if subscribers.receiver_count() >= MAX_OF_A_CUSTOMER {
            return Err(ErrorCode::RateLimited.with(format_args!(
                "a customer may hold {MAX_OF_A_CUSTOMER} subscriptions"
            )));
        }
        Ok(subscribers.subscribe())
    }
}

impl Events {
    pub fn subscribe(
        &self,
        shopper: &Shopper,
        request: SubscribeRequest,
    ) -> Result<Subscription, ApiError> {
        check_id("sessionId", &request.session_id)?;
        let cursor = cursor(&request.after)?.unwrap_or(0);
        self.runtime.access.count_call(shopper)?;
        let woken = self.subscribers.add(&shopper.id)?;
        let session = (shopper.id.clone(), request.session_id);
        self.follow(Some(session), cursor, woken, sleep(LIFETIME))
    }

    /// Every customer's events after the cursor, or with an empty one from now on.
    pub async fn subscribe_all(&self, after: &str) -> Result<Subscription, ApiError> {
        let cursor = match cursor(after)? {
            Some(cursor) => cursor,
            None => store::last_cursor(&self.runtime.context.database)
                .await
                .map_err(no_database)?,
        };
        let woken = self.subscribers.gateways.subscribe();
        self.follow(None, cursor, woken, pending())
    }

    /// Reads in a task of its own, so that a stalled client never holds a connection to the database.
    fn follow(
        &self,
        session: Option<(String, String)>,
        mut cursor: i64,
        mut woken: watch::Receiver<()>,
        expiry: impl Future<Output = ()> + Send + 'static,
    ) -> Result<Subscription, ApiError> {
        let place = self.subscribers.room.clone().try_acquire_owned();
        let place = place.map_err(|_| {
            ErrorCode::Unavailable.with(format_args!("{MAX_SUBSCRIPTIONS} subscriptions are open"))
        })?;
        let (database, signals) = (
            self.runtime.context.database.clone(),
            self.runtime.context.signals.clone(),
        );
        let (sender, mut events) = mpsc::channel(1);
        tokio::spawn(async move {
            let _place = place;
            let relay = async {
                loop {
                    let rows = store::after(&database, session.as_ref(), cursor).await?;
                    let caught_up = rows.len() < store::EVENTS_AT_ONCE as usize;
                    for row in rows {
                        cursor = row.id;
                        let _ = sender.send(Ok(row.into())).await;
                    }
                    if caught_up && woken.changed().await.is_err() {
                        return Ok::<(), ApiError>(());
                    }
                }
            };
            let relay = async {
                if let Err(error) = relay.await {
                    let _ = sender.send(Err(error)).await;
                }
            };
            tokio::select! {
                () = relay => {}
                () = sender.closed() => {}
                () = expiry => {}
                () = signals.stopping() => {}
            }
        });
        Ok(stream::poll_fn(move |context| events.poll_recv(context)).boxed())
    }
}

fn cursor(after: &str) -> Result<Option<i64>, ApiError> {
    let parsed = (!after.is_empty()).then(|| after.parse()).transpose();
    parsed.map_err(|_| ErrorCode::InvalidArgument.with("a cursor must be one that an event had"))
}
