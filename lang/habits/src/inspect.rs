//! Questions about translated code that only its syntax tree can answer.

use rustc_hash::FxHashSet;
use sno_syntax::FileId;
use sno_syntax::ast::*;

use crate::code::{Code, indented};

/// Library functions that give a value for every argument.
const TOTAL: &[&str] = &[
    "length",
    "sum",
    "product",
    "take",
    "drop",
    "reverse",
    "concat",
    "zip",
    "elem",
    "replicate",
    "sort",
    "abs",
    "min",
    "max",
    "not",
    "even",
    "odd",
    "fst",
    "snd",
    "show",
    "to_float",
    "to_int",
    "sqrt",
    "floor",
    "ceil",
    "round",
    "chars",
    "from_chars",
    "str_join",
    "str_split",
    "ord",
    "words",
    "unwords",
    "enumerate",
    "unzip",
    "id",
];
/// Those that do if their first argument, a function, does.
const TOTAL_WITH_FUNCTION: &[&str] = &[
    "map",
    "filter",
    "foldl",
    "foldr",
    "concatMap",
    "zip_with",
    "any",
    "all",
    "take_while",
    "drop_while",
    "sort_by",
    "partition",
];
/// Library functions whose result may be an argument, or a part of one.
const SELECTING: &[&str] = &[
    "index", "item_at", "head", "last", "unwrap", "map_get", "fst", "snd", "min", "max", "minimum",
    "maximum", "max_by", "min_by", "foldl", "foldr", "id",
];
/// Library functions whose result does not hold the collection that they are given.
const CONSUMING: &[&str] = &[
    "length",
    "sum",
    "product",
    "index",
    "item_at",
    "head",
    "last",
    "take",
    "drop",
    "slice_from",
    "slice_to",
    "slice_between",
    "reverse",
    "sort",
    "sort_by",
    "minimum",
    "maximum",
    "elem",
    "map",
    "filter",
    "zip",
    "enumerate",
    "max_by",
    "min_by",
    "any",
    "all",
    "show",
    "str_join",
    "has_key",
    "map_get",
    "map_lookup",
];

pub(crate) type Names = FxHashSet<Name>;

/// Code that has been parsed. Each answer errs on the side that withholds a fix.
pub(crate) struct Inspected(Expr);

impl Inspected {
    pub fn of(code: &Code) -> Option<Inspected> {
        sno_budget::check_now();
        let text = format!("main =\n{}", indented(&code.text));
        let parsed = sno_syntax::parse(FileId::default(), &text);
        match parsed.module.decls.into_iter().next()? {
            Decl::Function(mut main) if parsed.diagnostics.is_empty() => {
                Some(Inspected(main.equations.pop()?.body))
            }
            _ => None,
        }
    }

    /// The names that it takes from its surroundings.
    pub fn free(&self) -> Names {
        let mut free = Names::default();
        add_free(&self.0, &mut Vec::new(), &mut free);
        free
    }

    /// The names whose values Haskell needs too, whatever path it takes.
    pub fn demanded(&self) -> Names {
        demanded(&self.0)
    }

    pub fn may_fail(&self) -> bool {
        may_fail(&self.0)
    }

    /// Whether nothing else holds the value. `gives_own` says so of a function's result.
    pub fn is_fresh(&self, gives_own: &dyn Fn(&str) -> bool) -> bool {
        is_fresh(&self.0, gives_own)
    }

    /// The variables that the value may be, or may hold.
    pub fn retained(&self) -> Names {
        let mut retained = Names::default();
        add_retained(&self.0, &mut retained);
        retained
    }

    /// The variables of the lambdas that the value holds, which read them only when called.
    pub fn captured(&self) -> Names {
        let (mut captured, mut waiting) = (Names::default(), vec![&self.0]);
        while let Some(expr) = waiting.pop() {
            match called(expr) {
                // These call their function before they return.
                Some((name, _)) if TOTAL_WITH_FUNCTION.contains(&name) => {}
                _ if matches!(expr.kind, ExprKind::Lambda { .. }) => {
                    add_free(expr, &mut Vec::new(), &mut captured)
                }
                _ => waiting.extend(expr.parts()),
            }
        }
        captured
    }

    /// The lists that Python goes on reading while a loop runs over this.
    pub fn walked(&self) -> Vec<&str> {
        let (mut lists, mut waiting) = (Vec::new(), vec![&self.0]);
        while let Some(expr) = waiting.pop() {
            match called(expr) {
                Some(("map", [function, _])) if variable(function) == Some("id") => {}
                Some(("zip" | "enumerate" | "reverse" | "map" | "filter", args)) => {
                    waiting.extend(args)
                }
                _ => lists.extend(variable(expr)),
            }
        }
        lists
    }
}

/// Whether `code` takes one of `names` from its surroundings.
pub(crate) fn reads_any(code: &Code, names: &[String]) -> bool {
    names.iter().any(|name| code.mentions(name))
        && Inspected::of(code).is_none_or(|code| {
            let free = code.free();
            names.iter().any(|name| free.contains(name.as_str()))
        })
}

fn variable(expr: &Expr) -> Option<&str> {
    match &expr.kind {
        ExprKind::Var(name) => Some(&name.name),
        ExprKind::Qualified { module, name } if module.name == "Prelude" => Some(&name.name),
        _ => None,
    }
}

fn called(expr: &Expr) -> Option<(&str, &[Expr])> {
    match &expr.kind {
        ExprKind::Apply { function, args } => Some((variable(function)?, args)),
        _ => None,
    }
}

fn add_bound(pattern: &Pattern, bound: &mut Vec<Name>) {
    let parts: Vec<&Pattern> = match &pattern.kind {
        PatternKind::Var(name) => return bound.push(name.name.clone()),
        PatternKind::Constructor { args: parts, .. }
        | PatternKind::List(parts)
        | PatternKind::Tuple(parts)
        | PatternKind::Alternatives(parts) => parts.iter().collect(),
        PatternKind::Cons { head: a, tail: b } => vec![a, b],
        PatternKind::Record(fields) => fields.iter().map(|field| &field.value).collect(),
        _ => Vec::new(),
    };
    parts.into_iter().for_each(|part| add_bound(part, bound));
}

fn add_free_under(patterns: &[Pattern], body: &Expr, bound: &mut Vec<Name>, free: &mut Names) {
    let outer = bound.len();
    patterns.iter().for_each(|part| add_bound(part, bound));
    add_free(body, bound, free);
    bound.truncate(outer);
}

fn add_free(expr: &Expr, bound: &mut Vec<Name>, free: &mut Names) {
    let outer = bound.len();
    match &expr.kind {
        ExprKind::Var(name) if !bound.contains(&name.name) => drop(free.insert(name.name.clone())),
        ExprKind::Lambda { params, body } => add_free_under(params, body, bound, free),
        ExprKind::Case { subject, arms } => {
            add_free(subject, bound, free);
            for arm in arms {
                for part in arm.parts() {
                    add_free_under(std::slice::from_ref(&arm.pattern), part, bound, free);
                }
            }
        }
        ExprKind::Block { stmts, value } => {
            for stmt in stmts {
                match stmt {
                    Stmt::Let { pattern, value, .. } | Stmt::Bind { pattern, value } => {
                        add_free(value, bound, free);
                        add_bound(pattern, bound);
                    }
                    Stmt::Function(function) => {
                        bound.push(function.name.name.clone());
                        for equation in &function.equations {
                            add_free_under(&equation.params, &equation.body, bound, free);
                        }
                    }
                    Stmt::Expr(effect) => add_free(effect, bound, free),
                }
            }
            add_free(value, bound, free);
        }
        ExprKind::Comprehension {
            element,
            qualifiers,
        } => {
            for qualifier in qualifiers {
                let (Qualifier::Generator { list: part, .. } | Qualifier::Guard(part)) = qualifier;
                add_free(part, bound, free);
                if let Qualifier::Generator { pattern, .. } = qualifier {
                    add_bound(pattern, bound);
                }
            }
            add_free(element, bound, free);
        }
        _ => expr
            .parts()
            .into_iter()
            .for_each(|part| add_free(part, bound, free)),
    }
    bound.truncate(outer);
}

fn demanded(expr: &Expr) -> Names {
    let with_any_of = |first: &Expr, branches: Vec<&Expr>| {
        let common = branches.into_iter().map(demanded).reduce(|a, b| &a & &b);
        &demanded(first) | &common.unwrap_or_default()
    };
    match &expr.kind {
        ExprKind::Var(name) => Names::from_iter([name.name.clone()]),
        ExprKind::Lambda { .. } => Names::default(),
        ExprKind::If { test, yes, no } => with_any_of(test, vec![yes, no]),
        ExprKind::Case { subject, arms } => {
            with_any_of(subject, arms.iter().map(|arm| &arm.body).collect())
        }
        ExprKind::Binary {
            op: BinaryOp::And | BinaryOp::Or,
            left,
            ..
        } => demanded(left),
        ExprKind::Comprehension { qualifiers, .. } => match qualifiers.first() {
            Some(Qualifier::Generator { list: first, .. } | Qualifier::Guard(first)) => {
                demanded(first)
            }
            None => Names::default(),
        },
        ExprKind::Block { stmts, value } => {
            let evaluated = stmts.iter().filter_map(|stmt| match stmt {
                Stmt::Let { value, .. } | Stmt::Bind { value, .. } | Stmt::Expr(value) => {
                    Some(value)
                }
                Stmt::Function(_) => None,
            });
            evaluated.chain([&**value]).flat_map(demanded).collect()
        }
        _ => match called(expr) {
            // The default is needed only for a missing value.
            Some(("from_maybe" | "maybe", [_, others @ ..])) => {
                others.iter().flat_map(demanded).collect()
            }
            _ => expr.parts().into_iter().flat_map(demanded).collect(),
        },
    }
}

fn may_fail(expr: &Expr) -> bool {
    let is_positive = |expr: &Expr| match expr.kind {
        ExprKind::Literal(Literal::Int(number)) => number > 0,
        ExprKind::Literal(Literal::Float(number)) => number > 0.0,
        _ => false,
    };
    let is_total = match &expr.kind {
        ExprKind::Binary {
            op: BinaryOp::Div | BinaryOp::Rem | BinaryOp::Pow,
            right,
            ..
        } => is_positive(right),
        ExprKind::Binary {
            op: BinaryOp::Pipe, ..
        }
        | ExprKind::Case { .. } => false,
        ExprKind::Apply { function, args } => match variable(function) {
            Some("floor_div" | "floor_mod") => args.last().is_some_and(is_positive),
            Some(name) if TOTAL_WITH_FUNCTION.contains(&name) => {
                variable(&args[0]).is_none_or(|name| TOTAL.contains(&name))
            }
            Some(name) => TOTAL.contains(&name),
            None => matches!(function.kind, ExprKind::Constructor(_)),
        },
        _ => true,
    };
    !is_total || expr.parts().into_iter().any(may_fail)
}

fn is_fresh(expr: &Expr, gives_own: &dyn Fn(&str) -> bool) -> bool {
    let both = |a, b| is_fresh(a, gives_own) && is_fresh(b, gives_own);
    match &expr.kind {
        ExprKind::Var(name) => name.name == "map_empty",
        ExprKind::If { yes, no, .. } => both(yes, no),
        ExprKind::Tuple(parts) => parts.iter().all(|part| is_fresh(part, gives_own)),
        ExprKind::Apply { function, .. } => {
            let is_library = matches!(function.kind, ExprKind::Qualified { .. });
            variable(function)
                .is_some_and(|name| !SELECTING.contains(&name) && (is_library || gives_own(name)))
        }
        ExprKind::Field { .. } | ExprKind::Case { .. } | ExprKind::Block { .. } => false,
        _ => true,
    }
}

fn add_retained(expr: &Expr, retained: &mut Names) {
    let mut parts = expr.parts();
    let is_other = |part: &&Expr| variable(part).is_none();
    match &expr.kind {
        ExprKind::Var(name) => drop(retained.insert(name.name.clone())),
        ExprKind::If { yes, no, .. } => parts = vec![yes, no],
        ExprKind::Comprehension { element, .. } => {
            parts.retain(|part| is_other(part) || part.span == element.span)
        }
        ExprKind::Binary { op, .. } if *op != BinaryOp::Cons => parts.retain(is_other),
        ExprKind::Interpolation(_) | ExprKind::Range { .. } => parts.clear(),
        _ if called(expr).is_some_and(|(name, _)| CONSUMING.contains(&name)) => {
            parts.retain(is_other)
        }
        _ => {}
    }
    parts
        .into_iter()
        .for_each(|part| add_retained(part, retained));
}
