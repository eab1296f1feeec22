//! Reads the three files of a page style: the built-in one, the theme and the project's.
//!
//! A later file wins over an earlier one, and may use and redefine its names. All files are therefore read one kind
//! of table at a time: first the colors, then the page templates and layouts, and then the rules that refer to them.

use std::io::Read;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use galley_catalog::{Event, Events};
use galley_frame::color::Color;
use galley_frame::geometry::{Cp, cp};
use galley_frame::project_files::STYLE_FILE;
use galley_model::settings::{self, PageSettings};
use galley_model::{Diagnostic, Diagnostics, Place, Text, closest, limits};
use rustc_hash::FxHashMap;
use toml::Spanned;
use toml::de::{DeString, DeTable, DeValue};

use super::layouts::Layout;
use super::pages::PageRules;
use super::property::Property;
use super::selector::{Conditions, Selector};
use super::theme::{self, THEMES};
use super::value::{self, Names};
use crate::template::TemplateId;

const TABLES: [&str; 5] = ["colors", "pages", "layouts", "element", "field"];
/// A style has at most this many layouts.
const MAX_LAYOUTS: usize = 1000;
/// The elements that `as` can name.
pub(super) const ALIAS_TARGETS: &str = "Section GroupListing SubstanceListing ProductListing Text Figure XRef See Letter Name Key \
                     Field Image Caption Package PriceRef Link i b sub sup br p ul ol li table title tgroup \
                     colspec thead tbody row entry";

#[derive(Default)]
pub struct Rules {
    /// The rules, from the weakest to the strongest.
    pub(super) rules: Vec<(Selector, Vec<Property>)>,
    /// The place of each rule of the theme and of the project's file. Those rules are the last.
    pub(super) places: Vec<Place>,
    pub(super) conditions: Conditions,
    /// The element of Galley's that each element of another vocabulary is set as.
    pub aliases: FxHashMap<Text, Text>,
    /// The page templates, in the order of their ids.
    pub pages: Vec<PageRules>,
    pub names: Names,
    /// Whether one section holds all the catalog. It is found out only if a selector depends on it.
    pub(super) has_book_section: Option<bool>,
    /// The file of the logo, under images/.
    pub logo: Option<Text>,
    /// The text of the theme and of the project's file, which a saved layout depends on.
    pub source: String,
    /// The project's files that were read or looked for.
    pub files: Vec<String>,
}

type Key<'i> = Spanned<DeString<'i>>;
type Value<'i> = Spanned<DeValue<'i>>;
type Entries<'t, 'i> = Vec<(&'t Key<'i>, &'t Value<'i>)>;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Origin {
    BuiltIn,
    Theme,
    Project,
}

/// Reads one of the files.
struct Reader<'a> {
    origin: Origin,
    file: &'a str,
    source: &'a str,
    problems: Diagnostics,
}

impl Rules {
    pub fn read(project: &Path, page: &PageSettings) -> Result<Self, Diagnostics> {
        let own = match &page.unsaved_style {
            Some(text) => text.clone(),
            None => read_source(project, STYLE_FILE)?.unwrap_or_default(),
        };
        let name = page.theme.as_deref().unwrap_or(THEMES[0].0);
        let theme_file = theme::theme_file(name);
        let theme = match theme_file.as_ref().map(|file| read_source(project, file)).transpose()?.flatten() {
            Some(copy) => copy,
            None if name == THEMES[0].0 => String::new(),
            None => theme::built_in(name).map_err(theme::unknown_in_settings)?.into(),
        };
        let theme_file = theme_file.unwrap_or_default();
        let reader = |origin, file, source| Reader { origin, file, source, problems: Diagnostics::default() };
        let mut readers = [
            reader(Origin::BuiltIn, "the built-in style", THEMES[0].1),
            reader(Origin::Theme, &theme_file, &theme),
            reader(Origin::Project, STYLE_FILE, &own),
        ];
        let mut rules = Self { logo: page.logo.as_deref().map(Text::from), ..Self::default() };
        rules.names.families.push(page.font.clone());
        let mut problems = rules.read_tables(&mut readers, page);
        problems.extend(readers.into_iter().flat_map(|reader| reader.problems));
        problems.sort_and_dedup();
        problems.or(Self {
            source: format!("{theme}\0{own}"),
            files: vec![STYLE_FILE.into(), theme_file],
            ..rules
        })
    }

    /// Reads all files. Gives the problems of `page`, and leaves those of each file with its reader.
    fn read_tables(&mut self, readers: &mut [Reader; 3], page: &PageSettings) -> Diagnostics {
        let (roots, em) = (readers.each_mut().map(Reader::parse), cp(page.font_size));
        let mut problems = Diagnostics::default();
        let mut each =
            |table: &str, rules: &mut Self, work: &mut dyn FnMut(&mut Reader, &mut Self, Entries)| {
                for (reader, root) in readers.iter_mut().zip(&roots) {
                    let tables = root.iter().filter(|(key, _)| key.get_ref() == table);
                    let entries = tables.filter_map(|(_, value)| reader.table(value)).flatten().collect();
                    work(reader, rules, entries);
                }
            };
        // `[page]` in galley.toml wins over the theme, and the project's page style wins over both.
        each("colors", self, &mut |reader, rules, colors| {
            if reader.origin == Origin::Project {
                problems.keep(rules.set_brand(page));
            }
            for (name, value) in colors {
                rules.names.colors.define(name.get_ref(), &value::word(value.get_ref()));
            }
        });
        each("colors", self, &mut |reader, rules, colors| {
            for (_, value) in colors {
                reader.keep(value::color(value.get_ref(), &mut rules.names), value);
            }
        });
        self.pages.push(PageRules { name: PageRules::DEFAULT.into(), ..PageRules::default() });
        for is_default in [true, false] {
            each("pages", self, &mut |reader, rules, pages| {
                if is_default && reader.origin == Origin::Project {
                    rules.pages[0].apply_settings(page);
                }
                let pages = pages
                    .into_iter()
                    .filter(|(name, _)| is_default == (name.get_ref() == PageRules::DEFAULT));
                pages.for_each(|(name, value)| reader.page(name, value, em, rules));
            });
        }
        self.names.templates = self.pages.iter().map(|page| page.name.clone()).collect();
        each("layouts", self, &mut |reader, rules, layouts| {
            layouts.into_iter().for_each(|(name, value)| reader.layout(name, value, &mut rules.names));
        });
        readers.iter_mut().zip(&roots).for_each(|(reader, root)| reader.rules(root, self));
        problems
    }

    /// Finds out whether one section holds all the catalog, if a selector depends on that.
    pub fn look_for_book_section<'e>(
        &mut self,
        open: impl FnOnce() -> Result<Events<'e>, Diagnostic>,
    ) -> Result<(), Diagnostic> {
        let mut tests = self.rules.iter().flat_map(|(selector, _)| &selector.tests);
        if !tests
            .any(|test| matches!(test.class.as_deref(), Some("book" | "chapter")) && test.name != "Field")
        {
            return Ok(());
        }
        let (mut events, mut depth, mut sections, mut others) = (open()?, 0, 0, 0);
        while sections < 2 && others == 0 {
            match events.next()? {
                Event::Start(element) => {
                    let name = self.aliases.get(&element.name).unwrap_or(&element.name);
                    sections += usize::from(depth == 1 && name == "Section");
                    others += usize::from(depth == 1 && name != "Section" && element.listing().is_some());
                    depth += 1;
                }
                Event::End => depth -= 1,
                Event::Text(_) => {}
                Event::Done => break,
            }
        }
        self.has_book_section = Some(sections == 1 && others == 0);
        Ok(())
    }

    fn set_brand(&mut self, page: &PageSettings) -> Result<(), Diagnostic> {
        let Some(text) = &page.color else { return Ok(()) };
        let color = Color::parse(&text.trim().to_lowercase()).ok_or_else(|| {
            let remedy = "write it as \"#1f4e79\" or \"cmyk(100 60 0 20)\"";
            Diagnostic::error("style-value", format!("`{text}` is not a color"), remedy)
                .at(Place::file(settings::FILE_NAME))
                .in_field("page.color")
        })?;
        self.names.colors.set_brand(color);
        Ok(())
    }
}

/// Reads a file of the project, if it is there.
fn read_source(project: &Path, name: &str) -> Result<Option<String>, Diagnostic> {
    let mut source = String::new();
    let read = std::fs::File::open(project.join(name))
        .and_then(|file| file.take(limits::SOURCE_BYTES + 1).read_to_string(&mut source));
    match read {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(None),
        Err(error) if error.kind() == std::io::ErrorKind::InvalidData => {
            Err(Diagnostic::error("style-syntax", "the file is not UTF-8", "save it as UTF-8")
                .at(Place::file(name)))
        }
        Err(error) => Err(Diagnostic::io("read", name, &error)),
        Ok(length) if length as u64 > limits::SOURCE_BYTES => {
            let message = format!("the file is larger than {} MiB", limits::SOURCE_BYTES >> 20);
            Err(Diagnostic::error("style-syntax", message, "check that it is a page style")
                .at(Place::file(name)))
        }
        Ok(_) => Ok(Some(source)),
    }
}

impl<'a> Reader<'a> {
    fn parse(&mut self) -> DeTable<'a> {
        let root = DeTable::parse(self.source).map(Spanned::into_inner).unwrap_or_else(|error| {
            let remedy = "correct the TOML; a selector with `/`, `.`, `#` or `[` goes in quotes";
            self.report(
                Diagnostic::error("style-syntax", error.message(), remedy),
                error.span().unwrap_or_default(),
            );
            DeTable::new()
        });
        for key in root.keys().filter(|key| !TABLES.contains(&key.get_ref().as_ref())) {
            self.unknown(key, "table", &TABLES);
        }
        root
    }

    fn table<'v, 'i>(&mut self, value: &'v Value<'i>) -> Option<&'v DeTable<'i>> {
        let table = value.get_ref().as_table();
        if table.is_none() {
            self.invalid(
                "expected a table of properties",
                "put them under a head such as [field.storage]",
                value,
            );
        }
        table
    }

    /// The entries of a table, in the order of `known`. Any other key is reported.
    fn known_entries<'v, 'i>(
        &mut self,
        value: &'v Value<'i>,
        known: &[&'static str],
    ) -> Vec<(&'static str, &'v Value<'i>)> {
        let Some(table) = self.table(value) else { return Vec::new() };
        for key in table.keys().filter(|key| !known.contains(&key.get_ref().as_ref())) {
            self.unknown(key, "key", known);
        }
        known.iter().filter_map(|key| Some((*key, table.get(*key)?))).collect()
    }

    fn page(&mut self, name: &Key, value: &Value, em: Cp, rules: &mut Rules) {
        let name = name.get_ref().as_ref();
        let at = rules.pages.iter().position(|page| page.name == name).unwrap_or(rules.pages.len());
        if at == TemplateId::COUNT {
            return self.invalid(format!("there are over {at} page templates"), "use fewer", value);
        } else if at == rules.pages.len() {
            rules.pages.push(PageRules { name: name.into(), ..rules.pages[0].clone() });
        }
        for (key, value) in self.known_entries(value, PageRules::KEYS) {
            self.keep(rules.pages[at].set(key, value.get_ref(), em, &mut rules.names), value);
        }
    }

    /// Reads a layout. One that has the name of an earlier one changes that, unless it draws new `areas`.
    fn layout(&mut self, name: &Key, value: &Value, names: &mut Names) {
        let (name, entries) = (name.get_ref().as_ref(), self.known_entries(value, Layout::KEYS));
        let earlier =
            names.layouts.iter().position(|layout| layout.name == name).map(|at| names.layouts.remove(at));
        let has_areas = entries.iter().any(|(key, _)| *key == "areas");
        if !has_areas && earlier.is_none() {
            self.invalid(
                "the layout has no `areas`",
                "add a line such as areas = [\"picture\", \"name\"]",
                value,
            );
        } else if names.layouts.len() == MAX_LAYOUTS {
            return self.invalid(format!("there are over {MAX_LAYOUTS} layouts"), "use fewer", value);
        }
        let mut layout =
            earlier.map_or_else(|| Layout { name: name.into(), ..Layout::default() }, Arc::unwrap_or_clone);
        for (key, value) in entries {
            if self.keep(layout.set(key, value.get_ref(), names), value).is_none() && key == "areas" {
                break;
            }
        }
        names.layouts.push(Arc::new(layout));
    }

    /// Adds the file's rules, with the less specific first.
    fn rules(&mut self, root: &DeTable, into: &mut Rules) {
        let mut rules = Vec::new();
        for (table, value) in root.iter().filter(|(table, _)| TABLES[3..].contains(&table.get_ref().as_ref()))
        {
            for (key, value) in self.table(value).into_iter().flatten() {
                let selectors = match table.get_ref().as_ref() {
                    "field" => Some(vec![Selector::field(key.get_ref())]),
                    _ => Selector::parse_list(key.get_ref(), &mut into.conditions),
                };
                let Some(selectors) = selectors else {
                    let remedy = "write up to 8 steps with `/` or `//` between, such as \"Section/Name\", \
                                  \"Section#bags\" or 'ProductListing[badge=\"new\"]'";
                    self.report(
                        Diagnostic::error("style-selector", "this is not a selector", remedy),
                        key.span(),
                    );
                    continue;
                };
                for selector in selectors {
                    let properties = self.properties(&selector, value, into);
                    let selector = Selector { is_built_in: self.origin == Origin::BuiltIn, ..selector };
                    rules.push((selector, properties, key.span().start));
                }
            }
        }
        rules.sort_by_key(|(selector, ..)| selector.specificity());
        let line_ends: Vec<_> = self.source.match_indices('\n').map(|(at, _)| at).collect();
        for (selector, properties, start) in rules {
            into.rules.push((selector, properties));
            let place = || Place::row(self.file, line_ends.partition_point(|end| *end < start) as u32 + 1);
            into.places.extend((self.origin != Origin::BuiltIn).then(place));
        }
    }

    fn properties(&mut self, selector: &Selector, value: &Value, into: &mut Rules) -> Vec<Property> {
        let mut properties = Vec::new();
        for (key, value) in self.table(value).into_iter().flatten() {
            match Property::read(key.get_ref(), value.get_ref(), &mut into.names) {
                Some(property) => properties.extend(self.keep(property, value)),
                None if key.get_ref() == "as" => self.alias(selector, value, into),
                None => self.unknown(key, "property", Property::KEYS),
            }
        }
        properties
    }

    /// Gives what was read from `value`, or reports why nothing was.
    fn keep<T>(&mut self, read: value::Read<T>, value: &Value) -> Option<T> {
        read.map_err(|error| self.invalid(error, "correct the value", value)).ok()
    }

    fn alias(&mut self, selector: &Selector, value: &Value, into: &mut Rules) {
        let target = ALIAS_TARGETS.split(' ').find(|target| Some(*target) == value.get_ref().as_str());
        match (selector.bare_name(), target) {
            (Some(name), Some(target)) => drop(into.aliases.insert(name.clone(), target.into())),
            (None, _) => self.invalid("`as` is for a bare element name", "move it to [element.NAME]", value),
            (_, None) => self.invalid(
                "this is not one of Galley's elements",
                &format!("use one of: {ALIAS_TARGETS}"),
                value,
            ),
        }
    }

    fn unknown(&mut self, key: &Key, what: &str, known: &[&str]) {
        let remedy = match closest(key.get_ref(), known.iter().copied()) {
            Some(near) => format!("did you mean `{near}`?"),
            None => format!("use one of: {}", known.join(", ")),
        };
        let message = format!("there is no {what} `{}`", key.get_ref());
        self.report(Diagnostic::error("style-unknown", message, remedy), key.span());
    }

    fn invalid(&mut self, message: impl ToString, remedy: &str, value: &Value) {
        self.report(Diagnostic::error("style-value", message.to_string(), remedy), value.span());
    }

    fn report(&mut self, problem: Diagnostic, span: Range<usize>) {
        self.problems.push(problem.at_span(self.file, self.source, span));
    }
}
