//! Runs a transform on one listing.

mod condition;
mod draft;
mod filter;

use galley_model::limits::VALUE_BYTES;
use galley_model::{Decimal, Diagnostic, Diagnostics, Fact, ItemId, Kind, Language, NodeId, RichText, Text};
use smallvec::SmallVec;

use crate::parse::over_limit;
use crate::syntax::{
    ByLanguage, FactReference, Filter, Piece, Placeholder, Reference, Rule, Template, Transform,
};
use crate::{TransformId, Transforms, check, from_html};
use condition::Credit;
use draft::{Draft, Mark, Position};

const DEFAULT_JOIN: &str = ", ";
/// Templates run for one field of one listing. `each` inside `each` multiplies them by what the data holds.
const MOST_TURNS: usize = 100_000;

/// The listing that a transform runs on.
#[derive(Clone, Copy, Debug)]
pub struct Subject<'a> {
    pub item: &'a ItemId,
    pub kind: Kind,
    /// Those of one type count in the order that they have here.
    pub facts: &'a [Fact],
    /// These yield nothing, also through `{@name}`.
    pub silenced: &'a [TransformId],
}

/// What is the same for all listings of one extraction.
pub trait Environment {
    fn language(&self) -> &Language;

    /// As `Languages::preference` gives it.
    fn preference(&self) -> &[Option<Language>];

    /// `number` with `places` decimals, or else with those that it has.
    fn number(&self, number: Decimal, places: Option<u32>) -> Text;

    fn phrase(&self, key: &str) -> Option<&str>;

    /// The first placement and the name of an item, if this catalog has it.
    fn link(&self, item: &str) -> Option<(NodeId, Text)>;

    /// Whether facts of this type hold HTML.
    fn is_markup(&self, fact_type: &str) -> bool;

    /// Whether facts of this type must reach the reader.
    fn is_required(&self, _fact_type: &str) -> bool {
        false
    }

    /// What a part says in this language, where that is not its stored text: `1,5 kg` for `1.5 kg`, say.
    fn wording(&self, _fact: &Fact, _part: usize) -> Option<Text> {
        None
    }
}

#[derive(Clone, Debug, Default)]
pub struct Evaluation {
    pub text: RichText,
    pub atoms: Vec<Atom>,
    /// Each part that the text says, as often as it does.
    pub parts: SmallVec<[PrintedPart; 4]>,
    /// Placed on the item and the field.
    pub problems: Diagnostics,
}

/// A smallest independent piece of print: the result of one template.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Atom {
    /// A hash of its text and markup.
    pub print: u64,
    /// The facts that it printed, as ascending indexes into `Subject::facts`.
    pub facts: SmallVec<[usize; 2]>,
}

#[derive(Clone, Debug)]
pub struct PrintedPart {
    /// An index into `Subject::facts`, and one into that fact's parts.
    pub fact: usize,
    pub part: usize,
    /// The text that stands for it, without markup. It is kept only for a required fact.
    pub wording: Option<Text>,
}

/// The index of the fact whose turn it is under `each`.
type Current = Option<usize>;

/// All that has to be taken back when a part turns out to have no value.
#[derive(Clone, Copy)]
struct Checkpoint {
    draft: Position,
    printed: usize,
}

struct Run<'a> {
    transforms: &'a Transforms,
    subject: &'a Subject<'a>,
    environment: &'a dyn Environment,
    draft: Draft,
    /// The parts that the draft says.
    printed: SmallVec<[PrintedPart; 4]>,
    atoms: Vec<Atom>,
    problems: Vec<Diagnostic>,
    turns: usize,
    /// Whether the text being written will be read as a number. German `1.234` would be misread.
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
    let mut run = Run {
        transforms,
        subject,
        environment,
        draft: Draft::default(),
        printed: SmallVec::new(),
        atoms: Vec::new(),
        problems: Vec::new(),
        turns: 0,
        is_reread: false,
        is_key: false,
    };
    if !run.transform(id, true) && run.problems.is_empty() && !run.is_over_limit() {
        return Evaluation::default();
    }
    if run.is_over_limit() {
        let message = format!("the field needs over {MOST_TURNS} templates or {} MB", VALUE_BYTES >> 20);
        (run.draft, run.atoms, run.problems) = (Draft::default(), Vec::new(), vec![over_limit(message)]);
        run.printed.clear();
    }
    run.problems.sort_unstable();
    run.problems.dedup();
    let place = |problem: Diagnostic| problem.for_item(subject.item).in_field(transforms.name(id));
    Evaluation {
        text: run.draft.finish(),
        atoms: run.atoms,
        parts: run.printed,
        problems: run.problems.into_iter().map(place).collect(),
    }
}

impl<'a> Run<'a> {
    /// Writes the transform's result, if it has one. Inside another template it makes no atoms of its own.
    fn transform(&mut self, id: TransformId, makes_atoms: bool) -> bool {
        if self.subject.silenced.contains(&id) {
            return false;
        }
        let transform = &self.transforms.transforms[id.0];
        let mut joints = Joints::default();
        match &transform.each {
            None => self.turn(id, None, makes_atoms, &mut joints),
            Some((kind, _)) => {
                for (index, _) in self.subject.facts.iter().enumerate().filter(|(_, fact)| fact.kind == *kind)
                {
                    self.turn(id, Some(index), makes_atoms, &mut joints);
                }
            }
        }
        if let (Some((start, end)), Some(last)) = (joints.latest, &transform.last) {
            let last = self.choose(last).map_or(DEFAULT_JOIN, Text::as_str);
            self.draft.replace(start, end, last);
        }
        joints.has_result
    }

    fn turn(&mut self, id: TransformId, current: Current, makes_atoms: bool, joints: &mut Joints) {
        let transform = &self.transforms.transforms[id.0];
        for rules in &transform.choices {
            self.turns += 1;
            if self.is_over_limit() {
                self.turns = MOST_TURNS + 1;
                return;
            }
            let Some(rule) = self.first_that_holds(rules, current) else { continue };
            let Some(template) = self.choose(&rule.text).filter(|text| self.has_its_facts(text, current))
            else {
                continue;
            };
            let before = self.checkpoint();
            if joints.has_result {
                let join = self.join(transform);
                self.draft.push_str(join);
            }
            let start = self.draft.end();
            let has_result = match template.alias() {
                Some(other) => self.transform(other, makes_atoms),
                None => self.entry(id, rule, template, current, makes_atoms),
            };
            if has_result {
                joints.latest = joints.has_result.then_some((before.draft, start));
                joints.has_result = true;
            } else {
                self.restore(before);
            }
        }
    }

    fn entry(
        &mut self,
        id: TransformId,
        rule: &Rule,
        template: &Template,
        current: Current,
        is_atom: bool,
    ) -> bool {
        let start = self.checkpoint();
        if !self.template(template, current) || self.draft.is_blank_from(start.draft) {
            return false;
        }
        if let Some(condition) = &rule.when {
            let credit = Credit { transform: id, start, is_fixed: !template.has_placeholders(), current };
            self.credit_tested_parts(condition, true, &credit);
        }
        if is_atom {
            let mut facts =
                SmallVec::<[usize; 2]>::from_iter(self.printed[start.printed..].iter().map(|it| it.fact));
            facts.sort_unstable();
            facts.dedup();
            self.atoms.push(Atom { print: self.draft.hash_from(start.draft), facts });
        }
        true
    }

    /// A look ahead that spares most listings any writing: they lack the facts of most templates.
    fn has_its_facts(&self, template: &Template, current: Current) -> bool {
        template.0.iter().all(|piece| match piece {
            Piece::Placeholder(Placeholder { reference: Reference::Fact(fact), .. }) => {
                self.part(fact, current).is_some()
            }
            Piece::Tagged(_, inner) => self.has_its_facts(inner, current),
            _ => true,
        })
    }

    /// Writes the template. If a placeholder has no value, it is for the caller to take back what was written.
    fn template(&mut self, template: &Template, current: Current) -> bool {
        template.0.iter().all(|piece| match piece {
            Piece::Text(text) => {
                self.draft.push_str(text);
                true
            }
            Piece::Placeholder(placeholder) => self.placeholder(placeholder, current),
            Piece::Optional(inner) => {
                let before = self.checkpoint();
                if !(self.has_its_facts(inner, current) && self.template(inner, current)) {
                    self.restore(before);
                }
                true
            }
            Piece::Tagged(tag, inner) => {
                self.draft.mark(Mark::Open(*tag));
                let is_complete = self.template(inner, current);
                self.draft.mark(Mark::Close);
                is_complete
            }
        })
    }

    fn placeholder(&mut self, placeholder: &Placeholder, current: Current) -> bool {
        let (start, filters, was_key) = (self.checkpoint(), &placeholder.filters, self.is_key);
        self.is_key |= filters.iter().any(Filter::reads_its_value);
        match &placeholder.reference {
            Reference::Fact(fact) => self.write_fact(fact, current),
            Reference::Transform(id) => {
                self.rereading(filters.iter().any(Filter::is_number), |run| run.transform(*id, false));
            }
            Reference::Id => self.draft.push_str(self.subject.item.as_str()),
            Reference::Kind => self.draft.push_str(self.subject.kind.as_str()),
            Reference::Language => self.draft.push_str(self.environment.language().as_str()),
            Reference::Invalid => {}
        }
        self.is_key = was_key;
        if self.is_over_limit() {
            self.turns = MOST_TURNS + 1;
            return false;
        }
        let has_value = !self.draft.is_blank_from(start.draft)
            && filters.iter().enumerate().all(|(position, filter)| {
                let is_reread = filters[position + 1..].iter().any(Filter::is_number);
                self.rereading(is_reread, |run| run.filter(*filter, start))
            });
        if !filters.is_empty() {
            for wording in self.printed[start.printed..].iter_mut().filter_map(|it| it.wording.as_mut()) {
                *wording = self.draft.text_from(start.draft).into();
            }
        }
        has_value
    }

    fn rereading(&mut self, is_reread: bool, write: impl FnOnce(&mut Self) -> bool) -> bool {
        let outer = self.is_reread;
        self.is_reread |= is_reread;
        let has_value = write(self);
        self.is_reread = outer;
        has_value
    }

    fn write_fact(&mut self, reference: &FactReference, current: Current) {
        let Some((index, part)) = self.part(reference, current) else { return };
        let (fact, start) = (&self.subject.facts[index], self.draft.end());
        let wording = if self.is_reread || self.is_key { None } else { self.environment.wording(fact, part) };
        match wording {
            Some(wording) => self.draft.push_str(&wording),
            None if self.environment.is_markup(fact.kind.as_str()) || Fact::is_html(&fact.parts[part].1) => {
                self.draft.push_rich(&from_html(&fact.parts[part].1))
            }
            None => self.draft.push_str(&fact.parts[part].1),
        }
        self.note_printed(index, part, start);
    }

    /// Notes that the draft, from `start` on, says this part of this fact.
    fn note_printed(&mut self, fact: usize, part: usize, start: Position) {
        let is_required = self.environment.is_required(self.subject.facts[fact].kind.as_str());
        let wording = is_required.then(|| self.draft.text_from(start).into());
        self.printed.push(PrintedPart { fact, part, wording });
    }

    fn fact(&self, reference: &FactReference, current: Current) -> Option<usize> {
        if reference.is_current {
            return current;
        }
        self.subject.facts.iter().position(|fact| fact.kind == reference.kind)
    }

    /// The index of the fact, and that of its part.
    fn part(&self, reference: &FactReference, current: Current) -> Option<(usize, usize)> {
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
        self.turns > MOST_TURNS || self.draft.text().len() > VALUE_BYTES
    }

    fn checkpoint(&self) -> Checkpoint {
        Checkpoint { draft: self.draft.end(), printed: self.printed.len() }
    }

    fn restore(&mut self, checkpoint: Checkpoint) {
        self.draft.truncate(checkpoint.draft);
        self.printed.truncate(checkpoint.printed);
    }
}

/// Which result is the last is known only afterwards, so `join` is written, and `last` put in its place.
#[derive(Default)]
struct Joints {
    has_result: bool,
    latest: Option<(Position, Position)>,
}
