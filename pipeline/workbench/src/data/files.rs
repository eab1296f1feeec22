//! Shows the project's data files, exports and pictures.

use galley_intake::history::{self, UploadRecord};
use galley_intake::{PictureStock, ProjectFile, ProjectFiles, picture_stock};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::web::{Answer, Call, Failure, File, Json, Nothing};

pub const ANY_FILE: &str = "application/octet-stream";
const MOST_UPLOADS: usize = 100;

#[derive(Serialize, JsonSchema)]
pub struct DataOverview {
    files: Vec<ProjectFile>,
    /// The latest 100 confirmed uploads, newest first.
    uploads: Vec<UploadRecord>,
}

#[derive(Serialize, JsonSchema)]
pub struct PictureOverview {
    #[serde(flatten)]
    stock: PictureStock,
    /// How many pictures the data names by address.
    addresses: usize,
    /// How many of those are not there yet.
    unfetched: usize,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WhichDataFile {
    /// One of the paths that `/api/data` lists.
    path: String,
}

pub fn list(call: &Call, _: Nothing) -> Answer<Json<DataOverview>> {
    let files = ProjectFiles::of(&*call.project()?)?.files;
    Ok(Json(DataOverview { files, uploads: history::latest(&call.folder, MOST_UPLOADS)? }))
}

pub fn download(call: &Call, WhichDataFile { path }: WhichDataFile) -> Answer<File> {
    let file =
        ProjectFiles::of(&*call.project()?)?.locate(&call.folder, &path).map_err(Failure::not_found)?;
    Ok(File::open(ANY_FILE, &file)?.named(path.rsplit('/').next().unwrap_or_default()))
}

pub fn pictures(call: &Call, _: Nothing) -> Answer<Json<PictureOverview>> {
    let (project, snapshot) = (call.project()?, call.store()?.read()?);
    let (addresses, unfetched) = galley_fetch::count_addresses(&project, &snapshot)?;
    Ok(Json(PictureOverview { stock: picture_stock(&project, &snapshot)?, addresses, unfetched }))
}
