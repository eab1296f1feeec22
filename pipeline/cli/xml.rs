//! `galley xslt` and `galley validate`, which need no project.

use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::Path;

use galley_model::{Diagnostic, Diagnostics, Place, closest};
use galley_xslt::{Files, Stylesheet};
use serde::Serialize;

#[derive(Serialize)]
pub struct Valid {
    pub file: String,
}

#[derive(Serialize)]
pub struct Transformed {
    /// The stylesheet's result. It is kept only for `--json`, and otherwise goes straight to standard output.
    output: String,
    messages: Vec<String>,
}

pub fn validate(path: &Path, warnings: &mut Diagnostics) -> Result<Valid, Diagnostics> {
    let file = path.display().to_string();
    let problems = galley_dtd::validate_file(path, &file);
    if problems.has_errors() {
        return Err(problems);
    }
    warnings.extend(problems);
    Ok(Valid { file })
}

pub fn transform(
    file: &str,
    input: &str,
    parameters: &[(String, String)],
    keeps_output: bool,
    warnings: &mut Diagnostics,
) -> Result<Transformed, Diagnostics> {
    let sheet = Stylesheet::compile(file, &Files)?;
    warnings.extend(undeclared(parameters, &sheet).map(|warning| warning.at(Place::file(file))));
    let document = sheet.read_input(input)?;
    let parameters: Vec<_> = parameters.iter().map(|(name, value)| (name.as_str(), value.as_str())).collect();
    let (mut kept, mut stdout) =
        (Vec::new(), BufWriter::with_capacity(1 << 16, UntilClosed(io::stdout().lock())));
    let out: &mut dyn Write = if keeps_output { &mut kept } else { &mut stdout };
    let report = sheet.transform(&document, &parameters, &Files, out)?;
    out.flush().map_err(|error| Diagnostic::io("write", "standard output", &error))?;
    // The process is about to end, which frees a large tree faster than dropping it does.
    std::mem::forget(document);

    warnings.extend(report.warnings);
    for message in &report.messages {
        let _ = writeln!(io::stderr(), "{message}");
    }
    let output = galley_xml::decode(&kept)?.into_owned();
    Ok(Transformed { output, messages: report.messages })
}

/// Warns of parameters that the stylesheet does not declare. XSLT ignores them, so a misspelled one would go
/// unnoticed.
fn undeclared(parameters: &[(String, String)], sheet: &Stylesheet) -> impl Iterator<Item = Diagnostic> {
    let declared = Vec::from_iter(sheet.parameters());
    parameters.iter().filter_map(move |(name, _)| {
        if declared.contains(name) {
            return None;
        }
        let remedy = match closest(name, declared.iter().map(String::as_str)) {
            Some(near) => format!("did you mean `{near}`?"),
            None => "declare it with a top-level xsl:param, or leave it out".to_owned(),
        };
        let message = format!("the stylesheet has no parameter `{name}`, so its value is ignored");
        Some(Diagnostic::warning("xslt-unknown-parameter", message, remedy))
    })
}

/// A writer that ignores a closed pipe, because it is no failure when a reader such as `head` has seen enough.
struct UntilClosed<W>(W);

impl<W: Write> Write for UntilClosed<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes).or_else(|error| unless_closed(error, bytes.len()))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush().or_else(|error| unless_closed(error, ()))
    }
}

fn unless_closed<T>(error: io::Error, value: T) -> io::Result<T> {
    if error.kind() == ErrorKind::BrokenPipe { Ok(value) } else { Err(error) }
}
