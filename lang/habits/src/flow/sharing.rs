//! Changes that the writer's language shows through another name, which a new binding would hide.

use super::{Binding, Effect, Stmt};
use crate::Dialect;
use crate::code::{Code, Shape, words};
use crate::inspect::Inspected;
use crate::reader::names_in;

/// A function with more shared values than this is left to its writer.
const MAX_LINKS: usize = 256;

#[derive(Clone, PartialEq)]
struct Link {
    source: String,
    reader: String,
    /// A closure sees assignments too, where a second name sees only changes to the value.
    is_closure: bool,
}

pub(crate) struct Sharing<'a> {
    dialect: Dialect,
    /// Whether nothing else holds the result of the function of this name.
    gives_own: &'a dyn Fn(&str) -> bool,
    bound: Vec<String>,
    /// Names for values that the caller, or a collection, may hold too.
    borrowed: Vec<String>,
    links: Vec<Link>,
    /// Names whose translation no longer holds what the writer's would.
    stale: Vec<String>,
}

impl<'a> Sharing<'a> {
    /// `None` if something could see a change in the writer's language, and not in ours. `scope`
    /// holds the names from outside, `borrowed` among them.
    pub fn check(
        stmts: &[Stmt],
        scope: &[String],
        borrowed: &[String],
        dialect: Dialect,
        gives_own: &'a dyn Fn(&str) -> bool,
    ) -> Option<()> {
        let mut sharing = Sharing {
            dialect,
            gives_own,
            bound: scope.to_vec(),
            borrowed: borrowed.to_vec(),
            links: Vec::new(),
            stale: Vec::new(),
        };
        // The other languages' bindings are like ours, unless something is changed.
        if changes(stmts) {
            sharing.walk(stmts, false)?;
        }
        Some(())
    }

    /// `None` at the first read of a stale name.
    fn walk(&mut self, stmts: &[Stmt], is_nested: bool) -> Option<()> {
        sno_budget::checkpoint();
        for stmt in stmts {
            match stmt {
                Stmt::Line(_) | Stmt::Break | Stmt::Continue => {}
                Stmt::Value(code) | Stmt::Return(code) => self.read(code)?,
                Stmt::Bind(binding) => self.bind(binding)?,
                Stmt::If(test, yes, no) => {
                    self.read(test)?;
                    let (links, stale) = (self.links.clone(), self.stale.clone());
                    let borrowed = self.borrowed.clone();
                    self.walk(yes, is_nested)?;
                    let borrowed = std::mem::replace(&mut self.borrowed, borrowed);
                    let links = std::mem::replace(&mut self.links, links);
                    let stale = std::mem::replace(&mut self.stale, stale);
                    self.walk(no, is_nested)?;
                    self.borrow_all(borrowed);
                    links
                        .into_iter()
                        .for_each(|link| add(&mut self.links, link));
                    stale
                        .into_iter()
                        .for_each(|name| add(&mut self.stale, name));
                }
                Stmt::For(pattern, list, body) => self.for_loop(pattern, list, body, is_nested)?,
                Stmt::While(test, body, step) => {
                    // The body may never run.
                    let borrowed = self.borrowed.clone();
                    for _ in 0..turns(is_nested) {
                        self.read(test)?;
                        self.walk(body, true)?;
                        self.walk(step, true)?;
                    }
                    self.borrow_all(borrowed);
                }
            }
        }
        Some(())
    }

    fn for_loop(
        &mut self,
        pattern: &Code,
        list: &Code,
        body: &[Stmt],
        is_nested: bool,
    ) -> Option<()> {
        self.read(list)?;
        for walked in Inspected::of(list)?.walked() {
            if is_mutated(body, walked) {
                return None;
            }
        }
        let borrowed = self.borrowed.clone();
        let names = names_in(pattern);
        let (reused, own): (Vec<_>, Vec<_>) = names
            .iter()
            .cloned()
            .partition(|name| self.bound.contains(name));
        self.bound.extend(own.iter().cloned());
        for _ in 0..turns(is_nested) {
            for name in &names {
                self.forget(name);
                add(&mut self.borrowed, name.clone());
            }
            self.walk(body, true)?;
        }
        self.borrow_all(borrowed);
        self.bound.retain(|name| !own.contains(name));
        // Python's variable outlives the loop.
        if self.dialect == Dialect::Synoema {
            reused
                .into_iter()
                .for_each(|name| add(&mut self.stale, name));
        }
        Some(())
    }

    fn read(&self, code: &Code) -> Option<()> {
        let is_current = !self.stale.iter().any(|name| code.mentions(name));
        (is_current && self.links.len() <= MAX_LINKS).then_some(())
    }

    fn bind(&mut self, binding: &Binding) -> Option<()> {
        let value = &binding.value;
        self.read(value)?;
        let mutates = binding.effect == Effect::Mutates;
        let assigns = mutates || binding.effect == Effect::Changes;
        let is_closure = matches!(value.shape, Shape::Lambda(_)) || binding.is_function();
        // In Rust only one name can reach a value that is changed.
        let (held, is_fresh) = match is_closure || self.dialect == Dialect::Rust {
            true => (Vec::new(), true),
            false => self.held_by(binding)?,
        };
        for name in &binding.names {
            let is_borrowed = has(&self.borrowed, name);
            if mutates && is_borrowed {
                return None;
            }
            for link in &self.links {
                if link.source == *name && (mutates || assigns && link.is_closure) {
                    add(&mut self.stale, link.reader.clone());
                }
            }
            if !mutates {
                self.forget(name);
                if !is_fresh {
                    add(&mut self.borrowed, name.clone());
                }
            }
            add(&mut self.bound, name.clone());
            held.iter().for_each(|source| self.link(source, name));
        }
        if let ([name], true) = (&binding.names[..], is_closure) {
            let params: Vec<&str> = match &value.shape {
                Shape::Lambda(lambda) => lambda
                    .0
                    .iter()
                    .flat_map(|param| words(&param.text))
                    .collect(),
                _ => words(&binding.head).collect(),
            };
            for word in words(&value.text).filter(|word| !params.contains(word)) {
                self.link(&(word.to_owned(), true), name);
            }
        }
        Some(())
    }

    /// The names whose changes would show in a binding's value, each with whether a closure holds
    /// it, and whether the value itself is new.
    fn held_by(&self, binding: &Binding) -> Option<(Vec<(String, bool)>, bool)> {
        let value = Inspected::of(&binding.value)?;
        let mut held: Vec<(String, bool)> = value
            .retained()
            .iter()
            .map(|name| (name.to_string(), false))
            .collect();
        let free = value.free();
        let through = self
            .links
            .iter()
            .filter(|link| !link.is_closure && free.contains(link.reader.as_str()));
        held.extend(through.map(|link| (link.source.clone(), false)));
        held.extend(value.captured().iter().map(|name| (name.to_string(), true)));
        let is_taken_apart =
            binding.names.len() > 1 && !matches!(binding.value.shape, Shape::Tuple(_));
        Some((held, !is_taken_apart && value.is_fresh(self.gives_own)))
    }

    fn borrow_all(&mut self, names: Vec<String>) {
        names
            .into_iter()
            .for_each(|name| add(&mut self.borrowed, name));
    }

    fn link(&mut self, &(ref source, is_closure): &(String, bool), reader: &str) {
        if source != reader && has(&self.bound, source) && self.links.len() <= MAX_LINKS {
            let link = Link {
                source: source.to_owned(),
                reader: reader.to_owned(),
                is_closure,
            };
            add(&mut self.links, link);
        }
    }

    /// The name now holds another value.
    fn forget(&mut self, name: &str) {
        self.stale.retain(|stale| stale != name);
        self.borrowed.retain(|borrowed| borrowed != name);
        self.links
            .retain(|link| link.reader != name && (link.source != name || link.is_closure));
    }
}

/// A second turn sees what the first changed. An inner loop gets it from the outer one's.
fn turns(is_nested: bool) -> usize {
    if is_nested { 1 } else { 2 }
}

fn add<T: PartialEq>(set: &mut Vec<T>, item: T) {
    if !set.contains(&item) {
        set.push(item);
    }
}

fn has(set: &[String], name: &str) -> bool {
    set.iter().any(|member| member == name)
}

fn any_binding(stmts: &[Stmt], is_wanted: &dyn Fn(&Binding) -> bool) -> bool {
    stmts.iter().any(|stmt| match stmt {
        Stmt::Bind(binding) => is_wanted(binding),
        Stmt::If(_, first, second) | Stmt::While(_, first, second) => {
            any_binding(first, is_wanted) || any_binding(second, is_wanted)
        }
        Stmt::For(_, _, body) => any_binding(body, is_wanted),
        _ => false,
    })
}

fn is_mutated(stmts: &[Stmt], name: &str) -> bool {
    any_binding(stmts, &|binding| {
        binding.effect == Effect::Mutates && binding.names == [name]
    })
}

fn changes(stmts: &[Stmt]) -> bool {
    any_binding(stmts, &|binding| {
        matches!(binding.effect, Effect::Changes | Effect::Mutates)
    })
}
