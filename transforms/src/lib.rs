//! Galley's transform language, which turns facts into printable text. It does no I/O.
//!
//! `parse` reads transforms.toml into the types of `syntax`, and `resolve` follows the references between transforms.
//! `check` compares the result with a project's facts and languages. `evaluate` runs one transform on one listing.
//! `filter` has everything about filters, and is the place to add one. `html` reads facts that are HTML,
//! and `symbols` finds the pictures that stand for a value.

mod buffer;
mod check;
mod environment;
mod evaluate;
mod filter;
mod html;
mod number;
mod parse;
mod resolve;
mod source;
mod symbols;
mod syntax;

use galley_model::settings::Languages;
use galley_model::{Diagnostics, FactInfo, FactType, FieldName, Language, PartName};
use indexmap::IndexSet;

pub use environment::Environment;
pub use evaluate::{Atom, Evaluation, PrintedPart, Subject};
pub use html::from_html;
pub use number::read_number;
pub use symbols::{MeaningSource, Symbols, ValueSymbols};

use resolve::Dependencies;
use source::Source;
use syntax::Transform;

/// A transform's position in its file. It means something only to the `Transforms` that gave it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TransformId(usize);

/// A compiled transforms.toml.
#[derive(Clone, Debug, Default)]
pub struct Transforms {
    source: Source,
    names: IndexSet<FieldName>,
    transforms: Vec<Transform>,
    dependencies: Vec<Dependencies>,
    /// The warnings from parsing, which `check` returns.
    warnings: Diagnostics,
}

impl Transforms {
    /// Compiles `text`, or returns all of its mistakes. `file` is its name in diagnostics.
    pub fn parse(file: &str, text: &str) -> Result<Self, Diagnostics> {
        let source = Source::new(file, text);
        let mut report = source.report();
        let (names, transforms) = parse::file(source.text(), &mut report);
        let dependencies = resolve::dependencies(&names, &transforms, &mut report);
        let warnings = report.finish();
        if warnings.has_errors() {
            return Err(warnings);
        }
        Ok(Self { source, names, transforms, dependencies, warnings })
    }

    pub fn get(&self, name: &str) -> Option<TransformId> {
        self.names.get_index_of(name).map(TransformId)
    }

    pub fn name(&self, id: TransformId) -> &FieldName {
        &self.names[id.0]
    }

    /// Lists the transforms' names in the order of the file.
    pub fn names(&self) -> impl Iterator<Item = &FieldName> {
        self.names.iter()
    }

    /// The fact types that a transform's templates name, in any language, including through `{@other}`.
    pub fn reads(&self, id: TransformId) -> &[FactType] {
        &self.dependencies[id.0].reads
    }

    /// The parts that a transform's templates name, and the parts of the same types that its conditions compare.
    pub fn parts(&self, id: TransformId) -> &[(FactType, PartName)] {
        &self.dependencies[id.0].parts
    }

    /// The fact types that decide what a transform prints, but that none of its templates name.
    pub fn tests(&self, id: TransformId) -> &[FactType] {
        &self.dependencies[id.0].tests
    }

    /// The other transforms that a transform refers to, directly or not, in templates and in conditions.
    pub fn uses(&self, id: TransformId) -> &[TransformId] {
        &self.dependencies[id.0].uses
    }

    /// Whether a transform's result can depend on `Environment::link`.
    pub fn has_links(&self, id: TransformId) -> bool {
        self.dependencies[id.0].has_links
    }

    /// Returns the file's warnings, and reports what does not fit the project: a type or part that is not among
    /// `facts`, and a template that lacks one of the `printed` languages. A type that lists no parts is taken to have
    /// any.
    pub fn check(&self, facts: &[FactInfo], languages: &Languages, printed: &[Language]) -> Diagnostics {
        let mut report = self.source.report();
        check::facts(self, facts, &mut report);
        check::languages(self, languages, printed, &mut report);
        self.warnings.iter().cloned().chain(report.finish()).collect()
    }

    /// Returns an error for each text of these transforms that is missing in one of the `printed` languages. A text
    /// that names no language counts as the default language's.
    pub fn check_translated(
        &self,
        ids: &[TransformId],
        languages: &Languages,
        printed: &[Language],
    ) -> Diagnostics {
        let mut report = self.source.report();
        ids.iter().for_each(|id| check::translated(self, *id, languages, printed, &mut report));
        report.finish()
    }

    pub fn evaluate(&self, id: TransformId, subject: &Subject, environment: &dyn Environment) -> Evaluation {
        evaluate::field(self, id, subject, environment)
    }
}
