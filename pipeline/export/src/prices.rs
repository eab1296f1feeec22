//! A price list, as a workbook or as CSV: one row for each price, and one for each SKU that has none.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;

use galley_extract::Quotes;
use galley_extract::export::products::{Offer, Product, ProductList};
use galley_model::settings::Edition;
use galley_model::{Currency, Date, Decimal, Diagnostic, FieldName, Price, PriceBasis};
use galley_query::write::{csv_cell, new_workbook, titled_workbook};
use rust_xlsxwriter::{ExcelDateTime, Format, Workbook, Worksheet, XlsxError};

use super::{EditionData, unexportable};

/// The title of each column, with its width in a workbook.
const COLUMNS: [(&str, u16); 12] = [
    ("sku", 20),
    ("item", 16),
    ("category", 28),
    ("name", 48),
    ("size", 12),
    ("currency", 9),
    ("amount", 12),
    ("per", 8),
    ("min_quantity", 13),
    ("valid_from", 11),
    ("valid_to", 11),
    ("status", 11),
];
const COMPARED_WIDTH: u16 = 13;
const REQUIRED_WIDTH: u16 = 48;
/// A spreadsheet would round a number with more digits than this one's fifteen.
const LARGEST_EXACT: i128 = 999_999_999_999_999;

#[derive(Hash)]
enum Cell<'a> {
    Text(Cow<'a, str>),
    /// A number, and the fewest decimals to show of it.
    Number(Decimal, u32),
    Date(Date),
}

/// A cell for each of `COLUMNS`, then two for a compared price, one for each field that says a required fact, one for
/// required images, and one for what tells variants apart.
type Row<'a> = Vec<Option<Cell<'a>>>;

/// The edition and the products that a list is of.
#[derive(Clone, Copy)]
struct Table<'a> {
    edition: &'a Edition,
    assortment: &'a ProductList,
}

/// One customer's prices for their range.
#[derive(Hash)]
pub struct CustomerPriceList<'a> {
    name: &'a str,
    /// The rows of the second sheet, which says whose prices these are and how long they hold.
    about: Vec<(&'static str, Cell<'a>)>,
    columns: Vec<(String, u16)>,
    rows: Vec<Row<'a>>,
}

/// Writes the list in the format that the name of `file` ends in, and returns the number of SKUs.
pub fn write(data: &EditionData, out: &mut dyn Write, file: &Path) -> Result<usize, Diagnostic> {
    let table = Table { edition: data.edition, assortment: &data.assortment };
    let rows = table.offers().flat_map(|(product, offer)| {
        table.rows(product, offer, offer.is_on_request || offer.prices.is_empty(), offer.lines())
    });
    match file.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("csv") => csv(&table.columns(), rows, out)
            .map_err(|error| Diagnostic::io("write", file.display(), &error))?,
        Some("xlsx") => workbook(new_workbook(), &table.columns(), rows, Vec::new(), out)
            .map_err(|error| unwritable(error, file.display(), "write it as .csv"))?,
        _ => {
            return Err(unexportable(
                format!("`{}` names no format", file.display()),
                "end it in .xlsx or .csv",
            ));
        }
    }
    Ok(table.offers().count())
}

impl<'a> CustomerPriceList<'a> {
    /// Lists those of the edition's `products` that the customer has `quotes` for.
    pub fn new(name: &'a str, edition: &'a Edition, products: &'a ProductList, quotes: &'a Quotes) -> Self {
        let table = Table { edition, assortment: products };
        let quoted = table
            .offers()
            .filter_map(|(product, offer)| Some((product, offer, quotes.of(&offer.package.sku)?)));
        let rows = quoted.flat_map(|(product, offer, quote)| {
            table.rows(
                product,
                offer,
                quote.is_unpriced,
                quote.lines.iter().map(|(own, other)| (own, other.as_ref())),
            )
        });
        let lines =
            table.offers().filter_map(|(_, offer)| quotes.of(&offer.package.sku)).flat_map(|it| &it.lines);
        let terms = Vec::from_iter(lines.filter_map(|(own, _)| own.terms.as_deref()));
        let text = |text: &'a str| Cell::Text(text.into());
        let about = [
            ("customer", Some(text(name))),
            ("price_note", quotes.note.as_deref().map(text)),
            ("valid_from", terms.iter().filter_map(|it| it.valid_from).max().map(Cell::Date)),
            ("valid_to", terms.iter().filter_map(|it| it.valid_to).min().map(Cell::Date)),
        ];
        let about = about.into_iter().filter_map(|(title, cell)| Some((title, cell?))).collect();
        Self { name, about, columns: table.columns(), rows: rows.collect() }
    }

    /// Writes the workbook, which diagnostics call `file`.
    pub fn write(self, out: &mut dyn Write, file: &str) -> Result<(), Diagnostic> {
        let mut book = titled_workbook(self.name);
        // A run writes hundreds of them, and the usual level takes much longer to save a little.
        book.set_zip_compression_level(2);
        workbook(book, &self.columns, self.rows.into_iter(), self.about, out).map_err(|error| {
            unwritable(error, file, "give the customer a smaller range, or shorten the text")
        })
    }
}

impl<'a> Table<'a> {
    fn offers(self) -> impl Iterator<Item = (&'a Product, &'a Offer)> {
        self.assortment
            .products
            .iter()
            .flat_map(|product| product.offers.iter().map(move |offer| (product, offer)))
    }

    fn columns(self) -> Vec<(String, u16)> {
        let compared = self
            .edition
            .comparison()
            .map(|kind| ["amount", "status"].map(|title| format!("{}_{title}", kind.word())));
        let compared = compared.into_iter().flatten().map(|title| (title, COMPARED_WIDTH));
        let image = self.assortment.are_images_required.then_some("image");
        let variant = self.assortment.has_variants.then_some("variant");
        let further =
            self.assortment.required_fields.iter().map(FieldName::as_str).chain(image).chain(variant);
        let usual = COLUMNS.into_iter().map(|(title, width)| (title.to_owned(), width));
        usual.chain(compared).chain(further.map(|title| (title.to_owned(), REQUIRED_WIDTH))).collect()
    }

    /// The rows of one package. `lines` has each of its prices, with the one that it is compared with.
    fn rows(
        self,
        product: &'a Product,
        offer: &'a Offer,
        is_unpriced: bool,
        lines: impl Iterator<Item = (&'a Price, Option<&'a Price>)>,
    ) -> impl Iterator<Item = Row<'a>> {
        let priced = lines.map(|(price, compared)| (Some(price), compared));
        is_unpriced.then_some((None, None)).into_iter().chain(priced).map(move |(price, compared)| {
            let compared = self
                .edition
                .comparison()
                .map(|_| [compared.map(|it| amount(self, it)), compared.and_then(status)]);
            let required = self.assortment.required_fields.iter().map(|field| field_cell(product, field));
            let images = self
                .assortment
                .are_images_required
                .then(|| Some(Cell::Text(product.images.join("; ").into())));
            let cells = row(self, product, offer, price).into_iter().chain(compared.into_iter().flatten());
            let variant =
                self.assortment.has_variants.then(|| Some(Cell::Text(product.variant.as_str().into())));
            cells.chain(required).chain(images).chain(variant).collect()
        })
    }
}

fn unwritable(error: XlsxError, file: impl Display, remedy: &str) -> Diagnostic {
    match error {
        XlsxError::IoError(error) => Diagnostic::io("write", file, &error),
        error => unexportable(format!("the list does not fit a workbook: {error}"), remedy),
    }
}

fn row<'a>(
    data: Table<'a>,
    product: &'a Product,
    offer: &'a Offer,
    price: Option<&'a Price>,
) -> [Option<Cell<'a>>; COLUMNS.len()] {
    let text = |text: &'a str| Cell::Text(text.into());
    let terms = price.and_then(|price| price.terms.as_deref());
    let unpriced = text(if offer.is_restricted { "restricted" } else { "on request" });
    [
        Some(galley_model::printed_number(offer.package.sku.as_str()))
            .filter(|sku| !sku.is_empty())
            .map(text),
        Some(text(product.id.as_str())),
        product.categories.first().map(|at| text(&data.assortment.categories[*at].name)),
        Some(text(&product.name)),
        Some(text(&offer.size)),
        price.and(data.edition.currency.as_ref()).map(|currency| text(currency.as_str())),
        price.map(|price| amount(data, price)),
        terms.and_then(|terms| terms.per.as_deref()).map(text),
        terms.and_then(|terms| terms.min_quantity).map(|quantity| Cell::Number(quantity, 0)),
        terms.and_then(|terms| terms.valid_from).map(Cell::Date),
        terms.and_then(|terms| terms.valid_to).map(Cell::Date),
        price.map_or(Some(unpriced), status),
    ]
}

fn amount<'a>(data: Table, price: &Price) -> Cell<'a> {
    let is_whole = price.amount.significant_decimals() == 0;
    let decimals =
        |currency: &Currency| if is_whole { currency.usual_decimals() } else { currency.minor_units() };
    Cell::Number(price.amount.decimal(), data.edition.currency.as_ref().map_or(0, decimals))
}

/// What there is to say of an amount, unless it is an ordinary net price.
fn status<'a>(price: &Price) -> Option<Cell<'a>> {
    let status = match price.terms.as_ref().map(|terms| (terms.basis, terms.is_daily))? {
        (PriceBasis::Net, false) => return None,
        (PriceBasis::Net, true) => "daily price",
        (PriceBasis::Gross, true) => "gross, daily price",
        (PriceBasis::Recommended, true) => "recommended, daily price",
        (basis, false) => basis.as_str(),
    };
    Some(Cell::Text(status.into()))
}

fn field_cell<'a>(product: &Product, field: &FieldName) -> Option<Cell<'a>> {
    let statements = product.statements.iter().filter(|it| it.name == *field);
    let values = Vec::from_iter(statements.flat_map(|it| &it.values).map(String::as_str));
    (!values.is_empty()).then(|| Cell::Text(values.join("; ").into()))
}

fn csv<'a>(
    columns: &[(String, u16)],
    rows: impl Iterator<Item = Row<'a>>,
    out: &mut dyn Write,
) -> io::Result<()> {
    // Without the byte-order mark, Excel takes the file for Windows-1252.
    writeln!(out, "\u{FEFF}{}", Vec::from_iter(columns.iter().map(|(title, _)| csv_cell(title))).join(","))?;
    for row in rows {
        let cells = row.into_iter().map(|cell| match cell {
            None => String::new(),
            Some(Cell::Text(text)) => csv_cell(&text),
            Some(Cell::Number(number, _)) => number.to_string(),
            Some(Cell::Date(date)) => date.to_string(),
        });
        writeln!(out, "{}", Vec::from_iter(cells).join(","))?;
    }
    Ok(())
}

fn workbook<'a>(
    mut book: Workbook,
    columns: &[(String, u16)],
    rows: impl Iterator<Item = Row<'a>>,
    about: Vec<(&str, Cell)>,
    out: &mut dyn Write,
) -> Result<(), XlsxError> {
    let (mut formats, mut last) = (BTreeMap::new(), 0);
    let sheet = book.add_worksheet().set_name("prices")?.set_freeze_panes(1, 0)?;
    for ((title, width), column) in columns.iter().zip(0..) {
        sheet.set_column_width(column, *width)?.write_string_with_format(
            0,
            column,
            title,
            &Format::new().set_bold(),
        )?;
    }
    for row in rows {
        last += 1;
        for (cell, column) in row.into_iter().zip(0..).filter_map(|(cell, column)| Some((cell?, column))) {
            write_cell(sheet, (last, column), cell, &mut formats)?;
        }
    }
    sheet.autofilter(0, 0, last, columns.len() as u16 - 1)?;
    if !about.is_empty() {
        let sheet =
            book.add_worksheet().set_name("customer")?.set_column_width(0, 12)?.set_column_width(1, 60)?;
        for ((title, cell), row) in about.into_iter().zip(0..) {
            sheet.write_string_with_format(row, 0, title, &Format::new().set_bold())?;
            write_cell(sheet, (row, 1), cell, &mut formats)?;
        }
    }
    Ok(out.write_all(&book.save_to_buffer()?)?)
}

/// `formats` has those of numbers, by their decimals.
fn write_cell(
    sheet: &mut Worksheet,
    (row, column): (u32, u16),
    cell: Cell,
    formats: &mut BTreeMap<usize, Format>,
) -> Result<(), XlsxError> {
    match cell {
        Cell::Text(text) => sheet.write_string(row, column, text),
        // A workbook has no dates before 1900.
        Cell::Date(date) => match ExcelDateTime::parse_from_str(&date.to_string()) {
            Ok(day) => sheet.write_datetime_with_format(
                row,
                column,
                day,
                &Format::new().set_num_format("yyyy-mm-dd"),
            ),
            Err(_) => sheet.write_string(row, column, date.to_string()),
        },
        Cell::Number(number, places) => match number.to_string().parse::<f64>() {
            Ok(value) if number.mantissa() <= LARGEST_EXACT => {
                let format =
                    formats.entry(places.max(number.scale()) as usize).or_insert_with_key(|places| {
                        Format::new().set_num_format(format!("{:.*}", *places, 0.0))
                    });
                sheet.write_number_with_format(row, column, value, format)
            }
            _ => sheet.write_string(row, column, number.to_string()),
        },
    }?;
    Ok(())
}
