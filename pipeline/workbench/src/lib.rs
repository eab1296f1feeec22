//! The workbench: Galley's web interface and its JSON API. It holds no catalog logic.
//!
//! The module `web` has the types that screens are written with, and `server` runs the screens. The module `node` is
//! the server that answers queries from other sites. Each other module is a group of screens.

pub mod accounts;
mod admin;
mod content;
mod customers;
mod data;
mod design;
mod explore;
mod live;
mod node;
mod outline;
mod runs;
mod server;
mod suppression;
mod web;

pub use node::{Node, NodeToken};
pub use runs::{BUILDER_COMMAND, build_for_server};
pub use server::{ServeOptions, Server};
pub use web::{Role, Route};

/// Lists every route of the server. The router, the OpenAPI description and the test of the roles are made from this
/// list.
pub fn routes() -> Vec<Route> {
    let groups = [
        // A line for each group of screens.
        accounts::routes(),
        content::routes(),
        live::routes(),
        outline::routes(),
        suppression::routes(),
        design::routes(),
        runs::routes(),
        customers::routes(),
        explore::routes(),
        data::routes(),
        admin::routes(),
        web::routes(),
    ];
    groups.into_iter().flatten().collect()
}

/// Fills the screens' caches, so that no request has to. It runs on a thread of its own after each load.
fn warm_up(app: &web::App) {
    // If this fails, the first request that needs the store reports why.
    let _ = app.store();
    content::warm_up(app);
    live::warm_up(app);
}
