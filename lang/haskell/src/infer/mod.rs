//! Haskell's type inference. The types decide what a literal, an operator or a method means.
//!
//! Instances are not checked here: a missing one is found when its method is written out.

mod expression;
pub(crate) mod globals;
pub(crate) mod types;

use rustc_hash::FxHashMap;

use crate::ast::{Binding, Data, Expr, Id, Method, Signature, Span, TypeExpr, Variant};
use crate::order::{components, dependencies, index_depth, is_cycle};
use crate::refusal::{Refusal, Refused};
use crate::tables::{self, Table};
use globals::{Global, Globals, Implementation, Origin, TypeName};
use types::{Scheme, Type, Types, classes_of};

const MAX_ALIAS_DEPTH: usize = 20;

type TypeVariables = Vec<(String, Type)>;

/// A use that the program makes of a method.
#[derive(Clone, Copy)]
pub(crate) struct MethodUse<'a> {
    pub method: &'a Method,
    pub origin: Origin,
    pub ty: Type,
    /// The first argument, if it stands beside the name.
    pub first_arg: Option<&'a Expr>,
}

pub(crate) struct Inference<'a> {
    pub globals: Globals<'a>,
    pub types: Types,
    /// Of each expression and pattern.
    pub type_of: FxHashMap<Id, Type>,
    /// Of each binding of a name.
    pub schemes: FxHashMap<Id, Scheme>,
    pub uses: Vec<MethodUse<'a>>,
    /// The types of the lists that a pattern takes apart.
    pub taken_apart: Vec<Type>,
    /// Each comprehension, with the types of its generators.
    pub comprehensions: Vec<(&'a Expr, Vec<Type>)>,
    /// The program's bindings that need themselves.
    pub recursive: Vec<&'a Binding>,
    /// Those of them that are tables.
    pub tables: FxHashMap<Id, Table>,
    constructors: FxHashMap<(bool, &'a str), Scheme>,
    /// The program's top level, and then the locals.
    scope: Vec<(&'a str, Scheme)>,
    /// Where the scope starts. The library does not see the program.
    visible_from: usize,
    scoped_variables: TypeVariables,
    level: usize,
    origin: Origin,
}

impl<'a> Inference<'a> {
    pub fn of_program(globals: Globals<'a>) -> Refused<Inference<'a>> {
        let mut inference = Inference {
            globals,
            types: Types::default(),
            type_of: FxHashMap::default(),
            schemes: FxHashMap::default(),
            uses: Vec::new(),
            taken_apart: Vec::new(),
            tables: FxHashMap::default(),
            comprehensions: Vec::new(),
            recursive: Vec::new(),
            constructors: FxHashMap::default(),
            scope: Vec::new(),
            visible_from: 0,
            scoped_variables: Vec::new(),
            level: 0,
            origin: Origin::Program,
        };
        inference.bindings(&globals.program.bindings)?;
        for implementation in own_implementations(globals)? {
            inference.implementation(implementation)?;
        }
        Ok(inference)
    }

    /// The library's equations are inferred only when they are needed.
    pub fn implementation(&mut self, found: Implementation<'a>) -> Refused<()> {
        if self.schemes.contains_key(&found.binding.id) {
            return Ok(());
        }
        let (method, method_origin) = found.method;
        self.level += 1;
        let (mut own, mut shared) = (Vec::new(), Vec::new());
        if let (Some(instance), Some((_, variable))) =
            (found.instance, method.signature.context.first())
        {
            let ty = self.declared(&instance.head, found.origin, &mut own)?;
            shared.push((variable.clone(), ty));
        }
        let given = shared.len();
        let ty = self.declared(&method.signature, method_origin, &mut shared)?;
        self.level -= 1;
        let variables = own.iter().chain(&shared[given..]).map(|it| it.1).collect();
        let scheme = Scheme { variables, ty };
        self.schemes.insert(found.binding.id, scheme.clone());
        self.origin = found.origin;
        self.visible_from = match found.origin {
            Origin::Library => self.scope.len(),
            Origin::Program => 0,
        };
        self.check_against(found.binding, &scheme)
    }

    fn fresh(&mut self) -> Type {
        self.types.variable(self.level, 0)
    }

    fn unify(&mut self, span: Span, left: Type, right: Type) -> Refused<()> {
        let is_unified = self.types.unify(left, right);
        if self.types.is_spent() {
            return Err(Refusal::too_complex(span));
        }
        if !is_unified {
            return Err(Refusal::not_haskell(
                span,
                "This has the wrong type in Haskell too",
            ));
        }
        Ok(())
    }

    /// The type that a signature states. Its new variables are added to `variables`.
    pub fn declared(
        &mut self,
        signature: &Signature,
        origin: Origin,
        variables: &mut TypeVariables,
    ) -> Refused<Type> {
        let ty = self.written(&signature.ty, (signature.span, origin), variables, 0)?;
        for (class, name) in &signature.context {
            if let Some(&(_, variable)) = variables.iter().rfind(|(own, _)| own == name) {
                self.types.constrain(variable, classes_of(class));
            }
        }
        Ok(ty)
    }

    fn written(
        &mut self,
        ty: &TypeExpr,
        place: (Span, Origin),
        variables: &mut TypeVariables,
        aliases: usize,
    ) -> Refused<Type> {
        let (span, origin) = place;
        if aliases > MAX_ALIAS_DEPTH || self.types.is_spent() {
            return Err(Refusal::too_complex(span));
        }
        let (head, written_args) = ty.as_call();
        let mut args = Vec::new();
        for arg in written_args {
            args.push(self.written(arg, place, variables, aliases)?);
        }
        let head = match head {
            TypeExpr::Variable(name) => match variables.iter().rfind(|(own, _)| own == name) {
                Some(&(_, variable)) => variable,
                None => {
                    let variable = self.fresh();
                    variables.push((name.clone(), variable));
                    variable
                }
            },
            TypeExpr::Name(name) if name.starts_with(['(', '[', '-']) => {
                self.types.named(name, &[])
            }
            TypeExpr::Name(name) => match self.globals.type_name(name, origin) {
                Some(TypeName::Data(name)) => self.types.named(&name, &[]),
                Some(TypeName::Alias(alias, own)) if alias.params.len() <= args.len() => {
                    let given = args.drain(..alias.params.len());
                    let mut params = alias.params.iter().cloned().zip(given).collect();
                    self.written(&alias.ty, (span, own), &mut params, aliases + 1)?
                }
                _ if self.globals.may_be_imported(name) => {
                    return Err(Refusal::unknown_name(span, name));
                }
                _ => {
                    return Err(Refusal::not_haskell(
                        span,
                        format!("`{name}` is not a type"),
                    ));
                }
            },
            TypeExpr::Apply(..) => return Err(Refusal::too_complex(span)),
        };
        // Counts against the fuel, since aliases can double a type at each step.
        self.types.node(head);
        Ok(args
            .into_iter()
            .fold(head, |ty, arg| self.types.apply(ty, arg)))
    }

    /// A constructor as a function. It is made once, so that each field has one spine.
    pub fn constructor(
        &mut self,
        data: &'a Data,
        variant: &'a Variant,
        origin: Origin,
    ) -> Refused<Scheme> {
        let key = (origin == Origin::Program, variant.name.as_str());
        if let Some(scheme) = self.constructors.get(&key) {
            return Ok(scheme.clone());
        }
        let params = data
            .params
            .iter()
            .cloned()
            .map(TypeExpr::Variable)
            .collect();
        let result = TypeExpr::applied(&data.name, params);
        let (place, mut variables) = ((data.span, origin), Vec::new());
        let result = self.written(&result, place, &mut variables, 0)?;
        let mut fields = Vec::new();
        for field in &variant.fields {
            fields.push(self.written(field, place, &mut variables, 0)?);
        }
        let scheme = Scheme {
            variables: variables.iter().map(|it| it.1).collect(),
            ty: self.types.function(&fields, result),
        };
        self.constructors.insert(key, scheme.clone());
        Ok(scheme)
    }

    fn signed(&mut self, signature: &Signature) -> Refused<(Scheme, TypeVariables)> {
        let mut variables = self.scoped_variables.clone();
        self.level += 1;
        let ty = self.declared(signature, self.origin, &mut variables)?;
        self.level -= 1;
        let named = variables.split_off(self.scoped_variables.len());
        let variables = named.iter().map(|it| it.1).collect();
        Ok((Scheme { variables, ty }, named))
    }

    fn check_against(&mut self, binding: &'a Binding, scheme: &Scheme) -> Refused<()> {
        self.level += 1;
        self.clauses(binding.span, &binding.clauses, scheme.ty)?;
        self.level -= 1;
        let mut seen = Vec::new();
        for &variable in &scheme.variables {
            let root = self.types.root(variable);
            if self.types.level(root) <= self.level || seen.contains(&root) {
                let message = "This is less general than its signature";
                return Err(Refusal::not_haskell(binding.span, message));
            }
            seen.push(root);
        }
        Ok(())
    }

    /// Brings bindings into scope, and leaves them there.
    fn bindings(&mut self, bindings: &'a [Binding]) -> Refused<()> {
        let mut edges = dependencies(bindings);
        for group in components(&edges) {
            if self.origin == Origin::Program && is_cycle(&group, &edges) {
                self.note_cycle(group.iter().map(|&index| &bindings[index]).collect())?;
            }
        }
        let mut signed = FxHashMap::default();
        for (index, binding) in bindings.iter().enumerate() {
            if let (Some(name), Some(signature)) = (binding.name(), &binding.signature) {
                let (scheme, named) = self.signed(signature)?;
                self.scope.push((name, scheme.clone()));
                self.schemes.insert(binding.id, scheme.clone());
                let named = if signature.is_scoped {
                    named
                } else {
                    Vec::new()
                };
                signed.insert(index, (scheme, named));
            }
        }
        for needed in &mut edges {
            needed.retain(|index| !signed.contains_key(index));
        }
        for group in components(&edges) {
            let Some((scheme, named)) = signed.remove(&group[0]) else {
                self.unsigned(group.iter().map(|&index| &bindings[index]).collect())?;
                continue;
            };
            let outer = self.scoped_variables.len();
            self.scoped_variables.extend(named);
            self.check_against(&bindings[group[0]], &scheme)?;
            self.scoped_variables.truncate(outer);
        }
        Ok(())
    }

    fn note_cycle(&mut self, cycle: Vec<&'a Binding>) -> Refused<()> {
        for binding in cycle.iter().filter(|binding| binding.arity() == 0) {
            let name = binding.name().unwrap_or_default();
            if let Some(table) = tables::table(binding, &cycle) {
                self.tables.insert(binding.id, table);
            } else if cycle
                .iter()
                .any(|it| index_depth(it, name).is_some_and(|depth| depth > 1))
            {
                // As a stream of rows, a row would need itself.
                return Err(Refusal::needs_itself(binding.span, name));
            }
        }
        self.recursive.extend(cycle);
        Ok(())
    }

    /// Infers bindings that mention each other, and makes them as general as Haskell does.
    fn unsigned(&mut self, group: Vec<&'a Binding>) -> Refused<()> {
        let first = self.scope.len();
        self.level += 1;
        let mut types = Vec::new();
        for binding in &group {
            types.push(self.pattern(&binding.target)?);
        }
        for (binding, &ty) in group.iter().zip(&types) {
            self.clauses(binding.span, &binding.clauses, ty)?;
        }
        self.level -= 1;
        // The monomorphism restriction.
        let is_restricted = group.iter().any(|binding| binding.arity() == 0);
        let has_pattern = group.iter().any(|binding| binding.name().is_none());
        for (binding, ty) in group.iter().zip(types) {
            let mut variables = Vec::new();
            self.types.collect_variables(ty, &mut variables);
            for &variable in &variables {
                if has_pattern || is_restricted && self.types.classes(variable) != 0 {
                    self.types.lower_level(variable, self.level);
                }
            }
            variables.retain(|&variable| self.types.level(variable) > self.level);
            let scheme = Scheme { variables, ty };
            for (name, own) in &mut self.scope[first..] {
                if binding.name() == Some(name) {
                    *own = scheme.clone();
                }
            }
            self.schemes.insert(binding.id, scheme);
        }
        Ok(())
    }
}

/// The methods of the program's instances, and the defaults of its classes.
pub(crate) fn own_implementations(globals: Globals<'_>) -> Refused<Vec<Implementation<'_>>> {
    let (mut found, origin) = (Vec::new(), Origin::Program);
    for method in &globals.program.methods {
        found.extend(method.default.iter().map(|binding| Implementation {
            method: (method, origin),
            instance: None,
            binding,
            origin,
        }));
    }
    for instance in &globals.program.instances {
        for binding in &instance.bindings {
            let name = binding.name().unwrap_or_default();
            let is_of_class = |method: &Method| {
                let first = method.signature.context.first();
                first.is_some_and(|(class, _)| *class == instance.class)
            };
            let candidates = [origin, Origin::Library].map(|own| globals.defined_in(own, name));
            let method = candidates
                .into_iter()
                .find_map(|candidate| match candidate {
                    Some(Global::Method(method, own)) if is_of_class(method) => Some((method, own)),
                    _ => None,
                });
            // The library reads any Foldable as a list, and would not call these.
            let (Some(method), false) = (method, instance.class == "Foldable") else {
                return Err(Refusal::new(
                    binding.span,
                    format!(
                        "An instance of `{}` with `{name}` has no translation",
                        instance.class
                    ),
                    "Write a plain function for this type, or a `trait` with an `impl`.",
                ));
            };
            found.push(Implementation {
                method,
                instance: Some(instance),
                binding,
                origin,
            });
        }
    }
    Ok(found)
}
