//! Runs a transform on one listing.
//!
//! Templates are written into one buffer from left to right. When a placeholder turns out to have no value, the buffer
//! is cut back to a checkpoint at the start of the optional part, or of the template. Beside the text, the evaluator
//! records which parts of which facts were printed, which de-duping and the check of required facts rely on.

mod condition;
mod symbol;

use galley_model::limits::VALUE_BYTES;
use galley_model::{Diagnostic, Diagnostics, Fact, ItemId, Kind, RichText, Tag, Text};
use smallvec::SmallVec;

use crate::buffer::{Mark, Position, Printing, TextBuffer};
use crate::filter::{self, Filter};
use crate::parse::over_limit;
use crate::syntax::{ByLanguage, FactReference, Piece, Placeholder, Reference, Rule, Template, Transform};
use crate::{Environment, TransformId, Transforms, check, from_html};
use condition::WrittenRule;

const DEFAULT_JOIN: &str = ", ";
/// The most templates that may run for one field of one listing. Nested `each` multiplies them by the number of facts.
const MAX_TEMPLATE_RUNS: usize = 100_000;

/// The listing that a transform runs on.
#[derive(Clone, Copy, Debug)]
pub struct Subject<'a> {
    pub item: &'a ItemId,
    pub kind: Kind,
    /// The listing's facts. Those of one type are taken in this order.
    pub facts: &'a [Fact],
    /// Transforms that yield nothing for this listing, even through `{@name}`.
    pub silenced: &'a [TransformId],
}

/// The result of one transform for one listing.
#[derive(Clone, Debug, Default)]
pub struct Evaluation {
    pub text: RichText,
    pub atoms: Vec<Atom>,
    /// Each part of a fact that the text prints, as often as it does.
    pub parts: SmallVec<[PrintedPart; 4]>,
    /// The problems, placed on the item and the field.
    pub problems: Diagnostics,
}

/// The result of one template, which is the smallest piece of print that de-duping can compare.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Atom {
    /// A hash of the atom's text and markup.
    pub print: u64,
    /// The facts that the atom prints, as ascending indexes into `Subject::facts`.
    pub facts: SmallVec<[usize; 2]>,
}

#[derive(Clone, Debug)]
pub struct PrintedPart {
    /// An index into `Subject::facts`, and one into that fact's parts.
    pub fact: usize,
    pub part: usize,
    /// The text that was printed for the part, without markup. It is kept only for a required fact.
    pub wording: Option<Text>,
}

/// The index of the fact that `each` has reached.
type CurrentFact = Option<usize>;

/// The state to go back to when a part of a template turns out to have no value.
#[derive(Clone, Copy)]
struct Checkpoint {
    buffer: Position,
    printed: usize,
    pictures: usize,
}

struct Evaluator<'a> {
    transforms: &'a Transforms,
    subject: &'a Subject<'a>,
    environment: &'a dyn Environment,
    buffer: TextBuffer,
    /// The parts of facts that the buffer prints.
    printed: SmallVec<[PrintedPart; 4]>,
    /// The files of the symbols that the buffer prints outside footnotes.
    pictures: Vec<Text>,
    is_in_note: bool,
    atoms: Vec<Atom>,
    problems: Vec<Diagnostic>,
    template_runs: usize,
    /// Whether the text being written will be read as a number, and so must not be in the language's notation.
    is_reread: bool,
    /// Whether a filter will look the text up or take it apart, and so needs it as it is stored.
    is_key: bool,
}

pub(crate) fn field(
    transforms: &Transforms,
    id: TransformId,
    subject: &Subject,
    environment: &dyn Environment,
) -> Evaluation {
    let mut evaluator = Evaluator {
        transforms,
        subject,
        environment,
        buffer: TextBuffer::default(),
        printed: SmallVec::new(),
        pictures: Vec::new(),
        is_in_note: false,
        atoms: Vec::new(),
        problems: Vec::new(),
        template_runs: 0,
        is_reread: false,
        is_key: false,
    };
    if !evaluator.transform(id, true) && evaluator.problems.is_empty() && !evaluator.is_over_limit() {
        return Evaluation::default();
    }
    if evaluator.is_over_limit() {
        let message =
            format!("the field needs over {MAX_TEMPLATE_RUNS} templates or {} MB", VALUE_BYTES >> 20);
        (evaluator.buffer, evaluator.atoms, evaluator.problems) =
            (TextBuffer::default(), Vec::new(), vec![over_limit(message)]);
        evaluator.printed.clear();
    }
    evaluator.problems.sort_unstable();
    evaluator.problems.dedup();
    let place = |problem: Diagnostic| problem.for_item(subject.item).in_field(transforms.name(id));
    Evaluation {
        text: evaluator.buffer.finish(),
        atoms: evaluator.atoms,
        parts: evaluator.printed,
        problems: evaluator.problems.into_iter().map(place).collect(),
    }
}

impl<'a> Evaluator<'a> {
    /// Writes the transform's result, and returns whether it has one. Inside another template it makes no atoms of its
    /// own.
    fn transform(&mut self, id: TransformId, makes_atoms: bool) -> bool {
        if self.subject.silenced.contains(&id) {
            return false;
        }
        let transform = &self.transforms.transforms[id.0];
        let mut join_state = JoinState::default();
        match &transform.each {
            None => self.run_choices(id, None, makes_atoms, &mut join_state),
            Some((kind, _)) => {
                for (index, _) in self.subject.facts.iter().enumerate().filter(|(_, fact)| fact.kind == *kind)
                {
                    self.run_choices(id, Some(index), makes_atoms, &mut join_state);
                }
            }
        }
        if let (Some((start, end)), Some(last)) = (join_state.latest, &transform.last) {
            let last = self.choose(last).map_or(DEFAULT_JOIN, Text::as_str);
            self.buffer.replace(start, end, last);
        }
        join_state.has_result || join_state.has_repeats
    }

    fn run_choices(
        &mut self,
        id: TransformId,
        current: CurrentFact,
        makes_atoms: bool,
        join_state: &mut JoinState,
    ) {
        let transform = &self.transforms.transforms[id.0];
        for rules in &transform.choices {
            self.template_runs += 1;
            if self.is_over_limit() {
                self.template_runs = MAX_TEMPLATE_RUNS + 1;
                return;
            }
            let Some(rule) = self.first_matching_rule(rules, current) else { continue };
            let Some(template) = self.choose(&rule.text).filter(|text| self.facts_are_present(text, current))
            else {
                continue;
            };
            let before = self.checkpoint();
            if join_state.has_result {
                let join = self.join(transform);
                self.buffer.push_str(join);
            }
            let start = self.buffer.end();
            let has_result = match template.alias() {
                Some(other) => self.transform(other, makes_atoms),
                None => self.entry(id, rule, template, current, makes_atoms),
            };
            if has_result {
                self.keep_result(transform, before.buffer, start, join_state);
            } else {
                self.restore(before);
            }
        }
    }

    /// Settles the separator between `before` and `start`, in front of a result. Repeated symbols need none, and a
    /// space stands between symbols unless the transform has a `join`.
    fn keep_result(
        &mut self,
        transform: &Transform,
        before: Position,
        start: Position,
        state: &mut JoinState,
    ) {
        let printing =
            if self.pictures.is_empty() { Printing::Text } else { self.buffer.printing_from(start) };
        if printing == Printing::Nothing {
            self.buffer.replace(before, start, "");
            state.has_repeats = true;
            return;
        }
        let follows_symbols = std::mem::replace(&mut state.ends_in_symbols, printing == Printing::Symbols);
        let mut end = start;
        if follows_symbols && state.ends_in_symbols && transform.join.is_none() {
            end = self.buffer.replace(before, start, " ");
        }
        state.latest = state.has_result.then_some((before, end));
        state.has_result = true;
    }

    fn entry(
        &mut self,
        id: TransformId,
        rule: &Rule,
        template: &Template,
        current: CurrentFact,
        is_atom: bool,
    ) -> bool {
        let start = self.checkpoint();
        if !self.template(template, current) || self.buffer.is_blank_from(start.buffer) || self.is_void(start)
        {
            return false;
        }
        if let Some(condition) = &rule.when {
            let credit =
                WrittenRule { transform: id, start, is_fixed: !template.has_placeholders(), current };
            self.credit_tested_parts(condition, true, &credit);
        }
        if is_atom {
            let mut facts =
                SmallVec::<[usize; 2]>::from_iter(self.printed[start.printed..].iter().map(|it| it.fact));
            facts.sort_unstable();
            facts.dedup();
            self.atoms.push(Atom { print: self.buffer.hash_from(start.buffer), facts });
        }
        true
    }

    /// Whether the facts that the template needs are there. Most listings lack those of most templates, so this saves
    /// writing.
    fn facts_are_present(&self, template: &Template, current: CurrentFact) -> bool {
        template.0.iter().all(|piece| match piece {
            Piece::Placeholder(Placeholder { reference: Reference::Fact(fact), .. }) => {
                self.part(fact, current).is_some()
            }
            Piece::Tagged(_, inner) => self.facts_are_present(inner, current),
            _ => true,
        })
    }

    /// Writes the template. Returns false if a placeholder has no value, and the caller must then take back what was
    /// written.
    fn template(&mut self, template: &Template, current: CurrentFact) -> bool {
        template.0.iter().all(|piece| match piece {
            Piece::Text(text) => {
                self.buffer.push_str(text);
                true
            }
            Piece::Placeholder(placeholder) => self.placeholder(placeholder, current),
            Piece::Optional(inner) => {
                let before = self.checkpoint();
                if !(self.facts_are_present(inner, current) && self.template(inner, current))
                    || self.is_void(before)
                {
                    self.restore(before);
                }
                true
            }
            Piece::Tagged(tag, inner) => {
                self.buffer.mark(Mark::Open(*tag));
                let was_in_note = self.is_in_note;
                self.is_in_note |= *tag == Tag::Note;
                let is_complete = self.template(inner, current);
                self.is_in_note = was_in_note;
                self.buffer.mark(Mark::Close);
                is_complete
            }
        })
    }

    fn placeholder(&mut self, placeholder: &Placeholder, current: CurrentFact) -> bool {
        if let (Reference::Fact(fact), [Filter::Symbol]) = (&placeholder.reference, &placeholder.filters[..])
        {
            return self.write_symbols(fact, current);
        }
        let (start, filters, was_key) = (self.checkpoint(), &placeholder.filters, self.is_key);
        self.is_key |= filters.iter().any(Filter::reads_its_value);
        match &placeholder.reference {
            Reference::Fact(fact) => self.write_fact(fact, current),
            Reference::Transform(id) => {
                self.with_reread(filters.iter().any(Filter::is_number), |evaluator| {
                    evaluator.transform(*id, false)
                });
            }
            Reference::Id => self.buffer.push_str(self.subject.item.as_str()),
            Reference::Kind => self.buffer.push_str(self.subject.kind.as_str()),
            Reference::Language => self.buffer.push_str(self.environment.language().as_str()),
            Reference::Invalid => {}
        }
        self.is_key = was_key;
        if self.is_over_limit() {
            self.template_runs = MAX_TEMPLATE_RUNS + 1;
            return false;
        }
        let has_value = !self.buffer.is_blank_from(start.buffer)
            && filters.iter().enumerate().all(|(position, filter)| {
                let is_reread = filters[position + 1..].iter().any(Filter::is_number);
                self.with_reread(is_reread, |evaluator| evaluator.filter(*filter, start))
            });
        if !filters.is_empty() {
            for wording in self.printed[start.printed..].iter_mut().filter_map(|it| it.wording.as_mut()) {
                *wording = self.buffer.text_from(start.buffer).into();
            }
        }
        has_value
    }

    /// Replaces the text from `start` on by what `filter` makes of it, and returns whether any text is left.
    fn filter(&mut self, filter: Filter, start: Checkpoint) -> bool {
        let value = self.buffer.split_off(start.buffer);
        let context = filter::Context {
            environment: self.environment,
            is_required: self.printed[start.printed..].iter().any(|it| it.wording.is_some()),
            is_reread: self.is_reread,
        };
        self.problems.extend(filter.apply(&value, &context, &mut self.buffer));
        !self.buffer.is_blank_from(start.buffer)
    }

    fn with_reread(&mut self, is_reread: bool, write: impl FnOnce(&mut Self) -> bool) -> bool {
        let outer = self.is_reread;
        self.is_reread |= is_reread;
        let has_value = write(self);
        self.is_reread = outer;
        has_value
    }

    fn write_fact(&mut self, reference: &FactReference, current: CurrentFact) {
        let Some((index, part)) = self.part(reference, current) else { return };
        let (fact, start) = (&self.subject.facts[index], self.buffer.end());
        let wording = if self.is_reread || self.is_key { None } else { self.environment.wording(fact, part) };
        match wording {
            Some(wording) => self.buffer.push_phrase(&wording),
            None if self.environment.is_markup(fact.kind.as_str()) || Fact::is_html(&fact.parts[part].1) => {
                self.buffer.push_rich(&from_html(&fact.parts[part].1))
            }
            None => self.buffer.push_str(&fact.parts[part].1),
        }
        self.note_printed(index, part, start);
    }

    /// Records that the buffer, from `start` on, prints this part of this fact.
    fn note_printed(&mut self, fact: usize, part: usize, start: Position) {
        let is_required = self.environment.is_required(self.subject.facts[fact].kind.as_str());
        let wording = is_required.then(|| self.buffer.text_from(start).into());
        self.printed.push(PrintedPart { fact, part, wording });
    }

    fn fact(&self, reference: &FactReference, current: CurrentFact) -> Option<usize> {
        if reference.is_current {
            return current;
        }
        self.subject.facts.iter().position(|fact| fact.kind == reference.kind)
    }

    /// Returns the indexes of the fact and of the part that `reference` names.
    fn part(&self, reference: &FactReference, current: CurrentFact) -> Option<(usize, usize)> {
        let index = self.fact(reference, current)?;
        Some((index, self.subject.facts[index].parts.iter().position(|(name, _)| name == reference.part())?))
    }

    fn join(&mut self, transform: &'a Transform) -> &'a str {
        transform.join.as_ref().and_then(|join| self.choose(join)).map_or(DEFAULT_JOIN, Text::as_str)
    }

    fn choose<T>(&mut self, text: &'a ByLanguage<T>) -> Option<&'a T> {
        let chosen = text.choose(self.environment.preference());
        if chosen.is_none() {
            self.problems.push(check::no_text(self.environment.language()));
        }
        chosen
    }

    fn is_over_limit(&self) -> bool {
        self.template_runs > MAX_TEMPLATE_RUNS || self.buffer.text().len() > VALUE_BYTES
    }

    fn checkpoint(&self) -> Checkpoint {
        Checkpoint { buffer: self.buffer.end(), printed: self.printed.len(), pictures: self.pictures.len() }
    }

    fn restore(&mut self, checkpoint: Checkpoint) {
        self.buffer.truncate(checkpoint.buffer);
        self.printed.truncate(checkpoint.printed);
        self.pictures.truncate(checkpoint.pictures);
    }
}

/// Tracks the separators between a transform's results. Which result is the last is known only afterwards, so `join` is
/// written each time, and the latest one is finally replaced by `last`.
#[derive(Default)]
struct JoinState {
    has_result: bool,
    /// Whether there was a result of nothing but repeated symbols. It counts as printed, but needs no separator.
    has_repeats: bool,
    /// Whether the latest result is nothing but symbols.
    ends_in_symbols: bool,
    latest: Option<(Position, Position)>,
}
