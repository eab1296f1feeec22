//! Reads all the pages of a wrapper's searches. Anything that could leave the table incomplete is an error.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use galley_model::{Diagnostic, Diagnostics, quoted};
use url::Url;

use crate::client::{self, Client};
use crate::definition::{Field, FieldKind, Wrapper};
use crate::extract::{self, Cell, Row};
use crate::last_rows::LastRows;
use crate::next::Next;
use crate::page::{Document, Page};
use crate::{Result, text};

/// The fewest records from which a field counts as broken. In fewer, it may be empty by chance.
const MIN_RECORDS: usize = 3;

pub struct Crawler {
    pub wrapper: Wrapper,
    project: PathBuf,
    client: Client,
    /// The pages of each search, by the values of its inputs. Each search is made once, so that one command sees one
    /// state of the site.
    searches: BTreeMap<Vec<String>, Vec<PageCells>>,
}

/// The cells that one page gave.
pub(super) struct PageCells {
    name: String,
    cells: Vec<Vec<Cell>>,
}

impl Crawler {
    pub fn new(project: &Path, wrapper: Wrapper) -> Self {
        let client = Client::new(wrapper.definition.timing());
        Self { wrapper, project: project.to_owned(), client, searches: BTreeMap::new() }
    }

    /// Makes reading fail before its next request once `is_unwanted` returns true.
    pub fn stop_when(&mut self, is_unwanted: impl Fn() -> bool + Send + 'static) {
        self.client.is_unwanted = Box::new(is_unwanted);
    }

    /// Returns the rows of each search. A search is a value for each input.
    pub fn read(&mut self, searches: &[Vec<String>], warnings: &mut Diagnostics) -> Result<Vec<Vec<Row>>> {
        for inputs in searches {
            self.wrapper.address(inputs)?;
        }
        for inputs in searches {
            if !self.searches.contains_key(inputs) {
                let crawled = self.crawl(inputs)?;
                self.searches.insert(inputs.clone(), crawled);
            }
        }
        let crawled = Vec::from_iter(searches.iter().flat_map(|inputs| &self.searches[inputs]));
        let pages = self.wrapper.rows(&crawled)?;
        let mut pages = pages.into_iter();
        let by_search = Vec::from_iter(
            searches.iter().map(|it| Vec::from_iter(pages.by_ref().take(self.searches[it].len()))),
        );
        let firsts =
            searches.iter().zip(&by_search).filter_map(|(inputs, pages)| Some((inputs, pages.first()?)));
        if let Some((inputs, rows)) =
            firsts.max_by_key(|(_, rows)| rows.len()).filter(|(_, rows)| !rows.is_empty())
        {
            warnings.keep(self.remember(inputs, rows));
        }
        Ok(by_search.into_iter().map(|pages| pages.concat()).collect())
    }

    pub(super) fn page(&mut self, url: &Url) -> Result<Page> {
        self.client.page(url, self.wrapper.definition.encoding()).map_err(|mut problem| {
            problem.message = format!("the wrapper `{}` failed: {}", self.wrapper.name, problem.message);
            problem
        })
    }

    fn crawl(&mut self, inputs: &[String]) -> Result<Vec<PageCells>> {
        let (mut url, mut crawled) = (self.wrapper.address(inputs)?, Vec::<PageCells>::new());
        let mut seen = BTreeSet::new();
        loop {
            let page = self.page(&url)?;
            let document = page.parse()?;
            let page_cells = self.wrapper.page_cells(&page, &document)?;
            let here = page.address.clone().unwrap_or_else(|| url.clone());
            if page_cells.cells.is_empty() {
                let is_search = crawled.is_empty() && here.path() == url.path();
                return self.check_empty(inputs, is_search, &page, &document).map(|()| crawled);
            }
            if !seen.insert(super::tree::hash(Vec::from_iter(
                page_cells.cells.iter().flatten().map(|it| it.value(None).map_err(|it| it.shown)),
            ))) {
                let message = format!("{} has the same records as an earlier page", page.name);
                return Err(self.wrapper.broken(
                    message,
                    "check `next`; a site that pages by cookies or scripts needs `next = \"\"`",
                    &["next"],
                ));
            }
            crawled.push(page_cells);
            let Some(next) = self.wrapper.next_page(&document, [&url, &here], crawled.len())? else {
                return Ok(crawled);
            };
            let most = self.wrapper.definition.max_pages();
            if crawled.len() == most {
                let message = format!("the listing goes on after page {most}, at {next}");
                let problem = Diagnostic::error(
                    "too-many-pages",
                    message,
                    "raise the wrapper's `max_pages`, or narrow the search",
                );
                return Err(self.wrapper.locate(problem, &["max_pages"]));
            }
            url = next;
        }
    }

    /// Checks a page without records. It is accepted if it has the words of `empty`, or if the selector works for
    /// another search.
    fn check_empty(
        &mut self,
        inputs: &[String],
        is_search: bool,
        page: &Page,
        document: &Document,
    ) -> Result<()> {
        let says =
            |words: &String| text::of(document.html.root_element()).contains(&text::collapse_spaces(words));
        let example = self.wrapper.examples().filter(|example| example != inputs);
        let is_accepted = match (&self.wrapper.definition.empty, example) {
            (Some(words), _) => says(words),
            (None, _) if !is_search => false,
            (None, _) if self.searches.values().any(|crawled| !crawled.is_empty()) => true,
            (None, Some(example)) => {
                let page = self.page(&self.wrapper.address(&example)?)?;
                !self.wrapper.page_cells(&page, &page.parse()?)?.cells.is_empty()
            }
            (None, None) => false,
        };
        if is_accepted {
            return Ok(());
        }
        let remedy = format!(
            "{}; if the page is rightly empty, set `empty` to the words by which it says so",
            self.wrapper.repair_remedy()
        );
        Err(self.wrapper.broken(format!("`records` finds nothing in {}", page.name), remedy, &["records"]))
    }

    /// Stores the last good rows, unless another search has stored more of them.
    fn remember(&self, inputs: &[String], rows: &[Row]) -> Result<()> {
        let last_rows = self.wrapper.last_rows(inputs, rows);
        let old = LastRows::read(&self.project, &self.wrapper.name);
        let is_better = |old: &LastRows| {
            old.inputs != last_rows.inputs
                && old.inputs.keys().eq(last_rows.inputs.keys())
                && old.rows.len() > rows.len()
        };
        if old.as_ref().is_some_and(is_better) {
            Ok(())
        } else {
            last_rows.write(&self.project, &self.wrapper.name)
        }
    }
}

impl Wrapper {
    pub(super) fn fields(&self) -> Vec<Field> {
        self.definition.fields.values().cloned().collect()
    }

    pub(super) fn last_rows(&self, inputs: &[String], rows: &[Row]) -> LastRows {
        let row = |row: &Row| self.definition.fields.keys().cloned().zip(row.iter().cloned()).collect();
        LastRows::new(
            self.definition.inputs.keys().cloned().zip(inputs.to_vec()).collect(),
            rows.iter().map(row).collect(),
        )
    }

    pub(super) fn page_cells(&self, page: &Page, document: &Document) -> Result<PageCells> {
        let records = extract::records(document, &self.definition.records, self.definition.siblings)?;
        let cells = extract::cells(document, &records, &self.fields())?;
        let texts = cells.iter().flatten().filter_map(|cell| match cell {
            Cell::Text(text) => Some(text),
            Cell::Refused(refusal) if page.has_unknown_encoding => Some(&refusal.shown),
            _ => None,
        });
        // A link to the next page that is not recognized would silently cut the table short.
        let next = [&self.definition.next, &self.definition.next_text].into_iter().flatten();
        if let Some(text) =
            texts.chain(next.filter(|_| page.has_unknown_encoding)).find(|text| page.has_garbled(text))
        {
            let message = format!(
                "{} is not in the encoding that it declares, or declares none: {}",
                page.name,
                quoted(text)
            );
            let problem = Diagnostic::error(
                "wrong-encoding",
                message,
                "give the wrapper the right one, as in `encoding = \"Shift_JIS\"`",
            );
            return Err(self.locate(problem, &["encoding"]));
        }
        Ok(PageCells { name: page.name.clone(), cells })
    }

    /// Converts the cells of each page to rows.
    pub(super) fn rows(&self, crawled: &[&PageCells]) -> Result<Vec<Vec<Row>>> {
        self.check_filled(crawled)?;
        let cells = crawled.iter().flat_map(|page_cells| page_cells.cells.iter().flatten());
        let mark = self.definition.decimal.or_else(|| extract::decimal_mark(cells));
        let row = |page_cells: &PageCells, (position, cells): (usize, &Vec<Cell>)| {
            let values = cells.iter().zip(self.definition.fields.keys()).map(|(cell, name)| {
                cell.value(mark).map_err(|refusal| {
                    let (fault, remedy) = refusal.explain();
                    let message = format!("{fault}, in record {} of {}", position + 1, page_cells.name);
                    self.locate(
                        Diagnostic::error("unclear-price", message, remedy),
                        &["fields", name, "selector"],
                    )
                })
            });
            values.collect()
        };
        crawled
            .iter()
            .map(|page_cells| page_cells.cells.iter().enumerate().map(|it| row(page_cells, it)).collect())
            .collect()
    }

    fn check_filled(&self, crawled: &[&PageCells]) -> Result<()> {
        let count = crawled.iter().map(|page_cells| page_cells.cells.len()).sum::<usize>();
        for (column, field) in
            self.definition.fields.values().enumerate().filter(|(_, field)| !field.optional)
        {
            let missing = |page_cells: &PageCells| {
                page_cells.cells.iter().filter(|row| matches!(row[column], Cell::Missing)).count()
            };
            let all = crawled.iter().map(|page_cells| missing(page_cells)).sum::<usize>();
            let is_blank = |page_cells: &&&PageCells| {
                missing(page_cells) == page_cells.cells.len()
                    && (page_cells.cells.len() >= MIN_RECORDS || all == count)
            };
            let has_no_price = field.kind == FieldKind::Price
                && count >= MIN_RECORDS
                && field.ranges.is_none()
                && crawled
                    .iter()
                    .flat_map(|it| &it.cells)
                    .all(|row| matches!(row[column], Cell::Blank | Cell::Missing));
            let fault = match crawled.iter().find(is_blank) {
                Some(page_cells) => format!("every record of {}", page_cells.name),
                None if count > MIN_RECORDS && all * 2 > count => format!("{all} of {count} records"),
                None if has_no_price => format!("all {count} records"),
                None => continue,
            };
            let remedy =
                format!("{}; if it may well be empty, give it `optional = true`", self.repair_remedy());
            return Err(self.broken(
                format!("the field `{}` is empty in {fault}", field.name),
                remedy,
                &["fields", &field.name, "selector"],
            ));
        }
        Ok(())
    }

    /// Finds the address of the next page. `own` has this page's address before and after any redirects.
    pub(super) fn next_page(
        &self,
        document: &Document,
        own: [&Url; 2],
        number: usize,
    ) -> Result<Option<Url>> {
        let follow = |next: Next| {
            let mut url = document.resolve(next.target(document, number)?)?;
            url.set_fragment(None);
            // The last page may link to itself.
            (!own.contains(&&url)).then_some(url)
        };
        let next = self.definition.next();
        if next.as_ref().is_some_and(|next| next.selector.is_empty()) {
            return Ok(None);
        }
        if let Some(url) = next.and_then(follow) {
            return client::check_same_site(own[1], &url, "has its next link").map(|()| Some(url));
        }
        match Next::detect(document, number).and_then(follow).filter(|url| client::is_same_site(own[1], url))
        {
            None => Ok(None),
            Some(url) => {
                let message = format!("{} goes on at {url}, and `next` does not find that link", own[1]);
                Err(self.broken(
                    message,
                    format!("{}; to read only the first page, set `next = \"\"`", self.repair_remedy()),
                    &["next"],
                ))
            }
        }
    }

    fn repair_remedy(&self) -> String {
        format!("run `galley wrap repair {}`", self.name)
    }

    fn broken(&self, message: String, remedy: impl Into<String>, path: &[&str]) -> Diagnostic {
        self.locate(Diagnostic::error("wrapper-broken", message, remedy), path)
    }
}
