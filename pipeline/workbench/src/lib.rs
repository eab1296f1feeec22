//! The workbench: Galley's web interface and its JSON API. It holds no catalog logic.
//!
//! `web` is what screens are written with, and `server` runs them. `node` is the server for other sites' hubs.
//! Each other module is a group of screens.

pub mod accounts;
mod content;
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

/// All that the server answers. The router, the OpenAPI description and the test of the roles are made from it.
pub fn routes() -> Vec<Route> {
    let groups = [
        // A line for each group of screens.
        accounts::routes(),
        content::routes(),
        live::routes(),
        outline::routes(),
        suppression::routes(),
        runs::routes(),
        explore::routes(),
        web::routes(),
    ];
    groups.into_iter().flatten().collect()
}

/// Fills the screens' caches, so that no request has to. It runs on a thread of its own after each load.
fn warm_up(app: &web::App) {
    // A request reports what fails here.
    let _ = app.store();
    content::warm_up(app);
    live::warm_up(app);
}
