//! Makes customers' files, in the build or in a worker.
//!
//! For each range, the catalog is extracted once. Each of its customers is then priced, which gives their price file,
//! their workbook, and a room file that has the shape of their prices without the amounts. Those with the same room
//! file share one layout, and are stamped onto it. A customer whose prices do not fit it gets a layout of their own.

use std::collections::BTreeSet;
use std::io::Write;
use std::sync::{Arc, Mutex};

use galley_export::CustomerPriceList;
use galley_extract::export::products::ProductList;
use galley_extract::{
    AssembledFile, Extraction, Locale, Outline, PrintedSkus, QuoteCounts, Quotes, StageLog, UnitCache,
};
use galley_model::file::rename;
use galley_model::settings::Edition;
use galley_model::{Diagnostic, Diagnostics, Fingerprint, Sku, lock};
use galley_pdf::{CustomerJob, CustomerPages, CustomerPrinter};
use galley_typeset::{Addressee, Design, Detail, IndexRequest};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::order::{Inputs, LOGO, logo_of};
use super::ranges::{Narrowed, WholeEdition};
use super::{CustomerFiles, Order};
use crate::build::artifacts::Extracted;
use crate::build::context::{Build, ProofMode, Snapshot};
use crate::build::extract;
use crate::build::proof::PICTURES;
use crate::outputs::Output;

/// The listings that ranges share are forgotten after this many customers, so that they do not pile up.
const SHARING_LISTINGS: usize = 64;

/// What is known of a customer's files. The cache stores it, and workers send it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Made {
    pub inputs: Inputs,
    /// The fingerprint of the prices that were chosen.
    quotes: Fingerprint,
    /// The fingerprint of all that the workbook says.
    workbook: Fingerprint,
    pub pdf: Option<Printed>,
    pub catalog: Output,
    pub front: Output,
    pub prices: Output,
    /// What the cover says of the customer, as one line.
    pub cover: String,
    pub counts: QuoteCounts,
    warnings: Diagnostics,
    price_warnings: Diagnostics,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Printed {
    /// The fingerprint of all that the PDF is made from.
    key: Fingerprint,
    /// The pages of the body and the indexes.
    pub pages: u32,
    /// Those, with the cover and all other pages before and after them.
    pub all_pages: u32,
    warnings: Diagnostics,
}

/// What has become of one order.
#[derive(Default, Serialize, Deserialize)]
pub struct Outcome {
    /// This is `None` if there are `errors`.
    pub made: Option<Made>,
    /// The customer's files that have been written anew.
    pub written: Vec<Output>,
    pub errors: Diagnostics,
}

/// Makes the files of the customers of one edition.
struct Maker<'a> {
    whole: &'a WholeEdition<'a>,
    extracted: &'a Extracted<'a>,
    edition: &'a Edition,
    locale: &'a Locale,
    /// The whole edition without prices, from which each workbook takes its rows.
    products: ProductList,
    units: Mutex<Arc<UnitCache>>,
    printer: &'a CustomerPrinter<'a>,
}

/// The XML files of one range.
struct RangeFiles {
    catalog: Output,
    front: Output,
    withheld: Vec<Sku>,
    warnings: Diagnostics,
}

/// A customer who has been priced.
struct Priced<'o> {
    order: &'o Order<'o>,
    outcome: Outcome,
    /// What it takes to print their PDF, if that has to be done.
    stamp: Option<Stamp>,
}

struct Stamp {
    key: Fingerprint,
    room: Output,
    prices: Output,
    addressee: Addressee,
}

impl Made {
    pub fn sources(&self) -> [&Output; 3] {
        [&self.catalog, &self.front, &self.prices]
    }

    pub fn pages(&self) -> Option<u32> {
        self.pdf.as_ref().map(|pdf| pdf.pages)
    }

    /// The warnings about the content, about the prices and about the pages.
    pub fn warnings(&mut self) -> impl Iterator<Item = &mut Diagnostics> {
        let of_pages = self.pdf.as_mut().map(|pdf| &mut pdf.warnings);
        [&mut self.warnings, &mut self.price_warnings].into_iter().chain(of_pages)
    }
}

impl Outcome {
    pub fn unchanged(order: &Order) -> Self {
        Self { made: order.last.clone().map(|last| Made { inputs: order.inputs, ..last }), ..Self::default() }
    }

    fn failed(errors: Diagnostics) -> Self {
        Self { errors, ..Self::default() }
    }
}

/// Finds the customers for whom new prices, new discounts or a new day change nothing, and marks their files as current.
pub fn check_prices(
    build: &Build,
    snapshot: &Snapshot,
    extracted: &Extracted,
    orders: &mut [Order],
) -> Result<(), Diagnostics> {
    let is_in_doubt = |order: &Order| {
        let last = order.last.as_ref().map(|last| last.inputs);
        last.is_some_and(|last| last.content == order.inputs.content && last.prices != order.inputs.prices)
    };
    let in_doubt = Vec::from_iter(orders.iter().filter(|order| is_in_doubt(order)));
    if in_doubt.is_empty() {
        return Ok(());
    }
    let (plan, mut results) = (extract::plan(build, extracted.selected, snapshot)?, Vec::new());
    for orders in in_doubt.chunk_by(|a, b| a.public.name == b.public.name) {
        let whole = WholeEdition::new(build, &plan, &snapshot.store, orders[0])?;
        let catalog =
            extracted.documents.get(&extracted.folder(orders[0].public).catalog(&orders[0].public.language));
        let withheld = catalog.map_or(&[][..], |catalog| &catalog.notes.withheld);
        let check = |narrowed: Narrowed, orders: &[&Order]| {
            let skus = narrowed.ok().map(|(outline, _)| PrintedSkus::of(&plan, &outline));
            let quote = |order: &&Order| whole.quote(order, skus.as_ref()?, withheld).ok();
            orders.par_iter().map(|order| quote(order).map(|it| (it.fingerprint, it.warnings))).collect()
        };
        results.extend(whole.by_range(orders, check, |_| ())?);
    }
    for (order, result) in orders.iter_mut().filter(|order| is_in_doubt(order)).zip(results) {
        if let (Some(last), Some((quotes, warnings))) = (&mut order.last, result)
            && last.quotes == quotes
        {
            (last.inputs, last.price_warnings) = (order.inputs, warnings);
        }
    }
    Ok(())
}

/// Writes those files of these customers that would not come out as they are. It gives an outcome for each, in order.
pub fn make(
    build: &Build,
    snapshot: &Snapshot,
    extracted: &Extracted,
    orders: &[Order],
) -> Result<Vec<Outcome>, Diagnostics> {
    let (plan, project) = (extract::plan(build, extracted.selected, snapshot)?, build.project);
    // The XML files are read with the DTDs beside them.
    build.dtds.copy_as(|name| CustomerFiles::source(extracted.selected.name, name), &build.staging)?;
    let pictures = build.staging.path(&Output::work(PICTURES));
    let printer = CustomerPrinter::new(&project.folder, &project.settings.page, Some(&pictures));
    let mut outcomes = Vec::new();
    for group in Vec::from_iter(orders).chunk_by(|a, b| a.public.name == b.public.name) {
        let (whole, edition) = (WholeEdition::new(build, &plan, &snapshot.store, group[0])?, group[0].public);
        let locale = Locale::new(&plan, &edition.language, &snapshot.store)?;
        let unpriced = Edition { currency: None, ..edition.clone() };
        let extraction = Extraction::new(&plan, &whole.outline, &locale);
        let products = ProductList::new(
            &extraction,
            &unpriced,
            build.options.date,
            &snapshot.store,
            &mut Diagnostics::default(),
        )?;
        let units = Mutex::default();
        let maker =
            Maker { whole: &whole, extracted, edition, locale: &locale, products, units, printer: &printer };
        let (before, mut forgotten_at) = (outcomes.len(), 0);
        let between = |done: usize| {
            (build.progress)("customers", (before + done) as f32 / orders.len() as f32);
            if done >= forgotten_at + SHARING_LISTINGS {
                (*lock(&maker.units), forgotten_at) = (Arc::default(), done);
            }
        };
        outcomes.extend(whole.by_range(group, |narrowed, orders| maker.range(narrowed, orders), between)?);
    }
    printer.finish();
    Ok(outcomes)
}

impl Maker<'_> {
    fn range(&self, narrowed: Narrowed, orders: &[&Order]) -> Vec<Outcome> {
        let extracted = narrowed.and_then(|(outline, warnings)| {
            Ok((self.extract(&outline, orders[0], warnings)?, PrintedSkus::of(self.whole.plan, &outline)))
        });
        let (range, skus) = match extracted {
            Ok(extracted) => extracted,
            Err(errors) => return orders.iter().map(|_| Outcome::failed(errors.clone())).collect(),
        };
        let priced = orders.par_iter().map(|order| {
            let (outcome, stamp) =
                self.price(order, &range, &skus).unwrap_or_else(|errors| (Outcome::failed(errors), None));
            Priced { order, outcome, stamp }
        });
        let mut priced: Vec<_> = priced.collect();
        let room_of = |priced: &Priced| priced.stamp.as_ref().map(|stamp| stamp.room.clone());
        for room in BTreeSet::from_iter(priced.iter().filter_map(room_of)) {
            let mut sharing =
                Vec::from_iter(priced.iter_mut().filter(|it| room_of(it).as_ref() == Some(&room)));
            self.print(&range, &room, &mut sharing);
        }
        for rest in &mut priced {
            if let Some(own) = rest.stamp.as_ref().map(|stamp| stamp.prices.clone()) {
                self.print(&range, &own, &mut [rest]);
            }
        }
        priced.into_iter().map(Priced::finish).collect()
    }

    /// Stages 2 to 8.
    fn extract(
        &self,
        outline: &Outline,
        first: &Order,
        mut warnings: Diagnostics,
    ) -> Result<RangeFiles, Diagnostics> {
        let (build, extraction) = (self.whole.build, Extraction::new(self.whole.plan, outline, self.locale));
        let (units, mut log, mut front_log) =
            (lock(&self.units).clone(), StageLog::default(), StageLog::default());
        let (catalog, front) = (
            extraction.catalog(Some(&units), &|_| (), &mut log),
            extraction.front(self.edition, &mut front_log),
        );
        warnings.extend(log.problems.into_iter().chain(front_log.problems));
        let mut write = |assembled: AssembledFile| -> Result<Output, Diagnostics> {
            let (problems, file) = self.write_source(first, |mut out, name| {
                assembled.write(&build.instructions.style, &mut out, name)
            })?;
            warnings.extend(problems);
            if !warnings.has_errors() {
                warnings.extend(build.validate(&file));
            }
            Ok(file)
        };
        let (catalog, front, warnings) = (write(catalog)?, write(front)?, warnings.abridged());
        warnings.clone().or(RangeFiles { catalog, front, withheld: log.withheld, warnings })
    }

    /// Writes an XML file under a name that only `order` uses, and then names it by its fingerprint.
    fn write_source<T>(
        &self,
        order: &Order,
        write: impl FnOnce(&mut dyn Write, &str) -> Result<T, Diagnostic>,
    ) -> Result<(T, Output), Diagnostic> {
        let (build, publication) = (self.whole.build, self.extracted.selected.name);
        let draft = CustomerFiles::source(publication, format_args!("draft.{}.xml", order.customer.id));
        let (value, fingerprint) = build.write(Some(&draft), |out| write(out, draft.as_str()))?;
        let file = CustomerFiles::source(publication, format_args!("{fingerprint}.xml"));
        rename(&build.staging.path(&draft), &build.staging.path(&file))
            .map_err(|error| Diagnostic::io("write", &file, &error))?;
        Ok((value, file))
    }

    /// Stage 9, and the workbook.
    fn price(
        &self,
        order: &Order,
        range: &RangeFiles,
        skus: &PrintedSkus,
    ) -> Result<(Outcome, Option<Stamp>), Diagnostics> {
        let (build, last, mut written) = (self.whole.build, order.last.as_ref(), Vec::new());
        let quotes = self.whole.quote(order, skus, &range.withheld)?;
        let [prices, room] = [&quotes.price_file, &quotes.room_file].map(|bytes| {
            self.write_source(order, |out, name| {
                out.write_all(bytes).map_err(|error| Diagnostic::io("write", name, &error))
            })
        });
        let (((), prices), ((), room)) = (prices?, room?);
        let (addressee, held_back) = self.addressee(order);
        let workbook = self.write_workbook(order, &addressee, &quotes, &mut written)?;

        let key = Fingerprint::of(&(
            build.key,
            &range.catalog,
            &range.front,
            &prices,
            &room,
            &addressee,
            order.inputs.logo,
        ));
        let pdf = last.and_then(|last| last.pdf.clone()).filter(|pdf| pdf.key == key);
        let is_due = pdf.is_none() && build.proofs != ProofMode::Skipped;
        let made = Made {
            inputs: order.inputs,
            quotes: quotes.fingerprint,
            workbook,
            pdf,
            catalog: range.catalog.clone(),
            front: range.front.clone(),
            prices: prices.clone(),
            cover: describe(&addressee, order.inputs.logo),
            warnings: range.warnings.iter().cloned().chain(held_back).collect(),
            price_warnings: quotes.warnings,
            counts: quotes.counts,
        };
        let outcome = Outcome { made: Some(made), written, errors: Diagnostics::default() };
        Ok((outcome, is_due.then_some(Stamp { key, room, prices, addressee })))
    }

    /// Writes the workbook if it would differ from the last, and gives its fingerprint.
    fn write_workbook(
        &self,
        order: &Order,
        addressee: &Addressee,
        quotes: &Quotes,
        written: &mut Vec<Output>,
    ) -> Result<Fingerprint, Diagnostic> {
        let (build, file) = (self.whole.build, &order.files.workbook);
        let list = CustomerPriceList::new(&addressee.name, &order.edition, &self.products, quotes);
        let key = Fingerprint::of(&(build.key, &list));
        if order.last.as_ref().is_none_or(|last| last.workbook != key) {
            list.write(&mut build.staging.create(file)?, file.as_str())?;
            written.push(file.clone());
        }
        Ok(key)
    }

    /// Gives what the pages say of the customer, and a note about the columns that they leave out.
    fn addressee(&self, Order { customer, .. }: &Order) -> (Addressee, Option<Diagnostic>) {
        let columns = customer.extra.iter().filter(|(column, _)| column != LOGO);
        let (private, shown): (Vec<_>, Vec<_>) =
            columns.partition(|(column, _)| galley_pricing::titles::is_private(column.as_str()));
        let details = shown.into_iter().map(|(column, value)| Detail {
            name: column.as_str().into(),
            label: self.locale.column_label(column.as_str()).into(),
            value: value.clone(),
        });
        let name = customer.name.as_deref().unwrap_or(customer.id.as_str()).into();
        let note = (!private.is_empty()).then(|| {
            let names = Vec::from_iter(private.iter().map(|(column, _)| format!("`{column}`"))).join(", ");
            let message = format!("these columns look private, and do not print: {names}");
            Diagnostic::note(
                "held-back",
                message,
                "to print one, give it another title; to end this note, remove it",
            )
        });
        (Addressee { name, logo: logo_of(customer).map(Into::into), details: details.collect() }, note)
    }

    /// Stage 10. It lays the range out for the prices of `room`, and stamps each of the customers who fit.
    fn print(&self, range: &RangeFiles, room: &Output, customers: &mut [&mut Priced]) {
        let (build, selected) = (self.whole.build, self.extracted.selected);
        let [catalog, front, room] =
            [&range.catalog, &range.front, room].map(|file| build.staging.path(file));
        let job = CustomerJob {
            catalog: &catalog,
            front: &front,
            room: &room,
            designs: &Design::all_for(&build.project.settings, selected.name, &self.edition.name),
            indexes: &IndexRequest::all_of(selected.publication),
            language: &self.edition.language,
        };
        let printed = self.printer.with_pages(&job, |pages| {
            // A thread that waits takes up another customer, so only a bounded number are let loose at once.
            for batch in customers.chunks_mut(8 * rayon::current_num_threads()) {
                batch.par_iter_mut().with_max_len(1).for_each(|priced| priced.stamp_onto(pages, build));
            }
        });
        match printed {
            Ok(((), mut read)) => {
                // A logo is an input of its customer alone.
                let logos = customers.iter().filter_map(|priced| logo_of(&priced.order.customer));
                let logos =
                    BTreeSet::from_iter(logos.map(|logo| build.project.folder.join("images").join(logo)));
                read.inputs.retain(|file| !logos.contains(file));
                build.cache.note_proof_inputs(read.inputs, read.fonts);
            }
            Err(errors) => customers.iter_mut().for_each(|priced| priced.fail(errors.clone())),
        }
    }
}

impl Priced<'_> {
    /// Prints the PDF. If the prices do not fit the pages, that remains to be done.
    fn stamp_onto(&mut self, pages: &CustomerPages, build: &Build) {
        let (Some(stamp), Some(made)) = (&self.stamp, &mut self.outcome.made) else { return };
        let (file, prices) = (&self.order.files.pdf, build.staging.path(&stamp.prices));
        let path = build.staging.unlink(file).map_err(Diagnostics::from);
        match path.and_then(|path| pages.print(&stamp.addressee, &prices, &path)) {
            Ok(None) => {}
            Ok(Some((all_pages, warnings))) => {
                made.pdf = Some(Printed { key: stamp.key, pages: pages.count(), all_pages, warnings });
                self.outcome.written.push(file.clone());
                self.stamp = None;
            }
            Err(errors) => self.fail(errors),
        }
    }

    fn fail(&mut self, errors: Diagnostics) {
        (self.outcome, self.stamp) = (Outcome::failed(errors), None);
    }

    fn finish(self) -> Outcome {
        let unprinted = || {
            Diagnostic::error(
                "page-geometry",
                "its prices do not fit the pages that were laid out for them",
                "report this as a fault of Galley",
            )
        };
        if self.stamp.is_some() { Outcome::failed(unprinted().into()) } else { self.outcome }
    }
}

fn describe(Addressee { name, logo, details }: &Addressee, logo_content: Option<Fingerprint>) -> String {
    let details = details.iter().map(|detail| format!("{}{}", detail.label, detail.value));
    let logo =
        logo.iter().map(|file| format!("{file} ({:.8})", logo_content.unwrap_or_default().to_string()));
    Vec::from_iter([name.to_string()].into_iter().chain(details).chain(logo)).join("; ")
}
