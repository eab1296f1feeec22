//! Checks a publication against the content, and makes it ready to extract.
//!
//! A [`Plan`] does once what every base and language would otherwise repeat: it resolves the publication's fields,
//! compiles its suppressions, runs the filters of its outline rows, and checks its settings. It starts from the
//! [`content`], which is one snapshot of the store. An [`outline`] is then the publication's tree for one base, and a
//! [`locale`] is one of its languages.

mod amounts;
mod checks;
pub mod content;
pub mod field_list;
pub mod locale;
pub mod outline;
pub mod parts;
pub mod pictures;
mod price_lists;
mod private;
pub mod selectors;
pub mod stylesheets;
pub mod suppressions;
mod symbols;
mod translatable;

use std::sync::OnceLock;

use galley_model::settings::{Edition, FactSettings, Publication};
use galley_model::{
    Diagnostic, Diagnostics, Fact, FactInfo, FactType, Language, OutlineRow, Package, PartName,
    PublicationName, Settings, closest,
};
use galley_store::Transaction;
use galley_transforms::Transforms;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::content::{Content, ItemIndex};
use crate::field_list::FieldList;
use crate::outline::Selections;
use crate::parts::CodeParts;
use crate::stylesheets::Stylesheets;
use private::PrivateFacts;
use selectors::Selectors;
use suppressions::Suppressions;

pub use checks::check_widgets;
pub use price_lists::{compares_with_itself, may_have_no_sale};
pub use translatable::{holds_words, is_neutral};

/// The parsed files of a project that say how its content is printed.
pub struct Instructions {
    pub settings: Settings,
    pub transforms: Transforms,
    pub fragments: Vec<Fragment>,
    pub style: Stylesheets,
    pub selectors: Selectors,
}

/// A query from `fragments/*.sql`, which adds facts of one type to items.
#[derive(Hash)]
pub struct Fragment {
    pub kind: FactType,
    pub file: String,
    pub sql: String,
}

/// What every base and language of a publication has in common.
pub struct Plan<'a> {
    pub name: &'a PublicationName,
    pub editions: Vec<Edition>,
    pub warnings: Diagnostics,
    pub instructions: &'a Instructions,
    pub settings: &'a Settings,
    pub publication: &'a Publication,
    pub content: &'a Content,
    pub outline_rows: Vec<OutlineRow>,
    pub selections: Selections,
    pub suppressions: Suppressions,
    pub field_list: FieldList,
    /// The parts of each type that has several, in the order of their columns.
    pub part_orders: FxHashMap<FactType, Vec<PartName>>,
    pub codes: CodeParts,
    /// The facts that look private, and that no field, index or cross reference names.
    private: PrivateFacts,
    /// The required fact types with their settings. Most projects have none or a few.
    required: Vec<(&'a str, &'a FactSettings)>,
    /// The columns of `packages` that have the name of a required fact type.
    pub required_columns: Vec<PartName>,
    /// The statuses that keep an item or a package out of the catalog.
    off_sale: Vec<&'a str>,
    /// The result of `tagged`. It is found on first use, because the workbench makes a plan for each view and rarely
    /// needs it.
    tagged: OnceLock<Vec<(FactType, PartName)>>,
}

impl<'a> Plan<'a> {
    pub fn for_publication(
        instructions: &'a Instructions,
        name: &'a PublicationName,
        publication: &'a Publication,
        content: &'a Content,
        store: &Transaction,
    ) -> Result<Self, Diagnostics> {
        let mut plan =
            Self::with_selections(instructions, name, publication, content, store, |rows, problems| {
                Selections::find(name, rows, &instructions.settings, store, problems)
            })?;
        let idle_rows = plan.check_vias();
        plan.warnings.extend(idle_rows);
        Ok(plan)
    }

    /// Makes a plan with the items that `select` gives for the outline rows' filters. The workbench has them cached.
    pub fn with_selections(
        instructions: &'a Instructions,
        name: &'a PublicationName,
        publication: &'a Publication,
        content: &'a Content,
        store: &Transaction,
        select: impl FnOnce(&[OutlineRow], &mut Diagnostics) -> Selections,
    ) -> Result<Self, Diagnostics> {
        let settings = &instructions.settings;
        let editions = publication.editions(&settings.languages, &store.currencies()?);
        let types = fact_types(content, instructions);
        let languages: Vec<Language> = editions.iter().map(|edition| edition.language.clone()).collect();
        let mut problems = instructions.transforms.check(&types, &settings.languages, &languages);
        let private = PrivateFacts::find(&types, content, settings);
        let field_list = FieldList::new(instructions, name, publication, &types, &private, &mut problems);
        let required = settings.facts.iter().filter(|(_, fact)| fact.is_required());
        let statuses = content.statuses().map(|(status, _)| status);
        let suppressions = Suppressions::compile(store.suppressions(name)?, &mut problems);
        let outline_rows = store.outline_rows(name)?;
        let selections = select(&outline_rows, &mut problems);
        let with_parts = types.iter().filter(|info| info.parts.len() > 1);
        let mut plan = Self {
            name,
            editions,
            warnings: Diagnostics::default(),
            instructions,
            settings,
            publication,
            content,
            outline_rows,
            selections,
            suppressions,
            field_list,
            part_orders: with_parts.map(|info| (info.kind.clone(), info.parts.clone())).collect(),
            codes: CodeParts::find(&types),
            private,
            required: required.map(|(kind, fact)| (kind.as_str(), fact)).collect(),
            required_columns: required_columns(content, settings).cloned().collect(),
            off_sale: statuses.filter(|status| settings.data.is_on_sale(status) != Some(true)).collect(),
            tagged: OnceLock::new(),
        };
        plan.release_named_types();
        if publication.fields.iter().any(|it| it == Publication::OTHER_FIELDS)
            || instructions.style.own.is_some()
        {
            problems.extend(plan.private.note(&types));
        }
        plan.check(&types, &languages, store, &mut problems)?;
        if problems.has_errors() {
            return Err(problems);
        }
        plan.warnings = problems;
        Ok(plan)
    }

    /// Warnings about the suppressions that never matched. `tried` has the position of each that was tried on a listing,
    /// and whether it matched.
    pub fn idle_suppressions(&self, tried: impl Iterator<Item = (usize, bool)>) -> Diagnostics {
        self.suppressions.idle(&tried.collect()).collect()
    }

    /// The fact types and parts that some item has in a named language.
    pub fn tagged(&self) -> &[(FactType, PartName)] {
        if let Some(tagged) = self.tagged.get() {
            return tagged;
        }
        // The scan runs outside the lock: a thread that waits for it takes up other work, which may call this too.
        let items: Vec<_> = self.content.all().map(|(item, _)| item).collect();
        let values = items.into_par_iter().flat_map_iter(|item| self.content.facts(item));
        let tagged: FxHashSet<_> =
            values.filter(|it| !it.language.is_empty()).map(|it| (it.kind, it.part)).collect();
        self.tagged
            .get_or_init(|| tagged.into_iter().map(|(kind, part)| (kind.into(), part.into())).collect())
    }

    /// The settings of a fact type, if that type is required.
    pub fn required(&self, kind: &(impl PartialEq<str> + ?Sized)) -> Option<&'a FactSettings> {
        self.required.iter().find(|(name, _)| kind == *name).map(|(_, settings)| *settings)
    }

    /// Whether the part at this position of a fact has to print.
    pub fn requires(&self, fact: &Fact, part: usize) -> bool {
        self.required(&fact.kind).is_some_and(|settings| settings.requires(fact.parts[part].0.as_str()))
    }

    /// Whether the values of a fact type choose a symbol or a style.
    pub fn looks_up_values(&self, kind: &str) -> bool {
        !self.settings.fact(kind).symbols.is_empty() || self.instructions.selectors.has_type(kind)
    }

    /// Whether a stylesheet or an export may see a part of a fact, or the `value` of a package's column.
    pub fn may_show(&self, kind: &str, part: &str) -> bool {
        self.settings.fact(kind).may_print() && !self.private.is_private(kind, part)
    }

    /// Whether the item's status, or that of one of its ancestors, keeps it out of the catalog.
    pub fn is_off_sale(&self, item: ItemIndex) -> bool {
        let mut statuses =
            self.content.self_and_ancestors(item).filter_map(|it| self.content.item(it).status.as_deref());
        !self.off_sale.is_empty() && statuses.any(|status| self.off_sale.contains(&status))
    }

    pub fn is_package_off_sale(&self, package: &Package) -> bool {
        !self.off_sale.is_empty() && package.status().is_some_and(|status| self.off_sale.contains(&status))
    }

    /// Lets the private facts print that a field, an index or a cross reference names.
    fn release_named_types(&mut self) {
        let (transforms, publication) = (&self.instructions.transforms, self.publication);
        let of_fields = self.field_list.all().flat_map(|field| &field.reads);
        for kind in of_fields.chain(&publication.xrefs).chain(publication.indexes.values().map(|it| &it.kind))
        {
            self.private.release(kind, None);
        }
        for (kind, part) in self.field_list.transforms().flat_map(|id| transforms.parts(id)) {
            self.private.release(kind, Some(part));
        }
    }

    /// Places a problem on a setting of this publication.
    pub fn locate(&self, problem: Diagnostic, path: &[&str]) -> Diagnostic {
        self.settings.locate(problem, &[&["publications", self.name.as_str()], path].concat())
    }
}

/// All fact types: those of the store, the required columns of `packages`, and those that fragments add. The parts of
/// the last are not known before the fragments run.
pub fn fact_types(content: &Content, instructions: &Instructions) -> Vec<FactInfo> {
    let mut types = content.fact_types.clone();
    let columns = required_columns(content, &instructions.settings)
        .map(|it| (it.as_str().into(), Some(PartName::VALUE)));
    for (kind, part) in
        columns.chain(instructions.fragments.iter().map(|fragment| (fragment.kind.clone(), None)))
    {
        let position = types.iter().position(|info| info.kind == kind).unwrap_or_else(|| {
            types.push(FactInfo::new(kind.clone(), kind.to_string()));
            types.len() - 1
        });
        let parts = &mut types[position].parts;
        match part {
            Some(part) if !parts.contains(&part) => parts.push(part),
            Some(_) => {}
            None => parts.clear(),
        }
    }
    types
}

fn required_columns<'c>(content: &'c Content, settings: &Settings) -> impl Iterator<Item = &'c PartName> {
    content.package_columns().filter(|column| settings.fact(column.as_str()).is_required())
}

pub fn unprintable(kind: &FactType) -> Diagnostic {
    let message = format!("this would print `{kind}`, which has `print = false`");
    Diagnostic::error("unprintable-fact", message, format!("leave `{kind}` out here, or let it print"))
}

/// Makes a remedy that offers the known name closest to `typed`, if there is one, and then `otherwise`.
pub fn suggest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>, otherwise: &str) -> String {
    closest(typed, known)
        .map_or_else(|| otherwise.to_owned(), |name| format!("write `{name}`, or {otherwise}"))
}
