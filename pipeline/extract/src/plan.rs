//! One publication, checked against the content and made ready to extract.

use std::sync::OnceLock;

use galley_model::settings::{Edition, Publication};
use galley_model::{
    Diagnostic, Diagnostics, FactInfo, FactType, Language, OutlineRow, PartName, PublicationName, Settings,
    closest,
};
use galley_store::Transaction;
use galley_transforms::Transforms;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::content::Content;
use crate::notes::Notes;
use crate::outline::Selections;
use crate::recipe::Recipe;
use crate::style::Style;
use crate::suppress::Suppressions;
use crate::tables::check_widgets;

/// The files of a project that say how content becomes print.
pub struct Instructions {
    pub settings: Settings,
    pub transforms: Transforms,
    pub fragments: Vec<Fragment>,
    pub style: Style,
}

/// One of fragments/*.sql.
#[derive(Hash)]
pub struct Fragment {
    pub kind: FactType,
    pub file: String,
    pub sql: String,
}

pub struct Plan<'a> {
    pub name: &'a PublicationName,
    pub editions: Vec<Edition>,
    pub warnings: Diagnostics,
    pub(crate) instructions: &'a Instructions,
    pub(crate) settings: &'a Settings,
    pub(crate) publication: &'a Publication,
    pub(crate) content: &'a Content,
    pub(crate) outline_rows: Vec<OutlineRow>,
    pub(crate) selections: Selections,
    pub(crate) suppressions: Suppressions,
    pub(crate) recipe: Recipe,
    /// The parts of each type that has several, in the order of their columns.
    pub(crate) part_orders: FxHashMap<FactType, Vec<PartName>>,
    /// Found when first asked for: the workbench makes a plan for each view, and has no use for it there.
    tagged: OnceLock<Vec<(FactType, PartName)>>,
}

impl<'a> Plan<'a> {
    pub fn new(
        instructions: &'a Instructions,
        publication: (&'a PublicationName, &'a Publication),
        content: &'a Content,
        store: &Transaction,
    ) -> Result<Self, Diagnostics> {
        Self::selecting(instructions, publication, content, store, |rows, problems| {
            Selections::find(rows, &instructions.settings, store, problems)
        })
    }

    /// `select` says what the rows' filters find, for a caller that may know it already.
    pub(crate) fn selecting(
        instructions: &'a Instructions,
        (name, publication): (&'a PublicationName, &'a Publication),
        content: &'a Content,
        store: &Transaction,
        select: impl FnOnce(&[OutlineRow], &mut Diagnostics) -> Selections,
    ) -> Result<Self, Diagnostics> {
        let settings = &instructions.settings;
        let editions = publication.editions(&settings.languages, &store.currencies()?);
        let types = fact_types(content, &instructions.fragments);
        let languages: Vec<Language> = editions.iter().map(|edition| edition.language.clone()).collect();
        let mut problems = instructions.transforms.check(&types, &settings.languages, &languages);
        let recipe = Recipe::new(instructions, (name, publication), &types, &mut problems);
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
            recipe,
            part_orders: with_parts.map(|info| (info.kind.clone(), info.parts.clone())).collect(),
            tagged: OnceLock::new(),
        };
        plan.check_fact_types(&types, &mut problems);
        plan.check_bases(&mut problems);
        plan.check_price_lists(store, &mut problems)?;
        for (name, table) in &settings.tables {
            let locate = |problem| settings.locate(problem, &["tables", name.as_str(), "widgets"]);
            problems.keep(check_widgets(table, &table.widgets, content).map_err(locate));
        }
        if problems.has_errors() {
            return Err(problems);
        }
        plan.warnings = problems;
        Ok(plan)
    }

    /// Warnings about the suppressions that matched nothing in any of these extractions.
    pub fn idle_suppressions<'n>(&self, notes: impl Iterator<Item = &'n Notes>) -> Diagnostics {
        self.suppressions.idle(&notes.flat_map(|notes| &notes.tried).copied().collect()).collect()
    }

    /// The fact types and parts that some item has in a named language.
    pub(crate) fn tagged(&self) -> &[(FactType, PartName)] {
        if let Some(tagged) = self.tagged.get() {
            return tagged;
        }
        // Outside the lock, because a thread that waits for the scan takes up other work, which may ask too.
        let items: Vec<_> = self.content.all().map(|(item, _)| item).collect();
        let values = items.into_par_iter().flat_map_iter(|item| self.content.facts(item));
        let tagged: FxHashSet<_> =
            values.filter(|it| !it.language.is_empty()).map(|it| (it.kind, it.part)).collect();
        self.tagged
            .get_or_init(|| tagged.into_iter().map(|(kind, part)| (kind.into(), part.into())).collect())
    }

    /// Places a problem on a setting of this publication.
    pub(crate) fn locate(&self, problem: Diagnostic, path: &[&str]) -> Diagnostic {
        self.settings.locate(problem, &[&["publications", self.name.as_str()], path].concat())
    }

    /// A misspelt type would silently switch off what its setting asks for.
    fn check_fact_types(&self, types: &[FactInfo], problems: &mut Diagnostics) {
        let publication = |path: &[&'a str]| [&["publications", self.name.as_str()], path].concat();
        let mut uses: Vec<(&FactType, Vec<&str>, bool)> = Vec::new();
        for (key, kinds) in [("xrefs", &self.publication.xrefs), ("dedupe", &self.publication.dedupe)] {
            uses.extend(kinds.iter().map(|kind| (kind, publication(&[key, kind.as_str()]), key == "xrefs")));
        }
        for (name, index) in self.publication.indexes.iter().filter(|(_, index)| index.kind != *"sku") {
            uses.push((&index.kind, publication(&["indexes", name.as_str(), "type"]), true));
        }
        let of_facts =
            self.settings.facts.keys().filter(|kind| !self.content.has_package_column(kind.as_str()));
        uses.extend(of_facts.map(|kind| (kind, vec!["facts", kind.as_str()], false)));

        for (kind, path, prints) in uses {
            let problem = if prints && !self.settings.fact(kind.as_str()).print {
                unprintable(kind)
            } else if types.iter().all(|info| info.kind != *kind) {
                let known = types.iter().map(|info| info.kind.as_str());
                let remedy = suggest(kind.as_str(), known, "remove it, or add such facts to the data");
                Diagnostic::warning("unused-setting", format!("no item has a fact `{kind}`"), remedy)
            } else {
                continue;
            };
            problems.push(self.settings.locate(problem, &path));
        }
    }

    fn check_bases(&self, problems: &mut Diagnostics) {
        let of_outline = self.outline_rows.iter().map(|row| (&row.base, &row.origin));
        let of_suppressions = self.suppressions.rows().map(|row| (&row.base, &row.origin));
        for (base, origin) in of_outline.chain(of_suppressions) {
            if let Some(base) = base.as_ref().filter(|base| !self.publication.bases.contains_key(*base)) {
                let bases = self.publication.bases.keys().map(|base| base.as_str());
                let remedy = suggest(base.as_str(), bases, "add the base to galley.toml, or empty the cell");
                let message = format!("publication `{}` has no base `{base}`", self.name);
                problems.push(Diagnostic::error("unknown-base", message, remedy).at(origin.clone()));
            }
        }
    }

    /// A misspelt list would print the prices of the unnamed one.
    fn check_price_lists(&self, store: &Transaction, problems: &mut Diagnostics) -> Result<(), Diagnostic> {
        let known = store.price_lists()?;
        for edition in &self.editions {
            for list in edition.price_lists.iter().filter(|list| !known.contains(list)) {
                let names = known.iter().map(|list| list.as_str());
                let remedy = suggest(list.as_str(), names, "remove it, or load that list's prices");
                let problem = Diagnostic::error(
                    "unknown-price-list",
                    format!("no price is in a list `{list}`"),
                    remedy,
                );
                let path = ["editions", edition.name.as_str(), "price_lists", list.as_str()];
                problems.push(self.locate(problem, &path));
            }
        }
        Ok(())
    }
}

/// The store's types, then those that fragments add, whose parts are not known before they run.
pub(crate) fn fact_types(content: &Content, fragments: &[Fragment]) -> Vec<FactInfo> {
    let mut types = content.fact_types.clone();
    for Fragment { kind, .. } in fragments {
        match types.iter_mut().find(|info| info.kind == *kind) {
            Some(info) => info.parts.clear(),
            None => types.push(FactInfo { kind: kind.clone(), label: kind.to_string(), parts: Vec::new() }),
        }
    }
    types
}

pub(crate) fn unprintable(kind: &FactType) -> Diagnostic {
    let message = format!("this would print `{kind}`, which has `print = false`");
    Diagnostic::error("unprintable-fact", message, format!("leave `{kind}` out here, or let it print"))
}

/// A remedy: the name that was probably meant, or else `otherwise`.
pub fn suggest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>, otherwise: &str) -> String {
    closest(typed, known)
        .map_or_else(|| otherwise.to_owned(), |name| format!("write `{name}`, or {otherwise}"))
}
