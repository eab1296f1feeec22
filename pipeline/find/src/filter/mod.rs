//! The syntax of the filter language. `bind` gives its names a meaning.

mod parse;
mod predicate;
mod value;

use std::collections::BTreeSet;
use std::ops::Range;

use galley_model::{Diagnostic, Language, PriceList};

pub use parse::Parser;
pub use predicate::{Bound, Choices, Order, Pattern, Predicate};
pub use value::quote;

/// A text that a user typed, and the name by which diagnostics refer to it.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub name: &'a str,
    pub text: &'a str,
}

impl Input<'_> {
    pub fn locate(self, problem: Diagnostic, span: Range<usize>) -> Diagnostic {
        problem.at_span(self.name, self.text, span)
    }
}

pub enum Filter {
    All(Vec<Filter>),
    Any(Vec<Filter>),
    Not(Box<Filter>),
    Test(Path, Predicate),
    /// `has_package(size = 5 and unit = "g")`: one related entity meets the whole filter.
    Within(Path, Box<Filter>),
}

/// Names joined by dots: relationships and then a property, which only the model can tell apart.
pub struct Path {
    /// The names, of which there is at least one.
    pub segments: Vec<Segment>,
    pub language: Languages,
    pub span: Range<usize>,
}

pub struct Segment {
    /// The name, normalized like a data file's header.
    pub name: String,
    pub is_backwards: bool,
    pub repeats: bool,
    pub span: Range<usize>,
}

/// Which of a fact's translations count.
#[derive(Clone, Default, PartialEq)]
pub enum Languages {
    #[default]
    Default,
    All,
    One(Language),
}

impl Segment {
    /// Whether the segment has a `-` or `+`, which only a relationship can have.
    pub fn is_marked(&self) -> bool {
        self.is_backwards || self.repeats
    }
}

impl Filter {
    /// The price lists that the filter names in full, as in `list = trade`.
    pub fn named_lists(&self) -> BTreeSet<PriceList> {
        match self {
            Self::All(filters) | Self::Any(filters) => filters.iter().flat_map(Self::named_lists).collect(),
            Self::Not(filter) | Self::Within(_, filter) => filter.named_lists(),
            Self::Test(path, Predicate::OneOf(choices))
                if path.segments.last().is_some_and(|it| it.name == "list") =>
            {
                choices.texts.iter().chain(&choices.numbers).cloned().map(PriceList::new).collect()
            }
            Self::Test(..) => BTreeSet::new(),
        }
    }

    pub fn mentions(&self, name: &str) -> bool {
        let is_in = |path: &Path| path.segments.iter().any(|segment| segment.name == name);
        match self {
            Self::All(filters) | Self::Any(filters) => filters.iter().any(|it| it.mentions(name)),
            Self::Not(filter) => filter.mentions(name),
            Self::Test(path, _) => is_in(path),
            Self::Within(path, filter) => is_in(path) || filter.mentions(name),
        }
    }
}
