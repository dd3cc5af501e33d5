//! Patterns, checked against the type of what they match.

use sno_syntax::Span;
use sno_syntax::ast::{self, Ident, PatternKind};

use super::build::literal;
use super::function::Parameter;
use crate::checker::Checker;
use crate::errors::Problem;
use crate::graph::Node;
use crate::scope::{CONSTRUCTORS, Namespace};
use crate::typed::{DataId, Label, Pattern, TypeId};

/// What a name in upper case builds or matches.
#[derive(Clone, Copy)]
pub(super) enum Variant {
    Of(DataId, u32),
    Nil,
    Cons,
}

/// A name, after the module that it may be written with.
pub(super) type Path<'w> = (Option<&'w Ident>, &'w Ident);

/// The name of a constructor that stands alone, without parentheses.
fn bare(pattern: &ast::Pattern) -> Option<Path<'_>> {
    let PatternKind::Constructor { module, name, .. } = &pattern.kind else {
        return None;
    };
    let module = module.as_deref();
    (module.unwrap_or(name).span.to(name.span) == pattern.span).then_some((module, name))
}

impl<'a> Checker<'a> {
    pub(super) fn find_variant(&self, (module, name): Path) -> Option<Variant> {
        self.find_variant_in(module, &name.name)
    }

    pub(super) fn find_variant_in(&self, module: Option<&Ident>, name: &str) -> Option<Variant> {
        match (self.scopes).find_under(self.scope, CONSTRUCTORS, module, name) {
            Some((data, index)) => Some(Variant::Of(data, index)),
            None if module.is_some() => None,
            None if name == "Nil" => Some(Variant::Nil),
            None => (name == "Cons").then_some(Variant::Cons),
        }
    }

    fn field_count(&self, variant: Variant) -> usize {
        match variant {
            Variant::Of(data, index) => self.program.data(data).constructors[index as usize]
                .fields
                .len(),
            Variant::Nil => 0,
            Variant::Cons => 2,
        }
    }

    pub(super) fn is_unreadable(&self, pattern: &ast::Pattern) -> bool {
        matches!(pattern.kind, PatternKind::Error(_))
            || bare(pattern).is_some_and(|path| self.find_variant(path).is_none())
    }

    /// Groups written parameters, so that a bare constructor has the patterns of its fields.
    pub(super) fn parameters(&self, mut written: &'a [ast::Pattern]) -> Vec<Parameter<'a>> {
        let mut parameters = Vec::with_capacity(written.len());
        while !written.is_empty() {
            let (mut taken, mut owed) = (0, 1);
            while owed > 0
                && let Some(pattern) = written.get(taken)
            {
                let variant = bare(pattern).and_then(|path| self.find_variant(path));
                owed = owed - 1 + variant.map_or(0, |variant| self.field_count(variant));
                taken += 1;
            }
            parameters.push(&written[..taken]);
            written = &written[taken..];
        }
        parameters
    }

    pub(super) fn parameter(
        &mut self,
        parameter: Parameter<'a>,
        ty: TypeId,
        mark: usize,
    ) -> Pattern {
        match (bare(&parameter[0]), parameter) {
            (Some(path), [first, fields @ ..]) => self.deeper(Pattern::Wildcard, |this| {
                this.solver.spend(fields.len());
                let span = fields
                    .last()
                    .map_or(first.span, |last| first.span.to(last.span));
                this.constructor_pattern(
                    path,
                    &this.parameters(fields),
                    span,
                    ty,
                    mark,
                    Self::parameter,
                )
            }),
            _ => self.pattern(&parameter[0], ty, mark),
        }
    }

    /// Checks a pattern and binds its names. Those bound since `mark` must all differ.
    pub(super) fn pattern(
        &mut self,
        written: &'a ast::Pattern,
        ty: TypeId,
        mark: usize,
    ) -> Pattern {
        sno_budget::checkpoint();
        let span = written.span;
        if self.solver.is_exhausted() {
            return Pattern::Wildcard;
        }
        match &written.kind {
            PatternKind::Wildcard => Pattern::Wildcard,
            PatternKind::Var(ident) => {
                if self.env.is_bound_since(mark, &ident.name) {
                    let name = &ident.name;
                    self.error(span, Problem::DuplicateBinding { name });
                }
                Pattern::Bind(self.bind_local(ident, ty))
            }
            PatternKind::Literal(written) => {
                let (value, found) = literal(written);
                let found = self.literal_type(span, written, found);
                self.expect_pattern(span, found, ty);
                Pattern::Literal(value)
            }
            PatternKind::Constructor { module, name, args } => {
                let fields: Vec<&ast::Pattern> = args.iter().collect();
                let path = (module.as_deref(), name);
                self.constructor_pattern(path, &fields, span, ty, mark, Self::pattern)
            }
            PatternKind::List(items) => {
                let (item, _) = self.list_pattern(span, ty);
                Pattern::List {
                    items: items
                        .iter()
                        .map(|part| self.pattern(part, item, mark))
                        .collect(),
                    rest: None,
                }
            }
            PatternKind::Cons { head, tail } => {
                let (item, list) = self.list_pattern(span, ty);
                let items = vec![self.pattern(head, item, mark)];
                Pattern::List {
                    items,
                    rest: Some(Box::new(self.pattern(tail, list, mark))),
                }
            }
            PatternKind::Tuple(parts) => {
                let fields = Label::of_tuple(parts.len()).zip(parts).collect();
                self.record_pattern(span, fields, false, ty, mark)
            }
            PatternKind::Alternatives(options) => self.alternatives(options, ty, mark),
            PatternKind::Record(fields) => {
                let fields = self
                    .distinct_fields(fields)
                    .into_iter()
                    .map(|(label, field)| (label, &field.value));
                self.record_pattern(span, fields.collect(), true, ty, mark)
            }
            PatternKind::Error(names) => {
                self.errors += 1;
                for name in names {
                    self.bind_local(name, TypeId::UNKNOWN);
                }
                Pattern::Wildcard
            }
        }
    }

    fn expect_pattern(&mut self, span: Span, found: TypeId, expected: TypeId) -> bool {
        self.place = span;
        let solved = self.try_unify(expected, found);
        if let Err(clash) = solved {
            self.report_pattern_mismatch(clash, span, expected, found);
        }
        solved.is_ok()
    }

    /// The types of a list pattern's elements and of its rest.
    fn list_pattern(&mut self, span: Span, ty: TypeId) -> (TypeId, TypeId) {
        if let Node::List(item) = self.node(ty) {
            return (item, ty);
        }
        let item = self.fresh();
        let list = self.program.graph.list(item);
        match self.expect_pattern(span, list, ty) {
            true => (item, list),
            false => (TypeId::UNKNOWN, TypeId::UNKNOWN),
        }
    }

    fn record_pattern(
        &mut self,
        span: Span,
        fields: Vec<(Label, &'a ast::Pattern)>,
        is_open: bool,
        ty: TypeId,
        mark: usize,
    ) -> Pattern {
        let types: Vec<(Label, TypeId)> = fields
            .iter()
            .map(|(label, _)| (*label, self.fresh()))
            .collect();
        let rest = is_open.then(|| self.fresh());
        let record = self.program.graph.record(types.clone(), rest);
        let fits = self.expect_pattern(span, record, ty);
        let checked = fields
            .into_iter()
            .zip(types)
            .map(|((label, field), (_, ty))| {
                (
                    label,
                    self.pattern(field, if fits { ty } else { TypeId::UNKNOWN }, mark),
                )
            });
        Pattern::Record(checked.collect())
    }

    fn constructor_pattern<Field: Copy>(
        &mut self,
        (module, name): Path,
        fields: &[Field],
        span: Span,
        ty: TypeId,
        mark: usize,
        check: fn(&mut Self, Field, TypeId, usize) -> Pattern,
    ) -> Pattern {
        let variant = match module {
            Some(module) => self
                .find_member((Namespace::Constructor, CONSTRUCTORS), module, name)
                .map(|(data, index)| Variant::Of(data, index)),
            None => self.find_variant((None, name)),
        };
        let mut types = match variant {
            None if module.is_some() => Vec::new(),
            _ if module.is_none() && self.is_ambiguous(Namespace::Constructor, name) => Vec::new(),
            None => {
                self.report_unbound_constructor(name);
                Vec::new()
            }
            Some(Variant::Of(data, _)) if self.broken_data.contains(&data) => {
                self.errors += 1;
                Vec::new()
            }
            Some(variant) if self.field_count(variant) != fields.len() => {
                let (name, wanted) = (&name.name, self.field_count(variant));
                let given = fields.len();
                self.error(
                    span,
                    Problem::ConstructorArity {
                        name,
                        wanted,
                        given,
                    },
                );
                Vec::new()
            }
            Some(Variant::Nil | Variant::Cons) => {
                <[TypeId; 2]>::from(self.list_pattern(span, ty)).to_vec()
            }
            Some(Variant::Of(data, index)) => self.field_types(data, index, span, ty),
        };
        types.resize(fields.len(), TypeId::UNKNOWN);
        let mut fields: Vec<Pattern> = fields
            .iter()
            .zip(types)
            .map(|(field, ty)| check(self, *field, ty, mark))
            .collect();
        match variant {
            Some(Variant::Of(data, index)) => Pattern::Constructor(data, index, fields),
            _ => Pattern::List {
                rest: fields.pop().map(Box::new),
                items: fields,
            },
        }
    }

    fn field_types(&mut self, data: DataId, index: u32, span: Span, ty: TypeId) -> Vec<TypeId> {
        if let Node::Data(known, args) = self.node(ty)
            && known == data
        {
            let args = self.program.graph.args.run(args).to_vec();
            return self.constructor_fields(data, index, &args);
        }
        let (fields, built) = self.instantiate_constructor(data, index);
        if self.expect_pattern(span, built, ty) {
            fields
        } else {
            Vec::new()
        }
    }
}
