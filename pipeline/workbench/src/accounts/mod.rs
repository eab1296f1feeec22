//! Who may use the workbench: accounts, their passwords and tokens, and their sessions.

mod attempts;
mod authentication;
mod file;
pub(crate) mod management;
mod screens;
pub(crate) mod secret;
mod sessions;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use chrono::{DateTime, SubsecRound, Utc};
use galley_model::{Diagnostic, closest};
use schemars::JsonSchema;
use serde::Serialize;
use unicode_normalization::UnicodeNormalization;

use crate::web::Role;
pub use attempts::Attempts;
pub(crate) use authentication::Authenticator;
use file::{Account, Token};
pub(crate) use screens::routes;
pub use secret::Password;

type Result<T> = std::result::Result<T, Diagnostic>;

const NAME_LENGTH: usize = 64;

/// A project's accounts. Each call reads the file, so a change holds at once in every server.
pub struct Accounts {
    folder: PathBuf,
    /// Whether a change is refused if no account would be an admin afterwards.
    keeps_an_admin: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct AccountInfo {
    pub name: String,
    pub role: Role,
    /// When each API token was made, by its label.
    pub tokens: BTreeMap<String, DateTime<Utc>>,
}

impl Accounts {
    pub fn of(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), keeps_an_admin: false }
    }

    fn keeping_an_admin(self) -> Self {
        Self { keeps_an_admin: true, ..self }
    }

    pub fn list(&self) -> Result<Vec<AccountInfo>> {
        let listed = |(name, account): (String, Account)| {
            let tokens = account.tokens.into_iter().map(|(label, token)| (label, token.made)).collect();
            AccountInfo { name, role: account.role, tokens }
        };
        Ok(file::read(&self.folder)?.into_iter().flatten().map(listed).collect())
    }

    /// Asks for the password only once the name is known to be free.
    pub fn add(&self, name: &str, role: Role, password: impl FnOnce() -> Result<Password>) -> Result<()> {
        let name = valid(name)?;
        let taken = || {
            let remedy = "choose another name, or change that account with `galley user role` or `password`";
            Diagnostic::error("duplicate-user", format!("there is an account `{name}` already"), remedy)
        };
        if self.find(&name)?.is_some() {
            return Err(taken());
        }
        let account = Account {
            role,
            password: password()?.hash()?,
            stamp: secret::random()?,
            tokens: BTreeMap::new(),
        };
        self.change_all(|all| all.insert(name.clone(), account).map_or(Ok(()), |_| Err(taken())))
    }

    pub fn remove(&self, name: &str) -> Result<()> {
        self.change_all(|all| all.remove(&key(name)).map(drop).ok_or_else(|| unknown(name, all)))
    }

    /// Changes the role, and ends the account's sessions.
    pub fn set_role(&self, name: &str, role: Role) -> Result<()> {
        let stamp = secret::random()?;
        self.change(name, |account| (account.role, account.stamp) = (role, stamp))
    }

    /// Changes the password, and ends the account's sessions.
    pub fn set_password(&self, name: &str, password: impl FnOnce() -> Result<Password>) -> Result<()> {
        let all = file::read(&self.folder)?.unwrap_or_default();
        if !all.contains_key(&key(name)) {
            return Err(unknown(name, &all));
        }
        let (hash, stamp) = (password()?.hash()?, secret::random()?);
        self.change(name, |account| (account.password, account.stamp) = (hash, stamp))
    }

    /// Makes an API token and returns it. Only its digest is stored.
    pub fn add_token(&self, name: &str, label: &str) -> Result<String> {
        let (label, token) = (valid(label)?, secret::token()?);
        let kept = Token { sha256: secret::digest(&token), made: Utc::now().trunc_subsecs(0) };
        let is_new = self.change(name, |account| {
            !account.tokens.contains_key(&label) && account.tokens.insert(label.clone(), kept).is_none()
        })?;
        is_new.then_some(token).ok_or_else(|| {
            let remedy = "choose another label, or end that token with `galley user revoke`";
            Diagnostic::error("duplicate-token", format!("`{name}` has a token `{label}` already"), remedy)
        })
    }

    pub fn revoke_token(&self, name: &str, label: &str) -> Result<()> {
        self.change(name, |account| account.tokens.remove(&key(label)))?.map(drop).ok_or_else(|| {
            let message = format!("`{name}` has no token `{label}`");
            Diagnostic::error("unknown-token", message, "`galley user list` shows the labels")
        })
    }

    fn find(&self, name: &str) -> Result<Option<Account>> {
        Ok(file::read(&self.folder)?.and_then(|mut all| all.remove(name)))
    }

    fn change_all<T>(&self, change: impl FnOnce(&mut file::AccountMap) -> Result<T>) -> Result<T> {
        file::change(&self.folder, |all| {
            let result = change(all)?;
            if self.keeps_an_admin && all.values().all(|account| account.role != Role::Admin) {
                let message = "no account would be an admin, so nobody could manage the accounts";
                return Err(Diagnostic::error(
                    "last-admin",
                    message,
                    "give an account the role `admin` first",
                ));
            }
            Ok(result)
        })
    }

    fn change<T>(&self, name: &str, change: impl FnOnce(&mut Account) -> T) -> Result<T> {
        self.change_all(|all| all.get_mut(&key(name)).map(change).ok_or_else(|| unknown(name, all)))
    }
}

/// Normalizes a name, so that case, surrounding space and the encoding of accents do not matter.
fn key(name: &str) -> String {
    name.trim().to_lowercase().nfc().collect()
}

fn valid(name: &str) -> Result<String> {
    let key = key(name);
    let is_plain = key.chars().all(|c| c.is_alphanumeric() || ".-_@+".contains(c));
    if is_plain && (1..=NAME_LENGTH).contains(&key.chars().count()) {
        return Ok(key);
    }
    let remedy = format!("use up to {NAME_LENGTH} letters, digits and `. - _ @ +`");
    Err(Diagnostic::error("invalid-user-name", format!("`{name}` cannot be a name"), remedy))
}

fn unknown(name: &str, all: &file::AccountMap) -> Diagnostic {
    let remedy = closest(name, all.keys().map(String::as_str))
        .map_or_else(|| "`galley user list` shows the accounts".to_owned(), |near| format!("write `{near}`"));
    Diagnostic::error("unknown-user", format!("there is no account `{name}`"), remedy)
}
