//! Makes diagnostics about drafted files fit to show: each names its setting, and none quotes galley.toml.

use galley_model::{Diagnostic, Diagnostics};
use toml_edit::{Document, Item};

use super::DesignFile;
use super::files::Texts;

/// The lines of a draft are not those of any saved file, so the key says more than the line does.
pub fn at_settings(problems: Diagnostics, texts: &Texts) -> Diagnostics {
    problems.abridged().into_iter().map(|problem| at_setting(problem, texts)).collect()
}

fn at_setting(mut problem: Diagnostic, texts: &Texts) -> Diagnostic {
    let Some(file) = problem.place.file.as_deref().and_then(DesignFile::named) else { return problem };
    if problem.place.field.is_none() {
        problem.place.field = key_at(texts.text(file), &problem);
    }
    if file == DesignFile::Settings {
        (problem.excerpt, problem.place.line, problem.place.column) = (None, None, None);
    }
    problem
}

/// The keys that lead to the place of `problem`, with dots between them.
fn key_at(text: &str, problem: &Diagnostic) -> Option<String> {
    let [line, column] =
        [problem.place.line?, problem.place.column.unwrap_or(1)].map(|it| it.saturating_sub(1) as usize);
    let start: usize = text.split_inclusive('\n').take(line).map(str::len).sum();
    let offset = start + text[start..].chars().take(column).map(char::len_utf8).sum::<usize>();
    Some(keys_to(Document::parse(text).ok()?.as_item(), offset)?.join("."))
}

fn keys_to(item: &Item, offset: usize) -> Option<Vec<String>> {
    let table = item.as_table_like()?;
    table.iter().find_map(|(name, inner)| {
        let spans = [table.key(name).and_then(|key| key.span()), inner.span()];
        let is_here = spans.into_iter().flatten().any(|span| span.contains(&offset));
        let rest = keys_to(inner, offset).or_else(|| is_here.then(Vec::new))?;
        Some([vec![name.to_owned()], rest].concat())
    })
}
