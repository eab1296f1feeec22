//! Checks a publication's settings against the content, before any stage runs.

use galley_model::settings::{TableType, Widget};
use galley_model::{Diagnostic, Diagnostics, FactInfo, FactType, FieldName, Language, Severity, closest};
use galley_pricing::Discounts;
use galley_store::Transaction;

use crate::content::Content;
use crate::{Plan, private, suggest, unprintable};

impl<'a> Plan<'a> {
    /// `types` are all fact types, and `languages` those of the editions.
    pub(crate) fn check(
        &self,
        types: &[FactInfo],
        languages: &[Language],
        store: &Transaction,
        problems: &mut Diagnostics,
    ) -> Result<(), Diagnostic> {
        problems.extend(private::check_statuses(self.content, self.settings));
        problems.extend(check_required_columns(self));
        problems.extend(self.check_translated_transforms(languages));
        self.check_countries(problems);
        self.check_fact_types(types, problems);
        self.check_symbol_files(problems);
        self.check_package_barcodes(problems);
        self.check_selectors(types, problems);
        self.check_bases(problems);
        problems.extend(crate::amounts::check_amounts_in_facts(self, types));
        let mut lists = store.price_lists()?;
        let named = self.editions.iter().flat_map(|edition| edition.named_lists());
        let ungiven = Vec::from_iter(named.filter(|list| !lists.contains(list)));
        let discounts = Discounts::read(store, ungiven.iter().copied())?;
        lists.extend(ungiven.into_iter().filter(|list| discounts.makes(list)).cloned());
        for edition in &self.editions {
            let knows_customers =
                crate::compares_with_itself(edition) && galley_pricing::knows_customers(store)?;
            problems.extend(crate::price_lists::check_lists(self, edition, &lists, knows_customers));
        }
        for (name, table) in &self.settings.tables {
            let locate = |problem| self.settings.locate(problem, &["tables", name.as_str(), "widgets"]);
            problems.keep(check_widgets(table, &table.widgets, self.content).map_err(locate));
        }
        Ok(())
    }

    /// Checks that the transforms of required facts are translated. Their words may be all that a reader gets of such
    /// a fact.
    fn check_translated_transforms(&self, languages: &[Language]) -> Diagnostics {
        let transforms = &self.instructions.transforms;
        let is_strict = |kind: &FactType| {
            let settings = self.settings.fact(kind.as_str());
            settings.is_required() && !settings.may_fall_back() && settings.translate != Some(false)
        };
        let mut ids = Vec::from_iter(self.field_list.transforms());
        ids.extend(self.field_list.transforms().flat_map(|id| transforms.uses(id)));
        ids.retain(|id| transforms.reads(*id).iter().chain(transforms.tests(*id)).any(is_strict));
        ids.sort_unstable();
        ids.dedup();
        transforms.check_translated(&ids, &self.settings.languages, languages)
    }

    /// Checks that each edition has a real country if there are restrictions. Without one it would offer what its
    /// readers may not buy.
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

    /// Checks the fact types that the settings name. A misspelt one would silently switch off what its setting asks
    /// for.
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
}

/// Checks that the widgets name columns that exist, and that at most one is a pivot.
pub fn check_widgets(kind: &TableType, widgets: &[Widget], content: &Content) -> Result<(), Diagnostic> {
    let is_pivot = |widget: &&Widget| matches!(widget, Widget::Pivot { .. } | Widget::Matrix { .. });
    if widgets.iter().filter(is_pivot).count() > 1 {
        return Err(Diagnostic::error(
            "invalid-widget",
            "a table can be pivoted only once",
            "keep one `pivot` or `matrix`",
        ));
    }
    let known = || kind.columns.iter().map(|column| column.transform.as_str());
    for widget in widgets {
        for column in widget.named_columns().iter().map(FieldName::as_str) {
            if known().all(|it| it != column) && !(is_pivot(&widget) && content.has_package_column(column)) {
                let remedy = suggest(column, known(), "name a column by its `transform`");
                let message = format!("the table type has no column `{column}`");
                return Err(Diagnostic::error("invalid-widget", message, remedy));
            }
        }
    }
    Ok(())
}

/// Reports the columns of `packages` that look like a part of a required fact. Such columns have no parts, so
/// `hazard.text` there becomes `hazard_text`, and would not print.
fn check_required_columns<'p>(plan: &'p Plan) -> impl Iterator<Item = Diagnostic> + 'p {
    let unknown =
        plan.content.package_columns().filter(|column| !plan.settings.facts.contains_key(column.as_str()));
    unknown.filter_map(|column| {
        let mut starts = column.as_str().match_indices('_').map(|(end, _)| &column.as_str()[..end]);
        let kind = starts.find(|kind| plan.required(*kind).is_some())?;
        let message = format!(
            "the column `{column}` of `packages` may hold the required `{kind}`, and would not print"
        );
        let remedy = format!(
            "move it to `items`; if it holds something else, add the line [facts.{column}] to galley.toml"
        );
        Some(
            plan.settings.locate(
                Diagnostic::error("required-unprinted", message, remedy),
                &["facts", kind, "required"],
            ),
        )
    })
}
