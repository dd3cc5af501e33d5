//! Splits the arms of a match on one column at a time, as a compiler would. That can take
//! exponential time, so it has a budget, and says nothing about a match that exceeds it.

use std::collections::BTreeMap;

use super::MAX_LISTED;
use crate::Program;
use crate::typed::{Alternatives, Arm, DataId, Label, Literal, Pattern};

const BASE_STEPS: usize = 20_000;
const STEPS_PER_ARM: usize = 200;

pub(super) struct Coverage {
    pub missing: Vec<Missing>,
    /// For each arm, whether some value reaches it.
    pub is_reached: Vec<bool>,
}

/// What one or more arms cover, and the steps that finding it took.
pub(super) fn search(program: &Program, arms: &[Arm]) -> (Option<Coverage>, usize) {
    let options = |arm: &Arm| match &arm.patterns[..] {
        [Pattern::Alternatives(either)] => either.options.len(),
        _ => 1,
    };
    let budget = BASE_STEPS + arms.iter().map(options).sum::<usize>() * STEPS_PER_ARM;
    let mut search = Search {
        program,
        names_big_json: program.names_big_json(arms),
        is_reached: vec![false; arms.len()],
        steps_left: budget,
    };
    let rows = arms.iter().enumerate().map(
        |(
            arm,
            Arm {
                patterns, guard, ..
            },
        )| Row {
            arm,
            is_guarded: guard.is_some(),
            parts: patterns.iter().rev().map(Part::Whole).collect(),
        },
    );
    let missing = search.explore(rows.collect(), arms[0].patterns.len());
    let Search {
        is_reached,
        steps_left,
        ..
    } = search;
    (
        missing.map(|missing| Coverage {
            missing,
            is_reached,
        }),
        budget - steps_left,
    )
}

pub(crate) fn matches_all(pattern: &Pattern) -> bool {
    Part::Whole(pattern).head().is_none()
}

/// What is left to match of a pattern.
#[derive(Clone, Copy)]
enum Part<'p> {
    Any,
    Whole(&'p Pattern),
    List(&'p [Pattern], Option<&'p Pattern>),
}

/// The outermost test that a pattern makes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Head<'p> {
    Variant(DataId, u32),
    Nil,
    Cons,
    Bool(bool),
    Record,
    Int(i64),
    Float(u64),
    Char(char),
    String(&'p str),
}

#[derive(Clone)]
struct Row<'p> {
    arm: usize,
    is_guarded: bool,
    /// The next column is the last.
    parts: Vec<Part<'p>>,
}

/// A value that no arm matches, one pattern for each column with the next column last.
pub(super) type Missing = Vec<String>;

struct Search<'p> {
    program: &'p Program,
    names_big_json: bool,
    is_reached: Vec<bool>,
    steps_left: usize,
}

impl<'p> Part<'p> {
    fn head(self) -> Option<Head<'p>> {
        Some(match self {
            Part::Any
            | Part::Whole(Pattern::Wildcard | Pattern::Bind(_) | Pattern::Literal(Literal::Unit)) =>
            {
                return None;
            }
            Part::List([], Some(rest)) => return Part::Whole(rest).head(),
            Part::Whole(Pattern::List { items, rest }) => {
                return Part::List(items, rest.as_deref()).head();
            }
            // Only whether it has a head counts, since a row is split before its column is tested.
            Part::Whole(Pattern::Alternatives(either)) => {
                return Part::Whole(&either.options[0].0).head();
            }
            Part::List([], None) => Head::Nil,
            Part::List(..) => Head::Cons,
            Part::Whole(Pattern::Constructor(data, index, _)) => Head::Variant(*data, *index),
            Part::Whole(Pattern::Record(_)) => Head::Record,
            Part::Whole(Pattern::Literal(Literal::Bool(value))) => Head::Bool(*value),
            Part::Whole(Pattern::Literal(Literal::Int(value))) => Head::Int(*value),
            Part::Whole(Pattern::Literal(Literal::Float(value))) => Head::Float(value.to_bits()),
            Part::Whole(Pattern::Literal(Literal::Char(value))) => Head::Char(*value),
            Part::Whole(Pattern::Literal(Literal::String(text))) => Head::String(text),
        })
    }

    fn alternatives(self) -> Option<&'p Alternatives> {
        match self {
            Part::Whole(Pattern::Alternatives(either))
            | Part::List([], Some(Pattern::Alternatives(either))) => Some(either),
            _ => None,
        }
    }

    /// The patterns of the fields. A record's are those of `labels`.
    fn fields(self, labels: &[Label]) -> Vec<Part<'p>> {
        match self {
            Part::List([], Some(rest)) => Part::Whole(rest).fields(labels),
            Part::Whole(Pattern::List { items, rest }) => {
                Part::List(items, rest.as_deref()).fields(labels)
            }
            Part::List([first, others @ ..], rest) => {
                vec![Part::Whole(first), Part::List(others, rest)]
            }
            Part::Whole(Pattern::Constructor(_, _, fields)) => {
                fields.iter().map(Part::Whole).collect()
            }
            Part::Whole(Pattern::Record(fields)) => {
                let by_label: BTreeMap<Label, &Pattern> = fields
                    .iter()
                    .map(|(label, field)| (*label, field))
                    .collect();
                labels
                    .iter()
                    .map(|label| {
                        by_label
                            .get(label)
                            .map_or(Part::Any, |field| Part::Whole(field))
                    })
                    .collect()
            }
            _ => Vec::new(),
        }
    }
}

impl<'p> Search<'p> {
    fn spend(&mut self, steps: usize) -> Option<()> {
        sno_budget::checkpoint();
        self.steps_left = self.steps_left.checked_sub(steps)?;
        Some(())
    }

    /// Marks the rows that some value reaches, and gives values that reach none.
    fn explore(&mut self, mut rows: Vec<Row<'p>>, width: usize) -> Option<Vec<Missing>> {
        self.spend(1 + width / 4)?;
        let asks_nothing = |row: &&Row| row.parts.iter().all(|part| part.head().is_none());
        let mut guarded = 0;
        for row in rows.iter().take_while(asks_nothing) {
            self.is_reached[row.arm] = true;
            if !row.is_guarded {
                return Some(Vec::new());
            }
            guarded += 1;
        }
        rows.drain(..guarded);
        if rows.is_empty() {
            return Some(vec![vec!["_".to_owned(); width]]);
        }
        let mut rows = self.split_alternatives(rows)?;
        let column: Vec<Part> = rows.iter_mut().filter_map(|row| row.parts.pop()).collect();
        let (mut tested, mut untested, mut labels) =
            (BTreeMap::<Head, Vec<usize>>::new(), Vec::new(), Vec::new());
        for (position, part) in column.iter().enumerate() {
            part.head()
                .map_or(&mut untested, |head| tested.entry(head).or_default())
                .push(position);
            if let Part::Whole(Pattern::Record(fields)) = part {
                labels.extend(fields.iter().map(|(label, _)| *label));
            }
        }
        labels.sort_by_key(|label| self.program.field_orders.label_rank(*label));
        labels.dedup();

        let mut missing = Vec::new();
        let others = self.others(&tested);
        for (head, mut positions) in tested {
            let arity = self.arity(head, &labels);
            positions.extend(&untested);
            positions.sort_unstable();
            self.spend(positions.len() * (1 + (width + arity) / 4))?;
            let narrowed = positions.into_iter().map(|position| {
                let (mut row, mut fields) =
                    (rows[position].clone(), column[position].fields(&labels));
                fields.resize(arity, Part::Any);
                row.parts.extend(fields.into_iter().rev());
                row
            });
            for mut case in self.explore(narrowed.collect(), width - 1 + arity)? {
                let fields: Vec<String> = case.drain(width - 1..).rev().collect();
                case.push(self.write(head, &fields, &labels));
                missing.push(case);
            }
            missing.truncate(MAX_LISTED + 1);
        }
        if !others.is_empty() {
            self.spend(untested.len() * (1 + width / 4))?;
            let remaining = untested.into_iter().map(|position| rows[position].clone());
            for case in self.explore(remaining.collect(), width - 1)? {
                missing.extend(
                    others
                        .iter()
                        .map(|other| [&case[..], std::slice::from_ref(other)].concat()),
                );
            }
        }
        missing.truncate(MAX_LISTED + 1);
        Some(missing)
    }

    /// Makes a row of each alternative in the next column.
    fn split_alternatives(&mut self, mut pending: Vec<Row<'p>>) -> Option<Vec<Row<'p>>> {
        let mut rows = Vec::with_capacity(pending.len());
        pending.reverse();
        while let Some(mut row) = pending.pop() {
            let Some(either) = row.parts.last().and_then(|part| part.alternatives()) else {
                rows.push(row);
                continue;
            };
            row.parts.pop();
            self.spend(either.options.len() * (1 + row.parts.len() / 4))?;
            for (option, _) in either.options.iter().rev() {
                let mut row = row.clone();
                row.parts.push(Part::Whole(option));
                pending.push(row);
            }
        }
        Some(rows)
    }

    fn arity(&self, head: Head, labels: &[Label]) -> usize {
        match head {
            Head::Variant(data, index) => self.program.data(data).constructors[index as usize]
                .fields
                .len(),
            Head::Cons => 2,
            Head::Record => labels.len(),
            _ => 0,
        }
    }

    /// Patterns for the values of a column that have none of the tested heads.
    fn others(&self, tested: &BTreeMap<Head, Vec<usize>>) -> Vec<String> {
        let all: Box<dyn Iterator<Item = Head>> = match tested.keys().next() {
            Some(&Head::Variant(data, _)) => {
                let count = self.program.data(data).constructors.len() as u32;
                let count = match self.program.json_numbers(data) {
                    // `JBig` comes last, and goes where `JFloat` does.
                    Some(json) if !self.names_big_json => json.big,
                    _ => count,
                };
                Box::new((0..count).map(move |index| Head::Variant(data, index)))
            }
            Some(Head::Nil | Head::Cons) => Box::new([Head::Nil, Head::Cons].into_iter()),
            Some(Head::Bool(_)) => Box::new([true, false].into_iter().map(Head::Bool)),
            Some(Head::Record) => return Vec::new(),
            _ => return vec!["_".to_owned()],
        };
        let absent = all
            .filter(|head| !tested.contains_key(head))
            .take(MAX_LISTED + 1);
        absent
            .map(|head| self.write(head, &vec!["_".to_owned(); self.arity(head, &[])], &[]))
            .collect()
    }

    fn write(&self, head: Head, fields: &[String], labels: &[Label]) -> String {
        const LONGEST: usize = 100;
        let written = match (head, fields) {
            (Head::Variant(data, index), _) => {
                let name = &self.program.data(data).constructors[index as usize].name;
                if fields.is_empty() {
                    name.to_string()
                } else {
                    format!("({name} {})", fields.join(" "))
                }
            }
            (Head::Cons, [first, rest]) if rest == "[]" => format!("[{first}]"),
            (Head::Cons, [first, rest]) if rest.starts_with('[') => {
                format!("[{first} {}", &rest[1..])
            }
            (Head::Cons, [first, rest]) if rest.starts_with('(') => {
                format!("({first}:{}", &rest[1..])
            }
            (Head::Cons, _) => format!("({})", fields.join(":")),
            (Head::Nil, _) => "[]".to_owned(),
            (Head::Record, _) if Label::is_tuple(labels.iter().copied()) => {
                format!("({})", fields.join(", "))
            }
            (Head::Record, _) => {
                let labelled = labels
                    .iter()
                    .zip(fields)
                    .map(|(label, field)| format!("{} = {field}", self.program.label_name(*label)));
                format!("{{{}}}", labelled.collect::<Vec<_>>().join(", "))
            }
            (Head::Bool(value), _) => value.to_string(),
            (Head::Int(value), _) if value < 0 => format!("({value})"),
            (Head::Int(value), _) => value.to_string(),
            (Head::Float(bits), _) => format!("{:?}", f64::from_bits(bits)),
            (Head::Char(value), _) => format!("{value:?}"),
            (Head::String(text), _) => format!("{text:?}"),
        };
        if written.len() > LONGEST {
            "...".to_owned()
        } else {
            written
        }
    }
}
