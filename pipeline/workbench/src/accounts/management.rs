//! The routes by which admins manage accounts and tokens, as `galley user` does.
//!
//! Unlike the command, they refuse any change that would leave no admin, since nobody could mend that in a browser.

use axum::response::{IntoResponse, Response};
use galley_model::Diagnostic;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Serialize};

use super::{AccountInfo, Accounts, Password, Result, key, sessions};
use crate::web::{Answer, Call, Failure, Json, Nothing, Reply, Role, Route, WithCookie};

const BODY_BYTES: usize = 4 << 10;

pub fn routes() -> Vec<Route> {
    let changes = [
        Route::post("/api/users", Role::Admin, "Add an account", add).describe(
            "The first account has to be an admin's. Whoever adds it is signed in to it, and everybody else is shut out.",
        ),
        Route::post("/api/users/role", Role::Admin, "Give an account another role, and end its sessions", role),
        Route::post("/api/users/password", Role::Admin, "Set an account's password, and end its sessions", password),
        Route::post("/api/users/remove", Role::Admin, "Remove an account, with its sessions and tokens", remove),
        Route::post("/api/tokens", Role::Admin, "Make an API token, which is shown only this once", token),
        Route::post("/api/tokens/revoke", Role::Admin, "End an API token", revoke),
    ];
    let list = Route::get("/api/users", Role::Admin, "List the accounts, with their roles and tokens", list);
    [list].into_iter().chain(changes.map(|route| route.limit(BODY_BYTES))).collect()
}

#[derive(Serialize, JsonSchema)]
struct AccountList {
    users: Vec<AccountInfo>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct NewAccount {
    name: String,
    role: Role,
    /// A password of 10 to 256 characters.
    password: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct NewRole {
    name: String,
    role: Role,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct NewPassword {
    name: String,
    password: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct WhichAccount {
    name: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct WhichToken {
    /// The account's name.
    name: String,
    label: String,
}

#[derive(Serialize, JsonSchema)]
struct NewToken {
    token: String,
}

/// The accounts after one was added, and the cookie of a session if that was the first.
struct Added(AccountList, Option<String>);

impl Reply for Added {
    fn respond(self, call: &Call) -> Answer<Response> {
        match self.1 {
            Some(cookie) => WithCookie(Json(self.0), cookie).respond(call),
            None => Ok(axum::Json(self.0).into_response()),
        }
    }

    fn schema(schemas: &mut SchemaGenerator) -> Option<Schema> {
        Json::<AccountList>::schema(schemas)
    }
}

fn list(call: &Call, _: Nothing) -> Answer<Json<AccountList>> {
    Ok(Json(AccountList { users: Accounts::of(&call.folder).list().map_err(Failure::internal)? }))
}

fn add(call: &Call, _: Nothing, NewAccount { name, role, password }: NewAccount) -> Answer<Added> {
    let Json(all) = change(call, |accounts| accounts.add(&name, role, || Ok(Password::new(&password))))?;
    let own = Accounts::of(&call.folder).find(&key(&name))?.filter(|_| !call.user.has_account);
    let cookie = own.map(|account| sessions::begin(call, &key(&name), &account)).transpose();
    Ok(Added(all, cookie.map_err(Failure::internal)?))
}

fn role(call: &Call, _: Nothing, NewRole { name, role }: NewRole) -> Answer<Json<AccountList>> {
    change(call, |accounts| accounts.set_role(&name, role))
}

fn password(
    call: &Call,
    _: Nothing,
    NewPassword { name, password }: NewPassword,
) -> Answer<Json<AccountList>> {
    change(call, |accounts| accounts.set_password(&name, || Ok(Password::new(&password))))
}

fn remove(call: &Call, _: Nothing, WhichAccount { name }: WhichAccount) -> Answer<Json<AccountList>> {
    change(call, |accounts| accounts.remove(&name))
}

fn token(call: &Call, _: Nothing, WhichToken { name, label }: WhichToken) -> Answer<Json<NewToken>> {
    let token = Accounts::of(&call.folder).add_token(&name, &label).map_err(refusal)?;
    Ok(Json(NewToken { token }))
}

fn revoke(call: &Call, _: Nothing, WhichToken { name, label }: WhichToken) -> Answer<Json<AccountList>> {
    change(call, |accounts| accounts.revoke_token(&name, &label))
}

fn change(call: &Call, change: impl FnOnce(&Accounts) -> Result<()>) -> Answer<Json<AccountList>> {
    change(&Accounts::of(&call.folder).keeping_an_admin()).map_err(refusal)?;
    list(call, Nothing {})
}

/// Gives remedies that need no command line.
fn refusal(mut problem: Diagnostic) -> Failure {
    let remedy = match &*problem.code {
        "duplicate-user" => "choose another name",
        "duplicate-token" => "choose another label, or revoke that token first",
        "unknown-user" | "unknown-token" => "reload the list, since somebody may have removed it",
        _ => return problem.into(),
    };
    problem.remedy = remedy.into();
    problem.into()
}
