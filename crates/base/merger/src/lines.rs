//! A few of a pool's connections, kept from one statement to the next.
//!
//! sqlx pings every connection that goes back to its pool, which doubles the round trips of a short read.

use std::{ops::DerefMut, sync::Arc, time::Duration};

use sqlx::{PgConnection, PgPool, Postgres, pool::PoolConnection};
use tokio::{
    sync::{Mutex, MutexGuard},
    time::{sleep, timeout},
};

/// Then the pool gets the connection back, to check it and to serve whoever waits.
const KEPT_FOR: Duration = Duration::from_millis(50);

type Line = Mutex<Option<PoolConnection<Postgres>>>;

#[derive(Clone)]
pub struct Lines {
    pool: PgPool,
    lines: Arc<[Line]>,
}

impl Lines {
    /// It and its clones keep up to half of the pool's connections.
    pub fn new(pool: PgPool) -> Self {
        let count = pool.options().get_max_connections().div_ceil(2);
        let lines = (0..count).map(|_| Line::default()).collect();
        Self { pool, lines }
    }

    /// A connection for statements outside any transaction. Drop it before taking another.
    pub async fn take(&self) -> sqlx::Result<impl DerefMut<Target = PgConnection>> {
        let mut numbered = self.lines.iter().enumerate();
        let free = numbered.find_map(|(number, line)| Some((number, line.try_lock().ok()?)));
        let (number, mut line) = match free {
            Some(free) => free,
            None => {
                let number = rand::random_range(0..self.lines.len());
                let patience = self.pool.options().get_acquire_timeout();
                let line = timeout(patience, self.lines[number].lock()).await;
                (number, line.or(Err(sqlx::Error::PoolTimedOut))?)
            }
        };
        let connection = match line.take() {
            Some(kept) => kept,
            None => {
                let (connection, lines) = (self.pool.acquire().await?, self.lines.clone());
                tokio::spawn(async move {
                    sleep(KEPT_FOR).await;
                    lines[number].lock().await.take();
                });
                connection
            }
        };
        Ok(MutexGuard::map(line, |line| &mut **line.insert(connection)))
    }
}
