//! The live preview and the Transforms screen, and the code that they share with the Outline and Suppression screens.

mod transforms;

use base64::Engine;
use galley_editing::edits::Version;
use galley_editing::live::{Author, EditionChoice, EditionEditor, Event, LiveCache, Placement, Publications};
use galley_model::{CustomerId, Date, Diagnostics, EditionName, ItemId, PublicationName};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::web::{Answer, App, Call, Json, Nothing, Role, Route};

pub fn routes() -> Vec<Route> {
    let own = [
        Route::get(
            "/api/publications",
            Role::Viewer,
            "List the publications and their editions",
            publications,
        ),
        Route::get("/api/listing", Role::Viewer, "Typeset one listing as it will print", listing).describe(
            "The picture holds the whole child of a section that the listing is in, or a section's opening.",
        ),
    ];
    own.into_iter().chain(transforms::routes()).collect()
}

/// Runs `work` on the live view of an edition. The first publication and its first edition are the defaults.
pub fn with_editor<T>(
    app: &App,
    publication: Option<PublicationName>,
    edition: Option<EditionName>,
    work: impl FnOnce(&EditionEditor) -> Answer<T>,
) -> Answer<T> {
    let (live, project, store) = (app.state::<LiveCache>(), app.project()?, app.store()?);
    work(&EditionEditor {
        live: &live,
        project: &project,
        store: &store,
        choice: EditionChoice { publication, edition },
    })
}

pub fn author(call: &Call, from: Option<Version>) -> Author {
    Author { name: call.user.name.clone(), from }
}

pub fn warm_up(app: &App) {
    // If this fails, the first request that needs the view reports why.
    let _ = with_editor(app, None, None, |editor| Ok(editor.warm_up()?));
}

fn publications(call: &Call, _: Nothing) -> Answer<Json<Publications>> {
    with_editor(call, None, None, |editor| Ok(Json(editor.publications()?)))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct WhichListing {
    publication: Option<PublicationName>,
    edition: Option<EditionName>,
    /// The customer whose edition, prices and range are shown. It takes an editor.
    customer: Option<CustomerId>,
    item: ItemId,
    /// The parent under which the item is shown. By default, it is the item's first placement.
    parent: Option<ItemId>,
    /// The items above `parent`, as in `/book/kits`. By default, the parent's first placement is meant.
    via: Option<String>,
    /// The day on which prices have to be valid; by default today.
    #[schemars(with = "Option<String>")]
    date: Option<Date>,
}

#[derive(Serialize, JsonSchema)]
struct ListingProof {
    publication: PublicationName,
    edition: EditionName,
    item: ItemId,
    /// The items from the top down to this one.
    path: Vec<ItemId>,
    /// The catalog XML that was typeset.
    catalog: String,
    /// The price file that it was typeset with.
    prices: String,
    /// The picture of the listing, as a PNG in base64.
    png: String,
    width: u32,
    height: u32,
    /// Where the listing starts and ends, as shares of the picture's height.
    focus: Option<[f32; 2]>,
    /// Whether the listing is longer than a column, so that only a part is shown.
    is_cut: bool,
    /// Whether a section's table has more rows than the preview shows.
    has_partial_table: bool,
    /// A sentence on the countries of the base in which the listing is restricted, if there are any.
    restriction: Option<String>,
    /// Why facts moved, stayed or went, in every listing of the picture.
    events: Vec<Event>,
    /// What a build would report about these listings.
    problems: Diagnostics,
}

fn listing(call: &Call, which: WhichListing) -> Answer<Json<ListingProof>> {
    let at = Placement { item: which.item, parent: which.parent, via: which.via };
    let proof = with_editor(call, which.publication, which.edition, |editor| match &which.customer {
        Some(id) => {
            crate::customers::require_access(call).and_then(|()| Ok(editor.proof_for(id, &at, which.date)?))
        }
        None => Ok(editor.proof(&at, which.date)?),
    })?;
    let picture = proof.preview.picture;
    Ok(Json(ListingProof {
        publication: proof.publication,
        edition: proof.edition,
        item: at.item,
        path: proof.path,
        catalog: proof.catalog,
        prices: proof.prices,
        png: base64::engine::general_purpose::STANDARD.encode(picture.png),
        width: picture.width,
        height: picture.height,
        focus: proof.preview.focus.map(|focus| [focus.start, focus.end]),
        is_cut: proof.preview.is_cut,
        has_partial_table: proof.has_partial_table,
        restriction: proof.restriction,
        events: proof.events,
        problems: proof.problems,
    }))
}
