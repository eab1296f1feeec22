//! Writes a project's content for other systems: a web site, BMEcat, price lists, data files, and texts for
//! translators.
//!
//! To add an export of an edition, give it a module here, a variant of [`ExportFormat`], and a command in
//! pipeline/cli/export.rs. It gets the edition's content from `galley_extract::export`.

mod bmecat;
mod data;
mod prices;
pub mod translations;
mod web;

use std::collections::HashSet;
use std::path::PathBuf;

use galley_extract::export::products::ProductList;
use galley_extract::{Content, Extraction, Locale, Outline, Plan, PriceCounts, Pricing, PrintedSkus};
use galley_model::settings::Edition;
use galley_model::{Date, Diagnostic, Diagnostics, EditionName, PublicationName, Sku};
use galley_project::written::{Destination, Purpose};
use galley_project::{Loading, Progress, Project, Selection, load};
use galley_review::preflight::{flagged_edits, lost_prices};
use serde::Serialize;

pub use data::{ExportedData, export_data};
pub use prices::CustomerPriceList;

pub struct ExportOptions {
    /// The first edition that it selects is exported.
    pub selection: Selection,
    /// The day on which prices have to be valid.
    pub date: Date,
    pub loading: Loading,
    pub file: Option<PathBuf>,
    pub format: ExportFormat,
}

pub enum ExportFormat {
    Bmecat {
        supplier: Option<String>,
        includes_tax: bool,
    },
    Prices,
    /// A static site. The `file` of the options is its folder.
    Web,
}

#[derive(Serialize)]
pub struct Exported {
    pub file: String,
    pub publication: PublicationName,
    pub edition: EditionName,
    pub date: Date,
    pub skus: usize,
}

/// Refuses an edition that has lost too many prices. Its second argument is the SKUs that have none.
type CheckLosses<'a> = &'a dyn Fn(&PriceCounts, HashSet<Sku>) -> Result<(), Diagnostic>;

/// The products of one edition on one day, from which BMEcat and price lists are written.
struct EditionData<'a> {
    publication: &'a PublicationName,
    edition: &'a Edition,
    date: Date,
    assortment: ProductList,
}

pub fn export(
    project: &Project,
    options: &ExportOptions,
    progress: Progress,
    warnings: &mut Diagnostics,
) -> Result<Exported, Diagnostics> {
    let ((instructions, _), store) = (project.instructions()?, project.store()?);
    let (snapshot, _) = load::committed(project, &store, options.loading, progress, warnings)?;
    let selected = options.selection.resolve(&project.settings, &snapshot)?;
    let first = selected.iter().find_map(|selected| Some((selected, selected.wanted().next()?)));
    let (selected, edition) = first.ok_or_else(|| unexportable("the project has no edition", "add one"))?;

    Diagnostics::from_iter(flagged_edits::on_required_facts(&project.settings, &snapshot, warnings)?)
        .or(())?;
    let content = Content::read(&snapshot)?;
    let plan =
        Plan::for_publication(&instructions, selected.name, selected.publication, &content, &snapshot)?;
    warnings.extend(plan.warnings.clone());
    let (outline, locale) =
        (Outline::build(&plan, &edition.base)?, Locale::new(&plan, &edition.language, &snapshot)?);
    let extraction = Extraction::new(&plan, &outline, &locale);
    let (publication, date) = (selected.name, options.date);

    let file = options.file.clone().unwrap_or_else(|| match options.format {
        ExportFormat::Bmecat { .. } => format!("out/bmecat.{publication}.{}.xml", edition.name).into(),
        ExportFormat::Prices => format!("out/prices.{publication}.{}.xlsx", edition.name).into(),
        ExportFormat::Web => format!("out/web.{publication}.{}", edition.name).into(),
    });
    let destination =
        Destination::new(&project.folder, &file, Purpose::Export).assume_own(options.file.is_none());
    destination.refuse_data_folder()?;
    let check_losses = |counts: &PriceCounts, missing: HashSet<Sku>| match options.loading.allow_shrink {
        true => Ok(()),
        false => lost_prices::check_currencies(&project.folder, selected).and_then(|()| {
            lost_prices::check(&project.folder, publication, edition, counts, &|| Ok(missing.clone()))
        }),
    };
    let data = |warnings: &mut Diagnostics| {
        let assortment = ProductList::new(&extraction, edition, date, &snapshot, warnings)?;
        let offers = assortment.products.iter().flat_map(|product| &product.offers);
        check_losses(
            &assortment.counts,
            offers.filter(|it| it.is_on_request).map(|it| it.package.sku.clone()).collect(),
        )?;
        Ok::<_, Diagnostics>(EditionData { publication, edition, date, assortment })
    };
    let skus = match &options.format {
        ExportFormat::Bmecat { supplier, includes_tax } => {
            let data = data(warnings)?;
            destination.write(warnings, |out, warnings| {
                bmecat::write(&data, supplier.as_deref(), *includes_tax, out, &file, warnings)
            })?
        }
        ExportFormat::Prices => {
            let data = data(warnings)?;
            destination.write(warnings, |out, _| Ok(prices::write(&data, out, &file)?))?
        }
        ExportFormat::Web => {
            let skus = &PrintedSkus::of(&plan, &outline);
            let pricing = Pricing { plan: &plan, skus, edition, date, withheld: &[], is_published: true };
            web::write(&extraction, &pricing, &snapshot, &check_losses, &project.folder, &file, warnings)?
        }
    };
    let (publication, edition) = (selected.name.clone(), edition.name.clone());
    Ok(Exported { file: file.display().to_string(), publication, edition, date: options.date, skus })
}

fn unexportable(message: impl Into<String>, remedy: &str) -> Diagnostic {
    Diagnostic::error("not-exportable", message, remedy)
}
