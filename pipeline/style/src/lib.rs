//! Reads the page style and the themes, and gives each element its [`Style`].
//!
//! `rules` reads the built-in style, the theme and the project's file. Their rules have a `selector` and set each
//! `property`. The files also define `colors`, page templates (`pages`) and `layouts`. The `cascade` applies the rules.

mod cascade;
mod colors;
mod layouts;
mod names_used;
mod pages;
mod pictures;
mod property;
mod rules;
mod selector;
pub mod template;
mod theme;
mod value;

use std::sync::Arc;

use galley_frame::TextStyle;
use galley_frame::color::Color;
use galley_frame::geometry::{Cp, scale};
use galley_model::Text;
use serde::{Deserialize, Serialize};

use crate::template::{PageTemplate, TemplateId};
pub use cascade::Cascade;
pub use layouts::{Layout, Track};
pub use names_used::{NameKind, SelectedFact, SelectedName, selected_facts, selected_names};
pub use pages::{MarginBand, PageRules, Piece};
pub use pictures::style_pictures;
use property::Property;
pub use rules::Rules;
use selector::Step;
pub use theme::{THEMES, copy_theme};
use value::Columns;
pub use value::{Align, Cells, Display, Grid, NewPage, PictureFit, Side, Size, VerticalAlign};

/// The computed style of an element. Its children inherit all of it but `own`.
#[derive(Clone, Debug)]
pub struct Style {
    /// The style's number in the cascade that computed it.
    id: usize,
    /// The elements from the root to the styled one.
    path: Vec<Step>,
    pub text: TextStyle,
    /// The height of a line.
    pub leading: Cp,
    pub align: Align,
    pub hyphenate: bool,
    pub capitals: bool,
    /// The space that is added after each letter.
    pub letter_spacing: Cp,
    pub rule_color: Color,
    pub table_rules: TableRules,
    /// The color behind the text: the nearest background, or else the paper.
    pub backdrop: Color,
    pub page: PageStyle,
    /// The grid whose tiles the listings of a section are.
    pub grid: Option<Grid>,
    pub own: OwnProperties,
}

/// The thickness of each kind of rule in a table, where the style gives one. A rule of no thickness does not print.
#[derive(Clone, Copy, Debug, Default)]
pub struct TableRules {
    pub rows: Option<Cp>,
    pub columns: Option<Cp>,
    pub head: Option<Cp>,
    pub top: Option<Cp>,
    pub bottom: Option<Cp>,
    pub sides: Option<Cp>,
}

/// The kind of page that something is set on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct PageStyle {
    pub template: TemplateId,
    /// The chapter's color, which replaces `accent`.
    pub accent: Option<Color>,
}

/// The properties that an element's children do not inherit.
#[derive(Clone, Debug, Default)]
pub struct OwnProperties {
    pub display: Option<Display>,
    pub separator: Option<Text>,
    pub before: Text,
    pub after: Text,
    pub space_before: Cp,
    pub space_after: Cp,
    pub indent: Cp,
    pub hanging: Cp,
    pub padding: Cp,
    pub background: Option<Color>,
    /// The thickness of a line on all four sides.
    pub border: Cp,
    /// The radius of the corners of the background, the border or the picture.
    pub radius: Cp,
    pub rule_above: Cp,
    pub rule_below: Cp,
    pub keep_together: bool,
    pub keep_with_next: bool,
    pub new_page: NewPage,
    pub columns: Option<u8>,
    /// Whether it stays in its place in the order, even though it is wide and leaves a gap.
    pub is_pinned: bool,
    pub width: Option<Size>,
    pub height: Option<Cp>,
    pub fit: PictureFit,
    /// The proportions of a picture's box, as its height in thousandths of its width.
    pub ratio: Option<i32>,
    /// The side of the text on which a picture stands beside it.
    pub side: Side,
    pub vertical_align: Option<VerticalAlign>,
    /// The layout that arranges a listing.
    pub layout: Option<Arc<Layout>>,
    /// The layout that arranges the name, pictures and text of a section at the top of a new page.
    pub opener: Option<Arc<Layout>>,
    /// The area of its parent's layout that it goes into.
    pub area: Option<Text>,
    /// Whether a rule gives it a page template.
    pub sets_page: bool,
    /// The grid that it is a tile of.
    pub tile: Option<Grid>,
    /// The cells that it takes as a tile.
    pub span: Option<Cells>,
    /// Whether an area of an opener runs to the edges of the paper.
    pub bleeds: bool,
}

impl Style {
    fn apply(&mut self, property: &Property, template: &PageTemplate) {
        let (em, accent) = (self.text.size, self.page.accent);
        // Lengths are limited, so that no value can push text off the page.
        let length = |size: &Size| size.of(em, em).min(template.text_height() / 4);
        let own = &mut self.own;
        match property {
            Property::FontSize(_) | Property::Accent(_) => {}
            Property::Page(_) => own.sets_page = true,
            Property::Family(family) => self.text.font.family = *family,
            Property::LineHeight(size) => self.leading = length(size).max(em),
            Property::Bold(bold) => self.text.font.bold = *bold,
            Property::Italic(italic) => self.text.font.italic = *italic,
            Property::Capitals(capitals) => self.capitals = *capitals,
            Property::LetterSpacing(size) => self.letter_spacing = length(size).min(em),
            Property::Color(color) => self.text.color = color.with(accent),
            Property::Align(align) => self.align = *align,
            Property::Hyphenate(hyphenate) => self.hyphenate = *hyphenate,
            Property::RuleColor(color) => self.rule_color = color.with(accent),
            Property::RuleRows(size) => self.table_rules.rows = Some(length(size).min(em / 4)),
            Property::RuleColumns(size) => self.table_rules.columns = Some(length(size).min(em / 4)),
            Property::RuleHead(size) => self.table_rules.head = Some(length(size).min(em / 4)),
            Property::RuleTop(size) => self.table_rules.top = Some(length(size).min(em / 4)),
            Property::RuleBottom(size) => self.table_rules.bottom = Some(length(size).min(em / 4)),
            Property::RuleSides(size) => self.table_rules.sides = Some(length(size).min(em / 4)),
            Property::Grid(grid) => self.grid = *grid,
            Property::Display(display) => own.display = Some(*display),
            Property::Separator(text) => own.separator = Some(text.clone()),
            Property::Before(text) => own.before = text.clone(),
            Property::After(text) => own.after = text.clone(),
            Property::SpaceBefore(size) => own.space_before = length(size),
            Property::SpaceAfter(size) => own.space_after = length(size),
            Property::Indent(size) => own.indent = length(size),
            Property::Hanging(size) => own.hanging = length(size),
            Property::Padding(size) => own.padding = length(size),
            Property::Background(color) => own.background = color.map(|color| color.with(accent)),
            Property::Border(size) => own.border = length(size).min(em),
            Property::Radius(size) => own.radius = length(size),
            Property::RuleAbove(size) => own.rule_above = length(size),
            Property::RuleBelow(size) => own.rule_below = length(size),
            Property::KeepTogether(keep) => own.keep_together = *keep,
            Property::KeepWithNext(keep) => own.keep_with_next = *keep,
            Property::NewPage(new_page) => own.new_page = *new_page,
            Property::Float(floats) => own.is_pinned = !floats,
            Property::Width(size) => own.width = Some(*size),
            Property::Height(size) => own.height = Some(size.of(em, template.text_height())),
            Property::Fit(fit) => own.fit = *fit,
            Property::Ratio(ratio) => own.ratio = *ratio,
            Property::Side(side) => own.side = *side,
            Property::VerticalAlign(align) => own.vertical_align = Some(*align),
            Property::Layout(layout) => own.layout.clone_from(layout),
            Property::Opener(layout) => own.opener.clone_from(layout),
            Property::Area(name) => own.area = Some(name.clone()),
            Property::Span(cells) => own.span = Some(*cells),
            Property::Bleed(bleeds) => own.bleeds = *bleeds,
            Property::Columns(columns) => {
                let asked = match columns {
                    Columns::Count(count) => *count,
                    Columns::More => template.columns + 1,
                };
                own.columns =
                    (1..=asked).rev().find(|count| *count == 1 || template.column_width(*count) >= 12 * em);
            }
        }
    }

    /// Moves to pages of `template`, with the accent and the background that it has.
    fn enter_page(&mut self, template: TemplateId, rules: &Rules) {
        let page = &rules.pages[template.position()];
        let accent = page.accent.map(|color| color.with(self.page.accent)).or(self.page.accent);
        self.page = PageStyle { template, accent };
        self.backdrop = page.background.map_or(Color::rgb([255; 3]), |color| color.with(accent));
    }

    /// The name of the style, which is the path to its element, such as `Catalog/Section/Field.hazard`.
    pub fn name(&self) -> String {
        Vec::from_iter(self.path.iter().map(Step::to_string)).join("/")
    }

    /// Whether its element is within one of this name.
    pub fn is_within(&self, name: &str) -> bool {
        self.path.iter().any(|step| step.name == name)
    }

    /// Whether its element stands directly in one of this name.
    pub fn is_child_of(&self, name: &str) -> bool {
        matches!(&self.path[..], [.., parent, _] if parent.name == name)
    }

    #[must_use]
    pub fn with_text(&self, text: TextStyle) -> Self {
        Self { text, ..self.clone() }
    }

    pub fn is_hidden(&self) -> bool {
        self.own.display == Some(Display::Hidden)
    }

    /// A length of `percent` of the font size.
    pub fn ems(&self, percent: i32) -> Cp {
        scale(self.text.size, percent, 100)
    }
}
