//! Totals over a long range, which build no list of its elements.

use super::iteration::ordered;
use super::search::as_clauses;
use crate::code::{self, Code, Line, Node, call, lambda};
use crate::emit::Translator;
use crate::types::Type;

/// The loops and the tests that give the elements of a list, and an element.
pub(super) struct Stream {
    clauses: Vec<(Option<Code>, Code)>,
    element: Code,
}

impl Stream {
    /// `None` if no long range is among its sources.
    pub fn of(this: &mut Translator, list: &Code) -> Option<Stream> {
        let stream = Stream::unfolded(this, list);
        let mut sources = stream.clauses.iter();
        let is_long = sources.any(|it| it.1.as_long_range().is_some());
        is_long.then_some(stream)
    }

    fn unfolded(this: &mut Translator, list: &Code) -> Stream {
        let (mut clauses, element) = as_clauses(this, &ordered(list.clone(), Type::Never), true);
        // Stages that print must each run to their end.
        if let Some((Some(pattern), source)) = clauses.first().cloned()
            && source != *list
            && source.is_silent()
            && let Some(mut inner) =
                Stream::of(this, &source).filter(|_| source.as_range().is_none())
        {
            inner
                .clauses
                .push((Some(pattern), code::list(vec![inner.element])));
            clauses.splice(..1, inner.clauses);
        }
        Stream { clauses, element }
    }

    /// Whether the compiler makes one loop of `sum` or `length` of this list.
    pub fn is_fused(&self, list: &Code) -> bool {
        let is_stepped = self
            .clauses
            .iter()
            .any(|it| it.1.as_call("range").is_some());
        let is_staged = list
            .parts()
            .iter()
            .any(|it| matches!(it.node(), Node::Comprehension(..)));
        !is_stepped && !is_staged
    }

    /// `add` takes the total so far and an element.
    pub fn fold(
        self,
        this: &mut Translator,
        start: Code,
        add: impl Fn(Code, Code) -> Code,
    ) -> Code {
        let total = this.local("total");
        let mut body = add(total.clone(), self.element);
        for (position, (pattern, source)) in self.clauses.into_iter().enumerate().rev() {
            let so_far = if position == 0 { &start } else { &total }.clone();
            body = match (pattern, source.node()) {
                (None, _) => code::conditional(source, body, so_far),
                (Some(pattern), Node::List(only)) if only.len() == 1 && position > 0 => {
                    code::block(vec![Line::Bind(pattern, only[0].clone())], body)
                }
                (Some(pattern), _) => {
                    let step = lambda(vec![total.clone(), pattern], body);
                    call("foldl", [step, so_far, source])
                }
            };
        }
        body
    }
}
