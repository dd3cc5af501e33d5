//! Expands a grammar into one program, keeping track of the variables in scope and their types.

use std::collections::HashMap;

use fastrand::Rng;

use super::grammar::{Alternative, CORE, Grammar};
use super::harness::Generated;

/// By the depth of nesting, the chance in a hundred of nesting no further.
const LEAF_EXPRESSION: [u8; 4] = [20, 65, 90, 100];
const SIMPLE_STATEMENT: [u8; 3] = [25, 75, 100];
/// The chance in a hundred that a rule takes one of the program's features, where it has any.
const FEATURE_FIRST: u8 = 55;
const VARIABLE_FIRST: u8 = 75;
const ATTEMPTS: usize = 2_000;

#[derive(Clone)]
struct Variable {
    name: String,
    kind: String,
    may_change: bool,
}

/// The texts that the labels of one template stand for.
type Labels = HashMap<char, String>;

struct Expansion<'a> {
    grammar: &'a Grammar,
    rng: &'a mut Rng,
    enabled: &'a [&'a str],
    used: Vec<&'a str>,
    scope: Vec<Variable>,
    names: Vec<String>,
    expression_depth: usize,
    statement_depth: usize,
}

/// The seeds take the features in turn. A third of the programs get a second one by chance.
pub fn generate(grammar: &Grammar, seed: u64) -> Generated {
    let mut rng = Rng::with_seed(seed);
    let features = &grammar.features;
    let chosen = std::env::var("FEATURE").ok();
    let first = chosen.as_ref();
    let first = first.unwrap_or(&features[seed as usize % features.len()]);
    assert!(features.contains(first), "FEATURE is one of {features:?}");
    let mut enabled = vec![first.as_str()];
    let second = &features[rng.usize(..features.len())];
    if rng.u8(..3) == 0 && second != first {
        enabled.push(second);
    }
    for _ in 0..ATTEMPTS {
        let mut expansion = Expansion {
            grammar,
            rng: &mut rng,
            enabled: &enabled,
            used: Vec::new(),
            scope: Vec::new(),
            names: Vec::new(),
            expression_depth: 0,
            statement_depth: 0,
        };
        if let Some(program) = expansion.program() {
            return program;
        }
    }
    panic!("seed {seed} gives no program that uses {first}");
}

fn as_label(text: &str) -> Option<char> {
    let letter: char = text.parse().ok()?;
    letter.is_ascii_uppercase().then_some(letter)
}

/// The text before the first hole, the hole without its brackets, and the rest.
fn split_at_hole(template: &str) -> Option<(&str, &str, &str)> {
    let opens_hole = |next: char| next.is_ascii_alphabetic() || "$+@".contains(next);
    let mut brackets = template.match_indices('<').map(|(at, _)| at);
    let start = brackets.find(|at| template[at + 1..].starts_with(opens_hole))?;
    let (hole, rest) = template[start + 1..].split_once('>')?;
    Some((&template[..start], hole, rest))
}

impl<'a> Expansion<'a> {
    /// `None` if it came out without its first feature.
    fn program(&mut self) -> Option<Generated> {
        let body = self.choose("program")?;
        if !self.used.contains(&self.enabled[0]) {
            return None;
        }
        let mut features: Vec<String> = self.enabled.iter().map(|&each| each.into()).collect();
        features.retain(|feature| self.used.contains(&feature.as_str()));
        let mut text = String::new();
        for header in self.grammar.rules.get("header").into_iter().flatten() {
            if features.contains(&header.feature) {
                text += &format!("{}\n", header.template);
            }
        }
        text += &format!("{body}\n");
        Some(Generated { text, features })
    }

    fn chance(&mut self, percent: u8) -> bool {
        self.rng.u8(..100) < percent
    }

    fn take_one(&mut self, alternatives: &mut Vec<&'a Alternative>) -> Option<&'a Alternative> {
        let total: usize = alternatives.iter().map(|each| each.weight).sum();
        let mut left = self.rng.usize(..total.max(1));
        let place = alternatives.iter().position(|each| {
            let is_hit = left < each.weight;
            left = left.saturating_sub(each.weight);
            is_hit
        })?;
        Some(alternatives.swap_remove(place))
    }

    /// Any alternative of the rule that finds the variables which it needs.
    fn choose(&mut self, rule: &str) -> Option<String> {
        let Some(all) = self.grammar.rules.get(rule) else {
            panic!("no rule is called `{rule}`");
        };
        let (mut risky, mut core) = (Vec::new(), Vec::new());
        for alternative in all {
            if alternative.feature == CORE {
                core.push(alternative);
            } else if self.enabled.contains(&alternative.feature.as_str()) {
                risky.push(alternative);
            }
        }
        loop {
            let is_risky = core.is_empty() || (!risky.is_empty() && self.chance(FEATURE_FIRST));
            let alternative = self.take_one(if is_risky { &mut risky } else { &mut core })?;
            let (variables, used) = (self.scope.len(), self.used.len());
            // A feature's types only make room for it.
            if rule != "type" {
                self.used.push(&alternative.feature);
            }
            if let Some(text) = self.fill(&alternative.template) {
                return Some(text);
            }
            self.scope.truncate(variables);
            self.used.truncate(used);
        }
    }

    fn statement(&mut self) -> Option<String> {
        if self.chance(SIMPLE_STATEMENT[self.statement_depth]) {
            return self.choose("simple");
        }
        self.statement_depth += 1;
        let text = self.choose("statement");
        self.statement_depth -= 1;
        text
    }

    /// A rule with literals is a type, whose expressions end in a literal or a variable.
    fn expand(&mut self, rule: &str, may_be_variable: bool) -> Option<String> {
        if rule == "statement" {
            return self.statement();
        }
        let literal = format!("{rule}.literal");
        if !self.grammar.rules.contains_key(&literal) {
            return self.choose(rule);
        }
        let mut text = None;
        if !self.chance(LEAF_EXPRESSION[self.expression_depth]) {
            self.expression_depth += 1;
            text = self.choose(rule);
            self.expression_depth -= 1;
        }
        if text.is_none() && may_be_variable && self.chance(VARIABLE_FIRST) {
            text = self.variable(rule);
        }
        text.or_else(|| self.choose(&literal))
    }

    fn variable(&mut self, wanted: &str) -> Option<String> {
        let kind = wanted.trim_end_matches('!');
        let mut names = Vec::new();
        for variable in &self.scope {
            let is_of_kind = kind == "*" || kind == variable.kind;
            if is_of_kind && (variable.may_change || !wanted.ends_with('!')) {
                names.push(variable.name.as_str());
            }
        }
        if kind == "*" && !names.is_empty() {
            return Some(names.join(", "));
        }
        self.rng.choice(names).map(str::to_owned)
    }

    fn label(&mut self, label: char, labels: &mut Labels) -> String {
        let fresh_name = || {
            let mut name = self.choose("name").expect("the grammar has names");
            if self.names.contains(&name) {
                name += &self.names.len().to_string();
            }
            self.names.push(name.clone());
            name
        };
        labels.entry(label).or_insert_with(fresh_name).clone()
    }

    /// Applies one of `A:int`, `A:int!`, `:marker`, `-A`, `-kind`, `-kind!` and `-!`.
    fn change_scope(&mut self, change: &str, labels: &mut Labels) {
        let is_about_changes = change.ends_with('!');
        let change = change.trim_end_matches('!');
        if let Some((label, kind)) = change.split_once(':') {
            let name = as_label(label).map(|label| self.label(label, labels));
            self.scope.push(Variable {
                name: name.unwrap_or_default(),
                kind: kind.to_owned(),
                may_change: is_about_changes,
            });
            return;
        }
        let Some(kind) = change.strip_prefix('-') else {
            panic!("`{change}` is no change of scope");
        };
        if let Some(label) = as_label(kind) {
            self.scope
                .retain(|variable| variable.name != labels[&label]);
            return;
        }
        if !is_about_changes {
            self.scope.retain(|variable| variable.kind != kind);
            return;
        }
        for variable in &mut self.scope {
            if kind.is_empty() || variable.kind == kind {
                variable.may_change = false;
            }
        }
    }

    fn hole(&mut self, hole: &str, is_indented: bool, labels: &mut Labels) -> Option<String> {
        if let Some(label) = as_label(hole) {
            return Some(self.label(label, labels));
        }
        if let Some((label, inner)) = hole.split_once('=') {
            let text = self.hole(inner, is_indented, labels)?;
            labels.insert(label.chars().next()?, text.clone());
            let is_silent = label.ends_with(':');
            return Some(if is_silent { String::new() } else { text });
        }
        if let Some(wanted) = hole.strip_prefix('$') {
            return self.variable(wanted);
        }
        if let Some(changes) = hole.strip_prefix('+') {
            for change in changes.split(' ') {
                self.change_scope(change, labels);
            }
            return Some(String::new());
        }
        let mut words = hole.split(' ').peekable();
        let rule = words.next()?;
        let may_be_variable = words.next_if_eq(&"new").is_none();
        if words.peek().is_none() && !is_indented {
            return self.expand(rule, may_be_variable);
        }
        let outer = self.scope.clone();
        for change in words {
            self.change_scope(change, labels);
        }
        let text = self.expand(rule, may_be_variable);
        self.scope = outer;
        text
    }

    fn fill(&mut self, mut template: &str) -> Option<String> {
        let mut labels = Labels::new();
        let mut text = String::new();
        while let Some((before, hole, rest)) = split_at_hole(template) {
            text += before;
            let mut hole = hole.to_owned();
            while let Some(at) = hole.find('@') {
                let label = char::from(hole.as_bytes()[at + 1]);
                hole.replace_range(at..at + 2, &labels[&label]);
            }
            let line = text.rsplit('\n').next()?;
            let indent = " ".repeat(line.len() - line.trim_start().len());
            let filling = self.hole(&hole, !indent.is_empty(), &mut labels)?;
            text += &filling.replace('\n', &format!("\n{indent}"));
            template = rest;
        }
        Some(text + template)
    }
}
