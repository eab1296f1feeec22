//! The types that screens are written with. A handler is a blocking function, declared once as a [`Route`].

mod app;
mod assets;
mod background;
mod call;
mod failure;
mod input;
mod listen;
mod navigation;
pub mod openapi;
mod page;
mod reply;
pub mod request;
mod role;
mod route;

pub use app::App;
pub use background::{in_background, lower_priority};
pub use call::{Call, User};
pub use failure::{Answer, Failure};
pub use galley_model::lock;
pub use input::{Body, Nothing, RequestData, Upload};
pub use listen::Listener;
pub use page::Page;
pub use reply::{File, Json, Redirect, Reply, WithCookie};
pub use role::Role;
pub use route::{ACTION_HEADER, LONGEST_ACTION_KEY, Operation, Route, Verb};

pub fn routes() -> Vec<Route> {
    vec![
        Route::page("/", Role::Viewer, page::home),
        Route::page("/assets/{*name}", Role::Nobody, assets::asset),
        Route::get(
            "/api/status",
            Role::Viewer,
            "Tell whether the project's files could be loaded",
            page::load_status,
        ),
        Route::get("/api/openapi.json", Role::Viewer, "Describe this API", openapi::description)
            .gives(&["application/json"]),
    ]
}
