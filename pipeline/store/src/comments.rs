//! The log of what reviewers write on proofs. It lies beside people's changes and shares their lock, so a comment
//! waits for no load. Its entries are JSON, to which `galley_review::comments` gives a meaning.

use galley_model::{Diagnostic, Fingerprint, Place};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::connection::{Connection, damaged};
use crate::edits::{JournalLock, has_table};
use crate::{Result, Store};

pub(crate) const TABLE: &str = "galley_comments";

/// An entry's number, the checksum of its body, and its body.
pub(crate) type CommentRow = [String; 3];

impl Store {
    /// Reads the entries of the log, oldest first. They are numbered from 1, without gaps.
    pub fn comment_log<T: DeserializeOwned>(&self) -> Result<Vec<T>> {
        open_all(&self.comment_rows()?, &self.journal().shown())
    }

    /// Adds the entry that `next` makes of the earlier ones, if it makes any, and returns the whole log. Nobody else
    /// can add one in between.
    pub fn add_to_comment_log<T: Serialize + DeserializeOwned>(
        &self,
        next: impl FnOnce(&[T]) -> Result<Option<T>>,
    ) -> Result<Vec<T>> {
        let (mut lock, shown) = (self.lock_journal()?, self.journal().shown());
        let mut log = open_all(&rows(lock.connection()?)?, &shown)?;
        if let Some(entry) = next(&log)? {
            let body = serde_json::to_string(&entry).map_err(|_| damaged(&shown))?;
            lock.insert_comment(&[(log.len() + 1).to_string(), checksum(&body), body])?;
            lock.commit()?;
            log.push(entry);
        }
        Ok(log)
    }

    pub(crate) fn comment_rows(&self) -> Result<Vec<CommentRow>> {
        self.journal().read_only(|it| if has_table(it, TABLE)? { rows(it) } else { Ok(Vec::new()) })
    }
}

impl JournalLock<'_> {
    pub(crate) fn clear_comments(&mut self) -> Result<()> {
        self.connection()?.run("DELETE FROM galley_comments")
    }

    pub(crate) fn insert_comment(&mut self, [number, checksum, body]: &CommentRow) -> Result<()> {
        let sql = "INSERT INTO galley_comments VALUES (CAST($1 AS BIGINT), $2, $3)";
        self.connection()?.execute(sql, &[number, checksum, body])
    }
}

fn rows(connection: &mut Connection) -> Result<Vec<CommentRow>> {
    let sql =
        "SELECT CAST(number AS TEXT), checksum, body FROM galley_comments ORDER BY galley_comments.number";
    connection.fetch(sql, &[])
}

fn checksum(body: &str) -> String {
    Fingerprint::of_bytes(body.as_bytes()).to_string()
}

fn open_all<T: DeserializeOwned>(rows: &[CommentRow], shown: &str) -> Result<Vec<T>> {
    let open = |(number, row): (u64, &CommentRow)| {
        verify(number, row, shown)?;
        serde_json::from_str(&row[2]).map_err(|_| {
            let message = format!("a newer Galley wrote entry {number} of the comments");
            Diagnostic::error("store-too-new", message, "install the newer Galley").at(Place::file(shown))
        })
    };
    (1..).zip(rows).map(open).collect()
}

/// Checks that the row has this number, and is as it was written. `shown` names the journal.
pub(crate) fn verify(number: u64, [own_number, own_checksum, body]: &CommentRow, shown: &str) -> Result<()> {
    if *own_number == number.to_string() && *own_checksum == checksum(body) {
        return Ok(());
    }
    let message = format!("entry {number} of the comments is damaged or missing");
    let remedy = "put the comments back from a backup with `galley restore FILE --replace`";
    Err(Diagnostic::error("store-damaged", message, remedy).at(Place::file(shown)))
}
