//! Rules of any type, so that a level's own type does not name them.

use crate::search::{Rules, State};

pub(super) struct AnyRules<I, S>(Box<dyn Erased<I, S>>);

trait Erased<I, S>: Sync {
    fn moves(&self, state: &S, play: &mut dyn FnMut(I, S));
    fn is_won(&self, state: &S) -> bool;
    fn is_hopeless(&self, was: &S, now: &S) -> bool;
    fn heap_bytes(&self, state: &S) -> usize;
}

impl<R: Rules> Erased<R::Input, R::State> for R {
    fn moves(&self, state: &R::State, play: &mut dyn FnMut(R::Input, R::State)) {
        Rules::moves(self, state, play);
    }

    fn is_won(&self, state: &R::State) -> bool {
        Rules::is_won(self, state)
    }

    fn is_hopeless(&self, was: &R::State, now: &R::State) -> bool {
        Rules::is_hopeless(self, was, now)
    }

    fn heap_bytes(&self, state: &R::State) -> usize {
        Rules::heap_bytes(self, state)
    }
}

impl<I, S> AnyRules<I, S> {
    pub fn new(rules: impl Rules<Input = I, State = S> + 'static) -> Self {
        AnyRules(Box::new(rules))
    }
}

impl<I, S: State> Rules for AnyRules<I, S> {
    type State = S;
    type Input = I;

    fn moves(&self, state: &S, mut play: impl FnMut(I, S)) {
        self.0.moves(state, &mut play);
    }

    fn is_won(&self, state: &S) -> bool {
        self.0.is_won(state)
    }

    fn is_hopeless(&self, was: &S, now: &S) -> bool {
        self.0.is_hopeless(was, now)
    }

    fn heap_bytes(&self, state: &S) -> usize {
        self.0.heap_bytes(state)
    }
}
