//! Page templates: the size of a page, and the regions of it that content flows into.
//!
//! Only the template knows where a column is. Flow asks it how wide columns are, and the paginator asks it for
//! the regions of each page. All templates of a book have the same paper.

use galley_frame::Folio;
use galley_frame::geometry::{Cp, Rect, cp};
use galley_frame::project_files::STYLE_FILE;
use galley_model::settings::{self, PageSettings};
use galley_model::{Diagnostic, Place};
use serde::{Deserialize, Serialize};

use crate::{Align, PageRules, Rules};

/// A column must be at least this many ems wide.
const MIN_COLUMN_EMS: Cp = 8;
/// A column must have room for at least this many lines.
const MIN_COLUMN_LINES: Cp = 6;

/// The position of a template among those of the page style. The first is the default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TemplateId(u8);

/// All templates of a book.
pub struct Templates(Vec<PageTemplate>);

#[derive(Clone, Copy, Debug)]
pub struct PageTemplate {
    /// The width of the trimmed page.
    pub width: Cp,
    /// The height of the trimmed page.
    pub height: Cp,
    pub margin: Margins,
    /// The number of columns, where no style asks for another.
    pub columns: u8,
    pub column_gap: Cp,
    pub font_size: Cp,
    pub line_height: Cp,
    /// Whether columns and table cells run from the right, and the book is bound on the right.
    pub right_to_left: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Margins {
    pub top: Cp,
    pub bottom: Cp,
    /// The margin at the binding.
    pub inner: Cp,
    pub outer: Cp,
}

/// A rectangle of a page that slabs are stacked in, measured from the top left corner of the page.
pub type Region = Rect;

impl TemplateId {
    /// A book has at most this many templates.
    pub const COUNT: usize = 256;

    pub fn at(position: usize) -> Self {
        Self(position as u8)
    }

    pub fn position(self) -> usize {
        self.0.into()
    }
}

impl Margins {
    #[must_use]
    pub fn with_more_at_bottom(self, more: Cp) -> Self {
        Self { bottom: self.bottom + more, ..self }
    }
}

impl Templates {
    pub fn new(page: &PageSettings, rules: &Rules, right_to_left: bool) -> Result<Self, Diagnostic> {
        let templates = rules.pages.iter().map(|rules| PageTemplate::new(page, rules, right_to_left));
        templates.collect::<Result<_, _>>().map(Self)
    }

    pub fn get(&self, id: TemplateId) -> &PageTemplate {
        &self.0[id.position()]
    }
}

impl PageTemplate {
    /// Makes a template, and refuses one that leaves no room for text.
    fn new(page: &PageSettings, rules: &PageRules, right_to_left: bool) -> Result<Self, Diagnostic> {
        let (font_size, [top, bottom, inner, outer]) = (cp(page.font_size), rules.margins);
        let template = Self {
            width: cp(page.size.width),
            height: cp(page.size.height),
            margin: Margins { top, bottom, inner, outer },
            columns: rules.columns,
            column_gap: rules.column_gap,
            font_size,
            line_height: page.line_height.map_or(font_size * 5 / 4, cp),
            right_to_left,
        };
        let more_room = "use a larger `size`, a smaller `margin` or `font_size`, or fewer `columns`";
        let (message, remedy) = if font_size < 200 {
            ("`font_size` is under 2pt".into(), "give a size such as \"8pt\"")
        } else if template.line_height < font_size {
            ("`line_height` is less than `font_size`".into(), "raise `line_height`, or leave it out")
        } else if template.column_width(template.columns) < MIN_COLUMN_EMS * font_size {
            (format!("a column is narrower than {MIN_COLUMN_EMS} times `font_size`"), more_room)
        } else if template.text_height() < MIN_COLUMN_LINES * template.line_height {
            (format!("a page has room for fewer than {MIN_COLUMN_LINES} lines"), more_room)
        } else {
            return Ok(template);
        };
        let error = Diagnostic::error("page-geometry", message, remedy);
        Err(match rules.name.as_str() {
            PageRules::DEFAULT => error.at(Place::file(settings::FILE_NAME)).in_field("page"),
            name => error.at(Place::file(STYLE_FILE)).in_field(format!("pages.{name}")),
        })
    }

    /// The width between the side margins.
    pub fn text_width(&self) -> Cp {
        self.width - self.margin.inner - self.margin.outer
    }

    /// The height between the top and bottom margins.
    pub fn text_height(&self) -> Cp {
        self.height - self.margin.top - self.margin.bottom
    }

    /// The width of a column, where the page is divided into `count` of them.
    pub fn column_width(&self, count: u8) -> Cp {
        let count = Cp::from(count);
        (self.text_width() - self.column_gap * (count - 1)) / count
    }

    /// The part of a page that lies within the margins.
    pub fn text_area(&self, folio: Folio) -> Region {
        let left = if self.is_right_page(folio) { self.margin.inner } else { self.margin.outer };
        Region { left, top: self.margin.top, width: self.text_width(), height: self.text_height() }
    }

    /// The regions of `count` columns that start at `top` on a page, in reading order.
    pub fn column_regions(&self, folio: Folio, count: u8, top: Cp) -> Vec<Region> {
        let (area, width) = (self.text_area(folio), self.column_width(count));
        let column = |position: Cp| Region {
            left: area.left + self.left_edge(position * (width + self.column_gap), width, area.width),
            top,
            width,
            height: area.bottom() - top,
        };
        (0..count.into()).map(column).collect()
    }

    /// The left edge of something `width` wide that starts `start` into `whole`, in reading order.
    pub fn left_edge(&self, start: Cp, width: Cp, whole: Cp) -> Cp {
        if self.right_to_left { whole - start - width } else { start }
    }

    /// The left edge of something `width` wide that is aligned within `whole`.
    pub fn aligned_edge(&self, align: Align, width: Cp, whole: Cp) -> Cp {
        match align {
            Align::Left => 0,
            Align::Right => whole - width,
            Align::Start => self.left_edge(0, width, whole),
            Align::End => self.left_edge(whole - width, width, whole),
            Align::Center | Align::Justify => (whole - width) / 2,
        }
    }

    /// Whether the page lies to the right of the binding.
    pub fn is_right_page(&self, folio: Folio) -> bool {
        (folio.number() % 2 == 1) != self.right_to_left
    }
}
