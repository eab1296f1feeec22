//! Tells the parts of a fact apart: which are for readers, which print with their names, and which are codes.

use galley_model::title::{Subject, Title};
use galley_model::{Fact, FactInfo, FactType, PartName};
use rustc_hash::FxHashMap;

/// The parts that print without their name in front.
const PLAIN_PARTS: [&str; 4] = ["value", "unit", "text", "details"];

/// The parts in which `8.8` is a code, and so the same in every language.
pub struct CodeParts(FxHashMap<FactType, Vec<PartName>>);

impl CodeParts {
    pub fn find(types: &[FactInfo]) -> Self {
        let of_type = |info: &FactInfo| {
            let is_code = |part: &&PartName| {
                info.code_parts.contains(part)
                    || Title::subject_of_part(&info.label, part.as_str()) == Subject::Code
            };
            let parts = if info.parts.is_empty() { &[PartName::VALUE][..] } else { &info.parts };
            (info.kind.clone(), parts.iter().filter(is_code).cloned().collect())
        };
        Self(types.iter().map(of_type).collect())
    }

    pub fn has(&self, kind: &FactType, part: &PartName) -> bool {
        self.0.get(kind).is_some_and(|parts| parts.contains(part))
    }
}

/// The positions of the parts that say something to a reader.
pub fn readable_parts(fact: &Fact) -> impl Iterator<Item = usize> + Clone {
    (0..fact.parts.len()).filter(|part| !PartName::is_internal(fact.parts[*part].0.as_str()))
}

/// Whether a part prints after its name.
pub fn is_named(part: &str) -> bool {
    !PLAIN_PARTS.contains(&part) && !PartName::is_internal(part)
}
