//! What is known about a pattern while translating. Its type carries that, and so does a match's.

use super::reader::Parsed;
use super::tree::{self, Atom, Item};
use crate::types::Type;

/// Held as the library's pattern, or as a function made of the `rx_` helpers.
const PATTERN: &str = "a pattern";
/// Held as `{start, end, groups}`, whose groups begin with the whole match.
const MATCH: &str = "a match";

/// Whether a group takes part in a match. One that does not holds "" here.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Presence {
    Always,
    /// It holds some text whenever it takes part.
    UnlessEmpty,
    Unknown,
    /// JavaScript forgets it at each turn of the loop around it, and we do not.
    Forgotten,
}

const PRESENCES: [(Presence, char); 4] = [
    (Presence::Always, '!'),
    (Presence::UnlessEmpty, '?'),
    (Presence::Unknown, '*'),
    (Presence::Forgotten, '~'),
];

#[derive(Clone)]
pub(crate) struct Group {
    /// Empty if it has none.
    pub name: String,
    pub presence: Presence,
}

#[derive(Clone, Default)]
pub(crate) struct Shape {
    pub groups: Vec<Group>,
    /// A computed part of it may have further groups.
    pub may_have_more_groups: bool,
    pub may_be_empty: bool,
    /// It has look-around or a back-reference, which the library's patterns lack.
    pub backtracks: bool,
    /// JavaScript's `g`.
    pub is_global: bool,
}

impl Shape {
    pub(super) fn of(parsed: &Parsed, is_python: bool) -> Shape {
        let mut groups = Vec::new();
        let mut note = |number: usize, group: &Atom, is_optional: bool, is_in_loop: bool| {
            let presence = match is_optional {
                false => Presence::Always,
                true if is_in_loop && !is_python => Presence::Forgotten,
                true if group.may_be_empty() => Presence::Unknown,
                true => Presence::UnlessEmpty,
            };
            let name = parsed.names[number - 1].clone();
            groups.push(Group { name, presence });
        };
        tree::each_group(&parsed.branches, (false, false), &mut note);
        let is_irregular =
            |item: &Item| matches!(item.atom, Atom::Look { .. } | Atom::Reference(_));
        Shape {
            groups,
            may_be_empty: tree::may_be_empty(&parsed.branches),
            backtracks: tree::has(&parsed.branches, &is_irregular),
            ..Shape::default()
        }
    }

    pub fn of_pattern(ty: &Type) -> Option<Shape> {
        match ty {
            Type::Opaque(PATTERN, known) => Shape::decoded(known),
            _ => None,
        }
    }

    pub fn of_match(ty: &Type) -> Option<Shape> {
        match ty {
            Type::Opaque(MATCH, known) => Shape::decoded(known),
            _ => None,
        }
    }

    pub fn pattern_type(&self) -> Type {
        Type::Opaque(PATTERN, self.encoded().into())
    }

    /// Patterns with the same groups have one type of match.
    pub fn match_type(&self) -> Type {
        let groups = Shape {
            groups: self.groups.clone(),
            may_have_more_groups: self.may_have_more_groups,
            ..Shape::default()
        };
        Type::Opaque(MATCH, groups.encoded().into())
    }

    /// The number of a group that has a name.
    pub fn number_of(&self, name: &str) -> Option<usize> {
        let position = self.groups.iter().position(|it| it.name == name)?;
        (!name.is_empty()).then_some(position + 1)
    }

    pub fn has_all_groups_always(&self) -> bool {
        let is_always = |group: &Group| group.presence == Presence::Always;
        !self.may_have_more_groups && self.groups.iter().all(is_always)
    }

    /// A letter for each fact that holds, then each group after a comma.
    fn encoded(&self) -> String {
        let facts = [
            ('m', self.may_have_more_groups),
            ('e', self.may_be_empty),
            ('b', self.backtracks),
            ('g', self.is_global),
        ];
        let mut text: String = facts.iter().filter(|it| it.1).map(|it| it.0).collect();
        for group in &self.groups {
            let mark = PRESENCES.iter().find(|it| it.0 == group.presence);
            text.push(',');
            text.extend(mark.map(|it| it.1));
            text += &group.name;
        }
        text
    }

    fn decoded(text: &str) -> Option<Shape> {
        let mut parts = text.split(',');
        let facts = parts.next()?;
        let group = |part: &str| {
            let (presence, _) = PRESENCES.into_iter().find(|it| part.starts_with(it.1))?;
            let name = part[1..].to_owned();
            Some(Group { name, presence })
        };
        Some(Shape {
            groups: parts.map(group).collect::<Option<_>>()?,
            may_have_more_groups: facts.contains('m'),
            may_be_empty: facts.contains('e'),
            backtracks: facts.contains('b'),
            is_global: facts.contains('g'),
        })
    }
}
