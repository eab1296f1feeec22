//! The Suppression screen and its API.

use galley_editing::edits::Version;
use galley_editing::live::{
    Bases, Placement, StoredSuppression, SuppressionKey, SwitchOff, SwitchScope, SwitchTarget, Switches,
};
use galley_model::{EditionName, ItemId, PublicationName};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::content::{ConflictDetails, SavedChange};
use crate::live::{author, with_editor};
use crate::web::{Answer, Call, Json, Nothing, Page, Role, Route};

const USUAL_ROWS: usize = 100;
const MOST_ROWS: usize = 1000;

pub fn routes() -> Vec<Route> {
    let clash = "Someone else has changed the same suppression";
    vec![
        Route::page("/suppression", Role::Viewer, page),
        Route::get("/api/listing/switches", Role::Viewer, "Give a listing's switches", switches),
        Route::get("/api/suppressions", Role::Viewer, "List a publication's suppressions", list),
        Route::get("/api/suppressions/extent", Role::Viewer, "Count the listings that have a fact type or field", extent),
        Route::post("/api/suppressions", Role::Editor, "Switch a fact, package or field off", switch_off)
            .describe("One that takes a `required` fact along is refused as `required-unconfirmed` without `confirm`.")
            .refuses::<ConflictDetails>(409, "conflict", clash),
        Route::post("/api/suppressions/remove", Role::Editor, "Remove suppressions", switch_on)
            .refuses::<ConflictDetails>(409, "conflict", clash),
    ]
}

#[derive(askama::Template)]
#[template(path = "suppression/page.html")]
struct SuppressionPage;

fn page(_: &Call, _: Nothing) -> Answer<Page> {
    Ok(Page::new("Suppression", &SuppressionPage)?.script("suppression/page.js"))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct WhichListing {
    publication: Option<PublicationName>,
    edition: Option<EditionName>,
    item: ItemId,
    /// The parent under which the item is shown. By default, it is the item's first placement.
    parent: Option<ItemId>,
    /// The items above `parent`, as in `/book/kits`. By default, the parent's first placement is meant.
    via: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct ListingSwitches {
    #[serde(flatten)]
    switches: Switches,
    version: Version,
}

fn switches(call: &Call, which: WhichListing) -> Answer<Json<ListingSwitches>> {
    let at = Placement { item: which.item, parent: which.parent, via: which.via };
    let (switches, version) =
        with_editor(call, which.publication, which.edition, |editor| Ok(editor.switches(&at)?))?;
    Ok(Json(ListingSwitches { switches, version }))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct WhichRows {
    publication: Option<PublicationName>,
    offset: Option<usize>,
    /// How many suppressions to list: 100 by default, and at most 1000.
    limit: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
struct SuppressionList {
    total: usize,
    /// The suppressions that hold for every listing come first, and then the others by item.
    suppressions: Vec<StoredSuppression>,
    version: Version,
}

fn list(call: &Call, which: WhichRows) -> Answer<Json<SuppressionList>> {
    let (all, version) = with_editor(call, which.publication, None, |editor| Ok(editor.suppressions()?))?;
    let (total, limit) = (all.len(), which.limit.unwrap_or(USUAL_ROWS).min(MOST_ROWS));
    let suppressions = all.into_iter().skip(which.offset.unwrap_or(0)).take(limit).collect();
    Ok(Json(SuppressionList { total, suppressions, version }))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct WhichType {
    publication: Option<PublicationName>,
    edition: Option<EditionName>,
    /// The name of a fact type, or of a field.
    name: String,
    #[serde(default)]
    is_field: bool,
}

#[derive(Serialize, JsonSchema)]
struct SwitchExtent {
    /// How many of the edition's listings have a fact of the type, or one that the field reads.
    listings: usize,
    all_listings: usize,
}

fn extent(call: &Call, which: WhichType) -> Answer<Json<SwitchExtent>> {
    let name = which.name.as_str();
    let target = if which.is_field {
        SwitchTarget::Field(name.into())
    } else {
        SwitchTarget::Fact { kind: name.into(), seq: 1 }
    };
    let (listings, all_listings) =
        with_editor(call, which.publication, which.edition, |editor| Ok(editor.count_listings(&target)?))?;
    Ok(Json(SwitchExtent { listings, all_listings }))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct SwitchRequest {
    publication: Option<PublicationName>,
    edition: Option<EditionName>,
    item: ItemId,
    parent: Option<ItemId>,
    /// The items above `parent`, as in `/book/kits`. By default, the parent's first placement is meant.
    via: Option<String>,
    target: SwitchTarget,
    #[serde(default)]
    scope: SwitchScope,
    /// Whether the suppression holds only in the edition's base.
    #[serde(default)]
    only_base: bool,
    /// The switch's `text` that the user saw. If the text has changed since, nothing is switched off.
    text: Option<String>,
    /// Confirms that a `required` fact is meant to be suppressed.
    #[serde(default)]
    confirm: bool,
    /// The `version` of the switches that the user saw.
    from: Option<Version>,
}

#[derive(Serialize, JsonSchema)]
struct SwitchSaved {
    suppression: SuppressionKey,
    #[serde(flatten)]
    saved: SavedChange,
}

fn switch_off(call: &Call, _: Nothing, request: SwitchRequest) -> Answer<Json<SwitchSaved>> {
    let SwitchRequest {
        publication,
        edition,
        item,
        parent,
        via,
        target,
        scope,
        only_base,
        text,
        confirm,
        from,
    } = request;
    let at = Placement { item, parent, via };
    let switch = SwitchOff { at, target, scope, only_base, text, is_confirmed: confirm };
    let (suppression, saved) =
        with_editor(
            call,
            publication,
            edition,
            |editor| Ok(editor.switch_off(author(call, from), &switch)?),
        )?;
    Ok(Json(SwitchSaved { suppression, saved: saved.into() }))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct SuppressionRemoval {
    publication: Option<PublicationName>,
    edition: Option<EditionName>,
    suppressions: Vec<SuppressionKey>,
    /// With `true` they go only from the edition's base, and with `false` from every base that has them. If it is left
    /// out, exactly the named rows are removed.
    only_base: Option<bool>,
    from: Option<Version>,
}

fn switch_on(call: &Call, _: Nothing, removal: SuppressionRemoval) -> Answer<Json<SavedChange>> {
    let SuppressionRemoval { publication, edition, suppressions, only_base, from } = removal;
    let bases = only_base.map_or(Bases::AsStored, |only| if only { Bases::Own } else { Bases::All });
    with_editor(call, publication, edition, |editor| {
        Ok(Json(editor.switch_on(author(call, from), &suppressions, bases)?.into()))
    })
}
