//! `xsl:number`: counts nodes.

use std::cell::RefCell;

use galley_model::Diagnostic;
use rustc_hash::FxHashMap;

use super::Run;
use crate::format::CounterFormat;
use crate::program::{Level, Numbering, choose};
use crate::xpath::{Context, Expr, Pattern, number_to_string, round, string_to_number};
use crate::{Document, Node};

/// The number that each instruction has given to each node. Counting stops at the first node that has one,
/// so numbering a long list from start to end takes linear time.
pub type Counts = RefCell<FxHashMap<(*const Numbering, *const Document, u32), usize>>;

struct Counter<'a, 'c> {
    run: &'c Run<'a>,
    numbering: &'a Numbering,
    context: &'c Context<'a, 'c>,
}

impl<'a> Run<'a> {
    #[inline(never)]
    pub(super) fn number(
        &self,
        numbering: &'a Numbering,
        context: &Context<'a, '_>,
    ) -> Result<String, Diagnostic> {
        let numbers = match &numbering.value {
            Some(value) => match context.number(value)? {
                number if number.is_finite() && number >= 0.5 => vec![round(number)],
                other => return Ok(number_to_string(other)),
            },
            None => Counter { run: self, numbering, context }.numbers()?,
        };
        let string = |expr: &'a Option<Expr>| expr.as_ref().map(|expr| context.string(expr)).transpose();
        let (format, separator) = (string(&numbering.format)?, string(&numbering.grouping_separator)?);
        let size = string(&numbering.grouping_size)?.map(|size| string_to_number(&size) as usize);
        let format = CounterFormat {
            format: format.as_deref().unwrap_or("1"),
            letter_value: string(&numbering.letter_value)?
                .map(|value| choose("letter-value", &value, Numbering::LETTER_VALUES))
                .transpose()?,
            grouping: separator.as_deref().zip(size),
        };
        Ok(format.format(&numbers))
    }
}

impl<'a> Counter<'a, '_> {
    fn numbers(&self) -> Result<Vec<f64>, Diagnostic> {
        let node = self.context.node;
        if self.numbering.level == Level::Any {
            let count =
                self.count(std::iter::once(node).chain(node.before()), self.numbering.from.as_ref())?;
            return Ok(vec![count as f64]);
        }
        let mut numbers = Vec::new();
        for ancestor in node.ancestors_or_self() {
            if ancestor != node && self.matches(self.numbering.from.as_ref(), ancestor)? {
                break;
            }
            if self.is_counted(ancestor)? {
                numbers
                    .push(self.count(std::iter::once(ancestor).chain(ancestor.preceding_siblings()), None)?
                        as f64);
            }
            if self.numbering.level == Level::Single && !numbers.is_empty() {
                break;
            }
        }
        numbers.reverse();
        Ok(numbers)
    }

    /// How many of `nodes` count before one matches `from`, which the numbered node itself never does.
    fn count(
        &self,
        nodes: impl Iterator<Item = Node<'a>>,
        from: Option<&'a Pattern>,
    ) -> Result<usize, Diagnostic> {
        let Numbering { count: counted, from: start, .. } = self.numbering;
        let remembers = counted.iter().chain(start).all(Pattern::is_stable) && self.context.node.binding == 0;
        let slot = |node: Node| (&raw const *self.numbering, &raw const *node.document, node.index);
        let (mut count, mut first) = (0, None);
        for node in nodes {
            if node != self.context.node && self.matches(from, node)? {
                break;
            }
            if self.is_counted(node)? {
                first.get_or_insert(node);
                if let Some(known) = self.run.counts.borrow().get(&slot(node)).filter(|_| remembers) {
                    count += known;
                    break;
                }
                count += 1;
            }
        }
        if let Some(first) = first.filter(|_| remembers) {
            self.run.counts.borrow_mut().insert(slot(first), count);
        }
        Ok(count)
    }

    fn is_counted(&self, node: Node<'a>) -> Result<bool, Diagnostic> {
        let own = self.context.node;
        match &self.numbering.count {
            None => Ok(node.kind() == own.kind()
                && node.local_name() == own.local_name()
                && node.namespace_uri() == own.namespace_uri()),
            pattern => self.matches(pattern.as_ref(), node),
        }
    }

    fn matches(&self, pattern: Option<&'a Pattern>, node: Node<'a>) -> Result<bool, Diagnostic> {
        pattern.map_or(Ok(false), |pattern| pattern.matches(node, self.context, &self.run.matches))
    }
}
