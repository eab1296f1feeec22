//! The Transforms screen.

use galley_editing::live::{TransformSource, TransformTrial};
use galley_model::{EditionName, ItemId, PublicationName};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::with_editor;
use crate::web::{Answer, Call, Json, Nothing, Page, Role, Route};

/// The largest request, including the draft transform, that is accepted.
const MOST_BYTES: usize = 64 << 10;

pub fn routes() -> Vec<Route> {
    vec![
        Route::page("/transforms", Role::Viewer, page),
        Route::get("/api/transforms", Role::Viewer, "List the project's transforms", saved),
        Route::post("/api/transforms/try", Role::Viewer, "Try transforms on real items", try_out)
            .reads()
            .describe(
                "Nothing is saved. Mistakes in the source are part of the answer, with line and column.",
            )
            .limit(MOST_BYTES),
    ]
}

#[derive(askama::Template)]
#[template(path = "transforms/page.html")]
struct TransformsPage;

fn page(_: &Call, _: Nothing) -> Answer<Page> {
    Ok(Page::new("Transforms", &TransformsPage)?.script("transforms/page.js"))
}

#[derive(Serialize, JsonSchema)]
struct TransformList {
    transforms: Vec<TransformSource>,
}

fn saved(call: &Call, _: Nothing) -> Answer<Json<TransformList>> {
    with_editor(call, None, None, |editor| Ok(Json(TransformList { transforms: editor.transforms()? })))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct TransformDraft {
    publication: Option<PublicationName>,
    edition: Option<EditionName>,
    /// One or more transforms, written as in transforms.toml. They may use the project's transforms, and replace
    /// those of the same name.
    source: String,
    /// The item to try first. The items beneath it come next, and then other items that have the facts.
    item: Option<ItemId>,
}

fn try_out(call: &Call, _: Nothing, draft: TransformDraft) -> Answer<Json<TransformTrial>> {
    let TransformDraft { publication, edition, source, item } = draft;
    with_editor(call, publication, edition, |editor| Ok(Json(editor.try_transforms(&source, item.as_ref())?)))
}
