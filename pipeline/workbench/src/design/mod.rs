//! The Design screen, and the routes that preview and save the wording and the design.

mod history;

use base64::Engine;
use galley_editing::design::{
    AddedFont, DesignDraft, DesignOverview, DesignRefusal, FONT_BYTES, FileConflict, FileVersions,
    PreviewSize, SavedDesign, ShownPages, StyleChoices, add_font,
};
use galley_model::{Diagnostics, EditionName, PublicationName};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::live::with_editor;
use crate::web::{Answer, Call, Failure, Json, Nothing, Page, Role, Route, Upload};

/// The largest request that holds a draft.
const DRAFT_BYTES: usize = 256 << 10;

pub fn routes() -> Vec<Route> {
    let with_conflict = |route: Route| {
        route.refuses::<FileConflict>(
            409,
            "conflict",
            "A file has been changed meanwhile, and nothing was saved",
        )
    };
    vec![
        Route::page("/design", Role::Viewer, page),
        Route::get(
            "/api/design",
            Role::Viewer,
            "Read the design, and what there is to choose from",
            overview,
        ),
        Route::post("/api/design/preview", Role::Viewer, "Typeset some pages with a draft", preview)
            .describe("Nothing is saved. The pages are made from a bounded run of the edition's listings.")
            .reads()
            .limit(DRAFT_BYTES),
        with_conflict(Route::post(
            "/api/design",
            Role::Editor,
            "Save settings, transforms or page style",
            save,
        ))
        .describe(
            "The draft is refused if a build would stop with it. Only the keys of the design can be saved.",
        )
        .limit(DRAFT_BYTES),
        Route::post("/api/fonts", Role::Editor, "Add a file to fonts/", upload_font)
            .describe("A TrueType or OpenType file of up to 20 MiB.")
            .limit(FONT_BYTES),
        Route::get(
            "/api/file-changes",
            Role::Viewer,
            "List the changes to the project's files",
            history::list,
        ),
        with_conflict(Route::post(
            "/api/file-changes/{number}/undo",
            Role::Editor,
            "Undo a change to the project's files",
            history::undo,
        )),
    ]
}

#[derive(askama::Template)]
#[template(path = "design/page.html")]
struct DesignPage;

fn page(_: &Call, _: Nothing) -> Answer<Page> {
    Ok(Page::new("Design", &DesignPage)?.script("design/page.js"))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct WhichDesign {
    publication: Option<PublicationName>,
    edition: Option<EditionName>,
}

fn overview(call: &Call, which: WhichDesign) -> Answer<Json<DesignOverview>> {
    with_editor(call, which.publication, which.edition, |editor| Ok(Json(editor.design()?)))
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct PreviewRequest {
    draft: DesignDraft,
    shown: ShownPages,
    size: PreviewSize,
}

#[derive(Serialize, JsonSchema)]
struct PreviewedPages {
    pages: Vec<PreviewedPage>,
    /// The page style as the draft leaves it.
    style: StyleChoices,
    /// What a build would report about the settings and these pages.
    problems: Diagnostics,
}

#[derive(Serialize, JsonSchema)]
struct PreviewedPage {
    /// The page's number within the preview. The cover has none.
    number: Option<String>,
    /// The picture, as a PNG in base64.
    png: String,
    width: u32,
    height: u32,
}

fn preview(call: &Call, _: Nothing, request: PreviewRequest) -> Answer<Json<PreviewedPages>> {
    let PreviewRequest { draft, shown, size } = request;
    let preview = with_editor(call, None, None, |editor| Ok(editor.preview_design(&draft, &shown, size)?))?;
    let pages = preview.pages.into_iter().map(|(number, picture)| PreviewedPage {
        number,
        png: base64::engine::general_purpose::STANDARD.encode(picture.png),
        width: picture.width,
        height: picture.height,
    });
    Ok(Json(PreviewedPages { pages: pages.collect(), style: preview.style, problems: preview.problems }))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct DesignToSave {
    /// The `versions` of the design as it was read.
    from: FileVersions,
    draft: DesignDraft,
    /// The pages that the check typesets.
    #[serde(default)]
    shown: ShownPages,
}

fn save(
    call: &Call,
    _: Nothing,
    DesignToSave { from, draft, shown }: DesignToSave,
) -> Answer<Json<SavedDesign>> {
    with_editor(call, None, None, |editor| {
        Ok(Json(editor.save_design(&call.user.name, &from, &draft, &shown)?))
    })
}

fn upload_font(call: &Call, _: Nothing, Upload(bytes): Upload) -> Answer<Json<AddedFont>> {
    Ok(Json(add_font(&call.folder, &call.user.name, &bytes)?))
}

impl From<DesignRefusal> for Failure {
    fn from(refusal: DesignRefusal) -> Self {
        match refusal {
            DesignRefusal::Invalid(problems) => problems.into(),
            DesignRefusal::Conflict(conflict) => {
                Self::conflict(conflict.diagnostic()).with("conflict", &conflict)
            }
        }
    }
}
