//! The Data screen, on which files come into the project, and the screen that starts a project in an empty folder.

mod fetching;
mod files;
mod start;
mod uploads;

use std::sync::{Arc, Mutex};
use std::time::Duration;
use std::{io, thread};

use askama::Template;
use galley_intake::{PART_BYTES, Uploads};

use crate::web::{Answer, App, Call, Nothing, Page, Role, Route};
pub use start::{Examples, detour};

/// The list of 20,000 files with long names.
const LIST_BYTES: usize = 8 << 20;
const BETWEEN_SWEEPS: Duration = Duration::from_secs(10 * 60);

/// This is locked while the server loads, so that it never loads files that it is just writing.
#[derive(Default)]
pub struct LoadTurn(pub Mutex<()>);

pub fn routes() -> Vec<Route> {
    vec![
        Route::page("/data", Role::Viewer, page),
        Route::get(
            "/api/data",
            Role::Viewer,
            "List the data files, the exports and the latest uploads",
            files::list,
        ),
        Route::get("/api/data/file", Role::Editor, "Download a data file or an export", files::download)
            .gives(&[files::ANY_FILE]),
        Route::get(
            "/api/data/pictures",
            Role::Viewer,
            "Count the pictures that are there and missing",
            files::pictures,
        ),
        Route::post(
            "/api/uploads",
            Role::Editor,
            "Begin an upload of data files, exports or pictures",
            uploads::begin,
        )
        .describe(
            "Without files, its preview shows what loading the project's files as they are would change.",
        )
        .limit(LIST_BYTES),
        Route::post(
            "/api/uploads/{id}/part",
            Role::Editor,
            "Send a part of a file of an upload",
            uploads::part,
        )
        .describe("A part has up to 4 MiB. Sending one again does no harm.")
        .limit(PART_BYTES)
        .reads(),
        Route::post(
            "/api/uploads/{id}/preview",
            Role::Editor,
            "Tell what an upload would change",
            uploads::preview,
        )
        .reads(),
        Route::post(
            "/api/uploads/{id}/confirm",
            Role::Editor,
            "Do what an upload's preview showed",
            uploads::confirm,
        ),
        Route::post("/api/uploads/{id}/discard", Role::Editor, "Discard an upload", uploads::discard),
        Route::post(
            "/api/uploads/{id}/take-back",
            Role::Editor,
            "Begin an upload that puts back what a confirmed one replaced",
            uploads::take_back,
        ),
        Route::get(
            "/api/data/fetch",
            Role::Admin,
            "Tell how the fetching of pictures is doing",
            fetching::latest,
        ),
        Route::post(
            "/api/data/fetch",
            Role::Admin,
            "Fetch the pictures that the data names by address",
            fetching::start,
        ),
        Route::page(start::PAGE, Role::Admin, start::page),
        Route::get("/api/start", Role::Admin, "List what a catalog can be started from", start::offers),
        Route::post(
            "/api/start/preview",
            Role::Admin,
            "Tell what catalog an export would make",
            start::preview,
        )
        .reads(),
        Route::post("/api/start", Role::Admin, "Start a catalog in a folder that has none", start::start),
    ]
}

/// Starts the thread that deletes abandoned uploads.
pub fn sweep_uploads(app: Arc<App>) -> io::Result<()> {
    let sweep = move || {
        loop {
            app.state::<Uploads>().sweep(&app.folder);
            thread::sleep(BETWEEN_SWEEPS);
        }
    };
    thread::Builder::new().name("sweep".into()).spawn(sweep).map(drop)
}

#[derive(Template)]
#[template(path = "data/page.html")]
struct DataPage {
    can_upload: bool,
}

fn page(call: &Call, _: Nothing) -> Answer<Page> {
    Ok(Page::new("Data", &DataPage { can_upload: call.can(Role::Editor) })?.script("data/page.js"))
}
