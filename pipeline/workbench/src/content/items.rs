//! Reading items, the grid, phrases and images, and adding images.

use galley_editing::edits::{
    ContentIndex, Grid, GridChoice, Hits, ItemDetails, PhraseList, PhraseSearch, Search, add_image,
    read_image,
};
use galley_model::{Diagnostic, ItemId};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::hidden::HiddenLists;
use crate::web::{Answer, Call, Failure, File, Json, Nothing, Upload};

pub fn search(call: &Call, search: Search) -> Answer<Json<Hits>> {
    Ok(Json(call.state::<ContentIndex>().search(&call.store()?, &call.project()?.settings, &search)?))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WhichItem {
    id: ItemId,
}

pub fn item(call: &Call, WhichItem { id }: WhichItem) -> Answer<Json<ItemDetails>> {
    let details = call.state::<ContentIndex>().item(&call.store()?, &call.project()?.settings, &id)?;
    let hidden = HiddenLists::of(call)?;
    let shown = details.map(|mut details| {
        details.rows.retain(|it| hidden.shows(&it.row));
        details.price_lists.retain(|list| !hidden.has(list));
        Json(details)
    });
    shown.ok_or_else(|| {
        let message = format!("no item has the id `{id}`");
        Failure::not_found(Diagnostic::error("unknown-item", message, "search for it by its name or a SKU"))
    })
}

pub fn grid(call: &Call, _: Nothing, choice: GridChoice) -> Answer<Json<Grid>> {
    let mut grid = call.state::<ContentIndex>().grid(&call.store()?, &call.project()?.settings, &choice)?;
    let hidden = HiddenLists::of(call)?;
    grid.retain_columns(|row| hidden.shows(row));
    Ok(Json(grid))
}

pub fn phrases(call: &Call, search: PhraseSearch) -> Answer<Json<PhraseList>> {
    Ok(Json(PhraseList::read(&call.store()?.read()?, &call.project()?.settings, &search)?))
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ImageFile {
    /// The image's path within images/.
    file: String,
}

pub fn image(call: &Call, ImageFile { file }: ImageFile) -> Answer<File> {
    let (kind, bytes) = read_image(&call.folder, &file).map_err(Failure::not_found)?;
    Ok(File::bytes(kind, bytes))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct UploadName {
    /// The uploaded file's name. Only its letters and digits are kept.
    #[serde(default)]
    name: String,
}

pub fn upload(
    call: &Call,
    UploadName { name }: UploadName,
    Upload(bytes): Upload,
) -> Answer<Json<ImageFile>> {
    Ok(Json(ImageFile { file: add_image(&call.folder, &name, &bytes)? }))
}
