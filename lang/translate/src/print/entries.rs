//! Names the ways into a translation. One that converts values is a definition of its own, and it
//! gets the name that its callers know.

use std::collections::{BTreeMap, BTreeSet};

use super::Printer;
use crate::ast::Span;
use crate::code::Node;
use crate::emit::{Entry, Target};

impl<'a> Printer<'a> {
    fn source(&self, target: Target) -> (&'a str, Span) {
        let program = self.program;
        match target {
            Target::Function(id) => (&program.function(id).name, program.function(id).statement),
            Target::Constant(var) => (&program.variable(var).name, program.constants[&var].0),
        }
    }

    /// Takes the names of what Synoema reaches only through a conversion.
    pub(super) fn reserve_entries(&mut self) -> BTreeMap<Target, String> {
        let entries = &self.emitted.entries;
        let mut targets: BTreeSet<Target> = entries.iter().map(|entry| entry.target).collect();
        for entry in entries.iter().filter(|entry| entry.direct().is_some()) {
            targets.remove(&entry.target);
        }
        let reserve = |target| (target, self.claim(self.source(target).0, true));
        targets.into_iter().map(reserve).collect()
    }

    /// Gives the name of each entry, and adds the definitions of those that convert.
    pub(super) fn write_entries(
        &mut self,
        mut reserved: BTreeMap<Target, String>,
        texts: &mut BTreeMap<Span, Vec<String>>,
        used: &mut BTreeSet<&'static str>,
    ) -> Vec<String> {
        let mut written: BTreeMap<(Target, String), String> = BTreeMap::new();
        let mut names = Vec::new();
        for entry in &self.emitted.entries {
            let (wish, statement) = self.source(entry.target);
            let key = (entry.target, self.entry(entry, "f", &mut BTreeSet::new()));
            let (name, is_new) = match (entry.direct(), written.get(&key)) {
                (Some(Node::Instance(id)), _) => (self.functions[id.0].clone(), false),
                (Some(Node::Local(var)), _) => (self.constants[var].clone(), false),
                (_, Some(name)) => (name.clone(), false),
                _ => match reserved.remove(&entry.target) {
                    Some(name) => (name, true),
                    None => (self.claim(wish, false), true),
                },
            };
            if let Some(signature) = &entry.signature {
                self.signatures.insert(name.clone(), signature.to_string());
            }
            if is_new {
                texts
                    .entry(statement)
                    .or_default()
                    .push(self.entry(entry, &name, used));
                written.insert(key, name.clone());
            }
            names.push(name);
        }
        names
    }

    fn entry(&self, entry: &Entry, name: &str, used: &mut BTreeSet<&'static str>) -> String {
        let params = match entry.target {
            Target::Function(_) => Some(&entry.params[..]),
            Target::Constant(_) => None,
        };
        self.definition(name, params, &entry.code, used)
    }
}
