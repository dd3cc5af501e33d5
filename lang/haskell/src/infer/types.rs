//! Types, and making two of them equal.
//!
//! A list type has a second argument, its spine, which is never generalised. Lists that can take
//! each other's place share one, so they get the same representation: a List or a stream.

use std::cell::Cell;
use std::rc::Rc;

use crate::ast::tuple_name;

pub(crate) type Type = usize;

/// What is asked of a type variable, as a set of the flags below.
pub(crate) type Classes = u8;
/// The translation depends on the type, so a definition is written once for each.
pub(crate) const DISPATCHED: Classes = 1;
pub(crate) const NUMBER: Classes = 2;
pub(crate) const WHOLE: Classes = 4;
pub(crate) const FRACTION: Classes = 8;
pub(crate) const ORDERED: Classes = 16;
pub(crate) const FOLDABLE: Classes = 32;
pub(crate) const MONAD: Classes = 64;

/// How many nodes all the walks over types may visit.
const FUEL: usize = 3_000_000;

pub(crate) fn classes_of(class: &str) -> Classes {
    match class {
        "Eq" => 0,
        "Ord" => ORDERED,
        "Num" | "Real" | "Bits" => DISPATCHED | NUMBER,
        "Integral" => DISPATCHED | NUMBER | WHOLE,
        "Fractional" | "Floating" | "RealFrac" | "RealFloat" => DISPATCHED | NUMBER | FRACTION,
        "Foldable" | "Traversable" => DISPATCHED | FOLDABLE,
        "Monad" | "Applicative" | "MonadFail" => DISPATCHED | MONAD,
        _ => DISPATCHED,
    }
}

#[derive(Clone)]
pub(crate) enum Node {
    Variable { level: usize, classes: Classes },
    Link(Type),
    Name(Rc<str>),
    Apply(Type, Type),
}

#[derive(Clone)]
pub(crate) struct Scheme {
    pub variables: Vec<Type>,
    pub ty: Type,
}

impl From<Type> for Scheme {
    fn from(ty: Type) -> Scheme {
        let variables = Vec::new();
        Scheme { variables, ty }
    }
}

#[derive(Default)]
pub(crate) struct Types {
    nodes: Vec<Node>,
    visits: Cell<usize>,
    /// The names of the types whose values the program orders.
    pub ordered: Vec<Rc<str>>,
}

impl Types {
    /// Once it is, every type looks like `()`, so that walks end at once.
    pub fn is_spent(&self) -> bool {
        self.visits.get() > FUEL
    }

    fn add(&mut self, node: Node) -> Type {
        self.nodes.push(node);
        self.nodes.len() - 1
    }

    pub fn variable(&mut self, level: usize, classes: Classes) -> Type {
        self.add(Node::Variable { level, classes })
    }

    pub fn named(&mut self, name: &str, args: &[Type]) -> Type {
        let mut ty = self.add(Node::Name(name.into()));
        if name == "[]" {
            let spine = self.variable(0, 0);
            ty = self.apply(ty, spine);
        }
        args.iter().fold(ty, |ty, &arg| self.apply(ty, arg))
    }

    pub fn apply(&mut self, function: Type, arg: Type) -> Type {
        self.add(Node::Apply(function, arg))
    }

    pub fn text(&mut self) -> Type {
        let element = self.named("Char", &[]);
        self.named("[]", &[element])
    }

    pub fn tuple(&mut self, parts: &[Type]) -> Type {
        self.named(&tuple_name(parts.len()), parts)
    }

    pub fn function(&mut self, params: &[Type], result: Type) -> Type {
        let params = params.iter().rev();
        params.fold(result, |result, &param| self.named("->", &[param, result]))
    }

    pub fn root(&self, mut ty: Type) -> Type {
        while let Node::Link(next) = self.nodes[ty] {
            ty = next;
        }
        ty
    }

    pub fn node(&self, ty: Type) -> Node {
        sno_budget::checkpoint();
        self.visits.set(self.visits.get() + 1);
        if self.is_spent() {
            return Node::Name("()".into());
        }
        self.nodes[self.root(ty)].clone()
    }

    fn unapplied(&self, mut ty: Type) -> (Rc<str>, Vec<Type>) {
        let mut args = Vec::new();
        loop {
            match self.node(ty) {
                Node::Apply(function, arg) => {
                    args.insert(0, arg);
                    ty = function;
                }
                Node::Name(name) => return (name, args),
                _ => return ("_".into(), args),
            }
        }
    }

    /// The name, or `_` for a variable, and the arguments apart from a spine.
    pub fn parts(&self, ty: Type) -> (Rc<str>, Vec<Type>) {
        let (name, mut args) = self.unapplied(ty);
        if &*name == "[]" && !args.is_empty() {
            args.remove(0);
        }
        (name, args)
    }

    pub fn head(&self, ty: Type) -> Rc<str> {
        self.unapplied(ty).0
    }

    pub fn spine(&self, ty: Type) -> Option<Type> {
        let (name, args) = self.unapplied(ty);
        match (&*name, args.first()) {
            ("[]", Some(&spine)) => Some(self.root(spine)),
            _ => None,
        }
    }

    /// The types of at most so many parameters, and what is left.
    pub fn split_function(&self, mut ty: Type, most: usize) -> (Vec<Type>, Type) {
        let mut params = Vec::new();
        while params.len() < most
            && let (name, args) = self.parts(ty)
            && let ("->", &[param, result]) = (&*name, args.as_slice())
        {
            params.push(param);
            ty = result;
        }
        (params, ty)
    }

    pub fn classes(&self, ty: Type) -> Classes {
        match self.node(ty) {
            Node::Variable { classes, .. } => classes,
            _ => 0,
        }
    }

    /// Adds each variable of a type, spines too, unless it is there already.
    pub fn collect_variables(&self, ty: Type, found: &mut Vec<Type>) {
        match self.node(ty) {
            Node::Apply(function, arg) => {
                self.collect_variables(function, found);
                self.collect_variables(arg, found);
            }
            Node::Variable { .. } if !found.contains(&self.root(ty)) => found.push(self.root(ty)),
            _ => {}
        }
    }

    pub fn level(&self, ty: Type) -> usize {
        match self.node(ty) {
            Node::Variable { level, .. } => level,
            _ => 0,
        }
    }

    pub fn lower_level(&mut self, variable: Type, most: usize) {
        if let Node::Variable { level, .. } = &mut self.nodes[variable] {
            *level = most.min(*level);
        }
    }

    /// A copy in which `replace` has had its say on each variable.
    pub fn replaced(
        &mut self,
        ty: Type,
        replace: &mut dyn FnMut(&mut Types, Type) -> Option<Type>,
    ) -> Type {
        let ty = self.root(ty);
        match self.node(ty) {
            Node::Variable { .. } => replace(self, ty).unwrap_or(ty),
            Node::Apply(function, arg) => {
                let new = (
                    self.replaced(function, replace),
                    self.replaced(arg, replace),
                );
                if new == (self.root(function), self.root(arg)) {
                    return ty;
                }
                self.apply(new.0, new.1)
            }
            _ => ty,
        }
    }

    pub fn instantiate(&mut self, scheme: &Scheme, level: usize) -> Type {
        if scheme.variables.is_empty() {
            return scheme.ty;
        }
        let mut fresh = Vec::new();
        for &variable in &scheme.variables {
            let classes = self.classes(variable);
            fresh.push((self.root(variable), self.variable(level, classes)));
        }
        self.replaced(scheme.ty, &mut |_, old| looked_up(&fresh, old))
    }

    /// Notes the part of `actual` that stands where each variable of `general` does.
    pub fn match_up(&self, general: Type, actual: Type, found: &mut Vec<(Type, Type)>) {
        match (self.node(general), self.node(actual)) {
            (Node::Variable { .. }, _) => found.push((self.root(general), actual)),
            (Node::Apply(function, arg), Node::Apply(actual_function, actual_arg)) => {
                self.match_up(function, actual_function, found);
                self.match_up(arg, actual_arg, found);
            }
            _ => {}
        }
    }

    /// Whether the two could be made equal.
    pub fn unify(&mut self, left: Type, right: Type) -> bool {
        let (left, right) = (self.root(left), self.root(right));
        match (self.node(left), self.node(right)) {
            _ if left == right => true,
            (Node::Variable { level, classes }, _) => self.bind(left, level, classes, right),
            (_, Node::Variable { level, classes }) => self.bind(right, level, classes, left),
            (Node::Name(left), Node::Name(right)) => left == right,
            (Node::Apply(left, left_arg), Node::Apply(right, right_arg)) => {
                self.unify(left, right) && self.unify(left_arg, right_arg)
            }
            _ => false,
        }
    }

    fn bind(&mut self, variable: Type, level: usize, classes: Classes, ty: Type) -> bool {
        let mut inner = Vec::new();
        self.collect_variables(ty, &mut inner);
        if inner.contains(&variable) || self.is_spent() {
            return false;
        }
        for other in inner {
            self.lower_level(other, level);
        }
        self.nodes[variable] = Node::Link(ty);
        self.constrain(ty, classes)
    }

    /// Whether the type could have these classes.
    pub fn constrain(&mut self, ty: Type, wanted: Classes) -> bool {
        let ty = self.root(ty);
        if let Node::Variable { classes, .. } = &mut self.nodes[ty] {
            *classes |= wanted;
            return *classes & (WHOLE | FRACTION) != WHOLE | FRACTION;
        }
        let (name, args) = self.parts(ty);
        let lacking = match &*name {
            "Int" | "Integer" => FRACTION,
            "Double" | "Float" => WHOLE,
            "Ratio" => WHOLE,
            "_" => 0,
            own if own.starts_with(super::globals::OWN) => 0,
            _ => NUMBER,
        };
        if wanted & ORDERED != 0 && !self.ordered.contains(&name) {
            self.ordered.push(name);
        }
        // A container's class asks nothing of what it holds.
        let is_container = wanted & (FOLDABLE | MONAD) != 0;
        let inherited = if is_container {
            0
        } else {
            wanted & (DISPATCHED | ORDERED)
        };
        wanted & lacking == 0
            && (inherited == 0 || args.iter().all(|&arg| self.constrain(arg, inherited)))
    }
}

pub(crate) fn looked_up(pairs: &[(Type, Type)], variable: Type) -> Option<Type> {
    let pair = pairs.iter().rfind(|(own, _)| *own == variable);
    pair.map(|(_, ty)| *ty)
}
