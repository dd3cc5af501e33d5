//! The entry file's expressions in one list, with what guesses need to know about each.

use rustc_hash::{FxHashMap, FxHashSet};
use sno_habits::{APPLICATION, ATOM, Clash, Code, Level, OPEN};
use sno_syntax::ast::*;
use sno_syntax::{Fix, Span};
use sno_types::{Checked, library_arity};

/// Guesses copy an expression's text, some once for each of its parts, so a longer one gets none.
const MAX_GUESSED_BYTES: usize = 4 << 10;
/// How many definitions are searched for the cause of one error.
const MAX_OWNERS: usize = 8;

pub(crate) struct Node<'a> {
    pub expr: &'a Expr,
    pub parent: Option<usize>,
    /// The name of the top-level definition that it is in.
    pub owner: &'a str,
    /// It is the list that a comprehension draws from.
    pub is_drawn_from: bool,
}

#[derive(Default)]
pub(crate) struct Tree<'a> {
    pub text: &'a str,
    pub is_snippet: bool,
    /// Each node comes before those inside it.
    pub nodes: Vec<Node<'a>>,
    /// The innermost node of each span.
    by_span: FxHashMap<Span, usize>,
    /// The program's functions and constructors, by their number of parameters.
    arities: FxHashMap<&'a str, usize>,
    variables: FxHashSet<&'a str>,
    /// Where the type in each top-level signature stands.
    pub signatures: FxHashMap<&'a str, Span>,
    pub labels: FxHashSet<&'a str>,
    pub aliases: FxHashSet<&'a str>,
    /// The data types that the program declares.
    pub types: FxHashSet<&'a str>,
    /// Literals and calls that are the whole value of a binding.
    pub bound_literals: Vec<Span>,
    owner: &'a str,
}

/// A named function and its arguments, one of which may be piped in.
pub(crate) struct Call<'a> {
    pub node: usize,
    pub name: &'a str,
    pub args: Vec<&'a Expr>,
}

impl<'a> Tree<'a> {
    pub fn new(checked: &'a Checked, is_snippet: bool) -> Tree<'a> {
        let mut tree = Tree {
            text: checked.sources.entry().text(),
            is_snippet,
            ..Tree::default()
        };
        tree.add_decls(&checked.syntax().decls);
        tree
    }

    fn add_decls(&mut self, decls: &'a [Decl]) {
        for decl in decls {
            match decl {
                Decl::Function(function) => self.add_definitions(std::slice::from_ref(function)),
                Decl::Trait(Trait { methods, .. }) | Decl::Impl(Impl { methods, .. }) => {
                    self.add_definitions(methods)
                }
                Decl::Mod(module) => self.add_decls(&module.decls),
                Decl::Data(data) => {
                    self.types.insert(&data.name.name);
                    self.arities.extend(
                        data.variants
                            .iter()
                            .map(|variant| (variant.name.name.as_str(), variant.fields.len())),
                    );
                }
                Decl::Alias(alias) => {
                    self.aliases.insert(&alias.name.name);
                    if let TypeKind::Record { fields, .. } = &alias.ty.kind {
                        self.labels
                            .extend(fields.iter().map(|field| field.label.name.as_str()));
                    }
                }
                Decl::Test(test) => {
                    self.owner = &test.name;
                    self.add(&test.body, None);
                }
                Decl::Import(_) | Decl::Use(_) | Decl::Export(_) | Decl::Doctest(_) => {}
            }
        }
    }

    fn add_definitions(&mut self, functions: &'a [Function]) {
        for function in functions {
            self.owner = &function.name.name;
            self.signatures.extend(
                function
                    .signature
                    .iter()
                    .map(|signature| (self.owner, signature.ty.span)),
            );
            self.add_function(function, None);
        }
    }

    fn add_function(&mut self, function: &'a Function, parent: Option<usize>) {
        for equation in &function.equations {
            self.arities
                .insert(&function.name.name, equation.params.len());
            equation
                .params
                .iter()
                .for_each(|param| self.add_variable(param));
            if equation.params.is_empty() && function.signature.is_none() {
                self.note_literal(&equation.body);
            }
            self.add(&equation.body, parent);
        }
    }

    fn add_variable(&mut self, pattern: &'a Pattern) {
        if let PatternKind::Var(name) = &pattern.kind {
            self.variables.insert(&name.name);
        }
    }

    fn note_literal(&mut self, value: &Expr) {
        const MAX_NOTED: usize = 500;
        if matches!(value.kind, ExprKind::Literal(_) | ExprKind::Apply { .. })
            && self.bound_literals.len() < MAX_NOTED
        {
            self.bound_literals.push(value.span);
        }
    }

    fn add(&mut self, expr: &'a Expr, parent: Option<usize>) {
        sno_budget::checkpoint();
        // Guesses take it for the cons that it may be, which has the same span.
        if let ExprKind::Annotated {
            value,
            cons: Some(_),
            ..
        } = &expr.kind
        {
            return self.add(value, parent);
        }
        let own = Some(self.nodes.len());
        self.by_span.insert(expr.span, self.nodes.len());
        self.nodes.push(Node {
            expr,
            parent,
            owner: self.owner,
            is_drawn_from: false,
        });
        let parts: Vec<&Expr> = match &expr.kind {
            ExprKind::Record(fields) => {
                self.labels
                    .extend(fields.iter().map(|field| field.label.name.as_str()));
                expr.parts()
            }
            ExprKind::Block { stmts, value } => {
                stmts.iter().for_each(|stmt| self.add_statement(stmt, own));
                vec![value]
            }
            ExprKind::Comprehension {
                element,
                qualifiers,
            } => {
                for qualifier in qualifiers {
                    let (index, Qualifier::Generator { list: part, .. } | Qualifier::Guard(part)) =
                        (self.nodes.len(), qualifier);
                    self.add(part, own);
                    self.nodes[index].is_drawn_from =
                        matches!(qualifier, Qualifier::Generator { .. });
                }
                vec![element]
            }
            _ => expr.parts(),
        };
        parts.into_iter().for_each(|part| self.add(part, own));
    }

    fn add_statement(&mut self, stmt: &'a Stmt, parent: Option<usize>) {
        match stmt {
            Stmt::Let { pattern, value, .. } | Stmt::Bind { pattern, value } => {
                self.add_variable(pattern);
                self.note_literal(value);
                self.add(value, parent);
            }
            Stmt::Function(function) => self.add_function(function, parent),
            Stmt::Expr(effect) => self.add(effect, parent),
        }
    }

    /// The smallest expression that holds `span`.
    pub fn at(&self, span: Span) -> Option<usize> {
        if let Some(node) = self.by_span.get(&span) {
            return Some(*node);
        }
        sno_budget::check_now();
        self.nodes
            .iter()
            .rposition(|node| node.expr.span.start <= span.start && span.end <= node.expr.span.end)
    }

    pub fn is_small(&self, node: usize) -> bool {
        self.nodes[node].expr.span.range().len() <= MAX_GUESSED_BYTES
    }

    /// The node and the few around it, as far as they are small.
    pub fn around(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |&inner| self.nodes[inner].parent)
            .take(5)
            .take_while(|&node| self.is_small(node))
    }

    /// The definition that a node is in, and then the functions that are called around the node.
    pub fn owners(&self, node: usize) -> Vec<&'a str> {
        let mut owners = vec![self.nodes[node].owner];
        for call in self.around(node).filter_map(|node| self.call(node)) {
            let passed = call
                .args
                .iter()
                .map(|arg| self.slice(arg.span))
                .filter(|name| self.arities.contains_key(name));
            for name in [call.name].into_iter().chain(passed) {
                if owners.len() < MAX_OWNERS && !owners.contains(&name) {
                    owners.push(name);
                }
            }
        }
        owners
    }

    pub fn parent(&self, node: usize) -> Option<(usize, &'a Expr)> {
        self.nodes[node]
            .parent
            .map(|parent| (parent, self.nodes[parent].expr))
    }

    pub fn slice(&self, span: Span) -> &'a str {
        &self.text[span.range()]
    }

    pub fn arity(&self, expr: &Expr) -> Option<usize> {
        let (ExprKind::Var(name) | ExprKind::Constructor(name)) = &expr.kind else {
            return None;
        };
        self.arity_of(&name.name)
    }

    pub fn arity_of(&self, name: &str) -> Option<usize> {
        match self.arities.get(name) {
            Some(arity) => Some(*arity),
            None if self.variables.contains(name) => None,
            None => library_arity(name),
        }
    }

    pub fn is_library(&self, name: &str) -> bool {
        library_arity(name).is_some() && !self.arities.contains_key(name)
            || sno_habits::has_helper(self.text, name)
    }

    pub fn clash(&self, name: &str) -> Clash {
        match self.arities.get(name) {
            _ if sno_habits::has_helper(self.text, name) => Clash::None,
            Some(1..) if library_arity(name).is_some() || sno_habits::is_helper(name) => {
                Clash::Function
            }
            own if own.is_some() || self.variables.contains(name) => Clash::Variable,
            _ => Clash::None,
        }
    }

    pub fn call(&self, node: usize) -> Option<Call<'a>> {
        sno_budget::checkpoint();
        let (called, piped) = match &self.nodes[node].expr.kind {
            ExprKind::Binary {
                op: BinaryOp::Pipe,
                left,
                right,
                ..
            } => (&**right, Some(&**left)),
            ExprKind::Apply { .. } => (self.nodes[node].expr, None),
            _ => return None,
        };
        let (function, args) = match &called.kind {
            ExprKind::Apply { function, args } => (&**function, &args[..]),
            _ => (called, &[][..]),
        };
        let ExprKind::Var(name) = &function.kind else {
            return None;
        };
        Some(Call {
            node,
            name: &name.name,
            args: args.iter().chain(piped).collect(),
        })
    }

    pub fn is_parenthesised(&self, expr: &Expr) -> bool {
        self.inside_parentheses(expr).is_some()
    }

    /// The text between the parentheses that group an expression, if it has them.
    fn inside_parentheses(&self, expr: &Expr) -> Option<&'a str> {
        let first = match &expr.kind {
            ExprKind::Apply {
                function: first, ..
            }
            | ExprKind::Binary { left: first, .. } => first.span.start,
            // Its first statement may start with a parenthesis of its own.
            ExprKind::Block { stmts, value } => stmts
                .iter()
                .take(1)
                .map(start_of)
                .fold(value.span.start, u32::min),
            _ => u32::MAX,
        };
        let inside = self.slice(expr.span).strip_prefix('(')?.strip_suffix(')')?;
        if first <= expr.span.start {
            return None;
        }
        Some(inside.trim())
    }

    /// The text of an expression, without parentheses that only group it.
    pub fn code(&self, expr: &Expr) -> Code {
        sno_budget::checkpoint();
        let text = self.slice(expr.span);
        let level = match &expr.kind {
            ExprKind::Apply { .. } => APPLICATION,
            // A bare cons may not survive a move.
            ExprKind::Binary { op, .. } if *op != BinaryOp::Cons => op.precedence(),
            ExprKind::Negate(_) | ExprKind::Spawn(_) | ExprKind::Await(_) => APPLICATION - 1,
            ExprKind::Literal(_) if text.trim_start_matches('(').starts_with('-') => {
                APPLICATION - 1
            }
            ExprKind::Binary { .. }
            | ExprKind::If { .. }
            | ExprKind::Case { .. }
            | ExprKind::Lambda { .. }
            | ExprKind::Block { .. } => OPEN,
            _ => return Code::atom(text),
        };
        Code::new(self.inside_parentheses(expr).unwrap_or(text), level)
    }

    /// The edit that puts `code` in place of a node, in parentheses if its place needs them.
    pub fn replace(&self, node: usize, code: &Code) -> Fix {
        let span = self.nodes[node].expr.span;
        let needed: Level = match self.parent(node).map(|(_, parent)| &parent.kind) {
            Some(ExprKind::Apply { function, .. }) if function.span == span => APPLICATION,
            Some(ExprKind::Apply { .. } | ExprKind::List(_) | ExprKind::Field { .. }) => ATOM,
            Some(ExprKind::Negate(_) | ExprKind::Spawn(_) | ExprKind::Await(_)) => APPLICATION,
            Some(ExprKind::Binary {
                op: BinaryOp::Pow, ..
            }) => APPLICATION,
            Some(ExprKind::Binary { op, .. }) => op.precedence() + 1,
            _ if self.is_parenthesised(self.nodes[node].expr) && code.level < APPLICATION => ATOM,
            _ => OPEN + 1,
        };
        Fix::new(span, code.at(needed))
    }
}

fn start_of(stmt: &Stmt) -> u32 {
    match stmt {
        Stmt::Let { pattern, .. } | Stmt::Bind { pattern, .. } => pattern.span.start,
        Stmt::Function(function) => function.span.start,
        Stmt::Expr(effect) => effect.span.start,
    }
}
