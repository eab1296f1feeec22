//! The Admin screen: accounts, their tokens, and backups.

mod backups;

use askama::Template;

use crate::accounts::management;
use crate::web::{Answer, Call, Nothing, Page, Role, Route};

pub fn routes() -> Vec<Route> {
    let own = vec![
        Route::page("/admin", Role::Admin, page),
        Route::get(
            "/api/backups",
            Role::Admin,
            "List the backups in backups/, the newest first",
            backups::list,
        ),
        Route::post("/api/backups", Role::Admin, "Take a backup", backups::take),
        Route::get("/api/backups/{name}", Role::Admin, "Download a backup", backups::download)
            .gives(&[backups::ZIP]),
    ];
    management::routes().into_iter().chain(own).collect()
}

#[derive(Template)]
#[template(path = "admin/page.html")]
struct AdminPage;

fn page(_: &Call, _: Nothing) -> Answer<Page> {
    Ok(Page::new("Admin", &AdminPage)?.script("admin/page.js"))
}
