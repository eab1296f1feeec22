//! What a build is asked to do.

use galley_model::Date;
use galley_project::{Loading, Selection};
use galley_review::history::{CustomerChoice, Request, Starter};

#[derive(Clone, Debug)]
pub struct BuildOptions {
    pub selection: Selection,
    /// The day on which prices have to be valid.
    pub date: Date,
    pub pdf: bool,
    /// Ignores what earlier builds made.
    pub force: bool,
    /// Whether a warning fails the build.
    pub strict: bool,
    pub loading: Loading,
    /// Goes on even if an edition has lost many prices, without letting the load shrink a table.
    pub allow_lost_prices: bool,
    /// Leaves the catalogs and the proofs to workers.
    pub queue: bool,
    pub customers: CustomerChoice,
    pub started_by: Starter,
}

impl BuildOptions {
    /// The options as a run's record holds them.
    pub(super) fn request(&self) -> Request {
        let Self {
            selection: Selection { publication, editions }, pdf, force, strict, queue, customers, ..
        } = self.clone();
        Request { publication, editions, pdf, force, strict, queue, customers }
    }
}
