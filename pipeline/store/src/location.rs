//! Parses where a store is, and shows that without giving away a password.

use std::path::{Path, PathBuf};

use galley_model::Diagnostic;

use crate::{PostgresServer, Result};

const DEFAULT_FILE: &str = "galley.db";
/// The journal of an SQLite store is in a file with this added to the store's name.
pub(crate) const JOURNAL_ENDING: &str = ".edits";
/// SQLite adds these to the name of a file, for its write-ahead log and the log's index.
pub(crate) const LOG_ENDING: &str = "-wal";
pub(crate) const LOG_INDEX_ENDING: &str = "-shm";

#[derive(Clone)]
pub(crate) enum Location {
    File { path: PathBuf, shown: String },
    Server(Box<PostgresServer>),
}

impl Location {
    pub fn parse(project: &Path, database: Option<&str>) -> Result<Self> {
        let database = database.map(str::trim).filter(|text| !text.is_empty()).unwrap_or(DEFAULT_FILE);
        let file = |name: &str| Ok(Self::File { path: project.join(name), shown: name.to_owned() });
        let (scheme, rest) = database.split_once(':').unwrap_or(("", database));
        match scheme.to_ascii_lowercase().as_str() {
            "sqlite" => file(rest.strip_prefix("//").unwrap_or(rest)),
            "postgres" | "postgresql" => Self::server(database, rest),
            // A mistyped URL must not become the name of a file, password and all.
            _ if database.contains("://") || database.contains("password=") => Err(invalid()),
            _ if scheme.len() > 1 && rest.contains('@') => Err(invalid()),
            _ => file(database),
        }
    }

    fn server(url: &str, after_scheme: &str) -> Result<Self> {
        if !is_unambiguous_url(after_scheme) {
            return Err(invalid());
        }
        Ok(Self::Server(Box::new(PostgresServer::parse(url).ok_or_else(invalid)?)))
    }

    pub fn shown(&self) -> String {
        match self {
            Self::File { shown, .. } => shown.clone(),
            Self::Server(server) => server.shown(),
        }
    }
}

/// Checks the part of a server's URL that follows `scheme:`. An unescaped `/`, `?` or `#` in a password would turn
/// its pieces into the port and the database's name, which diagnostics show.
pub fn is_unambiguous_url(after_scheme: &str) -> bool {
    let Some(address) = after_scheme.strip_prefix("//") else { return false };
    let (authority, rest) = address.split_at(address.find(['/', '?', '#']).unwrap_or(address.len()));
    let is_cut_short = rest.contains('@') && !authority.contains('@') && authority.contains(':');
    !is_cut_short && !rest.split('?').next().is_some_and(|database| database.contains('@'))
}

pub(crate) fn with_ending(path: &Path, ending: &str) -> PathBuf {
    let mut path = path.as_os_str().to_owned();
    path.push(ending);
    path.into()
}

/// The error quotes nothing, since any piece of a malformed URL may be the password.
fn invalid() -> Diagnostic {
    Diagnostic::error(
        "invalid-database",
        "the database is neither a file name nor a valid PostgreSQL URL",
        "write `database` or GALLEY_DATABASE_URL as `galley.db` or `postgres://USER:PASSWORD@HOST:PORT/NAME`, \
         with any `/ ? # @ %` in the password percent-encoded",
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(database: &str) -> Result<String> {
        Location::parse(Path::new("project"), Some(database)).map(|location| location.shown())
    }

    #[test]
    fn a_store_is_shown_without_its_user_and_password() {
        assert_eq!(shown(" ").unwrap(), "galley.db");
        assert_eq!(shown("sqlite://other.db").unwrap(), "other.db");
        assert_eq!(
            shown("postgresql://me:s%2Fecret@db.invalid:5433/x").unwrap(),
            "postgres://db.invalid:5433/x"
        );
    }

    #[test]
    fn a_malformed_url_is_neither_a_file_nor_quoted() {
        for url in [
            "postgres://me:12/secret@db.invalid/x",
            "postgres://me:12#secret@db.invalid/x",
            "postgres:me:secret@db.invalid",
            "mysql://me:secret@db.invalid/x",
            "host=db.invalid password=secret",
        ] {
            let problem = shown(url).unwrap_err();
            assert_eq!(problem.code, "invalid-database");
            assert!(!problem.to_string().contains("secret"));
        }
    }
}
