//! Makes a build's report.

use galley_pdf::PdfPictures;
use galley_review::history::{RunId, to_milliseconds};
use galley_review::preflight::Preflight;

use super::artifacts::{Extracted, Proofs};
use super::context::Build;
use super::customers::Built;
use crate::report::{CatalogReport, CustomerReport, EditionReport, OutlineCounts, PublicationReport, Report};

pub fn report(
    build: &Build,
    id: Option<RunId>,
    publications: Vec<PublicationReport>,
    preflight: Preflight,
    pdf_pictures: PdfPictures,
) -> Report {
    Report {
        galley: env!("CARGO_PKG_VERSION"),
        run: id,
        date: build.options.date,
        load: build.load.clone(),
        publications,
        preflight,
        pdf_pictures,
        stages: build.clock.times(),
        seconds: to_milliseconds(build.project.opened.elapsed().unwrap_or_default().as_secs_f64()),
    }
}

pub fn publication(extracted: &Extracted, proofs: &Proofs) -> PublicationReport {
    let (mut catalogs, mut editions) = (Vec::<CatalogReport>::new(), Vec::new());
    for edition in extracted.selected.wanted() {
        let (folder, base, language) = (extracted.folder(edition), &edition.base, &edition.language);
        let (file, layout) = (folder.catalog(language), proofs.layouts.get(&folder.pages(language)));
        if catalogs.iter().all(|catalog| catalog.file != file.as_str()) {
            catalogs.push(CatalogReport {
                file: file.to_string(),
                base: base.clone(),
                language: language.clone(),
                cached: !extracted.made.contains(&file),
                counts: extracted.catalog(edition).map(|it| it.notes.counts.clone()).unwrap_or_default(),
                pages: layout.map(|layout| layout.pages),
            });
        }
        let mut files = vec![file, folder.prices(edition), folder.tabs(), folder.front(edition)];
        files.extend(layout.iter().flat_map(|layout| layout.files.clone()));
        files.extend(Some(folder.proof(edition)).filter(|pdf| proofs.pdfs.contains_key(pdf)));
        let priced = extracted.priced(edition);
        editions.push(EditionReport {
            name: edition.name.clone(),
            base: base.clone(),
            language: language.clone(),
            currency: edition.currency.clone(),
            prices: priced.map(|priced| priced.counts.clone()).unwrap_or_default(),
            files: files.iter().map(ToString::to_string).collect(),
        });
    }
    let outline =
        extracted.outline.as_ref().map(|pending| &pending.synced.changes).map(|changes| OutlineCounts {
            added: changes.added.len(),
            moved: changes.moved.len(),
            removed: changes.removed.len(),
        });
    PublicationReport {
        name: extracted.selected.name.clone(),
        outline: outline.unwrap_or_default(),
        catalogs,
        editions,
        customers: Vec::new(),
    }
}

pub fn customer(Built { order, made, is_cached }: &Built) -> CustomerReport {
    let files = made.pdf.iter().map(|_| &order.files.pdf).chain([&order.files.workbook]);
    CustomerReport {
        id: order.customer.id.clone(),
        edition: order.edition.name.clone(),
        pages: made.pdf.as_ref().map(|pdf| pdf.all_pages),
        products: made.counts.products,
        own_prices: made.counts.own_prices,
        cached: *is_cached,
        files: files.map(ToString::to_string).collect(),
    }
}
