//! Galley's transform language, which turns facts into printable text. It does no I/O.

mod check;
mod evaluate;
mod html;
mod number;
mod parse;
mod resolve;
mod source;
mod syntax;

use galley_model::settings::Languages;
use galley_model::{Diagnostics, FactInfo, FactType, FieldName, Language, PartName};
use indexmap::IndexSet;

pub use evaluate::{Atom, Environment, Evaluation, PrintedPart, Subject};
pub use html::from_html;
pub use number::read_number;

use resolve::Reach;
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
    reaches: Vec<Reach>,
    /// Found while parsing, and handed out by `check`.
    warnings: Diagnostics,
}

impl Transforms {
    /// Compiles `text`, or gives all of its mistakes. `file` is the name that they are placed in.
    pub fn parse(file: &str, text: &str) -> Result<Self, Diagnostics> {
        let source = Source::new(file, text);
        let mut report = source.report();
        let (names, transforms) = parse::file(source.text(), &mut report);
        let reaches = resolve::reaches(&names, &transforms, &mut report);
        let warnings = report.finish();
        if warnings.has_errors() {
            return Err(warnings);
        }
        Ok(Self { source, names, transforms, reaches, warnings })
    }

    pub fn get(&self, name: &str) -> Option<TransformId> {
        self.names.get_index_of(name).map(TransformId)
    }

    pub fn name(&self, id: TransformId) -> &FieldName {
        &self.names[id.0]
    }

    /// In the order of the file.
    pub fn names(&self) -> impl Iterator<Item = &FieldName> {
        self.names.iter()
    }

    /// The fact types that its templates name, in any language, and through `{@other}` too.
    pub fn reads(&self, id: TransformId) -> &[FactType] {
        &self.reaches[id.0].reads
    }

    /// The parts that its templates name, and those of the same types that its conditions compare.
    pub fn parts(&self, id: TransformId) -> &[(FactType, PartName)] {
        &self.reaches[id.0].parts
    }

    /// The fact types that decide what it prints, but that none of its templates name.
    pub fn tests(&self, id: TransformId) -> &[FactType] {
        &self.reaches[id.0].tests
    }

    /// The other transforms that it reaches, from templates and from conditions.
    pub fn uses(&self, id: TransformId) -> &[TransformId] {
        &self.reaches[id.0].uses
    }

    /// Whether its result can depend on `Environment::link`.
    pub fn has_links(&self, id: TransformId) -> bool {
        self.reaches[id.0].has_links
    }

    /// The file's warnings, and what does not fit the project: a type or part that is not among `facts`
    /// (a type without parts is taken to have any), and a template that lacks a language of `printed`.
    pub fn check(&self, facts: &[FactInfo], languages: &Languages, printed: &[Language]) -> Diagnostics {
        let mut report = self.source.report();
        check::facts(self, facts, &mut report);
        check::languages(self, languages, printed, &mut report);
        self.warnings.iter().cloned().chain(report.finish()).collect()
    }

    /// An error for each text of these transforms that would print in another language than one of `printed`.
    /// A text that names no language is in the default one.
    pub fn check_translated(
        &self,
        ids: &[TransformId],
        languages: &Languages,
        printed: &[Language],
    ) -> Diagnostics {
        let mut report = self.source.report();
        ids.iter().for_each(|id| check::translated(self, *id, (languages, printed), &mut report));
        report.finish()
    }

    pub fn evaluate(&self, id: TransformId, subject: &Subject, environment: &dyn Environment) -> Evaluation {
        evaluate::field(self, id, subject, environment)
    }
}
