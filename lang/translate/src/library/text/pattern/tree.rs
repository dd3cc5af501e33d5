//! A regular expression as a tree, whose leaves are in the library's syntax.

use crate::code::{self, Code, call, int, text};

/// Alternatives, each a sequence.
pub(super) type Branches = Vec<Vec<Item>>;

pub(super) struct Item {
    pub atom: Atom,
    pub repeat: Repeat,
}

#[derive(Clone, PartialEq)]
pub(super) struct Repeat {
    pub least: u32,
    pub most: Option<u32>,
    pub is_lazy: bool,
    pub written: String,
}

impl Repeat {
    pub const ONCE: Repeat = Repeat {
        least: 1,
        most: Some(1),
        is_lazy: false,
        written: String::new(),
    };
}

pub(super) enum Atom {
    /// It matches one character.
    Char(String),
    /// Such as `^` and `\b`.
    Place(String),
    Group {
        /// Such as `(` and `(?i:`.
        opening: String,
        number: Option<usize>,
        branches: Branches,
    },
    Look {
        is_behind: bool,
        is_wanted: bool,
        branches: Branches,
    },
    Reference(usize),
}

impl Item {
    fn branches(&self) -> &[Vec<Item>] {
        match &self.atom {
            Atom::Group { branches, .. } | Atom::Look { branches, .. } => branches,
            _ => &[],
        }
    }

    pub fn is_repeated(&self) -> bool {
        self.repeat.most != Some(self.repeat.least)
    }
}

impl Atom {
    pub fn may_be_empty(&self) -> bool {
        match self {
            Atom::Char(_) => false,
            Atom::Group { branches, .. } => may_be_empty(branches),
            Atom::Place(_) | Atom::Look { .. } | Atom::Reference(_) => true,
        }
    }
}

pub(super) fn may_be_empty(branches: &[Vec<Item>]) -> bool {
    let is_dispensable = |item: &Item| item.repeat.least == 0 || item.atom.may_be_empty();
    branches
        .iter()
        .any(|items| items.iter().all(is_dispensable))
}

/// Whether a match may have any character.
pub(super) fn consumes(branches: &[Vec<Item>]) -> bool {
    branches.iter().flatten().any(|item| match &item.atom {
        Atom::Char(_) | Atom::Reference(_) => true,
        Atom::Group { branches, .. } => consumes(branches),
        Atom::Place(_) | Atom::Look { .. } => false,
    })
}

/// Whether any item passes a test, at any depth.
pub(super) fn has(branches: &[Vec<Item>], test: &dyn Fn(&Item) -> bool) -> bool {
    sno_budget::checkpoint();
    let mut items = branches.iter().flatten();
    items.any(|item| test(item) || has(item.branches(), test))
}

/// Visits each numbered group. It also gets whether a match may leave the group out, and whether
/// it is inside a loop.
pub(super) fn each_group(
    branches: &[Vec<Item>],
    (is_optional, is_in_loop): (bool, bool),
    visit: &mut dyn FnMut(usize, &Atom, bool, bool),
) {
    for item in branches.iter().flatten() {
        let is_optional = is_optional
            || branches.len() > 1
            || item.repeat.least == 0
            || matches!(
                item.atom,
                Atom::Look {
                    is_wanted: false,
                    ..
                }
            );
        if let Atom::Group {
            number: Some(number),
            ..
        } = item.atom
        {
            visit(number, &item.atom, is_optional, is_in_loop);
        }
        let is_in_loop = is_in_loop || item.repeat.most != Some(1);
        each_group(item.branches(), (is_optional, is_in_loop), visit);
    }
}

/// With its repeats written out.
pub(super) fn size(branches: &[Vec<Item>]) -> u64 {
    let one = |item: &Item| {
        let copies = item.repeat.most.unwrap_or(item.repeat.least).max(1);
        size(item.branches())
            .saturating_add(2)
            .saturating_mul(copies.into())
    };
    let items = branches.iter().flatten();
    items.map(one).fold(0, u64::saturating_add)
}

/// The text of a pattern that has neither look-around nor back-references.
pub(super) fn written(branches: &[Vec<Item>]) -> String {
    let one = |item: &Item| {
        let atom = match &item.atom {
            Atom::Char(text) | Atom::Place(text) => text.clone(),
            Atom::Group {
                opening, branches, ..
            } => format!("{opening}{})", written(branches)),
            Atom::Look { .. } | Atom::Reference(_) => String::new(),
        };
        atom + &item.repeat.written
    };
    let branches = branches.iter().map(|items| items.iter().map(one).collect());
    branches.collect::<Vec<String>>().join("|")
}

/// The number of characters that every match has, if there is one.
fn width(items: &[Item]) -> Option<u32> {
    let mut total = 0_u32;
    for item in items {
        let one = match &item.atom {
            _ if item.is_repeated() => return None,
            Atom::Char(_) => 1,
            Atom::Place(_) | Atom::Look { .. } => 0,
            Atom::Reference(_) => return None,
            Atom::Group { branches, .. } => {
                let widths = branches.iter().map(|items| width(items));
                widths.reduce(|a, b| if a == b { a } else { None })??
            }
        };
        total = total.checked_add(one.checked_mul(item.repeat.least)?)?;
    }
    Some(total)
}

fn combined(helper: &'static str, mut parts: Vec<Code>) -> Code {
    if parts.len() == 1 {
        return parts.remove(0);
    }
    call(helper, [code::list(parts)])
}

/// The pattern as a function that backtracks, made of the `rx_` helpers. `flags` are for each leaf.
pub(super) fn matcher(branches: &[Vec<Item>], flags: &str) -> Option<Code> {
    let branches = branches.iter().map(|items| sequence(items, flags));
    Some(combined("rx_any", branches.collect::<Option<_>>()?))
}

fn sequence(items: &[Item], flags: &str) -> Option<Code> {
    let mut parts = Vec::new();
    for Item { atom, repeat } in items {
        let mut part = atom_matcher(atom, flags)?;
        if *repeat != Repeat::ONCE {
            let most = int(repeat.most.map_or(-1, i64::from));
            let helper = if repeat.is_lazy { "rx_few" } else { "rx_many" };
            part = call(helper, [int(repeat.least.into()), most, part]);
        }
        parts.push(part);
    }
    Some(combined("rx_all", parts))
}

fn atom_matcher(atom: &Atom, flags: &str) -> Option<Code> {
    let leaf = |written: &str| match flags {
        "" => text(written),
        _ => text(&format!("(?{flags}:{written})")),
    };
    Some(match atom {
        Atom::Char(written) => call("rx_char", [leaf(written)]),
        Atom::Place(written) => call("rx_place", [leaf(written)]),
        Atom::Group {
            number: Some(number),
            branches,
            ..
        } => call("rx_group", [int(*number as i64), matcher(branches, flags)?]),
        Atom::Group {
            opening, branches, ..
        } if opening == "(?:" => matcher(branches, flags)?,
        Atom::Group { .. } => return None,
        Atom::Look {
            is_behind,
            is_wanted,
            branches,
        } => {
            let mut choices = Vec::new();
            for items in branches {
                let mut choice = sequence(items, flags)?;
                if *is_behind {
                    choice = call("rx_back", [int(width(items)?.into()), choice]);
                }
                choices.push(choice);
            }
            let helper = if *is_wanted { "rx_look" } else { "rx_not" };
            call(helper, [combined("rx_any", choices)])
        }
        Atom::Reference(number) => {
            let fold = if flags.contains('i') { "lower" } else { "id" };
            call("rx_again", [code::library(fold), int(*number as i64)])
        }
    })
}
