//! The types that a function is taken to have when no call shows them.
//!
//! A wrong guess costs no wrong value, since the translation gets a signature that states it.

use std::rc::Rc;

use super::{Shape, name_of};
use crate::ast::{BinaryOp, Clause, CompareOp, Expr, ExprKind, FunctionId, Stmt, StmtKind, Var};
use crate::prepare::Program;
use crate::read::read;
use crate::visit::{each_expr, each_stmt};

/// How many elements, fields and calls a parameter is followed through.
const MAX_DEPTH: usize = 3;
const MAX_CHOICES: usize = 14;
const MAX_FIELDS: usize = 8;

const TEXT_NAMES: &str =
    "s s1 s2 c ch char str str1 str2 string text word name line sentence message prefix suffix";
const TEXT_METHODS: &str = "capitalize charAt charCodeAt endsWith endswith format isalnum isalpha isdigit islower \
    isspace isupper ljust lower lstrip match padEnd padStart repeat replace replaceAll rjust rstrip split \
    splitlines startsWith startswith strip substr substring swapcase title toLowerCase toUpperCase trim upper zfill";
const LIST_METHODS: &str = "append every extend filter findIndex flat flatMap forEach insert join map pop push \
    reduce remove reverse shift some sort splice unshift";
const SEQUENCE_METHODS: &str = "at concat copy count find includes index indexOf length slice";
const DICT_METHODS: &str = "get items keys setdefault values";
const SEQUENCE_FUNCTIONS: &str = "Array.from Set all any collections.Counter collections.deque enumerate len list \
    max min reversed set sorted sum tuple";
const TEXT_FUNCTIONS: &str = "ord parseFloat parseInt";

fn is_among(names: &str, name: &str) -> bool {
    names.split(' ').any(|known| known == name)
}

/// The types of a function's parameters, the likeliest first.
pub(crate) fn choices(program: &Program, id: FunctionId) -> Vec<Vec<Shape>> {
    let count = program.function(id).params.len();
    let example = example_arguments(program, id);
    let stated: Vec<Option<Shape>> = (0..count)
        .map(|position| {
            let shown = || example.get(position).and_then(of_literal);
            of_declaration(program, id, position).or_else(shown)
        })
        .collect();
    let guess = |(position, stated): (usize, &Option<Shape>)| {
        let guessed = || of_parameter(program, id, position, 0);
        stated.clone().or_else(guessed).unwrap_or(Shape::Int)
    };
    let first: Vec<Shape> = stated.iter().enumerate().map(guess).collect();
    let mut choices = vec![first.clone()];
    let ints = Shape::list(Shape::Int);
    // Where a list's elements are no numbers, they are likelier rows than characters.
    let mut with_rows = first.clone();
    for (shape, stated) in with_rows.iter_mut().zip(&stated) {
        if stated.is_none() && *shape == ints {
            *shape = Shape::list(ints.clone());
        }
    }
    if with_rows != first {
        choices.push(with_rows);
    }
    let others = [
        Shape::Text,
        ints.clone(),
        Shape::list(Shape::Text),
        Shape::list(ints),
        Shape::Int,
    ];
    for other in others {
        let mut all = first.clone();
        for position in (0..count).filter(|position| stated[*position].is_none()) {
            let mut one = first.clone();
            (one[position], all[position]) = (other.clone(), other.clone());
            for choice in [one, all.clone()] {
                if choices.len() < MAX_CHOICES && !choices.contains(&choice) {
                    choices.push(choice);
                }
            }
        }
    }
    choices
}

fn of_declaration(program: &Program, id: FunctionId, position: usize) -> Option<Shape> {
    let function = program.function(id);
    let stated = function.annotations.get(position).and_then(Option::as_ref);
    let default = function.defaults.get(position).and_then(Option::as_ref);
    let is_rest = function.has_rest && position + 1 == function.defaults.len();
    // A default that is no constant has become a variable of the script.
    let outer = default
        .and_then(Expr::as_var)
        .unwrap_or(function.params[position]);
    let captured = || {
        program.script.iter().find_map(|stmt| match &stmt.kind {
            StmtKind::Assign { target, value } if target.as_var() == Some(outer) => {
                match &value.kind {
                    ExprKind::Dict(entries) if entries.is_empty() => {
                        Some(Shape::Library("Dict", vec![Shape::Int; 2]))
                    }
                    _ => of_literal(value),
                }
            }
            _ => None,
        })
    };
    match stated.and_then(of_annotation) {
        Some(item) if is_rest => Some(Shape::list(item)),
        None if is_rest => Some(Shape::list(Shape::Int)),
        stated => stated.or_else(|| of_literal(default?)).or_else(captured),
    }
}

fn of_annotation(annotation: &Expr) -> Option<Shape> {
    let (head, args) = match &annotation.kind {
        ExprKind::Index(head, args) => match &args.kind {
            ExprKind::Tuple(args) => (&**head, &args[..]),
            _ => (&**head, std::slice::from_ref(&**args)),
        },
        ExprKind::Binary(BinaryOp::BitOr, held, absent)
            if matches!(absent.kind, ExprKind::None) =>
        {
            return Some(Shape::Library("Maybe", vec![of_annotation(held)?]));
        }
        _ => (annotation, &[][..]),
    };
    let (ExprKind::Name(name) | ExprKind::Attribute(_, name)) = &head.kind else {
        return None;
    };
    let mut args: Vec<Shape> = args.iter().map(of_annotation).collect::<Option<_>>()?;
    Some(match (name.to_ascii_lowercase().as_str(), args.len()) {
        ("int", 0) => Shape::Int,
        ("float", 0) => Shape::Float,
        ("bool", 0) => Shape::Bool,
        ("str", 0) => Shape::Text,
        ("list" | "sequence" | "iterable", 1) => Shape::list(args.pop()?),
        ("optional", 1) => Shape::Library("Maybe", args),
        ("set", 1) => Shape::Library("Set", args),
        ("dict" | "mapping", 2) => Shape::Library("Dict", args),
        ("tuple", 2..=sno_syntax::MAX_TUPLE) => Shape::Tuple(args),
        _ => return None,
    })
}

fn of_literal(literal: &Expr) -> Option<Shape> {
    Some(match &literal.kind {
        ExprKind::Int(_) => Shape::Int,
        ExprKind::Float(_) => Shape::Float,
        ExprKind::Bool(_) => Shape::Bool,
        ExprKind::Text(_) => Shape::Text,
        ExprKind::Unary(_, operand) => of_literal(operand)?,
        ExprKind::List(items) => {
            let mut shapes = items.iter().filter_map(of_literal);
            let first = shapes.next()?;
            Shape::list(shapes.find(|it| *it == Shape::Float).unwrap_or(first))
        }
        ExprKind::Tuple(parts) if (2..=sno_syntax::MAX_TUPLE).contains(&parts.len()) => {
            Shape::Tuple(parts.iter().map(of_literal).collect::<Option<_>>()?)
        }
        ExprKind::Dict(entries) => {
            let (key, value) = entries.first()?;
            Shape::Library("Dict", vec![of_literal(key.as_ref()?)?, of_literal(value)?])
        }
        _ => return None,
    })
}

/// Those of the first `>>> f(...)` in its docstring that shows all their types.
fn example_arguments(program: &Program, id: FunctionId) -> Vec<Expr> {
    const MAX_EXAMPLES: usize = 4;
    let function = program.function(id);
    let lines = function.body.iter().filter_map(|stmt| match &stmt.kind {
        StmtKind::Comment(line) => line.trim().strip_prefix(">>> "),
        _ => None,
    });
    let arguments = |line: &str| {
        let StmtKind::Expr(example) = read(program.language, line).ok()?.pop()?.kind else {
            return None;
        };
        let ExprKind::Call(call) = example.kind else {
            return None;
        };
        let is_own = matches!(&call.callee.kind, ExprKind::Name(name) if *name == function.name);
        (is_own && call.args.iter().all(|arg| of_literal(arg).is_some())).then_some(call.args)
    };
    lines
        .take(MAX_EXAMPLES)
        .find_map(arguments)
        .unwrap_or_default()
}

fn of_parameter(program: &Program, id: FunctionId, position: usize, depth: usize) -> Option<Shape> {
    let param = *program.function(id).params.get(position)?;
    let is_subject = |expr: &Expr| expr.as_var() == Some(param);
    of_uses(program, id, name_of(program, param), &is_subject, depth)
}

/// What a body does with one value.
#[derive(Default)]
struct Uses {
    /// What one of them shows by itself.
    shown: Option<Shape>,
    is_sequence: bool,
    is_list: bool,
    is_number: bool,
    /// The variables that are bound to its elements.
    elements: Vec<Var>,
    fields: Vec<Rc<str>>,
    passed_to: Option<(FunctionId, usize)>,
}

type Subject<'a> = &'a dyn Fn(&Expr) -> bool;

fn of_uses(
    program: &Program,
    id: FunctionId,
    name: &str,
    is_subject: Subject,
    depth: usize,
) -> Option<Shape> {
    if depth > MAX_DEPTH {
        return None;
    }
    let uses = Uses::of(&program.function(id).body, is_subject);
    let is_named_as_text = is_among(TEXT_NAMES, name);
    if uses.shown.is_some() {
        return uses.shown;
    }
    if !uses.fields.is_empty() {
        let field = |name: &Rc<str>| {
            let is_field = |expr: &Expr| field_of(expr, is_subject) == Some(name);
            let shape = of_uses(program, id, name, &is_field, MAX_DEPTH);
            (name.clone(), shape.unwrap_or(Shape::Int))
        };
        return Some(Shape::Record(uses.fields.iter().map(field).collect()));
    }
    if uses.is_sequence && is_named_as_text && !uses.is_list {
        return Some(Shape::Text);
    }
    if uses.is_sequence || uses.is_list {
        let is_element = |expr: &Expr| match &expr.kind {
            ExprKind::Index(whole, _) => is_subject(whole),
            _ => expr.as_var().is_some_and(|it| uses.elements.contains(&it)),
        };
        let singular = name.strip_suffix('s').unwrap_or_default();
        let item = of_uses(program, id, singular, &is_element, depth + 1);
        return Some(Shape::list(item.unwrap_or(Shape::Int)));
    }
    if uses.is_number {
        return Some(Shape::Int);
    }
    let passed = uses.passed_to.and_then(|(callee, position)| {
        of_declaration(program, callee, position)
            .or_else(|| of_parameter(program, callee, position, depth + 1))
    });
    passed.or(is_named_as_text.then_some(Shape::Text))
}

/// The name in `subject.name` or `subject["name"]`.
fn field_of<'e>(expr: &'e Expr, is_subject: Subject) -> Option<&'e str> {
    let name = match &expr.kind {
        ExprKind::Attribute(whole, name) if is_subject(whole) => &**name,
        ExprKind::Index(whole, key) if is_subject(whole) => match &key.kind {
            ExprKind::Text(name) => name,
            _ => return None,
        },
        _ => return None,
    };
    (crate::print::valid_name(name) == name).then_some(name)
}

impl Uses {
    fn of(body: &[Stmt], is_subject: Subject) -> Uses {
        let mut uses = Uses::default();
        each_stmt(body, &mut |stmt| match &stmt.kind {
            StmtKind::For {
                target, iterable, ..
            } => uses.note_loop(target, iterable, is_subject),
            StmtKind::Update { target, op, value } => {
                uses.note_operands(*op, target, value, is_subject)
            }
            StmtKind::Assign { target, value } if is_subject(value) => {
                if let ExprKind::Tuple(parts) = &target.kind {
                    uses.note_tuple(parts.len());
                }
            }
            _ => {}
        });
        each_expr(body, &mut |expr| uses.note(expr, is_subject));
        uses
    }

    fn show(&mut self, shape: Shape) {
        self.shown.get_or_insert(shape);
    }

    fn note_tuple(&mut self, size: usize) {
        if (2..=sno_syntax::MAX_TUPLE).contains(&size) {
            self.show(Shape::Tuple(vec![Shape::Int; size]));
        }
    }

    fn note_loop(&mut self, target: &Expr, iterable: &Expr, is_subject: Subject) {
        if is_subject(iterable) {
            self.is_sequence = true;
            self.elements.extend(target.as_var());
            if let ExprKind::Tuple(parts) = &target.kind
                && (2..=sno_syntax::MAX_TUPLE).contains(&parts.len())
            {
                self.show(Shape::list(Shape::Tuple(vec![Shape::Int; parts.len()])));
            }
        }
    }

    fn note_operands(&mut self, op: BinaryOp, left: &Expr, right: &Expr, is_subject: Subject) {
        for (own, other) in [(left, right), (right, left)] {
            match (op, &other.kind) {
                _ if !is_subject(own) => {}
                (_, ExprKind::Float(_)) => self.show(Shape::Float),
                (_, ExprKind::Global(name)) if matches!(&**name, "math.pi" | "Math.PI") => {
                    self.show(Shape::Float)
                }
                (BinaryOp::Add, ExprKind::Text(_)) => self.show(Shape::Text),
                (BinaryOp::Add, ExprKind::List(_)) => self.is_list = true,
                (BinaryOp::Add, kind) => self.is_number |= matches!(kind, ExprKind::Int(_)),
                _ => self.is_number = true,
            }
        }
    }

    fn note(&mut self, expr: &Expr, is_subject: Subject) {
        match &expr.kind {
            ExprKind::Attribute(whole, name) if is_subject(whole) => match &**name {
                name if is_among(TEXT_METHODS, name) => self.show(Shape::Text),
                name if is_among(LIST_METHODS, name) => self.is_list = true,
                name if is_among(SEQUENCE_METHODS, name) => self.is_sequence = true,
                name if is_among(DICT_METHODS, name) => {
                    self.show(Shape::Library("Dict", vec![Shape::Text, Shape::Int]));
                }
                "toString" | "toFixed" | "bit_length" => self.is_number = true,
                _ => self.note_field(expr, is_subject),
            },
            ExprKind::Index(whole, _) | ExprKind::Slice(whole, _) | ExprKind::Spread(whole) => {
                self.is_sequence |= is_subject(whole);
                self.note_field(expr, is_subject);
            }
            ExprKind::Binary(op, left, right) => self.note_operands(*op, left, right, is_subject),
            ExprKind::Compare(left, links) => match &links[..] {
                [(CompareOp::In | CompareOp::NotIn, whole)] if is_subject(whole) => {
                    self.is_sequence = true
                }
                [(_, right), ..] => self.note_operands(BinaryOp::Add, left, right, is_subject),
                [] => {}
            },
            ExprKind::Comprehension(comprehension) => {
                for clause in &comprehension.clauses {
                    if let Clause::For { target, iterable } = clause {
                        self.note_loop(target, iterable, is_subject);
                    }
                }
            }
            ExprKind::Call(call) => self.note_call(&call.callee, &call.args, is_subject),
            _ => {}
        }
    }

    fn note_field(&mut self, expr: &Expr, is_subject: Subject) {
        if let Some(name) = field_of(expr, is_subject).map(Rc::from)
            && !self.fields.contains(&name)
            && self.fields.len() < MAX_FIELDS
        {
            self.fields.push(name);
        }
    }

    fn note_call(&mut self, callee: &Expr, args: &[Expr], is_subject: Subject) {
        if is_subject(callee) {
            let mut params = vec![Shape::Int; args.len()];
            if params.is_empty() {
                params.push(Shape::Unit);
            }
            return self.show(Shape::Function(params, Shape::Int.into()));
        }
        if let ExprKind::Attribute(whole, _) = &callee.kind
            && let Some(ExprKind::Lambda(lambda)) = args.first().map(|arg| &arg.kind)
            && is_subject(whole)
        {
            self.elements
                .extend(lambda.params.first().and_then(|it| it.target.as_var()));
        }
        let Some(position) = args.iter().position(is_subject) else {
            return;
        };
        match &callee.kind {
            ExprKind::Function(id) => _ = self.passed_to.get_or_insert((*id, position)),
            ExprKind::Attribute(whole, name)
                if &**name == "join" && matches!(whole.kind, ExprKind::Text(_)) =>
            {
                self.show(Shape::list(Shape::Text));
            }
            ExprKind::Global(name) => match &**name {
                "zip" | "map" | "filter" => self.is_sequence = true,
                "range" | "chr" | "bin" => self.is_number = true,
                name if is_among(TEXT_FUNCTIONS, name) || name.starts_with("re.") => {
                    self.show(Shape::Text)
                }
                name => self.is_sequence |= args.len() == 1 && is_among(SEQUENCE_FUNCTIONS, name),
            },
            _ => {}
        }
    }
}
