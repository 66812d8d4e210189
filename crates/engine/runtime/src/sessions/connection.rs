//! One multiplexed link to Redis, rebuilt after any error: the client's own manager misses stalls and demotions.

use std::time::Duration;

use anyhow::Context as _;
use futures::future::{BoxFuture, select_ok};
use protocol::ApiError;
use redis::{
    AsyncConnectionConfig, Client, ErrorKind, FromRedisValue, RedisResult, ScriptInvocation,
    aio::MultiplexedConnection, cluster::ClusterClient, cluster_async::ClusterConnection,
};
use service::{Secret, Settings, unavailable};
use tokio::{sync::Mutex, time::timeout};

const TIMEOUT: Duration = Duration::from_secs(2);
/// Short enough that a request outlasts a cluster's dead node.
const NODE_TIMEOUT: Duration = Duration::from_millis(750);

enum Servers {
    One(Box<Client>),
    /// A primary and its replicas, whose roles a failover changes.
    Group(Vec<Client>),
    Cluster(Box<ClusterClient>),
}

#[derive(Clone)]
enum Link {
    Server(MultiplexedConnection),
    Cluster(ClusterConnection),
}

pub struct Connection {
    servers: Servers,
    current: Mutex<Option<Link>>,
}

impl Connection {
    pub fn open(settings: &Settings) -> BoxFuture<'_, anyhow::Result<Self>> {
        Box::pin(async move {
            let urls = Secret::required(&settings.redis_url, "redis_url")?;
            let connection = Self {
                servers: Servers::at(urls, settings.redis_cluster).context("redis_url is wrong")?,
                current: Mutex::default(),
            };
            let linked = async { anyhow::Ok(timeout(4 * TIMEOUT, connection.get()).await??) };
            linked.await.context("cannot connect to Redis")?;
            Ok(connection)
        })
    }

    pub async fn script<T: FromRedisValue>(
        &self,
        script: &ScriptInvocation<'_>,
    ) -> Result<T, ApiError> {
        self.bounded(async { self.get().await?.run(script).await })
            .await
    }

    pub async fn command<T: FromRedisValue>(&self, command: &redis::Cmd) -> Result<T, ApiError> {
        self.bounded(async {
            match self.get().await? {
                Link::Server(mut link) => command.query_async(&mut link).await,
                Link::Cluster(mut link) => command.query_async(&mut link).await,
            }
        })
        .await
    }

    async fn bounded<T>(
        &self,
        request: impl Future<Output = RedisResult<T>>,
    ) -> Result<T, ApiError> {
        let cause = match timeout(TIMEOUT, request).await {
            Ok(Ok(answer)) => return Ok(answer),
            Ok(Err(error)) => error.to_string(),
            Err(elapsed) => elapsed.to_string(),
        };
        // When it is locked, another request is already reconnecting.
        if let Ok(mut current) = self.current.try_lock() {
            *current = None;
        }
        Err(unavailable("Redis", cause))
    }

    async fn get(&self) -> RedisResult<Link> {
        let mut current = self.current.lock().await;
        if let Some(link) = &*current {
            return Ok(link.clone());
        }
        // Boxed, or every turn's future would carry room for connecting.
        let link = Box::pin(self.servers.connect()).await?;
        Ok(current.insert(link).clone())
    }
}

impl Link {
    async fn run<T: FromRedisValue>(self, script: &ScriptInvocation<'_>) -> RedisResult<T> {
        match self {
            Self::Server(mut link) => script.invoke_async(&mut link).await,
            Self::Cluster(mut link) => script.invoke_async(&mut link).await,
        }
    }
}

impl Servers {
    fn at(urls: &str, cluster: bool) -> RedisResult<Self> {
        Ok(if cluster {
            let builder = ClusterClient::builder(urls.split(','))
                .connection_timeout(NODE_TIMEOUT)
                .min_retry_wait(50);
            Self::Cluster(Box::new(builder.build()?))
        } else if urls.contains(',') {
            let clients = urls.split(',').map(Client::open);
            Self::Group(clients.collect::<Result<_, _>>()?)
        } else {
            Self::One(Box::new(Client::open(urls)?))
        })
    }

    async fn connect(&self) -> RedisResult<Link> {
        Ok(match self {
            Self::One(client) => Link::Server(connect(client).await?),
            Self::Group(clients) => {
                let candidates = clients.iter().map(|client| Box::pin(if_primary(client)));
                Link::Server(select_ok(Vec::from_iter(candidates)).await?.0)
            }
            Self::Cluster(client) => Link::Cluster(client.get_async_connection().await?),
        })
    }
}

async fn connect(client: &Client) -> RedisResult<MultiplexedConnection> {
    let config = AsyncConnectionConfig::new()
        .set_connection_timeout(Some(TIMEOUT))
        .set_response_timeout(None);
    client
        .get_multiplexed_async_connection_with_config(&config)
        .await
}

async fn if_primary(client: &Client) -> RedisResult<MultiplexedConnection> {
    let mut link = connect(client).await?;
    let mut info = redis::cmd("INFO");
    let replication: String = info.arg("replication").query_async(&mut link).await?;
    if replication.contains("role:master") {
        return Ok(link);
    }
    Err((ErrorKind::Client, "no listed server is the primary").into())
}

/// Connects as the orchestrator does, and has a script write a key that lasts a second.
pub fn check_redis(settings: &Settings) -> BoxFuture<'_, anyhow::Result<()>> {
    Box::pin(async move {
        let script = redis::Script::new("return redis.call('SET', KEYS[1], 1, 'PX', 1000)");
        let link = Connection::open(settings).await?.get().await?;
        let written: RedisResult<()> = timeout(TIMEOUT, link.run(&script.key("fw:check"))).await?;
        written.context("cannot write; if this is a cluster, set redis_cluster")
    })
}
