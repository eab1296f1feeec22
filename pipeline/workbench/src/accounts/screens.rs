//! Signing in and out, and changing one's password.

use std::time::Instant;

use askama::Template;
use axum::http::StatusCode;
use galley_model::Diagnostic;
use schemars::JsonSchema;
use serde::Deserialize;

use super::attempts::Attempts;
use super::file::Account;
use super::{Accounts, Password, key, secret, sessions};
use crate::web::{Answer, Call, Failure, Json, Nothing, Page, Role, Route, User, WithCookie};

const BODY_BYTES: usize = 4 << 10;

pub fn routes() -> Vec<Route> {
    vec![
        Route::page("/login", Role::Nobody, login_page),
        Route::page("/account", Role::Viewer, account_page),
        Route::post("/api/login", Role::Nobody, "Sign in, and get a session's cookie", login)
            .limit(BODY_BYTES),
        Route::post("/api/logout", Role::Nobody, "End the session", logout).limit(BODY_BYTES),
        Route::get("/api/account", Role::Viewer, "Tell who you are", account),
        Route::post("/api/account/password", Role::Viewer, "Change your password", change_password)
            .describe("It ends your other sessions. Your tokens stay valid.")
            .limit(BODY_BYTES),
    ]
}

#[derive(Template)]
#[template(path = "accounts/login.html")]
struct LoginPage;

#[derive(Template)]
#[template(path = "accounts/account.html")]
struct AccountPage<'a> {
    user: &'a User,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Login {
    name: String,
    password: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct PasswordChange {
    old: String,
    /// The new password, of 10 to 256 characters.
    new: String,
}

fn login_page(_: &Call, _: Nothing) -> Answer<Page> {
    Ok(Page::new("Sign in", &LoginPage)?.script("accounts/login.js"))
}

fn account_page(call: &Call, _: Nothing) -> Answer<Page> {
    let page = Page::new("Account", &AccountPage { user: &call.user })?;
    Ok(if call.user.has_account { page.script("accounts/account.js") } else { page })
}

fn account(call: &Call, _: Nothing) -> Answer<Json<User>> {
    Ok(Json(call.user.clone()))
}

fn login(call: &Call, _: Nothing, login: Login) -> Answer<WithCookie<Json<User>>> {
    let name = key(&login.name);
    let account = check_password(call, &name, &login.password)?;
    let cookie = sessions::begin(call, &name, &account).map_err(Failure::internal)?;
    Ok(WithCookie(Json(User { name, role: account.role, has_account: true }), cookie))
}

fn logout(call: &Call, _: Nothing, _: Nothing) -> Answer<WithCookie<Json<Nothing>>> {
    Ok(WithCookie(Json(Nothing {}), sessions::end(call).map_err(Failure::internal)?))
}

fn change_password(call: &Call, _: Nothing, change: PasswordChange) -> Answer<WithCookie<Json<User>>> {
    check_password(call, &call.user.name, &change.old)?;
    Accounts::of(&call.folder).set_password(&call.user.name, || Ok(Password::new(&change.new)))?;
    login(call, Nothing {}, Login { name: call.user.name.clone(), password: change.new })
}

/// Checks a password, and gives the account. An unknown name gets the same answer as a wrong password.
fn check_password(call: &Call, name: &str, password: &str) -> Answer<Account> {
    let account = Accounts::of(&call.folder).find(name).map_err(Failure::internal)?;
    // Attempts are counted under a digest, so that a huge name takes no memory. It covers the password's hash, so that
    // guesses at an old password do not count against a new one.
    let hash = account.as_ref().map_or("", |account| account.password.as_str());
    let (attempts, counted) = (call.state::<Attempts>(), secret::digest(&format!("{hash} {name}")));
    attempts.begin(&counted, call.peer, Instant::now()).map_err(|wait| {
        let remedy = format!("try again in {} min", wait.as_secs().div_ceil(60).max(1));
        let problem =
            Diagnostic::error("too-many-attempts", "there have been too many wrong passwords", remedy);
        Failure::new(StatusCode::TOO_MANY_REQUESTS, problem)
    })?;
    let is_right = Password::new(password).matches(account.as_ref().map(|account| account.password.as_str()));
    let account = account.filter(|_| is_right).ok_or_else(|| {
        let remedy = "type it again, or ask whoever runs the server for a new password";
        Diagnostic::error("wrong-password", "the name or the password is wrong", remedy)
    })?;
    attempts.succeed(&counted, call.peer);
    Ok(account)
}
