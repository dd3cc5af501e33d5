//! Comprehensions and generator expressions.

use super::{Items, Outcome, Translator, Value};
use crate::ast::{Clause, Collection, Comprehension, Expr};
use crate::code::{self, Code, Line, Node};
use crate::types::{Mapping, Sequence};

/// A comprehension in pieces, for a built-in that stops early.
pub(crate) struct Generator {
    /// Each is a pattern and a linked list, or else a test.
    pub clauses: Vec<(Option<Code>, Code)>,
    pub element: Value,
    pub is_unordered: bool,
}

impl Translator<'_> {
    pub(super) fn comprehension(&mut self, whole: &Expr, comprehension: &Comprehension) -> Outcome {
        let generator = self.generator(whole, comprehension)?;
        let element = generator.element;
        self.check_storable(&element.ty)?;
        let code = match &generator.clauses[..] {
            [(Some(pattern), items)] if *pattern == element.code => items.clone(),
            _ => Node::Comprehension(element.code, generator.clauses).into(),
        };
        let items = Items {
            code,
            item: element.ty,
            is_unordered: generator.is_unordered,
        };
        match comprehension.kind {
            Collection::List => Ok(self.new_list(Sequence::List, items)),
            Collection::Generator => Ok(self.new_list(Sequence::Iterator, items)),
            Collection::Set => self.new_set(items),
            Collection::Dict => self.new_dict(Mapping::Plain, items),
        }
    }

    pub fn generator(&mut self, whole: &Expr, comprehension: &Comprehension) -> Outcome<Generator> {
        // The first list is evaluated once, so it may use up an iterator.
        let mut first = match comprehension.clauses.first() {
            Some(Clause::For { iterable, .. }) => Some(self.expr(iterable)),
            _ => None,
        };
        self.enclosed(whole, |this| {
            this.clauses(&comprehension.clauses, first.take(), &comprehension.element)
        })
    }

    fn clauses(
        &mut self,
        clauses: &[Clause],
        first: Option<Value>,
        element: &Expr,
    ) -> Outcome<Generator> {
        let (mut own, mut is_unordered) = (Vec::new(), false);
        let mut generator = match clauses {
            [] => Generator {
                clauses: Vec::new(),
                element: self.expr(element),
                is_unordered,
            },
            [Clause::If(test), rest @ ..] => {
                let code = self.test(test);
                match code.as_bool() {
                    // The types have decided the test, and the rest may not fit them.
                    Some(false) => {
                        let nothing = self.local("x");
                        Generator {
                            clauses: vec![(Some(nothing.clone()), code::list(Vec::new()))],
                            element: Value::new(nothing, crate::types::Type::Never),
                            is_unordered,
                        }
                    }
                    Some(true) => self.clauses(rest, None, element)?,
                    None => {
                        own.push((None, code));
                        self.assuming(test, true, |this| this.clauses(rest, None, element))?
                    }
                }
            }
            [Clause::For { target, iterable }, rest @ ..] => {
                let whole = first.unwrap_or_else(|| self.expr(iterable));
                let holders = self.holders(iterable, &whole.ty);
                let mut items = self.items(whole, "A loop")?;
                if let Node::Range(start, _) = items.code.node()
                    && start.as_int().is_some_and(|start| start >= 0)
                {
                    items.item = crate::types::Type::Nat;
                }
                is_unordered = items.is_unordered;
                let mut lines = Vec::new();
                own.push((
                    Some(self.pattern(target, items.item, &holders, &mut lines)?),
                    items.code,
                ));
                for line in lines {
                    if let Line::Bind(pattern, value) = line {
                        own.push((Some(pattern), code::list(vec![value])));
                    }
                }
                self.clauses(rest, None, element)?
            }
        };
        generator.clauses.splice(0..0, own);
        generator.is_unordered |= is_unordered;
        Ok(generator)
    }
}
