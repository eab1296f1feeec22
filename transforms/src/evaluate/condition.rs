//! Decides which rule holds.

use galley_model::{Decimal, FactType, Severity, Text, status};

use super::filter::not_a_number;
use super::{Checkpoint, Current, Run};
use crate::syntax::{Comparison, Condition, Operand, Placeholder, Reference, Rule};
use crate::{TransformId, read_number};

/// A rule that has just been written.
pub(super) struct Credit {
    pub transform: TransformId,
    pub start: Checkpoint,
    /// Its text has no placeholder.
    pub is_fixed: bool,
    pub current: Current,
}

/// What a test says of the part that it tests.
#[derive(Clone, Copy, PartialEq)]
enum Tells {
    Value,
    /// That it is there, or is not `no`. That is all there is to say of a flag.
    Flag,
}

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

    /// A rule's words can be how the parts that chose it print, as "Keep frozen" says `storage.high <= -15`. For
    /// that, the condition must say what the part is. That a hazard is there, or is not `none`, does not say which.
    /// `outcome` is what `condition` came to.
    pub(super) fn credit_tested_parts(&mut self, condition: &Condition, outcome: bool, credit: &Credit) {
        match condition {
            Condition::Any(inner) | Condition::All(inner) => {
                for inner in inner {
                    if self.holds(inner, credit.current) == outcome {
                        self.credit_tested_parts(inner, outcome, credit);
                    }
                }
            }
            Condition::Not(inner) => self.credit_tested_parts(inner, !outcome, credit),
            Condition::Present(operand) => self.credit(operand, Tells::Flag, credit),
            Condition::Compare(operands, comparison) => {
                let is_no = |operand: &Operand| match operand {
                    Operand::Text(text) => status::truth(text) == Some(false),
                    Operand::Number(number) => number.is_zero(),
                    _ => false,
                };
                let tells = if comparison.needs_order() || (*comparison == Comparison::Equal) == outcome {
                    Tells::Value
                } else if operands.iter().any(is_no) {
                    Tells::Flag
                } else {
                    return;
                };
                operands.iter().for_each(|operand| self.credit(operand, tells, credit));
            }
        }
    }

    /// A part counts only where the rule prints another of its fact, or has fixed words in a transform that is there
    /// to print its type. A required flag that is set has no words of its own, so those of any rule will do.
    fn credit(&mut self, operand: &Operand, tells: Tells, credit: &Credit) {
        let Operand::Value(Placeholder { reference: Reference::Fact(reference), .. }) = operand else {
            return;
        };
        let Some((fact, part)) = self.part(reference, credit.current) else { return };
        let is_subject = match credit.is_fixed {
            true => self.transforms.reads(credit.transform).contains(&reference.kind),
            false => self.printed[credit.start.printed..].iter().any(|it| it.fact == fact),
        };
        let is_new =
            || !self.printed[credit.start.printed..].iter().any(|it| (it.fact, it.part) == (fact, part));
        let flag = status::truth(&self.subject.facts[fact].parts[part].1);
        let is_required_flag = flag == Some(true) && self.environment.is_required(reference.kind.as_str());
        if (is_subject || is_required_flag) && is_new() && (tells == Tells::Value || flag.is_some()) {
            self.note_printed(fact, part, credit.start.draft);
        }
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
        // A word such as `n/a` has no size, but `-20 °C` has one, and so another rule than the right one might print.
        let text = text.into_text();
        self.problems.push(match text.contains(char::is_numeric) {
            true => not_a_number(&text, "cannot be compared").with_severity(Severity::Error),
            false => not_a_number(&text, "the comparison with it does not hold"),
        });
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
