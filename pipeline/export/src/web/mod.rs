//! `galley export web`: one edition's listings as JSON Lines, and a static site that shows and searches them.

mod cards;
mod folder;
mod lines;
mod pictures;
mod prices;
mod rich;
mod site;

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use galley_extract::export::listings::{ListingTree, TreeListing};
use galley_extract::{Extraction, Pricing};
use galley_model::{Diagnostic, Diagnostics, ItemId, Kind, NodeId};
use galley_store::Transaction;
use serde_json::json;

use super::CheckLosses;
use folder::{EntryFiles, SiteFolder};
use prices::PriceList;

/// The version of the shape of `edition.json` and `listings.jsonl`.
const FORMAT: u32 = 1;

/// The listings and prices of the edition.
struct Catalog<'a> {
    tree: &'a ListingTree,
    prices: PriceList,
    /// The item of each node, for links.
    items: HashMap<NodeId, &'a ItemId>,
}

/// Calls `visit` on each entry in the order of the catalog, with those above it and then itself.
fn walk<'a>(
    entries: &'a [TreeListing],
    ancestry: &mut Vec<&'a TreeListing>,
    visit: &mut impl FnMut(&[&'a TreeListing]),
) {
    for entry in entries {
        ancestry.push(entry);
        visit(ancestry);
        walk(&entry.children, ancestry, visit);
        ancestry.pop();
    }
}

/// Writes the site into `folder`, and returns the number of SKUs.
pub fn write(
    extraction: &Extraction,
    pricing: &Pricing,
    store: &Transaction,
    check_losses: CheckLosses,
    project: &Path,
    folder: &Path,
    warnings: &mut Diagnostics,
) -> Result<usize, Diagnostics> {
    folder::check(project, folder)?;
    let tree = ListingTree::of(extraction, warnings)?;
    let pricing = &Pricing { withheld: &tree.withheld, ..*pricing };
    let (mut items, mut skus, mut images) = (HashMap::new(), BTreeSet::new(), BTreeSet::new());
    walk(&tree.entries, &mut Vec::new(), &mut |ancestry| {
        let entry = ancestry[ancestry.len() - 1];
        items.insert(entry.node, &entry.item);
        skus.extend(entry.packages.iter().map(|(sku, _)| sku));
        images.extend(entry.images.iter().filter(|it| it.data.is_none()).filter_map(|it| it.file.as_deref()));
    });
    let catalog =
        Catalog { tree: &tree, prices: PriceList::of(pricing, store, check_losses, warnings)?, items };

    let (publication, edition) = (pricing.plan.name, pricing.edition);
    let title = catalog.title().unwrap_or_else(|| publication.to_string());
    let failed = |error| Diagnostic::io("write", folder.display(), &error);
    let mut out = SiteFolder::open(project, folder).map_err(failed)?;
    let mut listings = out.draft(folder::LISTINGS).map_err(failed)?;
    let (listed, made) =
        rayon::join(|| lines::write(&catalog, &mut listings), || site::write_data(&catalog, &mut out));
    listed.and(made).map_err(failed)?;
    pictures::copy(project, images, |name, bytes| out.add(name, bytes), warnings)?;
    let assets = out.assets();
    let manifest = json!({
        "format": FORMAT, "publication": publication, "edition": edition.name, "title": title,
        "language": edition.language, "country": edition.country, "currency": edition.currency,
        "date": pricing.date, "price_note": catalog.prices.note, "images": format!("{assets}/images"),
    });
    let page = site::page(&catalog, &title, &edition.language, &assets);
    let entry_files = EntryFiles { manifest: &format!("{manifest:#}\n"), page: &page };
    out.publish(listings, entry_files, warnings)?;
    Ok(skus.len())
}

impl Catalog<'_> {
    /// The section that holds all the rest, if there is one.
    fn root(&self) -> Option<&TreeListing> {
        match &self.tree.entries[..] {
            [root] if root.kind == Kind::Section => Some(root),
            _ => None,
        }
    }

    fn title(&self) -> Option<String> {
        Some(self.root()?.name.as_ref()?.plain())
    }
}
