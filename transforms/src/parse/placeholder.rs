//! References and their filters, as templates and conditions share them.

use galley_model::{Diagnostic, FactType, FieldName, PartName, xml};
use unicode_normalization::UnicodeNormalization;

use super::{Literal, Parser};
use crate::TransformId;
use crate::filter::Filter;
use crate::syntax::{FactReference, Placeholder, Reference};

/// The name of a type or part, which like a column header is matched without regard to case or spacing.
pub(super) fn name(typed: &str) -> Option<String> {
    let is_name = typed.chars().all(|c| c == ' ' || (c != '.' && xml::is_name_char(c)));
    Some(xml::name_from(typed)).filter(|name| is_name && !name.is_empty())
}

pub(super) fn invalid(message: impl Into<String>, remedy: impl Into<String>) -> Diagnostic {
    Diagnostic::error("placeholder-invalid", message, remedy)
}

impl Parser<'_, '_> {
    /// Parses a placeholder. `typed` is a slice of `literal`, without the braces.
    pub(super) fn placeholder(&mut self, literal: &Literal, typed: &str) -> Placeholder {
        let mut steps = typed.split('|').map(str::trim);
        let head = steps.next().unwrap_or_default();
        let span = literal.span_of(head);
        let reference = self.reference(head).unwrap_or_else(|problem| {
            self.report.add(span.clone(), problem);
            Reference::Invalid
        });
        let mut filters = Vec::new();
        for step in steps {
            match Filter::parse(step, &reference, &filters, self.report) {
                Ok(filter) => filters.push(filter),
                Err(problem) => self.report.add(literal.span_of(step), problem),
            }
        }
        Placeholder { reference, filters, span }
    }

    fn reference(&self, typed: &str) -> Result<Reference, Diagnostic> {
        match typed {
            "" => Err(invalid("the placeholder names nothing", "name a fact type, as in `{cas}`")),
            "$id" => Ok(Reference::Id),
            "$kind" => Ok(Reference::Kind),
            "$language" => Ok(Reference::Language),
            _ if typed.starts_with('$') => {
                let otherwise = "write `$id`, `$kind` or `$language`";
                let remedy = self.report.suggest(typed, ["$id", "$kind", "$language"], otherwise);
                Err(invalid(format!("there is no `{typed}`"), remedy))
            }
            _ => match typed.strip_prefix('@') {
                Some(name) => self.transform_id(name).map(Reference::Transform),
                None => self.fact_reference(typed).map(Reference::Fact),
            },
        }
    }

    fn transform_id(&self, typed: &str) -> Result<TransformId, Diagnostic> {
        let name: String = typed.nfc().collect();
        self.names.get_index_of(name.as_str()).map(TransformId).ok_or_else(|| {
            let otherwise = format!("add a `[{name}]` table, or leave out the `@` to name a fact");
            let remedy = self.report.suggest(&name, self.names.iter().map(FieldName::as_str), &otherwise);
            Diagnostic::error("transform-unknown", format!("there is no transform `{name}`"), remedy)
        })
    }

    fn fact_reference(&self, typed: &str) -> Result<FactReference, Diagnostic> {
        let unreadable = || {
            let remedy = if typed.contains('#') {
                "a placeholder takes the first fact of its type; use `each` for the others"
            } else if typed.contains('@') {
                "leave the language out; the edition's is used"
            } else {
                "write `type`, `type.part` or `.part`, with `|` before each filter"
            };
            invalid(format!("`{typed}` is not a fact type or part"), remedy)
        };
        let (kind, part) = match typed.split_once('.') {
            Some(("", "")) => ("", None),
            Some((kind, part)) => (kind, Some(PartName::new(name(part).ok_or_else(unreadable)?))),
            None => (typed, None),
        };
        if !kind.is_empty() {
            let kind = FactType::new(name(kind).ok_or_else(unreadable)?);
            return Ok(FactReference { kind, is_current: false, part });
        }
        let kind = self.each.clone().ok_or_else(|| {
            let message = format!("`{typed}` means the current fact, but the transform has no `each`");
            invalid(message, "add `each = \"type\"`, or name the type before the point")
        })?;
        Ok(FactReference { kind, is_current: true, part })
    }
}
