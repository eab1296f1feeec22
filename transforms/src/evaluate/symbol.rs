//! Writes the symbols of a fact's value, for the filter `symbol`.

use super::{Checkpoint, CurrentFact, Evaluator};
use crate::buffer::Mark;
use crate::syntax::FactReference;

impl Evaluator<'_> {
    /// Writes the symbols of a part of a fact, and returns whether there is such a part. A value that the settings do
    /// not list is written as text.
    pub(super) fn write_symbols(&mut self, reference: &FactReference, current: CurrentFact) -> bool {
        let Some((index, part)) = self.part(reference, current) else { return false };
        let (fact, symbols, start) =
            (&self.subject.facts[index], self.environment.symbols(), self.buffer.end());
        let Some(entry) = symbols.find(fact, part) else {
            self.problems.push(symbols.unknown(fact, part));
            self.write_fact(reference, current);
            return !self.buffer.is_blank_from(start);
        };
        if entry.symbols.is_empty() {
            self.buffer.mark(Mark::NoSymbol);
            return true;
        }
        let mut has_printed = false;
        for symbol in &entry.symbols {
            let is_repeat = !self.is_in_note && self.pictures.contains(&symbol.file);
            if !is_repeat && std::mem::replace(&mut has_printed, true) {
                self.buffer.push_str(" ");
            }
            if !is_repeat && !self.is_in_note {
                self.pictures.push(symbol.file.clone());
            }
            // Each symbol is recorded by itself, since a repeat among them prints elsewhere.
            let start = self.buffer.end();
            self.buffer.push_symbol(symbol, is_repeat);
            self.note_printed(index, part, start);
        }
        true
    }

    /// Whether all that was written since `start` is the words around a value that has no symbol. Such words are left
    /// out, as they are around a missing value. Another fact or part that printed there keeps them.
    pub(super) fn is_void(&self, start: Checkpoint) -> bool {
        self.printed.len() == start.printed && self.buffer.lacks_symbol_from(start.buffer)
    }
}
