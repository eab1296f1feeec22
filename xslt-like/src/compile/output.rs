//! Compiles the declarations that say how results are written: `xsl:output` and `xsl:decimal-format`.

use galley_model::Diagnostic;

use super::{Compiler, bad_attribute, place, repeated};
use crate::Node;
use crate::format::Symbols;
use crate::name::{Name, words};
use crate::write::{Charset, Method};

impl Compiler {
    pub(super) fn output(&mut self, element: Node) {
        let mut output = std::mem::take(&mut self.program.output);
        let text = |name| element.attribute(name).map(str::to_owned);
        let methods = [("xml", Method::Xml), ("html", Method::Html), ("text", Method::Text)];
        if !self.names_extension(element, "method") {
            output.method = self.choice(element, "method", &methods).or(output.method);
        }
        if let Some(charset) = self.charset(element) {
            (output.charset, output.charset_place) = (charset, place(element));
        }
        output.indents = self.flag(element, "indent").unwrap_or(output.indents);
        output.omits_declaration =
            self.flag(element, "omit-xml-declaration").unwrap_or(output.omits_declaration);
        output.standalone = self.flag(element, "standalone").or(output.standalone);
        output.doctype_public = text("doctype-public").or(output.doctype_public);
        output.doctype_system = text("doctype-system").or(output.doctype_system);
        output.media_type = text("media-type").or(output.media_type);
        for qualified in words(element.attribute("cdata-section-elements").unwrap_or_default()) {
            output.cdata_elements.extend(self.expand(element, qualified).map(|mut name| {
                // Unlike all other names in a stylesheet, these take the default namespace.
                if !qualified.contains(':') {
                    name.uri = element.namespace_of("").unwrap_or_default().into();
                }
                name
            }));
        }
        self.program.output = output;
    }

    fn charset(&mut self, element: Node) -> Option<Charset> {
        let label = element.attribute("encoding")?;
        Some(Charset::named(label).unwrap_or_else(|| {
            let message = format!("the encoding `{label}` is not available, so the result is in UTF-8");
            self.report(element, Diagnostic::warning("xslt-encoding", message, "name another encoding"));
            Charset::default()
        }))
    }

    pub(super) fn decimal_format(&mut self, element: Node, name: Option<Name>) {
        let usual = Symbols::default();
        let mut character = |name: &str, usual: char| match element.attribute(name).map(str::parse) {
            Some(Ok(c)) => c,
            Some(Err(_)) => {
                self.report(
                    element,
                    bad_attribute(format!("`{name}` is not one character"), "write just one"),
                );
                usual
            }
            None => usual,
        };
        let symbols = Symbols {
            decimal_separator: character("decimal-separator", usual.decimal_separator),
            grouping_separator: character("grouping-separator", usual.grouping_separator),
            minus_sign: character("minus-sign", usual.minus_sign),
            percent: character("percent", usual.percent),
            per_mille: character("per-mille", usual.per_mille),
            zero_digit: character("zero-digit", usual.zero_digit),
            digit: character("digit", usual.digit),
            pattern_separator: character("pattern-separator", usual.pattern_separator),
            infinity: element.attribute("infinity").map_or(usual.infinity, Into::into),
            not_a_number: element.attribute("NaN").map_or(usual.not_a_number, Into::into),
        };
        if self.program.decimal_formats.insert(name, symbols.clone()).is_some_and(|other| other != symbols) {
            self.report(element, repeated("this decimal format is declared twice, differently".into()));
        }
    }
}
