//! The file of accounts.
//!
//! It is not in the store, because people delete a store to start afresh, and that must not open the door.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use chrono::{DateTime, Utc};
use galley_model::{Diagnostic, Place};
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use super::Result;
use crate::web::Role;

const NAME: &str = "galley.accounts.json";
const LOCK: &str = ".galley/accounts.lock";
const FORMAT: u32 = 1;

/// By name.
pub type All = BTreeMap<String, Account>;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored {
    format: u32,
    users: All,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Account {
    pub role: Role,
    /// Its Argon2id hash.
    pub password: String,
    /// A session holds for as long as this stays the same.
    pub stamp: String,
    /// By label.
    pub tokens: BTreeMap<String, Token>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Token {
    pub sha256: String,
    pub made: DateTime<Utc>,
}

/// None when there is no file.
pub fn read(folder: &Path) -> Result<Option<All>> {
    #[derive(Deserialize)]
    struct Versioned {
        format: u32,
    }

    let path = folder.join(NAME);
    // A link to nowhere is an error, not an absent file.
    if path.symlink_metadata().is_err_and(|error| error.kind() == ErrorKind::NotFound) {
        return Ok(None);
    }
    let text = galley_sources::read_text(&path, NAME)?;
    let damaged = |error: serde_json::Error| {
        let remedy = "restore it from a backup, or remove it and add the accounts again";
        Diagnostic::error("accounts-damaged", format!("cannot read the accounts: {error}"), remedy)
            .at(Place::file(NAME))
    };
    let Versioned { format } = serde_json::from_str(&text).map_err(damaged)?;
    if format > FORMAT {
        let message = format!("the accounts have format {format}, and this Galley reads up to {FORMAT}");
        return Err(
            Diagnostic::error("accounts-too-new", message, "use a newer Galley").at(Place::file(NAME))
        );
    }
    Ok(Some(serde_json::from_str::<Stored>(&text).map_err(damaged)?.users))
}

/// Processes take turns, and a change that fails leaves the file as it was.
pub fn change<T>(folder: &Path, change: impl FnOnce(&mut All) -> Result<T>) -> Result<T> {
    let _turn = take_turn(&folder.join(LOCK)).map_err(|error| Diagnostic::io("lock", LOCK, &error))?;
    let mut users = read(folder)?.unwrap_or_default();
    let result = change(&mut users)?;
    let written = write_privately(&folder.join(NAME), &Stored { format: FORMAT, users });
    written.map(|()| result).map_err(|error| Diagnostic::io("write", NAME, &error))
}

fn take_turn(path: &Path) -> io::Result<fs::File> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    let file = fs::File::create(path)?;
    file.lock().map(|()| file)
}

/// Whole or not at all. A new file is for its owner's eyes only, from its first byte.
pub fn write_privately(path: &Path, value: &impl Serialize) -> io::Result<()> {
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let folder = path.parent().unwrap_or(&path);
    fs::create_dir_all(folder)?;
    let mut draft = NamedTempFile::new_in(folder)?;
    if let Ok(old) = path.metadata() {
        // An admin who adds a user as root must not take the file from the server.
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            let _ = fchown(&draft, Some(old.uid()), Some(old.gid()));
        }
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.write_all((serde_json::to_string_pretty(value)? + "\n").as_bytes())?;
    draft.as_file().sync_all()?;
    draft.persist(&path)?;
    Ok(())
}
