//! A publication's `fields` and its table types' columns, resolved to transforms and fact types.

use std::collections::BTreeMap;

use galley_model::settings::Publication;
use galley_model::{
    Diagnostic, Diagnostics, Fact, FactInfo, FactType, FieldName, Kind, PartName, PublicationName, TableName,
};
use galley_transforms::TransformId;

use crate::parts;
use crate::private::{PrivateFacts, PrivateParts};
use crate::{Instructions, suggest, unprintable};

/// A field's position in its `FieldList`, which is the order of printing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FieldIndex(usize);

/// Every field that a listing of the publication can have.
#[derive(Default)]
pub struct FieldList {
    fields: Vec<FieldDefinition>,
    /// How many of `fields` every listing prints. The rest only fill table cells.
    listed: usize,
    columns: BTreeMap<TableName, Vec<FieldIndex>>,
}

#[derive(Clone)]
pub struct FieldDefinition {
    pub name: FieldName,
    pub source: FieldSource,
    /// The header as typed, or the transform's name.
    pub label: String,
    /// The fact types that the field may print.
    pub reads: Vec<FactType>,
    /// The fact types that only decide what the field prints.
    pub tests: Vec<FactType>,
    /// For a field without a transform, the parts that it leaves out: private ones, and those that another field
    /// prints.
    pub omits: Vec<PartName>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FieldSource {
    Transform(TransformId),
    /// The facts of one type, without a transform.
    Facts,
    /// The facts of one type after their label. The `*` in a publication's `fields` makes these.
    LabelledFacts,
    /// The required parts that other fields leave out of a fact, after their label.
    MissingParts,
    /// The text of an item of kind `text`.
    OwnText,
}

impl FieldSource {
    pub fn is_labelled(self) -> bool {
        matches!(self, Self::LabelledFacts | Self::MissingParts)
    }
}

impl FieldDefinition {
    pub fn depends_on(&self, kind: &FactType) -> bool {
        self.reads.contains(kind) || self.tests.contains(kind)
    }

    /// The positions of the parts of `fact` that the field does not omit.
    pub fn parts_of(&self, fact: &Fact) -> impl Iterator<Item = usize> + Clone {
        parts::readable_parts(fact).filter(|part| !self.omits.contains(&fact.parts[*part].0))
    }

    fn of_facts(info: &FactInfo, source: FieldSource, private: &PrivateFacts) -> Self {
        let (name, reads) = (info.kind.as_str().into(), vec![info.kind.clone()]);
        let omits = if let Some(PrivateParts::Only(parts)) = private.of(info.kind.as_str()) {
            parts.clone()
        } else {
            Vec::new()
        };
        Self { name, source, label: info.label.clone(), reads, tests: Vec::new(), omits }
    }
}

/// The field that prints whatever `fields` do not print of a fact type. A type or a part that they only test counts
/// as not printed.
fn remainder(
    instructions: &Instructions,
    info: &FactInfo,
    fields: &[FieldDefinition],
    private: &PrivateFacts,
) -> Option<FieldDefinition> {
    let kind = info.kind.as_str();
    if !instructions.settings.fact(kind).may_print() || matches!(private.of(kind), Some(PrivateParts::All)) {
        return None;
    }
    // The themes print a badge as a small tag, which has no room for a label.
    let source = if info.kind.as_str() == "badge" { FieldSource::Facts } else { FieldSource::LabelledFacts };
    let mut rest = FieldDefinition::of_facts(info, source, private);
    for field in fields.iter().filter(|field| field.reads.contains(&info.kind)) {
        let FieldSource::Transform(id) = field.source else { return None };
        let parts = instructions.transforms.parts(id).iter().filter(|(of, _)| *of == info.kind);
        rest.omits.extend(parts.map(|(_, part)| part.clone()));
    }
    let is_left = |part: &PartName| !rest.omits.contains(part) && !PartName::is_internal(part.as_str());
    (info.parts.is_empty() || info.parts.iter().any(is_left)).then_some(rest)
}

/// Whether Galley itself uses facts of this type on an item of this kind, with no field for them.
pub fn is_built_in(kind: Kind, fact_type: &str) -> bool {
    matches!(
        (kind, fact_type),
        (_, "name" | "sort_key" | "image")
            | (Kind::Text, "text")
            | (Kind::Image, "file" | "data" | "caption")
            | (Kind::Insert, "file")
            | (Kind::Xref, "target")
    )
}

impl FieldList {
    pub fn new(
        instructions: &Instructions,
        name: &PublicationName,
        publication: &Publication,
        types: &[FactInfo],
        private: &PrivateFacts,
        problems: &mut Diagnostics,
    ) -> Self {
        let settings = &instructions.settings;
        let (mut fields, mut others_at) = (Vec::<FieldDefinition>::new(), None);
        for field in &publication.fields {
            if field == Publication::OTHER_FIELDS {
                others_at.get_or_insert(fields.len());
            } else if fields.iter().all(|earlier| earlier.name != *field) {
                let path = ["publications", name.as_str(), "fields", field.as_str()];
                let resolved = resolve(instructions, types, private, field);
                fields.extend(problems.keep(resolved.map_err(|problem| settings.locate(problem, &path))));
            }
        }
        let rest =
            Vec::from_iter(types.iter().filter_map(|info| remainder(instructions, info, &fields, private)));
        let own_text = rest
            .iter()
            .find(|it| it.name == *"text")
            .map(|it| FieldDefinition { source: FieldSource::OwnText, ..it.clone() });
        if let Some(position) = others_at {
            fields.splice(
                position..position,
                rest.into_iter().filter(|it| !is_built_in(Kind::Product, it.name.as_str())),
            );
        }
        fields.splice(..0, own_text);
        for info in types
            .iter()
            .filter(|info| info.parts.len() != 1 && settings.fact(info.kind.as_str()).is_required())
        {
            let last_reader = fields.iter().rposition(|field| field.reads.contains(&info.kind));
            let position = last_reader.map_or(fields.len(), |position| position + 1);
            fields.insert(position, FieldDefinition::of_facts(info, FieldSource::MissingParts, private));
        }

        let mut field_list = Self { listed: fields.len(), fields, columns: BTreeMap::new() };
        for (name, table) in &settings.tables {
            let mut columns = Vec::new();
            for (position, column) in table.columns.iter().enumerate() {
                let path = ["tables", name.as_str(), "columns", &position.to_string(), "transform"];
                let resolved = resolve(instructions, types, private, &column.transform);
                let field = problems.keep(resolved.map_err(|problem| settings.locate(problem, &path)));
                columns.extend(field.map(|field| field_list.find_or_add(field)));
            }
            field_list.columns.insert(name.clone(), columns);
        }
        field_list
    }

    fn find_or_add(&mut self, field: FieldDefinition) -> FieldIndex {
        let found = self.fields.iter().position(|it| it.name == field.name && it.source == field.source);
        FieldIndex(found.unwrap_or_else(|| {
            self.fields.push(field);
            self.fields.len() - 1
        }))
    }

    pub fn field(&self, field: FieldIndex) -> &FieldDefinition {
        &self.fields[field.0]
    }

    pub fn all(&self) -> impl Iterator<Item = &FieldDefinition> {
        self.fields.iter()
    }

    pub fn is_listed(&self, field: FieldIndex) -> bool {
        field.0 < self.listed
    }

    pub fn columns(&self, table: &TableName) -> &[FieldIndex] {
        self.columns.get(table).map_or(&[], Vec::as_slice)
    }

    /// The fields of a listing that also fills these table `columns`, in order.
    pub fn fields(&self, columns: &[FieldIndex]) -> impl Iterator<Item = (FieldIndex, &FieldDefinition)> {
        let all = (0..).map(FieldIndex).zip(&self.fields);
        all.filter(move |(field, _)| self.is_listed(*field) || columns.contains(field))
    }

    /// The fields of this name. A fact type can be a field twice: after its label, and bare in a cell.
    pub fn named(&self, name: &FieldName) -> impl Iterator<Item = &FieldDefinition> {
        self.fields.iter().filter(move |field| field.name == *name)
    }

    pub fn transforms(&self) -> impl Iterator<Item = TransformId> {
        self.fields.iter().filter_map(|field| match field.source {
            FieldSource::Transform(id) => Some(id),
            _ => None,
        })
    }
}

fn resolve(
    instructions: &Instructions,
    types: &[FactInfo],
    private: &PrivateFacts,
    name: &FieldName,
) -> Result<FieldDefinition, Diagnostic> {
    let transforms = &instructions.transforms;
    let field = if let Some(id) = transforms.get(name.as_str()) {
        let (reads, tests) = (transforms.reads(id).to_vec(), transforms.tests(id).to_vec());
        let same_name = types.iter().find(|info| info.kind == *name.as_str());
        let label = same_name.map_or_else(|| name.to_string(), |info| info.label.clone());
        FieldDefinition {
            name: name.clone(),
            source: FieldSource::Transform(id),
            label,
            reads,
            tests,
            omits: Vec::new(),
        }
    } else if let Some(info) = types.iter().find(|info| info.kind == *name.as_str()) {
        FieldDefinition::of_facts(info, FieldSource::Facts, private)
    } else {
        let known = transforms.names().map(|it| it.as_str()).chain(types.iter().map(|it| it.kind.as_str()));
        let remedy = suggest(name.as_str(), known, "add a transform of that name to transforms.toml");
        let message = format!("`{name}` is neither a transform nor a fact type");
        return Err(Diagnostic::error("unknown-field", message, remedy));
    };
    match field.reads.iter().find(|kind| !instructions.settings.fact(kind.as_str()).may_print()) {
        Some(kind) => Err(unprintable(kind)),
        None => Ok(field),
    }
}
