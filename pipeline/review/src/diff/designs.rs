//! Compares the designers' files that stand in an edition's front and back matter.

use std::collections::BTreeMap;

use galley_model::Settings;
use galley_pdf::changes::XmlLocation;
use galley_typeset::Design;

use super::change::{ChangeKind, Finding, Side};
use crate::history::RunEdition;

/// The designers' files of one edition in one run, each by the pages that it stands for and its name.
pub struct Designs<'a>(BTreeMap<(String, String), DesignFile<'a>>);

struct DesignFile<'a> {
    checksum: &'a str,
    location: XmlLocation,
}

impl<'a> Designs<'a> {
    /// `checksums` has those of the files that the run read. A file that was missing printed nothing.
    pub fn of(settings: &Settings, edition: &RunEdition, checksums: &'a BTreeMap<String, String>) -> Self {
        let mut all = Design::all_for(settings, &edition.publication, &edition.name);
        all.retain(|design| checksums.contains_key(design.pages.file.as_str()));
        let is_replaced = |at: usize| {
            all[at + 1..]
                .iter()
                .any(|later| later.pages.part == all[at].pages.part && later.pages.page.is_none())
        };
        let printed = all.iter().enumerate().filter(|(at, _)| !is_replaced(*at));
        let files = printed.map(|(_, Design { pages, element, .. })| {
            let place =
                pages.page.map_or(pages.part.to_string(), |page| format!("{} from page {page}", pages.part));
            let (file, location) = (pages.file.as_str(), XmlLocation::Design(*element));
            ((place, file.to_owned()), DesignFile { checksum: &checksums[file], location })
        });
        Self(files.collect())
    }

    pub(super) fn findings(old: &Self, new: &Self) -> Vec<Finding> {
        let removed = old.0.keys().filter(|key| !new.0.contains_key(*key));
        let finding = |key @ (place, file): &(String, String)| {
            let both = [old, new].map(|designs| designs.0.get(key));
            let kind = match both {
                [Some(old), Some(new)] if old.checksum == new.checksum => return None,
                [Some(_), Some(_)] => ChangeKind::Image,
                [None, _] => ChangeKind::Added,
                [_, None] => ChangeKind::Removed,
            };
            let side =
                |it: &DesignFile| Side { text: Some(file.clone()), ..Side::at(vec![it.location.clone()]) };
            let [old, new] = both.map(|design| design.map(side).unwrap_or_default());
            Some(Finding { old, new, ..Finding::general(kind, place, [None, None]) })
        };
        removed.chain(new.0.keys()).filter_map(finding).collect()
    }
}
