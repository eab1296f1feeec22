//! Evaluates conditions, and works out which facts a rule prints by testing them.

use galley_model::{Decimal, FactType, Severity, Text, status};

use super::{Checkpoint, CurrentFact, Evaluator};
use crate::filter::not_a_number;
use crate::syntax::{Comparison, Condition, Operand, Placeholder, Reference, Rule};
use crate::{TransformId, read_number};

/// A rule that has just been written.
pub(super) struct WrittenRule {
    pub transform: TransformId,
    pub start: Checkpoint,
    /// Whether the rule's text has no placeholder.
    pub is_fixed: bool,
    pub current: CurrentFact,
}

/// What a condition reveals about the part that it tests.
#[derive(Clone, Copy, PartialEq)]
enum Evidence {
    Value,
    /// The condition reveals only that the part is present, or is not `no`. For a flag, that is its whole value.
    Flag,
}

enum Value {
    Number(Decimal),
    /// Text in quotes, which is compared as text even if it looks like a number.
    Quoted(Text),
    /// Text from the listing, which is compared as a number if it can be read as one.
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

impl Evaluator<'_> {
    pub(super) fn first_matching_rule<'r>(
        &mut self,
        rules: &'r [Rule],
        current: CurrentFact,
    ) -> Option<&'r Rule> {
        rules.iter().find(|rule| rule.when.as_ref().is_none_or(|condition| self.holds(condition, current)))
    }

    /// Records the parts that `condition` tested as printed, where the rule's words convey them, as "Keep frozen"
    /// conveys `storage.high <= -15`.
    ///
    /// For that, the condition must reveal the part's value. Testing that a hazard is present, or is not `none`, does
    /// not say which hazard it is. `outcome` is the result of `condition`.
    pub(super) fn credit_tested_parts(&mut self, condition: &Condition, outcome: bool, rule: &WrittenRule) {
        match condition {
            Condition::Any(inner) | Condition::All(inner) => {
                for inner in inner {
                    if self.holds(inner, rule.current) == outcome {
                        self.credit_tested_parts(inner, outcome, rule);
                    }
                }
            }
            Condition::Not(inner) => self.credit_tested_parts(inner, !outcome, rule),
            Condition::Present(operand) => self.credit(operand, Evidence::Flag, rule),
            Condition::Compare(operands, comparison) => {
                let is_no = |operand: &Operand| match operand {
                    Operand::Text(text) => status::parse_flag(text) == Some(false),
                    Operand::Number(number) => number.is_zero(),
                    _ => false,
                };
                let evidence = if comparison.needs_order() || (*comparison == Comparison::Equal) == outcome {
                    Evidence::Value
                } else if operands.iter().any(is_no) {
                    Evidence::Flag
                } else {
                    return;
                };
                operands.iter().for_each(|operand| self.credit(operand, evidence, rule));
            }
        }
    }

    /// Records one tested part as printed. It counts only if the rule prints another part of the same fact, or has
    /// fixed words in a transform that prints the part's type. A required flag that is set has no words of its own, so
    /// any rule will do for it.
    fn credit(&mut self, operand: &Operand, evidence: Evidence, rule: &WrittenRule) {
        let Operand::Value(Placeholder { reference: Reference::Fact(reference), .. }) = operand else {
            return;
        };
        let Some((fact, part)) = self.part(reference, rule.current) else { return };
        let is_subject = match rule.is_fixed {
            true => self.transforms.reads(rule.transform).contains(&reference.kind),
            false => self.printed[rule.start.printed..].iter().any(|it| it.fact == fact),
        };
        let is_new =
            || !self.printed[rule.start.printed..].iter().any(|it| (it.fact, it.part) == (fact, part));
        let flag = status::parse_flag(&self.subject.facts[fact].parts[part].1);
        let is_required_flag = flag == Some(true) && self.environment.is_required(reference.kind.as_str());
        if (is_subject || is_required_flag) && is_new() && (evidence == Evidence::Value || flag.is_some()) {
            self.note_printed(fact, part, rule.start.buffer);
        }
    }

    fn holds(&mut self, condition: &Condition, current: CurrentFact) -> bool {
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

    fn is_present(&mut self, operand: &Operand, current: CurrentFact) -> bool {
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
        // A word such as `n/a` is simply not comparable. `-20 °C` was meant as a number, so the wrong rule might print.
        let text = text.into_text();
        self.problems.push(match text.contains(char::is_numeric) {
            true => not_a_number(&text, "cannot be compared").with_severity(Severity::Error),
            false => not_a_number(&text, "the comparison with it does not hold"),
        });
        false
    }

    fn value(&mut self, operand: &Operand, current: CurrentFact) -> Option<Value> {
        match operand {
            Operand::Number(number) => Some(Value::Number(*number)),
            Operand::Text(text) => Some(Value::Quoted(text.clone())),
            Operand::Count(kind, _) => Some(Value::Number(self.count(kind).into())),
            Operand::Value(placeholder) => {
                let before = self.checkpoint();
                let has_value =
                    self.with_reread(true, |evaluator| evaluator.placeholder(placeholder, current));
                let value = (has_value && !self.is_void(before))
                    .then(|| Value::Data(self.buffer.split_off(before.buffer).text().into()));
                self.restore(before);
                value
            }
        }
    }

    fn count(&self, kind: &FactType) -> usize {
        self.subject.facts.iter().filter(|fact| fact.kind == *kind).count()
    }
}
