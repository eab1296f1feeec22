//! The API for a publication as a whole: cloning it, comparing its outline, and trying a selection.

use galley_editing::live::{OutlineChange, Placement, SelectResult};
use galley_model::{Diagnostics, EditionName, ItemId, PublicationName};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::live::with_editor;
use crate::web::{Answer, Call, Json, Nothing, Role, Route};

/// How many differences of each kind are listed.
const MOST_LISTED: usize = 200;

pub fn routes() -> Vec<Route> {
    vec![
        Route::post("/api/publications", Role::Editor, "Clone a publication", clone)
            .describe("As `galley clone`: it adds the copy to galley.toml."),
        Route::get("/api/outline/sync", Role::Viewer, "Say what sync would change", unsynced),
        Route::get("/api/outline/select", Role::Viewer, "Say what a section's query would find", selected),
    ]
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct CloneRequest {
    from: PublicationName,
    to: PublicationName,
}

#[derive(Serialize, JsonSchema)]
struct Cloned {
    /// How many outline rows were copied.
    outline_rows: usize,
    suppressions: usize,
}

fn clone(call: &Call, _: Nothing, CloneRequest { from, to }: CloneRequest) -> Answer<Json<Cloned>> {
    let cloned =
        galley_editing::clone(&*call.project()?, &from, &to, &|_, _| (), &mut Diagnostics::default())?;
    Ok(Json(Cloned { outline_rows: cloned.outline_rows, suppressions: cloned.suppressions }))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct WhichPublication {
    publication: Option<PublicationName>,
}

#[derive(Serialize, JsonSchema)]
struct Unsynced {
    nodes: usize,
    added: OutlineDifferences,
    moved: OutlineDifferences,
    removed: OutlineDifferences,
}

#[derive(Serialize, JsonSchema)]
struct OutlineDifferences {
    total: usize,
    /// The first 200 changes.
    first: Vec<OutlineChange>,
}

fn unsynced(call: &Call, which: WhichPublication) -> Answer<Json<Unsynced>> {
    let changes = with_editor(call, which.publication, None, |editor| Ok(editor.unsynced()?))?;
    let [added, moved, removed] = [changes.added, changes.moved, changes.removed].map(|all| {
        OutlineDifferences { total: all.len(), first: all.into_iter().take(MOST_LISTED).collect() }
    });
    Ok(Json(Unsynced { nodes: changes.nodes, added, moved, removed }))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct SelectCell {
    /// A filter on products, or `substance: FILTER`.
    select: String,
    publication: Option<PublicationName>,
    edition: Option<EditionName>,
    /// The section to fill. With it, the answer says what would print there.
    item: Option<ItemId>,
    parent: Option<ItemId>,
    /// The items above `parent`, as in `/book/kits`. By default, the parent's first placement is meant.
    via: Option<String>,
}

fn selected(call: &Call, cell: SelectCell) -> Answer<Json<SelectResult>> {
    let SelectCell { select, publication, edition, item, parent, via } = cell;
    let section = item.map(|item| Placement { item, parent, via });
    with_editor(call, publication, edition, |editor| Ok(Json(editor.selected(&select, section.as_ref())?)))
}
