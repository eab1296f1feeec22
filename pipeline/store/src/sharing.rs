//! Lets several processes read one snapshot of a PostgreSQL store.

use serde::{Deserialize, Serialize};

use crate::edits::{Change, Edits};
use crate::location::Location;
use crate::{PostgresServer, Result, Store, Transaction};

/// Lets another process see what a transaction sees. It is valid until that transaction ends.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SharedSnapshot {
    id: String,
    /// People's edits are read apart from the snapshot. This is the number of the last change that counts.
    latest_change: u64,
}

impl Transaction {
    /// Exports the transaction's snapshot. This works only on PostgreSQL.
    pub fn share(&self) -> Result<SharedSnapshot> {
        // The transaction will stand idle for as long as the others read.
        self.execute("SET LOCAL idle_in_transaction_session_timeout = 0", &[])?;
        let id = self.fetch_text("SELECT pg_export_snapshot()", &[])?.ok_or_else(|| self.damaged())?;
        Ok(SharedSnapshot { id, latest_change: self.edits()?.latest() })
    }

    /// Fails once the server has ended the transaction, as a restart does.
    pub fn ping(&self) -> Result<()> {
        self.execute("SELECT 1", &[])
    }
}

impl Store {
    /// Returns the PostgreSQL server and the schema that hold the store, or None if it is a file.
    pub fn server(&self) -> Result<Option<(PostgresServer, String)>> {
        let Location::Server(server) = self.location() else { return Ok(None) };
        let schema = self.read()?.fetch_text("SELECT CAST(current_schema() AS TEXT)", &[])?;
        Ok(Some((PostgresServer::clone(server), schema.unwrap_or_default())))
    }

    /// Reads a shared snapshot. Returns None if the transaction that shared it has ended.
    pub fn read_shared(&self, shared: &SharedSnapshot) -> Result<Option<Transaction>> {
        let transaction = self.begin("BEGIN", "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")?;
        let is_there = transaction.with(|connection| connection.import_snapshot(&shared.id))?;
        if !is_there {
            return Ok(None);
        }
        let (now, mut then) = (transaction.edits()?, Edits::default());
        if now.latest() != shared.latest_change {
            let earlier = now.changes().iter().take_while(|change| change.number <= shared.latest_change);
            earlier.for_each(|change| then.apply(Change::clone(change)));
            transaction.assume(then.into());
        }
        Ok(Some(transaction))
    }
}
