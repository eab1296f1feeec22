//! Lists what the history keeps of a build: its editions' files and its inputs, with their checksums.

use std::collections::BTreeMap;

use galley_extract::PriceEnd;
use galley_model::settings::Edition;
use galley_model::{Diagnostic, Diagnostics, Fingerprint};
use galley_pdf::press::is_unprintable;
use galley_review::history::{
    Inputs, PricesEnd, RunCustomer, RunEdition, RunId, RunOutput, Step, input_names,
};
use galley_store::Fingerprints;
use rayon::prelude::*;

use super::artifacts::{Extracted, Proofs, share_pages};
use super::cache::InputPaths;
use super::context::Build;
use super::customers::{Built, CustomerFiles, FOLDER};
use crate::outputs::Output;
use crate::report::Report;

/// The editions of a run and their files, collected from each publication in turn.
#[derive(Default)]
pub struct RunFiles {
    editions: Vec<RunEdition>,
    customers: Vec<RunCustomer>,
    /// The files, by their names in the run. The prices of an edition that was only measured are among them, though
    /// they are not published.
    files: BTreeMap<String, Output>,
    /// The proofs' warnings that stop the press.
    unprintable: Diagnostics,
}

pub fn inputs(build: &Build, Fingerprints { content, prices, discounts, .. }: &Fingerprints) -> Inputs {
    let with_discounts = |given: Fingerprint| {
        if *discounts == Fingerprint::default() { given } else { Fingerprint::of(&(given, discounts)) }
    };
    let prices =
        prices.iter().map(|(currency, it)| (currency.clone(), with_discounts(*it).to_string())).collect();
    Inputs { content: content.to_string(), prices, instructions: build.key.to_string(), files: None }
}

impl RunFiles {
    pub fn add(&mut self, build: &Build, id: RunId, extracted: &Extracted, proofs: &Proofs) {
        let warnings = proofs.wanted(extracted).into_iter().flat_map(|pdf| pdf.warnings.iter());
        self.unprintable.extend(warnings.filter(|it| is_unprintable(it)).cloned());
        for edition in extracted.selected.wanted() {
            let (folder, language) = (extracted.folder(edition), &edition.language);
            let shared_prices = self.add_shared_prices(extracted, edition);
            let mut keep = |file: Output| {
                self.files.insert(file.to_string(), file.clone());
                file.to_string()
            };
            build.dtds.names().for_each(|name| drop(keep(folder.file(name))));
            let layout = proofs.layouts.get(&folder.pages(language));
            let mut side_files = layout.iter().flat_map(|layout| layout.files.clone());
            let proof = Some(folder.proof(edition)).filter(|pdf| proofs.pdfs.contains_key(pdf));
            self.editions.push(RunEdition {
                publication: extracted.selected.name.clone(),
                name: edition.name.clone(),
                base: edition.base.clone(),
                language: language.clone(),
                country: edition.country.clone(),
                currency: edition.currency.clone(),
                round: id,
                pages: layout.map(|layout| layout.pages),
                catalog: keep(folder.catalog(language)),
                prices: keep(folder.prices(edition)),
                tabs: keep(folder.tabs()),
                front: keep(folder.front(edition)),
                page_lookup: side_files.next().map(&mut keep),
                indexes: side_files.map(&mut keep).collect(),
                proof: proof.map(&mut keep),
                shared_prices,
                prices_end: match extracted.priced(edition).and_then(|priced| priced.counts.first_end.clone())
                {
                    Some(PriceEnd { day, sku }) => PricesEnd::After { day, sku },
                    None => PricesEnd::Never,
                },
            });
        }
    }

    /// Adds a customer's files, and the XML files that they were made from. Their edition has to have been added.
    pub fn add_customer(&mut self, build: &Build, extracted: &Extracted, Built { order, made, .. }: &Built) {
        let (publication, folder) = (extracted.selected.name, extracted.folder(order.public));
        let mut public = self.editions.iter().filter(|it| it.publication == *publication);
        let Some(public) = public.find(|it| it.name == order.public.name).cloned() else { return };
        let (sources, in_run) =
            (CustomerFiles::source(publication, ""), folder.file(format_args!("{FOLDER}sources/")));
        let mut keep = |file: &Output| {
            let name = file
                .as_str()
                .strip_prefix(sources.as_str())
                .map_or(file.to_string(), |name| format!("{in_run}{name}"));
            self.files.insert(name.clone(), file.clone());
            name
        };
        let edition = RunEdition {
            pages: made.pages(),
            catalog: keep(&made.catalog),
            prices: keep(&made.prices),
            front: keep(&made.front),
            proof: made.pdf.as_ref().map(|_| keep(&order.files.pdf)),
            page_lookup: None,
            indexes: Vec::new(),
            shared_prices: Vec::new(),
            prices_end: PricesEnd::Unknown,
            ..public
        };
        let (id, name, workbook) =
            (order.customer.id.clone(), order.customer.name.clone(), keep(&order.files.workbook));
        self.customers.push(RunCustomer { id, name, cover: made.cover.clone(), workbook, edition });
        self.files.extend(build.dtds.names().map(|name| (format!("{in_run}{name}"), folder.file(name))));
    }

    fn add_shared_prices(&mut self, extracted: &Extracted, edition: &Edition) -> Vec<String> {
        let shares_pages = |other: &&Edition| share_pages(other, edition) && other.name != edition.name;
        let keep = |other: &Edition| {
            let file = extracted.prices.get(&other.base)?.editions.get(&other.name)?.file.clone()?;
            let name = extracted.folder(edition).prices(other).to_string();
            self.files.insert(name.clone(), file);
            Some(name)
        };
        extracted.editions().filter(shares_pages).filter_map(keep).collect()
    }

    pub fn with_checksums(self, build: &Build, report: &Report) -> Result<RunOutput, Diagnostic> {
        build.clock.time(Step::Record, || {
            let output = |(name, file): (String, Output)| {
                let checksum = build.cache.checksum_of_output(&build.staging, &file);
                let checksum = checksum.map_err(|error| Diagnostic::io("read", &file, &error))?;
                Ok((name, (build.staging.path(&file), checksum)))
            };
            let outputs = self.files.into_par_iter().map(output).collect::<Result<_, Diagnostic>>()?;
            let mut results = RunOutput {
                editions: self.editions,
                customers: self.customers,
                outputs,
                ..RunOutput::default()
            };
            (results.preflight, results.unprintable) = (Some(report.preflight.clone()), self.unprintable);

            let InputPaths { style, proof, fonts } = build.cache.input_paths();
            let input = |file: (String, std::path::PathBuf)| {
                let checksum = build.cache.checksum_of_input(&file.1, build.project.opened);
                // A file that cannot be read had no effect on the pages.
                Some((file, checksum.ok()?))
            };
            let inputs: Vec<_> = input_names(build.project, [style, proof].concat(), fonts)
                .into_par_iter()
                .filter_map(input)
                .collect();
            for ((name, path), checksum) in inputs {
                results.inputs.add(&build.project.folder, name, path, checksum);
            }
            results.inputs.mark_style_pictures(build.project);
            results.inputs.mark_pdf_pictures(report.pdf_pictures.clone());
            Ok(results)
        })
    }
}
