//! The queue through which a build hands jobs to its workers: graphile_worker's, in the store's PostgreSQL database.
//!
//! A [`Job`] only names a folder. What it asks for and what it makes are files there, which `galley_runs` reads and
//! writes. The interface blocks and is not generic, so that no other crate compiles any of the asynchronous code.

mod driver;
mod worker;

use std::collections::BTreeSet;
use std::fmt::Display;
use std::time::Duration;

use galley_model::settings::FILE_NAME;
use galley_model::{Diagnostic, Place};
use galley_store::{PostgresServer, SharedSnapshot, Store};
use graphile_worker::{JobSpec, WorkerUtils};
use serde::{Deserialize, Serialize};
use sqlx::postgres::PgPoolOptions;
use sqlx::{AssertSqlSafe, PgPool};
use tokio::runtime::Runtime;

pub use worker::Worker;

/// A worker that has been silent for this long is dead, and its job goes to another.
const WORKER_TIMEOUT: Duration = Duration::from_secs(10);
/// How often a job is tried that fails for a cause outside the project, such as a lost connection.
const MAX_ATTEMPTS: i16 = 3;

#[derive(Serialize, Deserialize)]
pub struct Job {
    /// The job's folder, relative to `out/.queue`.
    pub folder: String,
    /// The job's name in logs and messages.
    pub label: String,
    pub snapshot: SharedSnapshot,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct JobId(i64);

/// The state of one build's jobs.
pub struct Status {
    pub unfinished: BTreeSet<JobId>,
    /// A job that has used up its attempts, with its last error.
    pub abandoned: Option<(JobId, String)>,
    pub workers: usize,
}

pub struct Queue {
    pool: PgPool,
    schema: String,
    runtime: Runtime,
}

impl Queue {
    /// Connects to the store's server, and creates the queue's schema if it is absent.
    pub fn open(store: &Store) -> Result<Self, Diagnostic> {
        let (server, schema) = store.server()?.ok_or_else(|| {
            let remedy = "set `database` to a `postgres://` URL; see docs/integrations/unattended.md";
            Diagnostic::error("queue-needs-postgres", "the queue needs a PostgreSQL store", remedy)
                .at(Place::file(FILE_NAME))
        })?;
        // A thread of its own keeps the heartbeat going while the others compute.
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build();
        let runtime = runtime.map_err(failure)?;
        let pool = runtime.block_on(connect(server)).map_err(failure)?;
        let word: String =
            schema.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).take(48).collect();
        let queue = Self { pool, schema: format!("galley_queue_{}", word.to_lowercase()), runtime };
        queue.runtime.block_on(queue.migrate()).map(|()| queue)
    }

    /// Creates or upgrades the schema under a lock, since processes that start together would each try to.
    async fn migrate(&self) -> Result<(), Diagnostic> {
        let mut transaction = self.pool.begin().await.map_err(failure)?;
        let lock = sqlx::query("SELECT pg_advisory_xact_lock(hashtext('galley queue'))");
        lock.execute(&mut *transaction).await.map_err(failure)?;
        self.utils().migrate().await.map_err(failure)?;
        transaction.commit().await.map_err(failure)
    }

    pub fn add(&self, job: Job) -> Result<JobId, Diagnostic> {
        let spec = JobSpec { max_attempts: Some(MAX_ATTEMPTS), ..JobSpec::default() };
        Ok(JobId(*self.runtime.block_on(self.utils().add_job(job, spec)).map_err(failure)?.id()))
    }

    pub fn status(&self, jobs: &[JobId]) -> Result<Status, Diagnostic> {
        let sql = format!(
            "SELECT id, CASE WHEN attempts >= max_attempts AND locked_by IS NULL THEN coalesce(last_error, '') END
             FROM {}.jobs WHERE id = ANY($1)",
            self.schema
        );
        self.runtime.block_on(async {
            let mut transaction = self.pool.begin().await.map_err(failure)?;
            let rows =
                sqlx::query_as(AssertSqlSafe(sql)).bind(numbers(jobs)).fetch_all(&mut *transaction).await;
            let rows: Vec<(i64, Option<String>)> = rows.map_err(failure)?;
            transaction.commit().await.map_err(failure)?;
            let workers = self.utils().list_active_workers(WORKER_TIMEOUT).await.map_err(failure)?;
            Ok(Status {
                unfinished: rows.iter().map(|(id, _)| JobId(*id)).collect(),
                abandoned: rows.into_iter().find_map(|(id, error)| Some((JobId(id), error?))),
                workers: workers.iter().filter(|worker| !worker.is_stale).count(),
            })
        })
    }

    /// Removes jobs from the queue. A failure does no harm: a worker drops a job whose snapshot is gone.
    pub fn withdraw(&self, jobs: &[JobId]) {
        let _ = self.runtime.block_on(self.utils().complete_jobs(&numbers(jobs)));
    }

    fn utils(&self) -> WorkerUtils {
        WorkerUtils::new(driver::database(&self.pool), &self.schema)
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        let close = async { tokio::time::timeout(Duration::from_secs(1), self.pool.close()).await };
        let _ = self.runtime.block_on(close);
    }
}

fn numbers(jobs: &[JobId]) -> Vec<i64> {
    jobs.iter().map(|id| id.0).collect()
}

async fn connect(server: PostgresServer) -> sqlx::Result<PgPool> {
    let options = PgPoolOptions::new().max_connections(4).acquire_timeout(Duration::from_secs(5));
    let reached = tokio::time::timeout(options.get_acquire_timeout(), server.reach()).await;
    options.connect_with(reached.map_err(|_| sqlx::Error::PoolTimedOut)??).await
}

fn failure(cause: impl Display) -> Diagnostic {
    let remedy = "check that the server runs, and that this user may create a schema in the database";
    Diagnostic::error("queue-failure", format!("the queue failed: {cause}"), remedy)
}
