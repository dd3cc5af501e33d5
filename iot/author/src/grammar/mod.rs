//! The two GBNF grammars, and a reader that tells whether a text fits one.

mod parse;
mod sample;

use std::collections::{BTreeSet, HashMap};
use std::ops::RangeInclusive;

pub const RULES: &str = include_str!("../../../grammars/rules.gbnf");
pub const FULL: &str = include_str!("../../../grammars/full.gbnf");

/// Each grammar's name, what it covers, and its text.
pub const ALL: [(&str, &str, &str); 2] = [
    (
        "rules",
        "The GBNF grammar of one rule with its contracts",
        RULES,
    ),
    ("full", "The GBNF grammar of the whole language", FULL),
];

pub fn named(name: &str) -> Option<&'static str> {
    let name = name.strip_suffix(".gbnf").unwrap_or(name);
    ALL.iter()
        .find(|entry| entry.0 == name)
        .map(|entry| entry.2)
}

/// [`RULES`] without the doc comment, in which a small model would chat and never reach the rule.
pub fn for_writing() -> String {
    RULES.replace(r#"(export "\n\n")? doc{0,8} code"#, "code")
}

#[derive(Debug)]
enum Node {
    Text(Vec<char>),
    Class {
        ranges: Vec<RangeInclusive<char>>,
        is_negated: bool,
    },
    Rule(usize),
    Sequence(Vec<Node>),
    Choice(Vec<Node>),
    Repeat(Box<Node>, RangeInclusive<usize>),
}

/// A grammar without left recursion, which llama.cpp refuses too.
#[derive(Debug)]
pub struct Grammar {
    /// The first is `root`.
    rules: Vec<Node>,
}

impl Grammar {
    pub fn parse(gbnf: &str) -> Result<Grammar, String> {
        parse::rules(gbnf).map(|rules| Grammar { rules })
    }

    pub fn accepts(&self, text: &str) -> bool {
        self.mismatch(text).is_none()
    }

    /// How many characters of `text` fit, if it is not a sentence of the grammar.
    pub fn mismatch(&self, text: &str) -> Option<usize> {
        let mut matcher = Matcher {
            rules: &self.rules,
            text: text.chars().collect(),
            known: HashMap::new(),
            furthest: 0,
        };
        let ends = matcher.ends(&Node::Rule(0), &Places::from([0]));
        (!ends.contains(&matcher.text.len())).then_some(matcher.furthest)
    }
}

type Places = BTreeSet<usize>;

struct Matcher<'a> {
    rules: &'a [Node],
    text: Vec<char>,
    /// Where a rule can end, by the rule and its start.
    known: HashMap<(usize, usize), Places>,
    furthest: usize,
}

impl Matcher<'_> {
    /// Every place at which `node` can end, when it starts at one of `starts`.
    fn ends(&mut self, node: &Node, starts: &Places) -> Places {
        let Some(&last) = starts.last() else {
            return Places::new();
        };
        self.furthest = self.furthest.max(last);
        let (text, each) = (&self.text, starts.iter().copied());
        match node {
            Node::Text(wanted) => {
                let fitting = each.filter(|at| text[*at..].starts_with(wanted));
                fitting.map(|at| at + wanted.len()).collect()
            }
            Node::Class { ranges, is_negated } => {
                let fits = |c: &char| ranges.iter().any(|range| range.contains(c)) != *is_negated;
                let fitting = each.filter(|at| text.get(*at).is_some_and(fits));
                fitting.map(|at| at + 1).collect()
            }
            Node::Rule(rule) => each.flat_map(|at| self.rule_ends(*rule, at)).collect(),
            Node::Sequence(parts) => {
                (parts.iter()).fold(starts.clone(), |places, part| self.ends(part, &places))
            }
            Node::Choice(options) => {
                (options.iter().flat_map(|option| self.ends(option, starts))).collect()
            }
            Node::Repeat(part, counts) => {
                let required = 0..*counts.start();
                let mut fresh = required.fold(starts.clone(), |at, _| self.ends(part, &at));
                let mut ends = fresh.clone();
                for _ in *counts.start()..*counts.end() {
                    fresh = &self.ends(part, &fresh) - &ends;
                    if fresh.is_empty() {
                        break;
                    }
                    ends.extend(&fresh);
                }
                ends
            }
        }
    }

    fn rule_ends(&mut self, rule: usize, start: usize) -> Places {
        if let Some(ends) = self.known.get(&(rule, start)) {
            return ends.clone();
        }
        // A left-recursive call finds this, and ends.
        self.known.insert((rule, start), Places::new());
        let ends = self.ends(&self.rules[rule], &Places::from([start]));
        self.known.insert((rule, start), ends.clone());
        ends
    }
}
