//! Writes typed Haskell as Synoema terms.
//!
//! Synoema's literals have one type each, and its traits take no containers. So a binding whose
//! meaning depends on a class is written once for each type at which it is used.

mod call;
mod expression;
mod matching;
mod method;
mod names;
mod program;
mod row;
mod shown;
mod table;
mod type_text;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ast::{Binding, Id, Span};
use crate::infer::Inference;
use crate::infer::globals::Origin;
use crate::infer::types::{DISPATCHED, FOLDABLE, FRACTION, MONAD, NUMBER, Type, looked_up};
use crate::refusal::{Refusal, Refused};
use crate::term::{Target, Term};
use names::Names;
pub(crate) use program::write;

const MAX_COPIES: usize = 2_000;
const MAX_EXPRESSIONS: usize = 100_000;

/// A binding at the types that one of its uses has.
#[derive(Clone)]
struct Specialised<'a> {
    binding: &'a Binding,
    origin: Origin,
    name: String,
    /// Tells it from the binding's other copies.
    key: String,
    bound: Vec<(Type, Type)>,
    /// What the program wrote that needs it.
    site: Span,
}

struct Local<'a> {
    written: &'a str,
    name: String,
    /// For a binding, its group's position in `Emitter::groups`.
    binding: Option<(usize, &'a Binding)>,
    /// It is a value of a `let` or a `where`, which may never be computed.
    is_lazy: bool,
}

/// How values are held.
pub(crate) struct Plan {
    /// The spines of the lists that are streams, and of those that are Strings.
    pub streams: FxHashSet<Type>,
    pub strings: FxHashSet<Type>,
    pub integers: crate::Integers,
    pub may_make_nan: bool,
}

struct Emitter<'a, 'i> {
    inference: &'i mut Inference<'a>,
    plan: &'i Plan,
    /// Whether an Integer is a BigInt, and whether one has been seen that may outgrow an Int.
    has_big_integers: bool,
    may_outgrow: bool,
    names: Names<'i>,
    top_level: FxHashMap<&'a str, (&'a Binding, String)>,
    scope: Vec<Local<'a>>,
    /// The copies that are wanted of the top level, and of each `let` that is being written.
    groups: Vec<Vec<Specialised<'a>>>,
    /// The types of the variables of the copies that are being written.
    bound: Vec<(Type, Type)>,
    /// The entries of tables that are being written, and the tables that are being indexed.
    in_entry: Vec<Id>,
    in_table_part: Vec<Id>,
    origin: Origin,
    site: Span,
    expressions: usize,
}

impl<'a> Emitter<'a, '_> {
    /// The type in the current copy, with Haskell's defaults for what nothing decides.
    fn concrete(&mut self, ty: Type) -> Type {
        let bound = &self.bound;
        self.inference.types.replaced(ty, &mut |types, variable| {
            if let Some(known) = looked_up(bound, variable) {
                return Some(known);
            }
            let classes = types.classes(variable);
            let defaults = [
                (FRACTION, "Double"),
                (NUMBER, "Integer"),
                (FOLDABLE, "[]"),
                (MONAD, "IO"),
            ];
            let (_, name) = defaults.iter().find(|(class, _)| classes & class != 0)?;
            Some(types.named(name, &[]))
        })
    }

    fn type_of(&mut self, id: Id) -> Type {
        self.concrete(self.inference.type_of[&id])
    }

    /// The name of a type as it is held.
    fn held_as(&self, ty: Type) -> String {
        match &*self.inference.types.head(ty) {
            "Integer" if !self.has_big_integers => "Int".to_owned(),
            name => name.to_owned(),
        }
    }

    fn is_stream(&self, ty: Type) -> bool {
        let spine = self.inference.types.spine(ty);
        spine.is_some_and(|spine| self.plan.streams.contains(&spine))
    }

    fn is_string(&self, ty: Type) -> bool {
        let spine = self.inference.types.spine(ty);
        spine.is_some_and(|spine| self.plan.strings.contains(&spine))
    }

    /// A term of this type, as a List if it is a String.
    fn without_string(&self, term: Term, ty: Type) -> Term {
        if self.is_string(ty) {
            return Term::call("chars", vec![term]);
        }
        term
    }

    fn is_action(&self, ty: Type) -> bool {
        &*self.inference.types.head(ty) == "IO"
    }

    /// A term that is a stream or a list, as the one that the type asks for.
    fn converted(&self, term: Term, is_stream: bool, ty: Type) -> Term {
        if self.inference.types.spine(ty).is_none() {
            return term;
        }
        let term = match (is_stream, self.is_stream(ty)) {
            (true, false) => Term::call("stream_to_list", vec![term]),
            (false, true) => Term::call("stream_of", vec![term]),
            _ => term,
        };
        if self.is_string(ty) {
            return Term::call("from_chars", vec![term]);
        }
        term
    }

    fn bind_local(&mut self, written: &'a str, binding: Option<(usize, &'a Binding)>) -> String {
        let scope = &self.scope;
        let name = self
            .names
            .local(written, |name| scope.iter().any(|local| local.name == name));
        self.scope.push(Local {
            written,
            name: name.clone(),
            binding,
            is_lazy: false,
        });
        name
    }

    /// The name of a binding's copy for a type. `name_it` is told whether it is the first, and
    /// given words for the types.
    fn copy_of(
        &mut self,
        (group, binding, origin): (usize, &'a Binding, Origin),
        ty: Type,
        name_it: impl FnOnce(&mut Names, bool, &str) -> String,
    ) -> Refused<String> {
        let (types, mut bound) = (&self.inference.types, Vec::new());
        let scheme = &self.inference.schemes[&binding.id];
        types.match_up(scheme.ty, ty, &mut bound);
        bound.retain(|&(variable, _)| {
            types.classes(variable) & DISPATCHED != 0
                && scheme
                    .variables
                    .iter()
                    .any(|&it| types.root(it) == variable)
        });
        bound.sort_by_key(|(variable, _)| *variable);
        bound.dedup_by_key(|(variable, _)| *variable);
        let words: Vec<String> = bound.iter().map(|&(_, ty)| self.type_words(ty)).collect();
        let key = words.join("_");
        let mut copies = self.groups[group]
            .iter()
            .filter(|it| it.binding.id == binding.id)
            .peekable();
        let is_first = copies.peek().is_none();
        if let Some(copy) = copies.find(|copy| copy.key == key) {
            return Ok(copy.name.clone());
        }
        if self.groups[group].len() > MAX_COPIES || key.len() > MAX_COPIES {
            return Err(Refusal::too_complex(self.site));
        }
        let name = name_it(
            &mut self.names,
            is_first,
            &names::snake_case(&key.replace('_', ".")),
        );
        let site = self.site;
        self.groups[group].push(Specialised {
            binding,
            origin,
            name: name.clone(),
            key,
            bound,
            site,
        });
        Ok(name)
    }

    /// A use of one of the program's bindings, whose first copy has the name `first`.
    fn use_binding(
        &mut self,
        group: usize,
        binding: &'a Binding,
        first: &str,
        ty: Type,
    ) -> Refused<Term> {
        let name = self.copy_of(
            (group, binding, self.origin),
            ty,
            |names, is_first, words| match (is_first, group) {
                (true, _) => first.to_owned(),
                (false, 0) => names.top(&format!("{first}_{words}"), false),
                (false, _) => names.unique(&format!("{first}_{words}")),
            },
        )?;
        if self.is_action(ty) && (group > 0 || first != "main") {
            return Ok(Term::name(&name).apply(vec![Term::unit()]));
        }
        Ok(Term::name(&name))
    }

    /// Asks for a copy of a binding that has none, so that no logic is lost.
    fn use_if_unused(&mut self, group: usize, binding: &'a Binding, first: &str) -> Refused<()> {
        if self.groups[group]
            .iter()
            .all(|copy| copy.binding.id != binding.id)
        {
            let ty = self.concrete(self.inference.schemes[&binding.id].ty);
            self.use_binding(group, binding, first, ty)?;
        }
        Ok(())
    }

    /// The value of a copy, and its type.
    fn value_of(&mut self, copy: &Specialised<'a>) -> Refused<(Term, Type)> {
        let outer = self.bound.len();
        self.bound.extend(&copy.bound);
        let binding = copy.binding;
        let ty = self.concrete(self.inference.schemes[&binding.id].ty);
        let is_recursive = self
            .inference
            .recursive
            .iter()
            .any(|it| it.id == binding.id);
        let mut further = Vec::new();
        if binding.arity() == 0 {
            self.check_point_free(binding, is_recursive)?;
            for _ in self.inference.types.split_function(ty, usize::MAX).0 {
                further.push(self.names.unique("arg"));
            }
        }
        let mut value = self.function(&binding.clauses, &further)?;
        if self.is_action(ty) && copy.name != "main" {
            value = Term::lambda(vec!["()".to_owned()], value);
        }
        if self.is_stream(ty) {
            value = Term::call("stream_shared", vec![Term::delay(value)]);
        } else if self.inference.tables.contains_key(&binding.id) {
            value = Term::call("tied", vec![Term::delay(value)]);
        }
        self.bound.truncate(outer);
        Ok((value, ty))
    }

    /// `f = (table !!)` keeps its table between calls, and `f n = table !! n` would not.
    fn check_point_free(&self, binding: &Binding, is_recursive: bool) -> Refused<()> {
        let (function, args) = binding.clauses[0].results[0].1.as_call();
        if is_recursive && args.len() == 1 && matches!(function.as_name(), Some("!!" | "!")) {
            return Err(Refusal::needs_itself(
                binding.span,
                binding.name().unwrap_or_default(),
            ));
        }
        Ok(())
    }

    /// What `body` writes, under lazy bindings.
    fn with_bindings(
        &mut self,
        bindings: &'a [Binding],
        body: &mut dyn FnMut(&mut Self) -> Refused<Term>,
    ) -> Refused<Term> {
        let (outer, group) = (self.scope.len(), self.groups.len());
        self.groups.push(Vec::new());
        let (mut named, mut definitions) = (Vec::new(), Vec::new());
        for binding in bindings {
            if let Some(written) = binding.name() {
                named.push((binding, self.bind_local(written, Some((group, binding)))));
                continue;
            }
            for written in binding.target.names() {
                self.bind_local(written, None);
            }
        }
        for local in &mut self.scope[outer..] {
            local.is_lazy = local
                .binding
                .is_none_or(|(_, binding)| binding.arity() == 0);
        }
        let body = body(self)?;
        for binding in bindings.iter().filter(|binding| binding.name().is_none()) {
            definitions.push((binding.span.start, self.pattern_binding(binding)?));
        }
        let (mut done, mut unchecked) = (0, named.iter());
        loop {
            while let Some(copy) = self.groups[group].get(done).cloned() {
                let value = self.value_of(&copy)?.0;
                definitions.push((copy.binding.span.start, (Target::name(&copy.name), value)));
                done += 1;
            }
            let Some((binding, name)) = unchecked.next() else {
                break;
            };
            self.use_if_unused(group, binding, name)?;
        }
        self.groups.pop();
        self.scope.truncate(outer);
        definitions.sort_by_key(|(start, _)| *start);
        Ok(Term::lazy_let(
            definitions.into_iter().map(|it| it.1).collect(),
            body,
        ))
    }
}
