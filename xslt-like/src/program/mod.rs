//! A stylesheet after compilation: names are resolved to indexes, and nothing refers to its source trees.

mod instruction;
mod rules;

use galley_model::{Diagnostic, Place};
use rustc_hash::FxHashMap;

pub use instruction::*;
pub use rules::{Mode, Rule};

use crate::format::Symbols;
use crate::name::Name;
use crate::write::Output;
use crate::xpath::{Expr, NodeTest, Pattern};
use crate::{Document, Node, Resolver};

#[derive(Default)]
pub struct Program {
    pub templates: Vec<Template>,
    /// The modes. The first is the one without a name.
    pub modes: Vec<Mode>,
    pub globals: Vec<Global>,
    pub attribute_sets: Vec<Body>,
    pub keys: Vec<Vec<Key>>,
    pub key_names: FxHashMap<Name, usize>,
    /// Whether a key reads a global variable, so that its index may differ from one transform to the next.
    pub keys_vary: bool,
    /// The decimal formats by name. The default one has no name.
    pub decimal_formats: FxHashMap<Option<Name>, Symbols>,
    /// Whether to strip white space in the elements that pass the test. The first that applies holds.
    pub spaces: Vec<(NodeTest, bool)>,
    pub output: Output,
    /// The URIs of the stylesheet's files, which an `Origin` refers to by index.
    pub files: Vec<String>,
    pub warnings: Vec<Diagnostic>,
}

/// Where something is written in the stylesheet.
#[derive(Clone, Copy, Debug, Default)]
pub struct Origin {
    pub file: u32,
    pub line: u32,
}

/// How a stylesheet ranks among those that import one another. The higher wins.
#[derive(Clone, Copy, Debug, Default)]
pub struct Precedence {
    pub own: u32,
    /// The lowest rank among the stylesheets that this one imports, directly or not.
    pub lowest_imported: u32,
}

#[derive(Default)]
pub struct Template {
    pub body: Body,
    pub origin: Origin,
}

pub struct Global {
    pub name: Name,
    pub is_parameter: bool,
    pub value: Content,
    pub origin: Origin,
}

pub struct Key {
    pub pattern: Pattern,
    pub value: Expr,
    pub origin: Origin,
}

impl Program {
    /// Places a problem at `origin`, unless something nearer to its cause has done so.
    #[cold]
    pub fn locate(&self, problem: Diagnostic, origin: Origin) -> Diagnostic {
        match self.files.get(origin.file as usize) {
            Some(file) if problem.place.file.is_none() => problem.at(Place::row(file, origin.line)),
            _ => problem,
        }
    }

    pub fn parse_input(
        &self,
        bytes: &[u8],
        uri: &str,
        resolver: &dyn Resolver,
    ) -> Result<Document, Diagnostic> {
        Document::parse(bytes, uri, resolver).map(|document| self.stripped(document))
    }

    /// Strips an input's white space as the stylesheet asks.
    pub fn stripped(&self, mut document: Document) -> Document {
        document.remove(&self.blanks(&document));
        document
    }

    /// The text nodes that `xsl:strip-space` takes out of `document`.
    pub fn blanks(&self, document: &Document) -> Vec<u32> {
        if self.spaces.is_empty() {
            return Vec::new();
        }
        let rule = |element: Node| self.spaces.iter().find(|(test, _)| test.accepts(element));
        document.blanks(|element| rule(element).is_some_and(|(_, strips)| *strips))
    }
}
