//! The API of entity queries, which find products and other entities by a filter.

use galley_find::{CommonValue, EntityQuery, Finder, ModelInfo, Reach};
use galley_model::{Diagnostic, Diagnostics, Severity};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{MOST_ROWS, Sheet, cells};
use crate::web::{Answer, Call, File, Json, Nothing, Role};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WhichValues {
    entity: String,
    /// The property whose values are wanted. It may be a path, such as `parent.name`.
    property: String,
    /// How many values to list: 100 by default, and at most 1000.
    limit: Option<usize>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct EntityQuestion {
    /// The entity to search. By default, all entities but prices are searched.
    entity: Option<String>,
    /// A filter, as `galley find` takes it. An empty filter matches everything.
    filter: String,
    /// Words that must each be in some value.
    text: Option<String>,
    /// A path of relationships to follow from the matches. The entities at its end are the result.
    related: Option<String>,
    /// The columns of the result. By default, they are a summary.
    select: Vec<String>,
    /// How many rows to give. For JSON that is 100 by default and at most 1000. A download has all rows by default.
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
    /// How many entities were found. `rows` may hold only the first of them.
    total: usize,
    /// Whether a source failed, so that rows may be missing. The diagnostics name the source.
    partial: bool,
    diagnostics: Diagnostics,
}

pub fn describe(call: &Call, _: Nothing) -> Answer<Json<ModelInfo>> {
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
        with_finder(call, |finder| finder.find(&EntityQuery { limit, ..asked.into() }, &mut diagnostics))?;
    let rows = found.rows.iter().map(|row| cells(row)).collect();
    diagnostics.sort_and_dedup();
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
    // A partial result is refused, because a downloaded file cannot say that rows are missing from it.
    if found.partial {
        let error = |warning: Diagnostic| warning.with_severity(Severity::Error);
        return Err(warnings.into_iter().map(error).collect::<Diagnostics>().into());
    }
    sheet.of(&mut found)
}

fn with_finder<T>(call: &Call, ask: impl FnOnce(&Finder) -> Result<T, Diagnostics>) -> Answer<T> {
    let (project, snapshot) = (call.project()?, call.store()?.read()?);
    let reach = if call.can(Role::Admin) { Reach::Everywhere } else { Reach::Store };
    let sources =
        (reach == Reach::Everywhere).then(|| galley_federation::sources(&project.folder, &project.settings));
    Ok(ask(&Finder::new(&project.folder, &project.settings, &snapshot, sources)?.until(&call.cancellation))?)
}

impl From<EntityQuestion> for EntityQuery {
    fn from(EntityQuestion { entity, filter, text, related, select, limit }: EntityQuestion) -> Self {
        Self { entity, filter, text, related, select, limit }
    }
}
