//! One publication, checked against the content and made ready to extract.

use std::sync::OnceLock;

use galley_model::settings::{Edition, FactSettings, Publication};
use galley_model::{
    Diagnostic, Diagnostics, Fact, FactInfo, FactType, Language, OutlineRow, Package, PartName,
    PublicationName, Settings, Severity, closest,
};
use galley_store::Transaction;
use galley_transforms::Transforms;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::content::{Content, ItemNo};
use crate::fragments::check_required_columns;
use crate::notes::Notes;
use crate::outline::Selections;
use crate::private::{self, Private};
use crate::recipe::Recipe;
use crate::style::Style;
use crate::suppress::Suppressions;
use crate::tables::check_widgets;
use crate::wording::Codes;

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
    pub(crate) codes: Codes,
    /// What is private, and named by no field, index or cross reference.
    private: Private,
    /// The required types, of which most projects have none or a few.
    required: Vec<(&'a str, &'a FactSettings)>,
    /// The columns of `packages` that have the name of one.
    pub(crate) required_columns: Vec<PartName>,
    /// The statuses that keep an item or a package out of the catalog.
    off_sale: Vec<&'a str>,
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
        let types = fact_types(content, instructions);
        let languages: Vec<Language> = editions.iter().map(|edition| edition.language.clone()).collect();
        let mut problems = instructions.transforms.check(&types, &settings.languages, &languages);
        let private = Private::find(&types, content, settings);
        let recipe = Recipe::new(instructions, (name, publication), (&types, &private), &mut problems);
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
            recipe,
            part_orders: with_parts.map(|info| (info.kind.clone(), info.parts.clone())).collect(),
            codes: Codes::find(&types),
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
        problems.extend(private::check_statuses(content, settings));
        problems.extend(check_required_columns(&plan));
        problems.extend(plan.check_translated_transforms(&languages));
        plan.check_countries(&mut problems);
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

    /// The settings of a type, if it is required.
    pub(crate) fn required(&self, kind: &(impl PartialEq<str> + ?Sized)) -> Option<&'a FactSettings> {
        self.required.iter().find(|(name, _)| kind == *name).map(|(_, settings)| *settings)
    }

    /// Whether the part at this position of a fact has to print.
    pub(crate) fn requires(&self, fact: &Fact, part: usize) -> bool {
        self.required(&fact.kind).is_some_and(|settings| settings.requires(fact.parts[part].0.as_str()))
    }

    /// Whether a stylesheet or an export may see a part of a fact, or the `value` of a package's column.
    pub(crate) fn may_show(&self, kind: &str, part: &str) -> bool {
        self.settings.fact(kind).may_print() && !self.private.holds(kind, part)
    }

    /// Whether its own status, or that of an item above it at home, keeps it out of the catalog.
    pub(crate) fn is_off_sale(&self, item: ItemNo) -> bool {
        let mut statuses =
            self.content.lineage(item).filter_map(|it| self.content.item(it).status.as_deref());
        !self.off_sale.is_empty() && statuses.any(|status| self.off_sale.contains(&status))
    }

    pub(crate) fn is_package_off_sale(&self, package: &Package) -> bool {
        !self.off_sale.is_empty() && package.status().is_some_and(|status| self.off_sale.contains(&status))
    }

    fn release_named_types(&mut self) {
        let (transforms, publication) = (&self.instructions.transforms, self.publication);
        let of_fields = self.recipe.all().flat_map(|field| &field.reads);
        for kind in of_fields.chain(&publication.xrefs).chain(publication.indexes.values().map(|it| &it.kind))
        {
            self.private.release(kind, None);
        }
        for (kind, part) in self.recipe.transforms().flat_map(|id| transforms.parts(id)) {
            self.private.release(kind, Some(part));
        }
    }

    /// A transform's own words may be all that a reader gets of a fact that may not fall back.
    fn check_translated_transforms(&self, languages: &[Language]) -> Diagnostics {
        let transforms = &self.instructions.transforms;
        let is_strict = |kind: &FactType| {
            let settings = self.settings.fact(kind.as_str());
            settings.is_required() && !settings.may_fall_back() && settings.translate != Some(false)
        };
        let mut ids = Vec::from_iter(self.recipe.transforms());
        ids.extend(self.recipe.transforms().flat_map(|id| transforms.uses(id)));
        ids.retain(|id| transforms.reads(*id).iter().chain(transforms.tests(*id)).any(is_strict));
        ids.sort_unstable();
        ids.dedup();
        transforms.check_translated(&ids, &self.settings.languages, languages)
    }

    /// An edition without a real country would offer what its readers may not buy.
    fn check_countries(&self, problems: &mut Diagnostics) {
        let Some(example) = self.content.restricting_countries.first() else { return };
        for edition in self.editions.iter().filter(|it| !self.publication.is_for_no_country(&it.name)) {
            let name = &edition.name;
            let message = match &edition.country {
                Some(country) if country.is_assigned() => continue,
                Some(code) => {
                    format!("`{code}` is no country, so no restriction would hold in the edition `{name}`")
                }
                None => format!(
                    "there are restrictions, and the edition `{name}` has no country for them to hold in"
                ),
            };
            let region = edition
                .language
                .as_str()
                .rsplit('-')
                .next()
                .filter(|it| it.len() == 2 && *it == it.to_uppercase());
            let remedy = format!(
                "under [publications.{}.editions.{name}] in galley.toml, set `country = \"{}\"`, or `country = \"none\"` if no restriction applies",
                self.name,
                region.unwrap_or(example.as_str())
            );
            let problem = Diagnostic::error("missing-country", message, remedy);
            problems.push(self.locate(problem, &["editions", name.as_str(), "country"]));
        }
    }

    /// Places a problem on a setting of this publication.
    pub(crate) fn locate(&self, problem: Diagnostic, path: &[&str]) -> Diagnostic {
        self.settings.locate(problem, &[&["publications", self.name.as_str()], path].concat())
    }

    /// A misspelt type would silently switch off what its setting asks for.
    fn check_fact_types(&self, types: &[FactInfo], problems: &mut Diagnostics) {
        let publication = |path: &[&'a str]| [&["publications", self.name.as_str()], path].concat();
        let mut uses: Vec<(&FactType, Vec<&str>, bool)> = Vec::new();
        for (key, kinds) in self.publication.type_lists() {
            uses.extend(kinds.iter().map(|kind| (kind, publication(&[key, kind.as_str()]), key == "xrefs")));
        }
        for (name, index) in self.publication.indexes.iter().filter(|(_, index)| index.kind != *"sku") {
            uses.push((&index.kind, publication(&["indexes", name.as_str(), "type"]), true));
        }
        let of_facts =
            self.settings.facts.keys().filter(|kind| !self.content.has_package_column(kind.as_str()));
        uses.extend(of_facts.map(|kind| (kind, vec!["facts", kind.as_str()], false)));

        for (kind, path, prints) in uses {
            let problem = if prints && !self.settings.fact(kind.as_str()).may_print() {
                unprintable(kind)
            } else if types.iter().all(|info| info.kind != *kind) {
                let known = types.iter().map(|info| info.kind.as_str());
                let remedy =
                    suggest(kind.as_str(), known.clone(), "remove it, or add such facts to the data");
                let fact = self.settings.fact(kind.as_str());
                let is_slip =
                    closest(kind.as_str(), known).is_some_and(|it| !self.settings.facts.contains_key(it));
                let severity = if is_slip && (fact.is_required() || !fact.may_print()) {
                    Severity::Error
                } else {
                    Severity::Warning
                };
                Diagnostic::warning("unused-setting", format!("no item has a fact `{kind}`"), remedy)
                    .with_severity(severity)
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

/// The store's types, then the required columns of `packages`, then the types that fragments add, whose parts are
/// not known before they run.
pub(crate) fn fact_types(content: &Content, instructions: &Instructions) -> Vec<FactInfo> {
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

pub(crate) fn unprintable(kind: &FactType) -> Diagnostic {
    let message = format!("this would print `{kind}`, which has `print = false`");
    Diagnostic::error("unprintable-fact", message, format!("leave `{kind}` out here, or let it print"))
}

/// A remedy: the name that was probably meant, or else `otherwise`.
pub fn suggest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>, otherwise: &str) -> String {
    closest(typed, known)
        .map_or_else(|| otherwise.to_owned(), |name| format!("write `{name}`, or {otherwise}"))
}
