//! Lays an approved catalog out again, checks its pages against the proofs, and stores them.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use galley_frame::{Folio, Frame};
use galley_model::file::{self, Draft};
use galley_model::{Diagnostic, Diagnostics, EditionName, Place};
use galley_typeset::{Book, Edition, Layout, PageSink, Progress, Resources, Stamp};
use rayon::prelude::*;

use super::check::{Drawing, KnownLayers, Proof, drawing};
use super::format::{BookEntry, EditionEntry, FORMAT, Number};
use super::frames::store_page;
use super::page_file::compress;
use super::used::Used;
use super::{BOOK_FILE, BookFolders, SHARED_FILE, edition_file};
use crate::embed::subset_names;
use crate::job::{EditionFiles, Job};
use crate::paint::{Device, Glyphs, operators};

/// The number of pages of an edition that are stamped at once.
const BATCH: usize = 64;
/// The share of the time that the layout takes, for reporting progress.
const LAYOUT_SHARE: f32 = 0.6;

/// The proof of one edition, whose pages the stored ones have to equal.
pub struct ApprovedProof {
    pub edition: EditionName,
    pub path: PathBuf,
}

/// Stores the pages of the catalog of `job`, which it lays out with the run's copy of the project.
///
/// The first editions of `job` are those of `proofs`. Any further ones only have room made for their prices.
pub fn keep_pages(
    job: &Job,
    proofs: &[ApprovedProof],
    folders: &BookFolders,
    progress: Progress,
) -> Result<(), Diagnostics> {
    // Decoding every picture is slow, and only a damaged one is laid out differently for it.
    let is_done = Book::open(&job.input(), |book| {
        let images = book.resources().images;
        images.defer_checks();
        match keep_book(book, job, proofs, folders, progress) {
            Err(_) if !images.finish_checks() => Ok(false),
            kept => kept.map(|()| true),
        }
    })?;
    if is_done {
        Ok(())
    } else {
        Book::open(&job.input(), |book| keep_book(book, job, proofs, folders, progress))
    }
}

fn keep_book(
    book: &Book,
    job: &Job,
    proofs: &[ApprovedProof],
    folders: &BookFolders,
    progress: Progress,
) -> Result<(), Diagnostics> {
    let (resources, path) = (book.resources(), folders.book.join(SHARED_FILE));
    let mut shared = SharedSink::new(&path, resources);
    let layout = book.lay_out(&mut shared, &|share| progress(share * LAYOUT_SHARE))?;
    let SharedSink { file, drawings, glyphs, mut used, .. } = shared;
    file.and_then(Draft::keep).map_err(unwritable(&path))?;

    let (done, known) = (AtomicUsize::new(0), KnownLayers::default());
    let advance = |pages| {
        let share =
            done.fetch_add(pages, Ordering::Relaxed) as f32 / (proofs.len() * drawings.len().max(1)) as f32;
        progress(LAYOUT_SHARE + share.min(1.0) * (1.0 - LAYOUT_SHARE));
    };
    let keeper = EditionKeeper {
        book,
        layout: &layout,
        drawings: &drawings,
        glyphs: &glyphs,
        known: &known,
        folder: &folders.book,
        advance: &advance,
    };
    let kept = job.editions.par_iter().zip(proofs).enumerate();
    let kept: Vec<_> = kept.map(|(position, (files, proof))| keeper.keep(position, files, proof)).collect();
    let (mut problems, mut warnings, mut editions) =
        (Diagnostics::default(), book.warnings.clone(), Vec::new());
    for kept in kept.into_iter().filter_map(|kept| problems.keep(kept)) {
        editions.push(kept.entry);
        warnings.extend(kept.warnings);
        used.join(kept.used);
    }
    problems.or(())?;
    warnings.extend(layout.warnings.clone());
    warnings.sort_and_dedup();

    let entry = BookEntry {
        format: FORMAT,
        title: layout.title.to_string(),
        language: resources.language.clone(),
        right_to_left: resources.right_to_left,
        width: Number(resources.width),
        height: Number(resources.height),
        shared_pages: drawings.len() as u32,
        editions,
        fonts: used.store_fonts(resources, &folders.embedded).map_err(unwritable(&folders.embedded))?,
        pictures: used.store_pictures(resources, &folders.embedded).map_err(unwritable(&folders.embedded))?,
        warnings: warnings.abridged(),
    };
    let path = folders.book.join(BOOK_FILE);
    Ok(file::write(&path, |out| Ok(serde_json::to_writer_pretty(out, &entry)?)).map_err(unwritable(&path))?)
}

fn unwritable(path: &Path) -> impl Fn(io::Error) -> Diagnostic {
    move |error| Diagnostic::io("write", path.display(), &error)
}

/// The fingerprint of what a proof shows of `frame`.
fn drawing_of(frame: &Frame, glyphs: &Glyphs, resources: Resources) -> Drawing {
    drawing(&operators(frame, glyphs, Device::Rgb { page_height: resources.height }).0)
}

/// Stores each shared page as it is laid out, and keeps only what it takes to compare it with the proofs.
struct SharedSink<'a> {
    path: &'a Path,
    resources: Resources<'a>,
    /// The file so far, or the first error in writing it.
    file: io::Result<Draft>,
    drawings: Vec<Drawing>,
    glyphs: Glyphs,
    used: Used,
}

impl<'a> SharedSink<'a> {
    fn new(path: &'a Path, resources: Resources<'a>) -> Self {
        let (drawings, glyphs, used) = Default::default();
        Self { path, resources, file: Draft::create(path), drawings, glyphs, used }
    }
}

impl PageSink for SharedSink<'_> {
    fn add(&mut self, pages: Vec<Frame>) {
        for frame in &pages {
            self.glyphs.add(frame, self.resources.fonts);
            self.used.add(frame);
        }
        let (glyphs, resources) = (&self.glyphs, self.resources);
        let store = |frame: Frame| {
            (drawing_of(&frame, glyphs, resources), compress(&store_page(&frame.items, &[], 0..0)))
        };
        for (drawing, bytes) in pages.into_par_iter().map(store).collect::<Vec<_>>() {
            self.drawings.push(drawing);
            if let Ok(file) = &mut self.file
                && let Err(error) = bytes.and_then(|bytes| file.write_all(&bytes))
            {
                self.file = Err(error);
            }
        }
    }

    fn clear(&mut self) {
        *self = Self::new(self.path, self.resources);
    }
}

struct EditionKeeper<'k, 'a> {
    book: &'k Book<'a>,
    layout: &'k Layout,
    /// What the shared pages show, and the glyphs that they use.
    drawings: &'k [Drawing],
    glyphs: &'k Glyphs,
    known: &'k KnownLayers,
    folder: &'k Path,
    /// Receives the number of pages in each batch that has been stored.
    advance: &'k (dyn Fn(usize) + Sync),
}

struct KeptEdition {
    entry: EditionEntry,
    used: Used,
    warnings: Diagnostics,
}

impl EditionKeeper<'_, '_> {
    /// Stores the edition at this position of the job.
    fn keep(
        &self,
        position: usize,
        files: &EditionFiles,
        approved: &ApprovedProof,
    ) -> Result<KeptEdition, Diagnostics> {
        let edition = Edition::new(self.book, self.layout, position).with_matter(files.front.as_deref())?;
        let mut edition = edition.with_designs(&files.designs)?;
        let (front, back) = (edition.front_pages().len() as u32, edition.back_pages().len() as u32);
        let back_cover_pages = edition.back_cover_pages() as u32;
        let name = approved.edition.clone();
        let entry =
            EditionEntry { name, front_pages: front, back_pages: back - back_cover_pages, back_cover_pages };

        let proof = Proof::open(&approved.path, self.known).map_err(|error| approved.unreadable(&error))?;
        let body = 1..=self.drawings.len() as u32 + back;
        let folios: Vec<_> = (1..=front).map(Folio::Front).chain(body.map(Folio::Body)).collect();
        if proof.folios() != folios {
            let counts =
                format!("there are {} pages, and the proof has {}", folios.len(), proof.folios().len());
            return Err(approved.differs(counts).into());
        }
        let used = self.store_pages(&mut edition, &folios, &proof, approved)?;
        let problems = edition.into_diagnostics();
        Ok(KeptEdition { entry, used, warnings: problems.clone().or(problems)? })
    }

    /// Writes the edition's file of pages, and checks each page and then the fonts against the proof.
    fn store_pages(
        &self,
        edition: &mut Edition,
        folios: &[Folio],
        proof: &Proof,
        approved: &ApprovedProof,
    ) -> Result<Used, Diagnostic> {
        let (resources, path) = (self.book.resources(), self.folder.join(edition_file(&approved.edition)));
        let (mut file, mut glyphs, mut used) =
            (Draft::create(&path).map_err(unwritable(&path))?, self.glyphs.clone(), Used::default());
        // The glyphs get their codes in the order in which the proof gave them.
        let mut note = |frame: &Frame, glyphs: &mut Glyphs| {
            glyphs.add(frame, resources.fonts);
            used.add(frame);
        };
        edition.front_pages().iter().chain(edition.back_pages()).for_each(|frame| note(frame, &mut glyphs));
        for (start, folios) in (0..).step_by(BATCH).zip(folios.chunks(BATCH)) {
            let stamps = edition.stamp(folios);
            stamps.iter().for_each(|stamp| note(&stamp.frame, &mut glyphs));
            let edition = &*edition;
            let store = |(at, (folio, stamp)): (usize, (&Folio, Stamp))| {
                let own = edition.own_page(*folio);
                let base = match own {
                    Some(frame) => drawing_of(frame, &glyphs, resources),
                    None => self.drawings[folio.number() as usize - 1],
                };
                let layers = [base, drawing_of(&stamp.frame, &glyphs, resources)];
                if !proof.shows(start + at, layers).map_err(|error| approved.unreadable(&error))? {
                    return Err(approved.differs(format_args!("page {folio} is the first that differs")));
                }
                let base = own.map_or(&[][..], |frame| &frame.items);
                compress(&store_page(base, &stamp.frame.items, stamp.values)).map_err(unwritable(&path))
            };
            for bytes in folios.par_iter().zip(stamps).enumerate().map(store).collect::<Vec<_>>() {
                file.write_all(&bytes?).map_err(unwritable(&path))?;
            }
            (self.advance)(folios.len());
        }
        let then = proof.subsets().map_err(|error| approved.unreadable(&error))?;
        let now = subset_names(&glyphs, resources.fonts).map_err(unwritable(&path))?;
        if let Some((_, subset)) = now.iter().find(|(key, subset)| then.get(*key) != Some(subset)) {
            let font = subset.split_once('+').map_or(&**subset, |(_, name)| name);
            return Err(
                approved.differs(format_args!("the font {font} has other glyphs, or stands in for another"))
            );
        }
        file.keep().map_err(unwritable(&path))?;
        Ok(used)
    }
}

impl ApprovedProof {
    fn unreadable(&self, error: &io::Error) -> Diagnostic {
        Diagnostic::io("read", self.path.display(), error)
    }

    fn differs(&self, how: impl Display) -> Diagnostic {
        let message =
            format!("the pages of `{}` do not come out as they are in the proof: {how}", self.edition);
        let remedy =
            "approve it with the Galley that built it; or build again, and proof and approve that run";
        Diagnostic::error("not-as-proofed", message, remedy).at(Place::file(self.path.display().to_string()))
    }
}
