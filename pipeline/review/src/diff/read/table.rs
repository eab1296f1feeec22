//! Makes listings of a table's rows, so that a product is compared with itself wherever the widgets put it.

use galley_catalog::{Element, ElementNumber, Node, Role};
use galley_dtd::{Entry, Grid};
use galley_model::Text;

use super::{Listing, ListingInfo, NON_PRINTING, Part, PartKind, last_within};

/// The attributes that say only where a cell lies.
const POSITION_ATTRIBUTES: [&str; 4] = ["colname", "namest", "nameend", "morerows"];

#[derive(Clone, Default)]
struct Column {
    title: Text,
    holds_numbers: bool,
    holds_packages: bool,
    /// The cell that spans down to the next row, and how many more rows it covers.
    above: Option<(Element, usize)>,
}

pub struct Table {
    grid: Option<Grid>,
    columns: Vec<Column>,
    /// The number of columns in one copy of a folded table, or else of all columns.
    period: usize,
    /// Whether packages are spread over several columns, whose titles then describe them.
    spreads_packages: bool,
    /// The listing that has the table, and then each that is a subhead, with the name by which a later subhead refers
    /// to it.
    parents: Vec<(ElementNumber, Text)>,
    /// The position in `parents` of the parent of the rows to come.
    parent: usize,
    /// The latest subhead, or the start of the body.
    band: ElementNumber,
    /// A subhead that is a value of the products beneath it.
    label: Option<Part>,
    /// The listings of the latest row, which note rows may follow.
    waiting: Vec<Listing>,
}

/// A cell of the row at hand.
struct Cell {
    column: usize,
    /// The number of columns that it spans, in the row where it starts.
    columns: usize,
    entry: Element,
    is_from_above: bool,
}

fn is_listing(element: &Element) -> bool {
    element.attribute("item").or(element.attribute("id")).is_some()
}

fn display_name(listing: &Element) -> Text {
    listing
        .own_name()
        .map_or_else(|| listing.attribute("item").unwrap_or_default().into(), |name| name.plain_text())
}

impl Table {
    /// Starts a table, whose `tgroup` has been read up to its body.
    pub fn new(owner: &Element, tgroup: &Element, body: ElementNumber) -> Self {
        let grid = Grid::new(tgroup.attribute("cols").unwrap_or_default()).ok();
        let columns = vec![Column::default(); grid.as_ref().map_or(1, Grid::cols)];
        let (period, parents) = (columns.len(), vec![(owner.number, display_name(owner))]);
        let (spreads_packages, parent, label, waiting) = Default::default();
        let mut table =
            Self { grid, columns, period, spreads_packages, parents, parent, band: body, label, waiting };
        table.read_columns(tgroup);
        let columns = &table.columns;
        let repeats =
            |period: &usize| columns.iter().zip(&columns[*period..]).all(|(a, b)| a.title == b.title);
        table.period = (2..period).filter(|it| period % it == 0).find(repeats).unwrap_or(period);
        table.spreads_packages = columns[..table.period].iter().filter(|it| it.holds_packages).count() > 1;
        table
    }

    fn read_columns(&mut self, tgroup: &Element) {
        for colspec in tgroup.children_named("colspec") {
            let (name, number) = (colspec.attribute("colname"), colspec.attribute("colnum"));
            if let Some(column) = self.grid.as_mut().and_then(|grid| grid.colspec(name, number).ok()) {
                self.columns[column].holds_numbers = colspec.attribute("role") == Some("number");
                self.columns[column].holds_packages = match colspec.attribute("role") {
                    Some(role) => matches!(role, "packages" | "variants"),
                    None => colspec.attribute("align") == Some("right"),
                };
            }
        }
        for row in tgroup.children_named("thead").flat_map(Element::elements) {
            for cell in self.cells(row.children.clone()).into_iter().filter(|cell| !cell.is_from_above) {
                // A head that spans several columns is a part of the title of each.
                let text = cell.entry.plain_text();
                for Column { title, .. } in &mut self.columns[cell.column..][..cell.columns] {
                    title.push_str(if title.is_empty() || text.is_empty() { "" } else { ": " });
                    title.push_str(&text);
                }
            }
        }
        // The build has reported any fault of the grid.
        self.grid.iter_mut().for_each(|grid| drop(grid.end_body()));
    }

    /// The cells of a row from left to right, with those that span into it.
    fn cells(&mut self, entries: Vec<Node>) -> Vec<Cell> {
        let mut cells = Vec::with_capacity(self.columns.len());
        for (column, Column { above, .. }) in self.columns.iter_mut().enumerate() {
            if let Some((entry, rows)) = above.take() {
                *above = (rows > 1).then(|| (entry.clone(), rows - 1));
                cells.push(Cell { column, columns: 1, entry, is_from_above: true });
            }
        }
        for entry in entries {
            let Node::Element(entry) = entry else { continue };
            let [colname, namest, nameend, morerows] = POSITION_ATTRIBUTES.map(|name| entry.attribute(name));
            let place =
                self.grid.as_mut().map(|grid| grid.entry(Entry { colname, namest, nameend, morerows }));
            let (column, columns, rows) = place
                .and_then(Result::ok)
                .map_or((0, 1, 1), |place| (place.column, place.columns, place.rows));
            if rows > 1 {
                self.columns[column].above = Some((entry.clone(), rows - 1));
            }
            cells.push(Cell { column, columns, entry, is_from_above: false });
        }
        self.grid.iter_mut().for_each(Grid::end_row);
        cells.sort_by_key(|cell| cell.column);
        cells
    }

    /// Reads one row. If it belongs to no listing of its own, it is returned as a part of the table's owner.
    pub fn row(&mut self, row: Element, take: &mut dyn FnMut(Listing)) -> Option<Part> {
        let is_about =
            |listing: &Listing| listing.info.item.as_ref().map(|it| it.as_str()) == row.attribute("of");
        if let Some(at) = self.waiting.iter().position(is_about).filter(|_| row.attribute("of").is_some()) {
            let mut listing = self.waiting.remove(at);
            self.cells(row.children).into_iter().for_each(|cell| self.add_cell(cell, "note", &mut listing));
            self.waiting.insert(at, listing);
            return None;
        }
        self.flush(take);
        match (row.is_subhead(), is_listing(&row)) {
            (true, true) => self.subhead(row),
            (true, false) => self.label(row),
            (false, true) => self.product(row),
            (false, false) if row.elements().any(is_listing) => self.products(row),
            (false, false) => {
                self.cells(row.children.clone());
                return Some(Part::new("table row", PartKind::Field, row));
            }
        }
        None
    }

    pub fn flush(&mut self, take: &mut dyn FnMut(Listing)) {
        self.waiting.drain(..).for_each(take);
    }

    fn listing(&self, element: &Element, copy: usize) -> Listing {
        let info = ListingInfo::new(Role::Listing, element, Some(self.parents[self.parent].0));
        let (table, order) = (Some(self.parents[0].0), (self.band, copy as u32, element.number));
        Listing { info: ListingInfo { table, order, ..info }, parts: Vec::from_iter(self.label.clone()) }
    }

    fn subhead(&mut self, row: Element) {
        (self.parent, self.band, self.label) = (0, row.number, None);
        let mut listing = self.listing(&row, 0);
        self.parents.push((row.number, display_name(&row)));
        self.parent = self.parents.len() - 1;
        self.cells(row.children).into_iter().for_each(|cell| self.add_cell(cell, "subhead", &mut listing));
        self.waiting.push(listing);
    }

    /// Reads a subhead that is no listing. It returns to an earlier parent, or gives a value that the rows beneath it
    /// share.
    fn label(&mut self, row: Element) {
        let text = row.plain_text();
        self.band = row.number;
        self.cells(row.children.clone());
        if let Some(parent) = self.parents.iter().rposition(|(_, name)| *name == text) {
            (self.parent, self.label) = (parent, None);
            return;
        }
        let mut content = row.elements().next().cloned().unwrap_or_default();
        content.attributes.clear();
        self.label = Some(Part { is_shared: true, ..Part::new("subhead", PartKind::Field, content) });
    }

    fn product(&mut self, row: Element) {
        let mut listing = self.listing(&row, 0);
        self.cells(row.children).into_iter().for_each(|cell| self.add_cell(cell, "", &mut listing));
        self.waiting.push(listing);
    }

    /// Reads a row with several products. Each has the cells up to the next product's, and shares those that its copy
    /// of the columns starts with.
    fn products(&mut self, row: Element) {
        let (mut copy, mut shared, mut current) = (0, Vec::new(), None);
        for cell in self.cells(row.children) {
            if cell.column / self.period != copy {
                (copy, shared) = (cell.column / self.period, Vec::new());
                self.waiting.extend(current.take());
            }
            if is_listing(&cell.entry) && !cell.is_from_above {
                let listing = self.product_in(&cell, copy, &shared);
                self.waiting.extend(current.replace(listing));
            }
            match &mut current {
                Some(listing) => self.add_cell(cell, "", listing),
                None => shared.push(cell),
            }
        }
        self.waiting.extend(current);
    }

    fn product_in(&self, cell: &Cell, copy: usize, shared: &[Cell]) -> Listing {
        let mut listing = self.listing(&cell.entry, copy);
        for Cell { column, entry, .. } in shared {
            self.add_cell(
                Cell { column: *column, columns: 1, entry: entry.clone(), is_from_above: true },
                "",
                &mut listing,
            );
        }
        let column = &self.columns[cell.column];
        if !column.holds_numbers {
            let title = Element { number: cell.entry.number, ..Element::default() }.with_text(&column.title);
            let elements = cell.entry.number..=last_within(&cell.entry);
            listing.parts.push(Part { elements, ..Part::new("column", PartKind::Field, title) });
        }
        listing
    }

    /// Adds a cell's parts to a listing. The cell's own text is named `field`, or else by the title of its column.
    fn add_cell(
        &self,
        Cell { column, mut entry, is_from_above, .. }: Cell,
        field: &str,
        listing: &mut Listing,
    ) {
        let (first, Column { title, holds_numbers, .. }) = (listing.parts.len(), &self.columns[column]);
        if !is_from_above {
            listing.info.last = listing.info.last.max(last_within(&entry));
        }
        let is_part = |node: &mut Node| matches!(node, Node::Element(it) if matches!(&*it.name, "Name" | "Key" | "Image" | "Field" | "Package" | "Fact"));
        for part in entry.children.extract_if(.., is_part) {
            let Node::Element(mut part) = part else { continue };
            if part.name == "Package"
                && self.spreads_packages
                && field.is_empty()
                && listing.info.number < entry.number
            {
                part.children.insert(0, Node::Text(format!("{title} ").into()));
            }
            Part::gather(part, &mut listing.parts);
        }
        let may_be_number = *holds_numbers || is_listing(&entry) || field == "note";
        let is_number =
            may_be_number && listing.info.item.as_ref().is_some_and(|item| *item == *entry.full_text());
        if !entry.children.is_empty() && !is_number {
            entry.attributes.retain(|(name, _)| {
                !NON_PRINTING.contains(&&**name) && !POSITION_ATTRIBUTES.contains(&&**name)
            });
            listing.parts.push(match (field, title.as_str(), column % self.period) {
                ("", "", position) => {
                    Part::new(format!("column {}", position + 1), PartKind::Cell(position), entry)
                }
                ("", title, position) => Part::new(title, PartKind::Cell(position), entry),
                (field, ..) => Part::new(field, PartKind::Field, entry),
            });
        }
        for part in &mut listing.parts[first..] {
            part.is_shared = is_from_above;
            if part.field == "name" && listing.info.name.is_none() {
                listing.info.name = Some(part.content.plain_text());
            }
        }
    }
}
