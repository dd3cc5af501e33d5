//! Matching.

use sno_types::{Arm, Pattern};

use super::value::{CONS, Locals, NIL, Value};
use super::{Outcome, Runner};
use crate::logic::Truth;

impl<'p> Runner<'p> {
    pub(super) fn first_arm(
        &mut self,
        arms: &'p [Arm],
        subjects: &[Value<'p>],
        locals: &mut Locals<'p>,
    ) -> Outcome<Value<'p>> {
        let [arm, later @ ..] = arms else {
            return self.fail();
        };
        let matches = self.all_match(&arm.patterns, subjects, locals)?;
        self.branch(&matches, |this, taken| match taken {
            true => this.value(&arm.body, locals),
            false => this.first_arm(later, subjects, locals),
        })
    }

    /// Binds the pattern's names, whose values are meant only where it matches.
    pub(super) fn matches(
        &mut self,
        pattern: &Pattern,
        value: &Value<'p>,
        locals: &mut Locals<'p>,
    ) -> Outcome<Truth> {
        self.spend(1)?;
        match (pattern, value) {
            (Pattern::Wildcard, _) => Ok(true.into()),
            (Pattern::Bind(local), _) => {
                locals.bind(*local, value.clone());
                Ok(true.into())
            }
            (Pattern::Literal(literal), _) => {
                let literal = self.literal(literal)?;
                self.equal(value, &literal)
            }
            (Pattern::Constructor(_, tag, patterns), _) => {
                self.variant(value, *tag, |this, fields| {
                    this.all_match(patterns, fields, locals)
                })
            }
            (Pattern::List { items, rest }, _) => self.list(items, rest.as_deref(), value, locals),
            (Pattern::Record(patterns), Value::Record(fields)) => {
                let values: Vec<_> = patterns
                    .iter()
                    .map(|(label, _)| fields[label].clone())
                    .collect();
                self.all_match(patterns.iter().map(|(_, pattern)| pattern), &values, locals)
            }
            (Pattern::Record(_), _) => unreachable!("only a record has fields"),
        }
    }

    fn all_match<'a>(
        &mut self,
        patterns: impl IntoIterator<Item = &'a Pattern>,
        values: &[Value<'p>],
        locals: &mut Locals<'p>,
    ) -> Outcome<Truth> {
        let mut all = Truth::from(true);
        for (pattern, value) in patterns.into_iter().zip(values) {
            let one = self.matches(pattern, value, locals)?;
            all = self.path.both(&all, &one);
        }
        Ok(all)
    }

    /// Whether the value has this constructor, and its fields pass a test.
    fn variant(
        &mut self,
        value: &Value<'p>,
        tag: u32,
        test: impl FnOnce(&mut Self, &[Value<'p>]) -> Outcome<Truth>,
    ) -> Outcome<Truth> {
        let Value::Data(data) = value else {
            unreachable!("only a data type has constructors");
        };
        let Some(fields) = data.variants.get(&tag) else {
            return Ok(false.into());
        };
        let has_tag = self.has_tag(data, tag);
        let before = self.path.assuming(&has_tag);
        let passes = test(self, fields)?;
        self.path.go_back(before);
        Ok(self.path.both(&has_tag, &passes))
    }

    fn list(
        &mut self,
        items: &[Pattern],
        rest: Option<&Pattern>,
        value: &Value<'p>,
        locals: &mut Locals<'p>,
    ) -> Outcome<Truth> {
        match (items, rest) {
            ([], Some(rest)) => self.matches(rest, value, locals),
            ([], None) => self.variant(value, NIL, |_, _| Ok(true.into())),
            ([first, later @ ..], _) => self.variant(value, CONS, |this, fields| {
                let head = this.matches(first, &fields[0], locals)?;
                let tail = this.list(later, rest, &fields[1], locals)?;
                Ok(this.path.both(&head, &tail))
            }),
        }
    }
}
