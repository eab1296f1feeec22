//! Downloads the pictures that a project's data names by address, for `galley images fetch`.
//!
//! `addresses` finds them in the store. Each `picture` goes to the file that `PictureAddress` names, where extraction
//! looks for it. The `record` tells which files Galley wrote, and which versions they are.

mod addresses;
mod picture;
mod record;

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::thread;
use std::time::Duration;

use galley_model::{Diagnostic, Diagnostics, Severity, lock};
use galley_project::{Loading, Progress, Project};
use galley_scrape::http::Reach;
use galley_scrape::{Downloader, Timing};
use galley_store::Transaction;
use schemars::JsonSchema;
use serde::Serialize;

use picture::{Outcome, Picture};
use record::Record;

/// The most pictures that one run asks for, and its pause between two requests to a site, unless the user says others.
pub const USUAL_LIMIT: usize = 10_000;
pub const USUAL_DELAY: Duration = Duration::from_millis(250);
const MAX_BYTES: u64 = 50 << 20;
const TIMEOUT: Duration = Duration::from_secs(60);
const SITES_AT_ONCE: usize = 4;
/// Many shops convert a picture to what is asked for. These formats get the original, or at least one that prints.
const ACCEPT: &str = "image/jpeg, image/png, */*;q=0.5";

pub struct FetchOptions {
    pub loading: Loading,
    pub allow_private: bool,
    /// Whether to pass over the pictures that are there, without asking if they have changed.
    pub only_new: bool,
    /// The most pictures to ask for.
    pub limit: usize,
    /// The pause between a site's answer and the next request to it.
    pub delay: Duration,
}

/// What became of the pictures. The other numbers add up to `addresses`.
#[derive(Clone, Default, Serialize, JsonSchema)]
pub struct Fetched {
    pub addresses: usize,
    pub new: usize,
    pub changed: usize,
    pub unchanged: usize,
    /// Files that someone has put there or changed, which Galley leaves alone.
    pub own: usize,
    pub failed: usize,
    /// Those that are there, and that `only_new` passed over.
    pub not_checked: usize,
    /// Those past the limit.
    pub left: usize,
}

/// Counts the pictures that the data names by address, and those of them that are not there yet.
pub fn count_addresses(project: &Project, store: &Transaction) -> Result<(usize, usize), Diagnostic> {
    let addresses = addresses::find(project, store)?;
    let images = project.folder.join("images");
    Ok((addresses.len(), addresses.keys().filter(|it| !images.join(it.fetched_file()).exists()).count()))
}

/// A picture that cannot be fetched gives a warning, unless no picture can.
pub fn fetch(
    project: &Project,
    options: &FetchOptions,
    progress: Progress,
    warnings: &mut Diagnostics,
) -> Result<Fetched, Diagnostics> {
    let (store, _) =
        galley_project::load::committed(project, &project.store()?, options.loading, progress, warnings)?;
    let addresses = addresses::find(project, &store)?;
    drop(store);
    let mut fetched = Fetched { addresses: addresses.len(), ..Fetched::default() };
    if addresses.is_empty() {
        return Ok(fetched);
    }
    let record = Record::open(&project.folder)?;
    let pictures =
        addresses.into_iter().map(|(address, item)| Picture::new(&project.folder, &record, address, item));
    let pictures = choose(pictures.collect(), options, &mut fetched);
    let outcomes = fetch_all(&pictures, &record, options, progress)?;
    let failures = fetched.count(outcomes);
    if fetched.failed == fetched.addresses {
        return Err(failures);
    }
    warnings.extend(failures.into_iter().map(|failure| failure.with_severity(Severity::Warning)));
    Ok(fetched)
}

/// Keeps the pictures to ask for now. Those that have waited longest go first, so that each run goes on where the last
/// one reached its limit.
fn choose<'a>(
    mut pictures: Vec<Picture<'a>>,
    options: &FetchOptions,
    fetched: &mut Fetched,
) -> Vec<Picture<'a>> {
    pictures.retain(|picture| !(options.only_new && picture.is_there));
    fetched.not_checked = fetched.addresses - pictures.len();
    pictures.sort_by_key(|picture| (picture.last_tried(), picture.is_there));
    fetched.left = pictures.len().saturating_sub(options.limit);
    pictures.truncate(options.limit);
    pictures
}

/// Asks a few sites at once, each for one picture at a time.
fn fetch_all(
    pictures: &[Picture],
    record: &Record,
    options: &FetchOptions,
    progress: Progress,
) -> Result<Vec<Outcome>, Diagnostic> {
    let (mut sites, mut outcomes) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
    for picture in pictures {
        match Downloader::site(picture.address.as_str()) {
            Ok(site) => sites.entry(site).or_default().push(picture),
            Err(problem) => outcomes.push(Outcome::Failed(problem.for_item(&picture.item))),
        }
    }
    let (sites, outcomes) = (Mutex::new(sites), Mutex::new(outcomes));
    let next_site = || lock(&sites).pop_first();
    let reach = if options.allow_private { Reach::Anywhere } else { Reach::PublicOnly };
    let work = || -> Result<(), Diagnostic> {
        while let Some((_, of_site)) = next_site() {
            let timing = Timing { delay: options.delay, timeout: TIMEOUT };
            let mut downloader = Downloader::new(reach, timing, ACCEPT, MAX_BYTES);
            for picture in of_site {
                let outcome = picture.fetch(&mut downloader, record)?;
                let mut outcomes = lock(&outcomes);
                outcomes.push(outcome);
                progress("fetch", outcomes.len() as f32 / pictures.len() as f32);
            }
        }
        Ok(())
    };
    thread::scope(|scope| {
        let threads = Vec::from_iter((0..SITES_AT_ONCE).map(|_| scope.spawn(work)));
        threads
            .into_iter()
            .try_for_each(|it| it.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })?;
    Ok(std::mem::take(&mut lock(&outcomes)))
}

impl Fetched {
    /// Counts the outcomes, and returns the failures. A site that fails as a whole is reported once.
    fn count(&mut self, outcomes: Vec<Outcome>) -> Diagnostics {
        let mut failures = Diagnostics::default();
        for outcome in outcomes {
            match outcome {
                Outcome::New => self.new += 1,
                Outcome::Changed => self.changed += 1,
                Outcome::Unchanged => self.unchanged += 1,
                Outcome::Own => self.own += 1,
                Outcome::Failed(mut problem) => {
                    if problem.code == "private-address" {
                        problem.remedy = "if you trust the addresses in the data, add --allow-private".into();
                    }
                    failures.push(problem);
                    self.failed += 1;
                }
            }
        }
        failures.sort_and_dedup();
        failures
    }
}
