//! A content model as a finite automaton, by Glushkov's construction: one state for each name in the model.

use crate::schema::ElementId;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct State(usize);

#[derive(Debug)]
pub struct Automaton {
    /// For each state, the children that may come next, sorted. State 0 is the start.
    moves: Vec<Vec<(ElementId, State)>>,
    may_end: Vec<bool>,
    /// Each name of the model with its state, sorted.
    places: Vec<(ElementId, State)>,
}

impl Automaton {
    /// The model of mixed content: these children, in any order and number.
    pub fn any_of(children: &[ElementId]) -> Self {
        let mut places: Vec<_> = children.iter().map(|child| (*child, State::default())).collect();
        places.sort_unstable();
        Self { moves: vec![places], may_end: vec![true], places: Vec::new() }
    }

    pub fn step(&self, state: State, child: ElementId) -> Option<State> {
        find(&self.moves[state.0], child)
    }

    /// Where to go on after a child that is out of place, so that one fault makes one report.
    pub fn resume(&self, child: ElementId) -> Option<State> {
        find(&self.places, child)
    }

    pub fn may_end(&self, state: State) -> bool {
        self.may_end[state.0]
    }

    pub fn expected(&self, state: State) -> impl Iterator<Item = ElementId> {
        self.moves[state.0].iter().map(|(child, _)| *child)
    }

    /// A child that could match two places of the model, which XML forbids.
    pub fn ambiguity(&self) -> Option<ElementId> {
        let mut pairs = self.moves.iter().flat_map(|moves| moves.windows(2));
        pairs.find(|pair| pair[0].0 == pair[1].0).map(|pair| pair[0].0)
    }
}

fn find(moves: &[(ElementId, State)], child: ElementId) -> Option<State> {
    moves.binary_search_by_key(&child, |(child, _)| *child).ok().map(|at| moves[at].1)
}

/// A part of a model: the places at which it can start and end.
pub struct Particle {
    first: Vec<(ElementId, State)>,
    last: Vec<State>,
    optional: bool,
}

impl Particle {
    pub fn or(mut self, other: Self) -> Self {
        self.first.extend(other.first);
        self.last.extend(other.last);
        Self { optional: self.optional || other.optional, ..self }
    }

    pub fn optional(self) -> Self {
        Self { optional: true, ..self }
    }
}

/// The models of a DTD need more moves than they are allowed.
pub struct TooLarge;

pub struct Builder {
    moves: Vec<Vec<(ElementId, State)>>,
    places: Vec<(ElementId, State)>,
    /// Moves that the DTD may still add. A model of n names can have n² of them.
    allowance: usize,
}

impl Default for Builder {
    fn default() -> Self {
        Self { moves: vec![Vec::new()], places: Vec::new(), allowance: 8_000_000 }
    }
}

impl Builder {
    pub fn name(&mut self, child: ElementId) -> Particle {
        let state = State(self.moves.len());
        self.moves.push(Vec::new());
        self.places.push((child, state));
        Particle { first: vec![(child, state)], last: vec![state], optional: false }
    }

    pub fn sequence(&mut self, mut before: Particle, mut after: Particle) -> Result<Particle, TooLarge> {
        self.link(&before, &after)?;
        if before.optional {
            before.first.append(&mut after.first);
        }
        if after.optional {
            after.last.append(&mut before.last);
        }
        Ok(Particle { first: before.first, last: after.last, optional: before.optional && after.optional })
    }

    pub fn repeat(&mut self, particle: Particle) -> Result<Particle, TooLarge> {
        self.link(&particle, &particle)?;
        Ok(particle)
    }

    fn link(&mut self, from: &Particle, to: &Particle) -> Result<(), TooLarge> {
        let moves = from.last.len().saturating_mul(to.first.len());
        self.allowance = self.allowance.checked_sub(moves).ok_or(TooLarge)?;
        from.last.iter().for_each(|state| self.moves[state.0].extend(&to.first));
        Ok(())
    }

    /// The automaton of a whole model. The builder is then ready for the next one.
    pub fn finish(&mut self, model: Particle) -> Automaton {
        let mut moves = std::mem::replace(&mut self.moves, vec![Vec::new()]);
        let mut places = std::mem::take(&mut self.places);
        moves[0] = model.first;
        for list in moves.iter_mut().chain([&mut places]) {
            list.sort_unstable();
            list.dedup();
        }
        let mut may_end = vec![false; moves.len()];
        may_end[0] = model.optional;
        model.last.iter().for_each(|state| may_end[state.0] = true);
        Automaton { moves, may_end, places }
    }
}
