//! Decides which rule holds.

use galley_model::{Decimal, FactType, Text};

use super::filter::not_a_number;
use super::{Current, Run};
use crate::syntax::{Comparison, Condition, Operand, Placeholder, Reference, Rule};
use crate::{TransformId, read_number};

enum Value {
    Number(Decimal),
    /// In quotes, so compared as text whatever it looks like.
    Quoted(Text),
    /// From the listing: a number if it can be read as one.
    Data(Text),
}

impl Value {
    fn number(&self) -> Option<Decimal> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Quoted(_) => None,
            Self::Data(text) => read_number(text),
        }
    }

    fn into_text(self) -> Text {
        match self {
            Self::Number(number) => number.to_string().into(),
            Self::Quoted(text) | Self::Data(text) => text,
        }
    }
}

impl Run<'_> {
    pub(super) fn first_that_holds<'r>(&mut self, rules: &'r [Rule], current: Current) -> Option<&'r Rule> {
        rules.iter().find(|rule| rule.when.as_ref().is_none_or(|condition| self.holds(condition, current)))
    }

    /// A rule of fixed words, such as "Keep frozen", is how the facts that chose it print. That goes only for
    /// types that the transform is there to print: a mere "Hazardous" must not pass for the hazard itself.
    pub(super) fn credit_tested_facts(&mut self, id: TransformId, condition: &Condition, current: Current) {
        condition.operands(&mut |operand, _| {
            if let Operand::Value(Placeholder { reference: Reference::Fact(fact), .. }) = operand
                && self.transforms.reads(id).contains(&fact.kind)
            {
                self.printed.extend(self.fact(fact, current));
            }
        });
    }

    fn holds(&mut self, condition: &Condition, current: Current) -> bool {
        match condition {
            Condition::Any(inner) => inner.iter().any(|inner| self.holds(inner, current)),
            Condition::All(inner) => inner.iter().all(|inner| self.holds(inner, current)),
            Condition::Not(inner) => !self.holds(inner, current),
            Condition::Present(operand) => self.is_present(operand, current),
            Condition::Compare(operands, comparison) => {
                match (self.value(&operands[0], current), self.value(&operands[1], current)) {
                    (Some(left), Some(right)) => self.compare(left, *comparison, right),
                    _ => false,
                }
            }
        }
    }

    fn is_present(&mut self, operand: &Operand, current: Current) -> bool {
        match operand {
            Operand::Count(kind, _) => self.count(kind) > 0,
            Operand::Value(Placeholder { reference: Reference::Fact(fact), filters, .. })
                if filters.is_empty() =>
            {
                match fact.part {
                    Some(_) => self.part(fact, current).is_some(),
                    None => self.fact(fact, current).is_some(),
                }
            }
            _ => self.value(operand, current).is_some(),
        }
    }

    fn compare(&mut self, left: Value, comparison: Comparison, right: Value) -> bool {
        let is_textual = matches!(left, Value::Quoted(_)) || matches!(right, Value::Quoted(_));
        let text = match (left.number(), right.number()) {
            (Some(left), Some(right)) => return comparison.holds(left.cmp(&right)),
            (None, Some(_)) if !is_textual && comparison.needs_order() => left,
            (Some(_), None) if !is_textual && comparison.needs_order() => right,
            _ => return comparison.holds(left.into_text().cmp(&right.into_text())),
        };
        self.problems.push(not_a_number(&text.into_text(), "the comparison with it does not hold"));
        false
    }

    fn value(&mut self, operand: &Operand, current: Current) -> Option<Value> {
        match operand {
            Operand::Number(number) => Some(Value::Number(*number)),
            Operand::Text(text) => Some(Value::Quoted(text.clone())),
            Operand::Count(kind, _) => Some(Value::Number(self.count(kind).into())),
            Operand::Value(placeholder) => {
                let before = self.checkpoint();
                let has_value = self.rereading(true, |run| run.placeholder(placeholder, current));
                let value = has_value.then(|| Value::Data(self.draft.split_off(before.draft).text().into()));
                self.restore(before);
                value
            }
        }
    }

    fn count(&self, kind: &FactType) -> usize {
        self.subject.facts.iter().filter(|fact| fact.kind == *kind).count()
    }
}
