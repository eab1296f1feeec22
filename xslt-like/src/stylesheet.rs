//! A compiled stylesheet, and the ways to run it.

use std::borrow::Cow;
use std::io::Write;

use galley_model::{Diagnostic, Diagnostics};

use crate::Files;
use crate::program::Program;
use crate::read::{self, Purpose};
use crate::run::{DocumentCache, Job};
use crate::write::{self, Method, Serializer};
use crate::{Document, Resolver, compile};

/// An XSLT 1.0 stylesheet with all that it includes and imports. Threads may share it.
///
/// It reads each file that `document()` names once, and keeps it. Compile it again to see changed files.
pub struct Stylesheet {
    program: Program,
    documents: DocumentCache,
}

/// The messages and warnings of a transform.
#[derive(Debug, Default)]
pub struct Report {
    /// The text of each `xsl:message`.
    pub messages: Vec<String>,
    pub warnings: Diagnostics,
}

impl Stylesheet {
    /// Compiles the stylesheet that `resolver` has at `uri`, and reports all its mistakes together.
    pub fn compile(uri: &str, resolver: &dyn Resolver) -> Result<Self, Diagnostics> {
        Ok(Self { program: compile::compile(uri, resolver)?, documents: DocumentCache::default() })
    }

    /// Parses an input and strips its white space as the stylesheet asks, which spares a transform a copy.
    pub fn parse_input(
        &self,
        bytes: &[u8],
        uri: &str,
        resolver: &dyn Resolver,
    ) -> Result<Document, Diagnostic> {
        self.program.parse_input(bytes, uri, resolver)
    }

    /// Does as `parse_input` does for a local file, which is never in memory as a whole.
    pub fn read_input(&self, uri: &str) -> Result<Document, Diagnostic> {
        let (mut file, length) = Files::open(uri).map_err(|error| Diagnostic::io("read", uri, &error))?;
        read::read(&mut file, length, uri, &Files, Purpose::Input)
            .map(|document| self.program.stripped(document))
    }

    /// Writes the result as `xsl:output` asks. Parameters are strings; one that is not declared is ignored.
    pub fn transform(
        &self,
        input: &Document,
        params: &[(&str, &str)],
        resolver: &dyn Resolver,
        out: &mut dyn Write,
    ) -> Result<Report, Diagnostic> {
        let input = self.stripped(input);
        let job = Job { program: &self.program, documents: &self.documents, input: &input, params, resolver };
        write::to_stream(&self.program.output, out, |sink| job.run(sink))
    }

    /// Appends the result to `out` as UTF-8 XML, whatever `xsl:output` says: with no declaration, document
    /// type or added white space. On failure `out` is as it was.
    pub fn transform_fragment(
        &self,
        input: &Document,
        params: &[(&str, &str)],
        resolver: &dyn Resolver,
        out: &mut Vec<u8>,
    ) -> Result<Report, Diagnostic> {
        let (input, length) = (self.stripped(input), out.len());
        let job = Job { program: &self.program, documents: &self.documents, input: &input, params, resolver };
        let outcome = job.run(&mut Serializer::for_fragment(out));
        outcome.inspect_err(|_| out.truncate(length))
    }

    /// The names of the stylesheet's top-level parameters, as a transform takes them.
    pub fn parameters(&self) -> impl Iterator<Item = String> {
        self.program.globals.iter().filter(|global| global.is_parameter).map(|global| global.name.to_string())
    }

    pub fn doctype_system(&self) -> Option<&str> {
        self.program.output.doctype_system.as_deref()
    }

    pub fn doctype_public(&self) -> Option<&str> {
        self.program.output.doctype_public.as_deref()
    }

    /// Whether `xsl:output` asks for neither HTML nor text.
    pub fn writes_xml(&self) -> bool {
        matches!(self.program.output.method, None | Some(Method::Xml))
    }

    fn stripped<'d>(&self, input: &'d Document) -> Cow<'d, Document> {
        let (blanks, mut input) = (self.program.blanks(input), Cow::Borrowed(input));
        if !blanks.is_empty() {
            input.to_mut().remove(&blanks);
        }
        input
    }
}
