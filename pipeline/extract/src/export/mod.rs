//! An edition as plain data, for media other than the catalog's XML.
//!
//! Both forms come from one walk of the outline, which runs the same stages as a build. So an export cannot say
//! anything that the catalog does not print.

pub mod listings;
pub mod products;
mod variants;

use galley_model::{Kind, Sort};
use galley_plan::outline::Node;
use rayon::prelude::*;

use crate::extraction::Extraction;
use crate::listing::order::Rank;
use crate::listing::{Listing, xref};
use crate::log::{Stage, StageLog};

/// Takes the children of a section through stages 2 to 5 in parallel, and returns what `convert` makes of each, in the
/// order of print.
fn in_print_order<'a, T: Send>(
    extraction: &Extraction<'a>,
    nodes: Vec<&'a Node>,
    sort: Sort,
    log: &mut StageLog,
    convert: impl Fn(Listing<'a>, &Rank, &mut StageLog) -> Option<T> + Sync,
) -> Vec<T> {
    let add = |(mut ranked, mut log): (Vec<_>, StageLog), node| {
        let listing = extraction.run_stages(node, Stage::Tables, &mut log);
        let reference = (node.kind == Kind::Xref && sort == Sort::Alphabetical)
            .then(|| xref::of_leaf(extraction, &listing, &mut StageLog::default()));
        let rank = match reference.flatten() {
            Some(reference) => Rank::of_reference(extraction, &reference, &mut log),
            None => Rank::of(extraction, &listing, sort, &mut log),
        };
        ranked.extend(convert(listing, &rank, &mut log).map(|converted| (rank, converted)));
        (ranked, log)
    };
    let mut all = Vec::with_capacity(nodes.len());
    for (ranked, found) in nodes.into_par_iter().fold(Default::default, add).collect::<Vec<_>>() {
        all.extend(ranked);
        log.add(&found);
    }
    all.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    all.into_iter().map(|(_, converted)| converted).collect()
}
