//! Entity queries.

use galley_model::{Diagnostic, Diagnostics, Severity};
use galley_sources::entity::{CommonValue, Description, Finder, Question, Reach};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{MOST_ROWS, Sheet, cells};
use crate::web::{Answer, Call, File, Json, Nothing, Role};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WhichValues {
    entity: String,
    /// It may be a path, such as `parent.name`.
    property: String,
    /// 100 by default, and at most 1000.
    limit: Option<usize>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct EntityQuestion {
    /// Without one, all entities but prices are searched.
    entity: Option<String>,
    /// As `galley find` takes it. Everything meets an empty one.
    filter: String,
    /// Words that must each be in some value.
    text: Option<String>,
    /// A path of relationships, at whose end are the entities to give.
    related: Option<String>,
    /// The columns; without any, a summary.
    select: Vec<String>,
    /// As JSON, 100 by default and at most 1000. A download has all by default.
    limit: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
pub struct CommonValues {
    values: Vec<CommonValue>,
}

#[derive(Serialize, JsonSchema)]
pub struct FoundEntities {
    columns: Vec<String>,
    rows: Vec<Vec<Option<String>>>,
    /// How many were found, of which `rows` may be only the first.
    total: usize,
    /// Whether a source failed, so that some may be missing. The diagnostics say which.
    partial: bool,
    diagnostics: Diagnostics,
}

pub fn describe(call: &Call, _: Nothing) -> Answer<Json<Description>> {
    with_finder(call, |finder| Ok(finder.describe()?)).map(Json)
}

pub fn values(
    call: &Call,
    WhichValues { entity, property, limit }: WhichValues,
) -> Answer<Json<CommonValues>> {
    let (most, mut warnings) = (limit.unwrap_or(100).min(MOST_ROWS), Diagnostics::default());
    let values = with_finder(call, |finder| finder.common_values(&entity, &property, most, &mut warnings))?;
    Ok(Json(CommonValues { values }))
}

pub fn find(call: &Call, _: Nothing, asked: EntityQuestion) -> Answer<Json<FoundEntities>> {
    let (limit, mut diagnostics) = (Some(asked.limit.unwrap_or(100).min(MOST_ROWS)), Diagnostics::default());
    let found =
        with_finder(call, |finder| finder.find(&Question { limit, ..asked.into() }, &mut diagnostics))?;
    let rows = found.rows.iter().map(|row| cells(row)).collect();
    diagnostics.settle();
    Ok(Json(FoundEntities {
        columns: found.columns,
        rows,
        total: found.total,
        partial: found.partial,
        diagnostics,
    }))
}

pub fn export(call: &Call, sheet: Sheet, asked: EntityQuestion) -> Answer<File> {
    let mut warnings = Diagnostics::default();
    let mut found = with_finder(call, |finder| finder.find(&asked.into(), &mut warnings))?;
    // A file cannot say that rows are missing from it.
    if found.partial {
        let error = |warning: Diagnostic| warning.with_severity(Severity::Error);
        return Err(warnings.into_iter().map(error).collect::<Diagnostics>().into());
    }
    sheet.of(&mut found)
}

fn with_finder<T>(call: &Call, ask: impl FnOnce(&Finder) -> Result<T, Diagnostics>) -> Answer<T> {
    let (project, snapshot) = (call.project()?, call.store()?.read()?);
    let reach = if call.can(Role::Admin) { Reach::Everywhere } else { Reach::Store };
    Ok(ask(&Finder::new((&project.folder, &project.settings), &snapshot, reach)?)?)
}

impl From<EntityQuestion> for Question {
    fn from(EntityQuestion { entity, filter, text, related, select, limit }: EntityQuestion) -> Self {
        Self { entity, filter, text, related, select, limit }
    }
}
