//! Finds the pictures that the store names by address.

use std::collections::BTreeMap;

use galley_model::file::FileFinder;
use galley_model::{Diagnostic, FactValue, ItemId, Kind, PictureAddress};
use galley_project::Project;
use galley_store::{Scope, Transaction};

/// Gives each address with the first item that names it. Items that are not on sale never print, and are passed over.
pub fn find(project: &Project, store: &Transaction) -> Result<BTreeMap<PictureAddress, ItemId>, Diagnostic> {
    let (facts, finder) = (store.facts(Scope::All)?, FileFinder::new(&project.folder));
    let mut found = BTreeMap::new();
    for item in store.items(Scope::All)? {
        if item.status.as_ref().is_some_and(|it| project.settings.data.is_on_sale(it) == Some(false)) {
            continue;
        }
        let values = Vec::from_iter(facts.of(item.id.as_str()));
        let lacks_file = |address: &FactValue| {
            let files = values.iter().filter(|it| (it.kind, it.seq) == (address.kind, address.seq));
            let mut files = files.filter(|it| matches!(it.part, "file" | "value")).peekable();
            files.peek().is_none()
                || files.any(|it| finder.find(&format!("images/{}", it.value.replace('\\', "/"))).is_none())
        };
        let names_picture = |value: &&FactValue| match (value.kind, value.part) {
            ("image", "file" | "value") => true,
            ("image", "address") => lacks_file(value),
            ("file", "value") => item.kind == Kind::Image,
            _ => false,
        };
        for address in values.iter().filter(names_picture).filter_map(|it| PictureAddress::parse(it.value)) {
            found.entry(address).or_insert_with(|| item.id.clone());
        }
    }
    Ok(found)
}
