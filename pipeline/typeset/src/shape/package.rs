//! Measures a line of packages: a SKU, a size and a price, with gaps between them.

use std::sync::Arc;

use galley_catalog::ElementNumber;
use galley_model::Text;

use super::TreeShaper;
use crate::frame::{Destination, TextStyle};
use crate::geometry::Cp;
use crate::prices::PriceBox;
use crate::resolve::{StyledPackage, StyledPackages};
use crate::style::Style;
use crate::text::{Fit, Paragraph};

/// A size that is wider than this percentage of an em may be broken into lines.
const UNBROKEN_SIZE: i32 = 500;

/// What may be done to content to make it narrow.
#[derive(Clone, Copy)]
pub struct Narrowing {
    pub fit: Fit,
    /// Whether a package's SKU goes above its size and price.
    pub stacks_packages: bool,
}

/// Packages that follow one another, and whose parts line up.
#[derive(Clone)]
pub struct Packages {
    pub style: Arc<Style>,
    pub price_style: TextStyle,
    /// The width of the widest price box among them. In a table, it is that of the widest in the column.
    pub price_width: Cp,
    /// In a table, the width of the longest line of packages in the column.
    pub line_width: Cp,
    pub in_table: bool,
    pub rows: Vec<Package>,
}

#[derive(Clone)]
pub struct Package {
    pub anchor: Destination,
    pub source: ElementNumber,
    pub sku: Paragraph,
    pub size: Paragraph,
    pub price: Option<ReservedPrice>,
}

/// The room that is kept for one SKU's price.
#[derive(Clone)]
pub struct ReservedPrice {
    pub sku: Text,
    pub room: PriceBox,
}

impl TreeShaper<'_, '_> {
    pub(super) fn packages(&mut self, packages: StyledPackages) -> Packages {
        let price_style = packages.price_style.text;
        let shape_row = |row: StyledPackage| Package {
            anchor: row.anchor,
            source: row.source,
            sku: self.paragraph(row.sku),
            size: self.paragraph(row.size),
            price: row.price.map(|sku| ReservedPrice { room: self.price_box(&sku, price_style), sku }),
        };
        let rows: Vec<_> = packages.rows.into_iter().map(shape_row).collect();
        let price_width =
            rows.iter().filter_map(|row| Some(row.price.as_ref()?.room.width)).max().unwrap_or(0);
        Packages {
            style: packages.style,
            price_style,
            price_width,
            line_width: 0,
            in_table: packages.in_table,
            rows,
        }
    }

    pub(super) fn price_box(&self, sku: &str, style: TextStyle) -> PriceBox {
        self.reservations.prices.box_of(sku).resized(style.size, self.measured_size)
    }
}

impl Packages {
    /// The space between the parts of a package.
    pub fn gap(&self) -> Cp {
        self.style.ems(if self.in_table { 55 } else { 100 })
    }

    /// The width of a part with the gap after it. A part that is absent needs no gap.
    pub fn with_gap(&self, width: Cp) -> Cp {
        if width > 0 { width + self.gap() } else { 0 }
    }

    /// The least width of a package's size. A short one, such as `500 mL`, is never broken.
    pub fn min_size_width(&self, size: &Paragraph, fit: Fit) -> Cp {
        size.min_width(if size.width() > self.style.ems(UNBROKEN_SIZE) { fit } else { Fit::OneLine }, 0)
    }

    /// The least width that holds each of the packages.
    pub fn min_width(&self, narrowing: Narrowing) -> Cp {
        let min_width = |package: &Package| {
            let sku =
                package.sku.min_width(if narrowing.stacks_packages { Fit::Words } else { Fit::OneLine }, 0);
            let rest = self.with_gap(self.min_size_width(&package.size, narrowing.fit)) + self.price_width;
            if narrowing.stacks_packages { sku.max(rest) } else { self.with_gap(sku) + rest }
        };
        self.rows.iter().map(min_width).max().unwrap_or(0)
    }
}
