//! Tries out transforms that are not yet saved.

use galley_extract::live::TransformTrial;
use galley_model::{Diagnostic, Diagnostics, FieldName, ItemId};
use galley_transforms::Transforms;
use schemars::JsonSchema;
use serde::Serialize;
use toml_edit::DocumentMut;

use super::EditionEditor;

/// The file that a draft's problems are placed in.
const DRAFT: &str = "draft";

/// One of the project's transforms, to start from.
#[derive(Serialize, JsonSchema)]
pub struct TransformSource {
    pub name: FieldName,
    pub source: String,
}

impl EditionEditor<'_> {
    pub fn transforms(&self) -> Result<Vec<TransformSource>, Diagnostics> {
        let saved = self.saved_transforms()?;
        let source_of = |(name, _): (&str, _)| TransformSource {
            name: name.into(),
            source: crate::design::source_of(&saved, name).unwrap_or_default(),
        };
        Ok(saved.iter().map(source_of).collect())
    }

    /// Runs the transforms of `draft`, which is written like transforms.toml. It may use the project's transforms,
    /// and replace them. Its mistakes are part of the answer.
    pub fn try_transforms(&self, draft: &str, item: Option<&ItemId>) -> Result<TransformTrial, Diagnostics> {
        let draft = draft.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let (mut others, mut names) = (self.saved_transforms()?, Vec::new());
        match draft.parse::<DocumentMut>() {
            Ok(own) => {
                others.retain(|key, _| !own.contains_key(key));
                names.extend(own.iter().map(|(name, _)| FieldName::from(name)));
            }
            // The parser of transforms says what is wrong, and nothing after the draft is to confuse it.
            Err(_) => others.clear(),
        }
        // The draft comes first, so that its lines keep their numbers.
        let (source, lines) = (format!("{draft}\n{}", as_tables(others)), draft.split('\n').count());
        let is_own = |problem: &Diagnostic| problem.place.line.is_none_or(|line| line as usize <= lines);
        let transforms = match Transforms::parse(DRAFT, source.trim_end()) {
            Ok(transforms) => transforms,
            Err(problems) => {
                // A cycle may be found at one of the project's own, whose line here means nothing.
                let problems =
                    problems.into_iter().filter(|it| it.is_error() || is_own(it)).map(|mut problem| {
                        if !is_own(&problem) {
                            problem.place = Default::default();
                        }
                        problem
                    });
                return Ok(TransformTrial { items: Vec::new(), problems: problems.collect() });
            }
        };
        let mut trial = self.with_view(|view| view.try_transforms(&transforms, &names, item))?;
        trial.problems = trial.problems.into_iter().filter(is_own).collect();
        Ok(trial)
    }

    fn saved_transforms(&self) -> Result<DocumentMut, Diagnostics> {
        Ok(self.project.transforms()?.1.trim_start_matches('\u{feff}').parse().unwrap_or_default())
    }
}

/// Gives each transform a header. After the draft's last header, `a.text = …` and `a = { … }` would become keys of
/// that transform.
fn as_tables(mut document: DocumentMut) -> DocumentMut {
    for (_, item) in document.iter_mut() {
        if let Ok(mut table) = item.clone().into_table() {
            table.set_dotted(false);
            *item = toml_edit::Item::Table(table);
        }
    }
    document
}
