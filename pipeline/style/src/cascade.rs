//! Works out the style of each element.
//!
//! An element starts with the inherited properties of its parent's style. The rules whose selectors match it are then
//! applied, from the weakest to the strongest: the built-in ones, the theme's and then the project's, and within each
//! file the less specific first. The result depends only on the parent's style and on what selectors can see of the
//! element, so the [`Cascade`] computes it once and shares it.

use std::sync::Arc;

use galley_catalog::Element;
use galley_frame::TextStyle;
use galley_frame::color::Color;
use galley_frame::font::Font;
use galley_frame::geometry::{Cp, scale};
use rustc_hash::FxHashMap;

use super::property::Property;
use super::selector::{AREA, Step};
use super::{Align, OwnProperties, PageStyle, Rules, Style};
use crate::template::Templates;

/// The name by which selectors reach what stands in the margins of one template's pages.
pub const PAGES: &str = "pages";

/// The layout of a tile whose style names none.
const TILE_LAYOUT: &str = "tile";

/// Computes styles, and remembers them.
pub struct Cascade<'a> {
    rules: &'a Rules,
    templates: &'a Templates,
    root: Arc<Style>,
    /// Each style, by its parent's id and the element.
    known: FxHashMap<(usize, Step), Arc<Style>>,
    /// The style of the margins of each kind of page.
    pages: FxHashMap<PageStyle, Arc<Style>>,
    /// The styles that no rule applies to, by their text style and leading.
    plain: FxHashMap<(TextStyle, Cp), Arc<Style>>,
    /// The number of styles so far.
    count: usize,
}

impl<'a> Cascade<'a> {
    pub fn new(rules: &'a Rules, templates: &'a Templates) -> Self {
        let color =
            |name: &str| rules.names.colors.read(name).map_or(Color::rgb([0; 3]), |color| color.usual);
        let template = templates.get(PageStyle::default().template);
        let mut root = Style {
            id: 0,
            path: Vec::new(),
            text: TextStyle {
                font: Font::default(),
                size: template.font_size,
                color: color("text"),
                rise: 0,
            },
            leading: template.line_height,
            align: Align::Start,
            hyphenate: true,
            capitals: false,
            letter_spacing: 0,
            rule_color: color("rule"),
            table_rules: Default::default(),
            backdrop: Color::rgb([255; 3]),
            page: PageStyle::default(),
            grid: None,
            own: OwnProperties::default(),
        };
        root.enter_page(root.page.template, rules);
        Self {
            rules,
            templates,
            root: Arc::new(root),
            known: FxHashMap::default(),
            pages: FxHashMap::default(),
            plain: FxHashMap::default(),
            count: 0,
        }
    }

    pub fn root(&self) -> Arc<Style> {
        self.root.clone()
    }

    /// The style of something that the typesetter adds to the page itself, such as the folio.
    pub fn top(&mut self, name: &str) -> Arc<Style> {
        self.part(&self.root(), name)
    }

    /// The style of something that the typesetter adds to a page of this kind, in its chapter's color.
    pub fn on_page(&mut self, page: PageStyle, name: &str) -> Arc<Style> {
        let margins = self.pages.entry(page).or_insert_with(|| {
            let class = self.rules.pages[page.template.position()].name.clone();
            let path = vec![Step { name: PAGES.into(), class, ..Step::default() }];
            self.count += 1;
            let mut style = Style { id: self.count, path, ..Style::clone(&self.root) };
            style.enter_page(page.template, self.rules);
            Arc::new(Style { page, ..style })
        });
        let margins = margins.clone();
        self.part(&margins, name)
    }

    /// The style of text that is set after its element is gone, and that keeps only these properties of it.
    pub fn plain(&mut self, text: TextStyle, leading: Cp) -> Arc<Style> {
        let style = self.plain.entry((text, leading)).or_insert_with(|| {
            self.count += 1;
            Arc::new(Style { id: self.count, text, leading, ..Style::clone(&self.root) })
        });
        style.clone()
    }

    /// The style of something that the typesetter adds inside an element, such as a package's SKU.
    pub fn part(&mut self, parent: &Style, name: &str) -> Arc<Style> {
        self.classed(parent, name, "")
    }

    /// The style that the selector `name.class` gives something that the typesetter adds inside an element.
    pub fn classed(&mut self, parent: &Style, name: &str, class: &str) -> Arc<Style> {
        self.find(
            parent,
            Step { name: name.into(), written: name.into(), class: class.into(), ..Step::default() },
        )
    }

    /// The style of an area of the layout that arranges the element of the style `parent`.
    pub fn area(&mut self, parent: &Style, layout: &str, area: &str) -> Arc<Style> {
        self.find(
            parent,
            Step { name: AREA.into(), written: layout.into(), class: area.into(), ..Step::default() },
        )
    }

    pub fn of(&mut self, parent: &Style, element: &Element) -> Arc<Style> {
        let class = match element.name.as_str() {
            "Field" | "Index" => element.attribute("name").or(element.written.as_deref()),
            "Section" => self.section_class(parent),
            "table" => match (element.attribute("role"), element.attribute("layout")) {
                (Some(role), Some(layout)) => {
                    return self.of_class(parent, element, &format!("{role} {layout}"));
                }
                (role, layout) => role.or(layout),
            },
            _ => None,
        };
        self.of_class(parent, element, class.unwrap_or_default())
    }

    /// The class `book` is that of a section that holds all the catalog, and `chapter` that of the outermost others.
    fn section_class(&self, parent: &Style) -> Option<&'static str> {
        let has_book = self
            .rules
            .has_book_section
            .filter(|_| parent.path.first().is_some_and(|root| root.name == "Catalog"))?;
        match parent.path.iter().filter(|step| step.name == "Section").count() {
            0 if has_book => Some("book"),
            depth => (depth == usize::from(has_book)).then_some("chapter"),
        }
    }

    /// The style of an element that has the class `class`, whatever its attributes say.
    pub fn of_class(&mut self, parent: &Style, element: &Element, class: &str) -> Arc<Style> {
        let (name, written) = (element.name.clone(), element.written_name().into());
        self.find(
            parent,
            Step { name, written, class: class.into(), met: self.rules.conditions.met_by(element) },
        )
    }

    /// The style of an element of another vocabulary, which is set as Galley's element `name`.
    pub fn styled_as(&mut self, parent: &Style, name: &str, element: &Element) -> Arc<Style> {
        let (written, met) = (element.name.clone(), self.rules.conditions.met_by(element));
        self.find(parent, Step { name: name.into(), class: written.clone(), written, met })
    }

    fn find(&mut self, parent: &Style, step: Step) -> Arc<Style> {
        let key = (parent.id, step);
        if let Some(style) = self.known.get(&key) {
            return style.clone();
        }
        let style = Arc::new(self.compute(parent, &key.1));
        self.known.insert(key, style.clone());
        style
    }

    fn compute(&mut self, parent: &Style, step: &Step) -> Style {
        self.count += 1;
        let mut style = Style { id: self.count, own: OwnProperties::default(), ..parent.clone() };
        style.path.push(step.clone());
        let matching = self.rules.rules.iter().filter(|(selector, _)| selector.matches(&style.path));
        let properties: Vec<_> = matching.flat_map(|(_, properties)| properties).collect();
        // Other properties depend on the page, the accent and the font size, so those are applied first.
        if let Some(Property::Page(template)) = properties.iter().rfind(|it| matches!(it, Property::Page(_)))
        {
            style.enter_page(*template, self.rules);
        }
        let template = self.templates.get(style.page.template);
        for property in &properties {
            match property {
                Property::Accent(color) => style.page.accent = Some(color.with(parent.page.accent)),
                Property::FontSize(size) => {
                    let largest = template.text_height().min(template.text_width()) / 4;
                    style.text.size = size.of(parent.text.size, parent.text.size).clamp(100, largest);
                    style.leading = scale(parent.leading, style.text.size, parent.text.size);
                }
                _ => {}
            }
        }
        match step.name.as_str() {
            "sub" => style.text.rise -= parent.text.size * 16 / 100,
            "sup" => style.text.rise += parent.text.size * 34 / 100,
            _ => {}
        }
        let is_listing = step.name.ends_with("Listing") || matches!(step.name.as_str(), "Figure" | "Text");
        let grid = if is_listing { style.grid.take() } else { None };
        properties.into_iter().for_each(|property| style.apply(property, template));
        // A text is a tile only if it asks for cells. A listing with a grid of its own holds tiles, and is none.
        if style.grid.is_none() && (step.name != "Text" || style.own.span.is_some()) && grid.is_some() {
            let usual = self.rules.names.layouts.iter().find(|layout| layout.name == TILE_LAYOUT);
            (style.own.tile, style.own.opener) = (grid, None);
            style.own.layout = style.own.layout.or_else(|| usual.cloned());
        }
        style.backdrop = style.own.background.unwrap_or(style.backdrop);
        style
    }
}
