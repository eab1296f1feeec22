//! Parses a source's `url`, and shows it without giving away a password.

use std::path::{Path, PathBuf};

use galley_model::Diagnostic;
use galley_store::{PostgresServer, is_unambiguous_url};
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use sqlx::mysql::MySqlConnectOptions;

use crate::{Result, expand};

#[derive(Clone)]
pub struct Url {
    pub address: Address,
    /// The address without a user or password.
    pub shown: String,
    /// The passwords, which have to be removed from a driver's messages.
    pub secrets: Vec<String>,
}

#[derive(Clone)]
pub enum Address {
    Postgres(Box<PostgresServer>),
    Mysql(Box<MySqlConnectOptions>),
    Sqlite(PathBuf),
    /// A connection string.
    #[cfg(feature = "odbc")]
    Odbc(String),
}

impl Url {
    pub fn parse(typed: &str, project: &Path) -> Result<Self> {
        let url = expand(typed, escaped)?;
        let (scheme, rest) = url.split_once(':').ok_or_else(invalid)?;
        let (address, shown) = match scheme.to_ascii_lowercase().as_str() {
            "sqlite" => (Address::Sqlite(project.join(rest.strip_prefix("//").unwrap_or(rest))), url.clone()),
            "odbc" => return odbc(rest),
            "postgres" | "postgresql" if is_unambiguous_url(rest) => {
                let server = PostgresServer::parse(&url).ok_or_else(invalid)?;
                let shown = server.shown();
                (Address::Postgres(Box::new(server)), shown)
            }
            "mysql" | "mariadb" if is_unambiguous_url(rest) => {
                let server: MySqlConnectOptions = url.parse().map_err(|_| invalid())?;
                let database = server.get_database().ok_or_else(invalid)?;
                let shown = format!("mysql://{}:{}/{database}", server.get_host(), server.get_port());
                (Address::Mysql(Box::new(server)), shown)
            }
            _ => return Err(invalid()),
        };
        let password = rest.rsplit_once('@').and_then(|(user, _)| Some(user.split_once(':')?.1));
        let passwords =
            password.into_iter().chain(rest.split(['?', '&']).filter_map(|it| it.strip_prefix("password=")));
        let secrets =
            passwords.flat_map(|it| [it.to_owned(), percent_decode_str(it).decode_utf8_lossy().into()]);
        Ok(Self { address, shown, secrets: secrets.filter(|it| !it.is_empty()).collect() })
    }
}

/// Escapes a variable's value if it stands for a password, which may hold any character.
fn escaped(before: &str, value: String, after: &str) -> String {
    let before = before.to_ascii_lowercase();
    if before.starts_with("odbc:") {
        let is_password = before.ends_with("pwd=") || before.ends_with("password=");
        if is_password && value.contains([';', '{', '}']) {
            format!("{{{}}}", value.replace('}', "}}"))
        } else {
            value
        }
    } else if before.split_once("://").is_some_and(|(_, user)| user.ends_with(':') && after.starts_with('@'))
        || before.ends_with("password=")
    {
        utf8_percent_encode(&value, NON_ALPHANUMERIC).to_string()
    } else {
        value
    }
}

#[cfg(feature = "odbc")]
fn odbc(text: &str) -> Result<Url> {
    let settings = text.split(';').filter_map(|setting| setting.split_once('='));
    let passwords =
        settings.filter(|(key, _)| ["pwd", "password"].contains(&key.trim().to_lowercase().as_str()));
    let secrets = passwords
        .map(|(_, value)| value.trim_matches(['{', '}', ' ']).to_owned())
        .filter(|it| !it.is_empty());
    Ok(Url { address: Address::Odbc(text.to_owned()), shown: "odbc".to_owned(), secrets: secrets.collect() })
}

#[cfg(not(feature = "odbc"))]
fn odbc(_: &str) -> Result<Url> {
    let remedy = "install unixODBC, then Galley with `--features odbc`; see docs/integrations/sources.md";
    Err(Diagnostic::error("source-unreachable", "this Galley was built without ODBC", remedy))
}

/// The error quotes nothing, since any piece of a malformed URL may be the password.
fn invalid() -> Diagnostic {
    Diagnostic::error(
        "invalid-setting",
        "the source's `url` is not valid",
        "write `postgres://USER:PASSWORD@HOST:PORT/NAME`, `mysql://` alike, `sqlite:FILE`, `odbc:DSN=NAME` \
         or `https://HOST:PORT/SOURCE`, with any `/ ? # @ %` in a password percent-encoded",
    )
}
