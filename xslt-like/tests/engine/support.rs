//! Stylesheets and inputs that live in memory.

use std::collections::BTreeMap;
use std::io;

use galley_model::Diagnostics;
use galley_xslt::{Report, Resolver, Stylesheet};

pub const SHEET: &str = "main.xsl";
pub const INPUT: &str = "in.xml";

#[derive(Default)]
pub struct Memory(pub BTreeMap<String, Vec<u8>>);

impl Resolver for Memory {
    fn read(&self, uri: &str) -> io::Result<Vec<u8>> {
        self.0.get(uri).cloned().ok_or(io::ErrorKind::NotFound.into())
    }
}

/// A stylesheet around `declarations`, which start on its first line.
pub fn sheet(declarations: &str) -> String {
    format!(
        "<xsl:stylesheet version='1.0' xmlns:xsl='http://www.w3.org/1999/XSL/Transform' \
         xmlns:exsl='http://exslt.org/common' exclude-result-prefixes='exsl'>{declarations}</xsl:stylesheet>"
    )
}

pub fn root_template(body: &str) -> String {
    format!("<xsl:output omit-xml-declaration='yes'/><xsl:template match='/'>{body}</xsl:template>")
}

impl Memory {
    pub fn new(declarations: &str, input: impl Into<Vec<u8>>) -> Self {
        Self::default().with(SHEET, sheet(declarations)).with(INPUT, input)
    }

    pub fn with(mut self, uri: &str, content: impl Into<Vec<u8>>) -> Self {
        self.0.insert(uri.to_owned(), content.into());
        self
    }

    pub fn transform(&self) -> Result<(Vec<u8>, Report), Diagnostics> {
        let sheet = Stylesheet::compile(SHEET, self)?;
        let (input, mut out) = (sheet.parse_input(&self.0[INPUT], INPUT, self)?, Vec::new());
        let report = sheet.transform(&input, &[], self, &mut out)?;
        Ok((out, report))
    }

    /// The result of a transform that has nothing to report.
    pub fn result(&self) -> String {
        let (out, report) = self.transform().unwrap();
        assert_eq!(report.warnings.to_string(), "");
        String::from_utf8(out).unwrap().trim_end().to_owned()
    }
}
