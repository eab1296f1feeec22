//! The merged tables, as pages of packed rows in the order of their keys.
//!
//! A page is named by its digest, and a table's directory lists each page's first key. So a few keys are found in a few
//! pages, and replacing a table writes only the pages that differ. The SQL schema calls a table a shelf.

use std::collections::{BTreeMap, BTreeSet};

use galley_model::{Currency, Fingerprint};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::pack::{self, Row};
use crate::{Result, Transaction};

/// A page ends once it has this many bytes, at the next key that `may_start_page`.
const PAGE_BYTES: usize = 48 << 10;
/// One statement names at most this many pages.
const PAGES_AT_ONCE: usize = 1000;

/// A set of rows of one kind, in the written layer or the merged one.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum StoreTable {
    /// The rows are `ItemRow`s, keyed by id.
    Items,
    /// `ChildRow` by parent; merged only.
    Children,
    /// The rows are `FactRow`s, keyed by item.
    Facts,
    /// `FactTypeRow` in the order of first mention.
    FactTypes,
    /// A `FactRow` without a value for each translated list that a writer has numbered by position. Its `seq` is the
    /// length of the list. Written only.
    ListLengths,
    /// The rows are `Package`s, keyed by item.
    Packages,
    /// The rows are `Price`s, keyed by SKU.
    Prices(Currency),
    /// The rows are the SKUs that a writer's prices name, so that a change to another table need not read the prices.
    /// Only the written layer has this table.
    PricedSkus,
    /// The rows are `PriceList`s, keyed by name.
    PriceLists,
    Restrictions,
    Phrases,
    /// The rows are `OutlineRow`s, keyed by publication.
    Outline,
    /// The rows are `Suppression`s, keyed by publication.
    Suppressions,
    /// The rows are `Discount`s, keyed by list.
    Discounts,
    /// The rows are `Customer`s, keyed by id.
    Customers,
    /// The rows are pairs of a `CustomerId` and `Goods`, keyed by customer.
    Assortments,
}

impl StoreTable {
    const PRICES: &str = "prices.";

    pub(crate) fn name(&self) -> String {
        let name = match self {
            Self::Items => "items",
            Self::Children => "children",
            Self::Facts => "facts",
            Self::FactTypes => "fact_types",
            Self::ListLengths => "list_lengths",
            Self::Packages => "packages",
            Self::Prices(currency) => return format!("{}{currency}", Self::PRICES),
            Self::PricedSkus => "priced_skus",
            Self::PriceLists => "price_lists",
            Self::Restrictions => "restrictions",
            Self::Phrases => "phrases",
            Self::Outline => "outline",
            Self::Suppressions => "suppressions",
            Self::Discounts => "discounts",
            Self::Customers => "customers",
            Self::Assortments => "assortments",
        };
        name.to_owned()
    }

    /// Returns the currency of the table that has this name, if it holds prices.
    pub(crate) fn currency_in(name: &str) -> Option<Currency> {
        name.strip_prefix(Self::PRICES)?.parse().ok()
    }
}

/// Each page's first key and digest.
type Directory = Vec<(String, Fingerprint)>;

/// Pages of one table, in order.
#[derive(Default)]
pub(crate) struct Pages(pub(crate) Vec<String>);

impl Pages {
    pub(crate) fn rows(&self) -> impl Iterator<Item = &str> {
        self.0.iter().flat_map(|page| pack::split_rows(page)).map(|(_, row)| row)
    }
}

impl Transaction {
    pub(crate) fn table_fingerprints(&self) -> Result<BTreeMap<String, Fingerprint>> {
        let rows = self.fetch("SELECT name, fingerprint FROM galley_shelves", &[])?;
        let parsed = rows.into_iter().map(|[name, digest]| Some((name, Fingerprint::parse(&digest)?)));
        parsed.collect::<Option<_>>().ok_or_else(|| self.damaged())
    }

    fn directory(&self, table: &str) -> Result<Directory> {
        let body = self.fetch_text("SELECT directory FROM galley_shelves WHERE name = $1", &[table])?;
        pack::unpack_all(&body.unwrap_or_default()).ok_or_else(|| self.damaged())
    }

    /// Reads all pages of a table, without edits.
    pub(crate) fn pages(&self, table: &StoreTable) -> Result<Pages> {
        let table = table.name();
        let directory = self.directory(&table)?;
        let bodies = self.fetch("SELECT body FROM galley_pages WHERE shelf = $1", &[&table])?;
        self.in_order(bodies, directory.iter().map(|(_, digest)| *digest))
    }

    /// Reads the pages that would hold `keys`.
    pub(crate) fn pages_with(&self, table: &StoreTable, keys: &FxHashSet<&str>) -> Result<Pages> {
        let table = table.name();
        let directory = self.directory(&table)?;
        let page_of =
            |key: &&str| directory.partition_point(|(first, _)| first.as_str() <= *key).checked_sub(1);
        let wanted: BTreeSet<usize> = keys.iter().filter_map(page_of).collect();
        let digests: Vec<Fingerprint> = wanted.into_iter().map(|page| directory[page].1).collect();
        let mut bodies = Vec::new();
        for some in digests.chunks(PAGES_AT_ONCE) {
            bodies.extend(self.fetch(&format!("SELECT body {}", these_pages(some)), &[&table])?);
        }
        self.in_order(bodies, digests.into_iter())
    }

    /// Puts pages in the order of `digests`. Finding each by the digest of what was read also proves that it is intact.
    fn in_order(
        &self,
        bodies: Vec<[String; 1]>,
        digests: impl Iterator<Item = Fingerprint>,
    ) -> Result<Pages> {
        let mut bodies: FxHashMap<_, _> =
            bodies.into_iter().map(|[body]| (Fingerprint::of_bytes(body.as_bytes()), body)).collect();
        let pages = digests.map(|digest| bodies.remove(&digest).ok_or_else(|| self.damaged()));
        pages.collect::<Result<_>>().map(Pages)
    }

    /// Starts to replace a table. Rows must come in the order of their keys for a scoped read to find them.
    pub fn rewrite(&self, table: &StoreTable) -> Result<TableWriter<'_>> {
        let table = table.name();
        let stale = self.directory(&table)?.into_iter().map(|(_, digest)| digest).collect();
        let (page, directory) = Default::default();
        Ok(TableWriter { transaction: self, table, stale, page, last_row: 0, directory })
    }

    pub fn replace_table<'a, 'r, T: Row<'r> + 'a>(
        &self,
        table: &StoreTable,
        rows: impl IntoIterator<Item = &'a T>,
    ) -> Result<()> {
        let mut writer = self.rewrite(table)?;
        rows.into_iter().try_for_each(|row| writer.push(row))?;
        writer.finish()
    }
}

/// Takes the new rows of a merged table, and writes the pages that have changed.
pub struct TableWriter<'t> {
    transaction: &'t Transaction,
    table: String,
    /// The old pages that the new rows have not reproduced so far.
    stale: FxHashSet<Fingerprint>,
    page: String,
    /// Where the latest row starts in `page`.
    last_row: usize,
    directory: String,
}

impl TableWriter<'_> {
    pub fn push<'r>(&mut self, row: &impl Row<'r>) -> Result<()> {
        let start = self.page.len();
        pack::push_row(&mut self.page, row);
        let previous = std::mem::replace(&mut self.last_row, start);
        if start >= PAGE_BYTES {
            let key = pack::key(&self.page[start..]);
            if key != pack::key(&self.page[previous..]) && (may_start_page(key) || start > 8 * PAGE_BYTES) {
                self.write_page(start)?;
            }
        }
        Ok(())
    }

    fn write_page(&mut self, length: usize) -> Result<()> {
        let body = &self.page[..length];
        let digest = Fingerprint::of_bytes(body.as_bytes());
        pack::push_row(&mut self.directory, &(pack::key(body), digest));
        if !self.stale.remove(&digest) {
            let sql = "INSERT INTO galley_pages VALUES ($1, $2, $3)";
            self.transaction.execute(sql, &[&self.table, &digest.to_string(), body])?;
        }
        self.page.drain(..length);
        self.last_row = 0;
        Ok(())
    }

    pub fn finish(mut self) -> Result<()> {
        if !self.page.is_empty() {
            self.write_page(self.page.len())?;
        }
        let Self { transaction, table, stale, directory, .. } = self;
        for some in Vec::from_iter(stale).chunks(PAGES_AT_ONCE) {
            transaction.execute(&format!("DELETE {}", these_pages(some)), &[&table])?;
        }
        transaction.execute("DELETE FROM galley_shelves WHERE name = $1", &[&table])?;
        if directory.is_empty() {
            return Ok(());
        }
        let fingerprint = Fingerprint::of_bytes(directory.as_bytes()).to_string();
        transaction
            .execute("INSERT INTO galley_shelves VALUES ($1, $2, $3)", &[&table, &fingerprint, &directory])
    }
}

/// Writes the end of a statement about some pages of the table `$1`. A digest is only hex digits, so it needs no
/// escaping.
fn these_pages(digests: &[Fingerprint]) -> String {
    let digests: Vec<_> = digests.iter().map(|digest| format!("'{digest}'")).collect();
    format!("FROM galley_pages WHERE shelf = $1 AND digest IN ({})", digests.join(", "))
}

/// Whether a page may start at this key. That depends on the key alone, so the pages after a change fall as they did
/// before.
fn may_start_page(key: &str) -> bool {
    Fingerprint::of_bytes(key.as_bytes()).0.is_multiple_of(128)
}
