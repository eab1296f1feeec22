//! The Outline screen and its API.

mod publication;

use galley_editing::edits::Version;
use galley_editing::live::{Arranged, Arrangement, OutlineChildren, Placement, Reach, Window};
use galley_model::{EditionName, ItemId, PublicationName};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::content::{ConflictDetails, SavedChange};
use crate::live::{author, with_editor};
use crate::web::{Answer, Call, Json, Nothing, Page, Role, Route};

const USUAL_CHILDREN: usize = 100;
const MOST_CHILDREN: usize = 1000;

pub fn routes() -> Vec<Route> {
    let own = [
        Route::page("/outline", Role::Viewer, page),
        Route::get("/api/outline", Role::Viewer, "Give one level of an outline, in filing order", level),
        Route::get("/api/outline/path", Role::Viewer, "Find an item in an outline", path),
        Route::post("/api/outline/changes", Role::Editor, "Change an outline", change)
            .refuses::<ConflictDetails>(409, "conflict", "Someone else has changed the same placement"),
    ];
    own.into_iter().chain(publication::routes()).collect()
}

#[derive(askama::Template)]
#[template(path = "outline/page.html")]
struct OutlinePage {
    can_edit: bool,
}

fn page(call: &Call, _: Nothing) -> Answer<Page> {
    let page = OutlinePage { can_edit: call.user.role >= Role::Editor };
    Ok(Page::new("Outline", &page)?.script("outline/page.js"))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct WhichLevel {
    publication: Option<PublicationName>,
    /// The edition, which gives the language to sort by and the base whose omissions are marked.
    edition: Option<EditionName>,
    /// The item whose children are listed. By default, it is the top of the outline.
    parent: Option<ItemId>,
    /// The items above `parent`, as in `/book/kits`. By default, the parent's first placement is meant.
    via: Option<String>,
    offset: Option<usize>,
    /// How many children to list: 100 by default, and at most 1000.
    limit: Option<usize>,
    /// Lists the page of children that has this one, and ignores the offset.
    around: Option<ItemId>,
}

#[derive(Serialize, JsonSchema)]
struct OutlineLevel {
    #[serde(flatten)]
    level: OutlineChildren,
    version: Version,
}

fn level(call: &Call, which: WhichLevel) -> Answer<Json<OutlineLevel>> {
    let limit = which.limit.unwrap_or(USUAL_CHILDREN).min(MOST_CHILDREN);
    let window = Window { offset: which.offset.unwrap_or(0), limit, around: which.around };
    with_editor(call, which.publication, which.edition, |editor| {
        let (level, version) = editor.level(which.parent.as_ref(), which.via.as_deref(), &window)?;
        Ok(Json(OutlineLevel { level, version }))
    })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct WhichItem {
    publication: Option<PublicationName>,
    edition: Option<EditionName>,
    item: ItemId,
}

#[derive(Serialize, JsonSchema)]
struct OutlinePath {
    /// The items from the top down to the item's first placement, or else to one that does not print. The path is
    /// empty if the item is outside the publication.
    path: Vec<ItemId>,
}

fn path(call: &Call, which: WhichItem) -> Answer<Json<OutlinePath>> {
    with_editor(call, which.publication, which.edition, |editor| {
        Ok(Json(OutlinePath { path: editor.item_path(&which.item)? }))
    })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct OutlineRequest {
    publication: Option<PublicationName>,
    edition: Option<EditionName>,
    /// Whether the change holds only in the edition's base.
    #[serde(default)]
    only_base: bool,
    /// The `version` of the list of children that the user saw. If it is left out, later changes by others are
    /// overridden.
    from: Option<Version>,
    change: Arrangement,
}

#[derive(Serialize, JsonSchema)]
struct OutlineSaved {
    /// The node's new place.
    #[serde(flatten)]
    at: Placement,
    reach: Reach,
    #[serde(flatten)]
    saved: SavedChange,
}

fn change(call: &Call, _: Nothing, request: OutlineRequest) -> Answer<Json<OutlineSaved>> {
    let OutlineRequest { publication, edition, only_base, from, change } = request;
    with_editor(call, publication, edition, |editor| {
        let Arranged { at, reach, saved } = editor.arrange(author(call, from), &change, only_base)?;
        Ok(Json(OutlineSaved { at, reach, saved: saved.into() }))
    })
}
