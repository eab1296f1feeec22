//! The Content, Translations and Changes screens: search, the item editor, the grid, phrases, and the history with undo.

mod changes;
mod hidden;
mod items;
mod translations;

use askama::Template;
use galley_editing::edits::{ContentIndex, IMAGE_BYTES};

use crate::web::{Answer, App, Call, Nothing, Page, Role, Route};

pub use changes::{ConflictDetails, SavedChange};

pub fn routes() -> Vec<Route> {
    let with_conflict = |route: Route| {
        route.refuses::<ConflictDetails>(409, "conflict", "Another change came first, and nothing was saved")
    };
    vec![
        Route::page("/content", Role::Viewer, search_page),
        Route::page("/content/item", Role::Viewer, item_page),
        Route::page("/content/grid", Role::Viewer, grid_page),
        Route::page("/content/phrases", Role::Viewer, phrases_page),
        Route::page("/translations", Role::Viewer, translations_page),
        Route::page("/changes", Role::Viewer, changes_page),
        Route::get("/api/items", Role::Viewer, "Search items", items::search),
        Route::get(
            "/api/item",
            Role::Viewer,
            "Read an item, with the origin and edit of each row",
            items::item,
        ),
        Route::post("/api/grid", Role::Viewer, "Read the facts and prices of many items", items::grid)
            .reads(),
        Route::get("/api/phrases", Role::Viewer, "List the phrases, with their edits", items::phrases),
        Route::get("/api/image", Role::Viewer, "Read a file of images/", items::image).gives(&[
            "image/png",
            "image/jpeg",
            "image/gif",
            "image/webp",
        ]),
        Route::post("/api/images", Role::Editor, "Add a file to images/", items::upload)
            .describe(
                "A picture of up to 20 MiB. It prints once a save has put its `file` in an `image` fact.",
            )
            .limit(IMAGE_BYTES),
        Route::get("/api/changes", Role::Viewer, "List people's changes, the newest first", changes::list),
        with_conflict(Route::post("/api/changes", Role::Editor, "Save edits as one change", changes::save))
            .limit(changes::CHANGE_BYTES),
        with_conflict(Route::post(
            "/api/changes/try",
            Role::Editor,
            "Say what a save would change",
            changes::rehearse,
        ))
        .reads()
        .limit(changes::CHANGE_BYTES),
        with_conflict(Route::post(
            "/api/changes/{number}/undo",
            Role::Editor,
            "Undo a change",
            changes::undo,
        )),
        Route::get(
            "/api/translations",
            Role::Viewer,
            "List the texts that a language lacks",
            translations::list,
        ),
        with_conflict(Route::post(
            "/api/translations",
            Role::Editor,
            "Save or confirm translations as one change",
            translations::save,
        )),
        Route::get(
            "/api/translations/file",
            Role::Viewer,
            "Download a file for a translator",
            translations::file,
        )
        .gives(&[translations::XLIFF, translations::WORKBOOK]),
        Route::post(
            "/api/translations/file",
            Role::Editor,
            "Import a translator's file",
            translations::import,
        )
        .limit(translations::FILE_BYTES),
    ]
}

pub fn warm_up(app: &App) {
    if let (Ok(store), Ok(project)) = (app.store(), app.project()) {
        // If this fails, the first request that needs the index reports why.
        let _ = app.state::<ContentIndex>().warm_up(&store, &project.settings);
    }
}

#[derive(Template)]
#[template(path = "content/search.html")]
struct SearchPage;

#[derive(Template)]
#[template(path = "content/item.html")]
struct ItemPage;

#[derive(Template)]
#[template(path = "content/changes.html")]
struct ChangesPage;

#[derive(Template)]
#[template(path = "content/grid.html")]
struct GridPage;

#[derive(Template)]
#[template(path = "content/phrases.html")]
struct PhrasesPage;

#[derive(Template)]
#[template(path = "content/translations.html")]
struct TranslationsPage;

fn grid_page(_: &Call, _: Nothing) -> Answer<Page> {
    Ok(Page::new("Grid", &GridPage)?.script("content/grid.js"))
}

fn phrases_page(_: &Call, _: Nothing) -> Answer<Page> {
    Ok(Page::new("Phrases", &PhrasesPage)?.script("content/phrases.js"))
}

fn translations_page(_: &Call, _: Nothing) -> Answer<Page> {
    Ok(Page::new("Translations", &TranslationsPage)?.script("content/translations.js"))
}

fn search_page(_: &Call, _: Nothing) -> Answer<Page> {
    Ok(Page::new("Content", &SearchPage)?.script("content/search.js"))
}

fn item_page(_: &Call, _: Nothing) -> Answer<Page> {
    Ok(Page::new("Item", &ItemPage)?.script("content/item.js"))
}

fn changes_page(_: &Call, _: Nothing) -> Answer<Page> {
    Ok(Page::new("Changes", &ChangesPage)?.script("content/changes.js"))
}
