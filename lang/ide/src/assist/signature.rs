//! The function or constructor whose arguments are being typed.

use std::ops::Range;

use sno_syntax::FileId;
use sno_syntax::ast::{BinaryOp, Decl, Expr, ExprKind, Function, Ident};
use sno_syntax::is_name_char;
use sno_syntax::token::Kind;

use super::code::Code;
use super::draft::{Draft, PLACEHOLDER};
use crate::describe::{Description, without_brackets};
use crate::graph::DocId;
use crate::resolve::{Resolver, Symbol};
use crate::snapshot::Snapshot;

/// How many calls around the cursor are tried, from the innermost.
const MAX_CALLS: usize = 16;

#[derive(Clone, Debug)]
pub struct Signature {
    /// As in `pay : (balance: Int) -> (amount: Int) -> Int`.
    pub label: String,
    pub parameters: Vec<SignatureParameter>,
    /// `None` past the last parameter.
    pub active: Option<usize>,
    pub doc: Option<String>,
    /// Each clause, as in `requires amount > 0`.
    pub contract: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct SignatureParameter {
    /// Its bytes in the label.
    pub range: Range<usize>,
    pub name: Option<String>,
}

/// The start of a function's name, and the position of the argument that holds the cursor.
type Call = (u32, usize);

impl Snapshot {
    pub fn signature_at(&self, document: DocId, offset: u32) -> Option<Signature> {
        let text = self.document(document).text();
        let cursor = text.floor_char_boundary(offset as usize);
        if text.len() > sno_syntax::MAX_SOURCE_BYTES {
            return None;
        }
        Code::around(text, cursor)?;
        if document.is_in_library() {
            return self.signature_in(document, cursor as u32);
        }
        let mut draft = None;
        if is_between_arguments(text, cursor) {
            draft = Draft::naming(text, cursor..cursor);
        }
        let draft = draft.unwrap_or_else(|| Draft {
            text: text.to_owned(),
            cursor,
        });
        let draft = draft.closed();
        if draft.text == text {
            return self.signature_in(document, cursor as u32);
        }
        let supposed = self.supposing([(document, &*draft.with_placeholder_defined())]);
        supposed.signature_in(document, draft.cursor as u32)
    }

    fn signature_in(&self, document: DocId, cursor: u32) -> Option<Signature> {
        let text = self.document(document).text();
        let parsed = sno_syntax::parse(FileId::default(), text);
        let mut calls = Vec::new();
        calls_in_declarations(&parsed.module.decls, cursor, &mut calls);
        calls.extend(constructor_pattern(text, cursor as usize));
        let mut innermost_first = calls.into_iter().rev().take(MAX_CALLS);
        innermost_first.find_map(|(name, argument)| {
            let found = self.symbol_at(document, name)?;
            let name = self.document(document).slice(found.span);
            // A written type needs no check.
            let mut description = None;
            if let Symbol::Declared(declared) = found.symbol {
                let written = self.as_written(&Resolver::new(&self.graph), declared);
                description = Some(written).filter(|it| it.ty.is_some());
            }
            signature(
                name,
                description.unwrap_or_else(|| self.describe(&found)),
                argument,
            )
        })
    }
}

/// Whether the cursor touches no name, literal or bracketed argument.
fn is_between_arguments(text: &str, cursor: usize) -> bool {
    let ends_one = |it: char| is_name_char(it) || matches!(it, ')' | ']' | '}' | '"' | '\'');
    let starts_one = |it: char| is_name_char(it) || matches!(it, '(' | '[' | '{');
    !text[..cursor].ends_with(ends_one) && !text[cursor..].starts_with(starts_one)
}

fn calls_in_declarations(decls: &[Decl], cursor: u32, calls: &mut Vec<Call>) {
    for decl in decls {
        let functions: &[Function] = match decl {
            Decl::Function(function) => std::slice::from_ref(function),
            Decl::Trait(declared) => &declared.methods,
            Decl::Impl(written) => &written.methods,
            _ => &[],
        };
        let mut code: Vec<&Expr> = Vec::new();
        for function in functions {
            code.extend(function.equations.iter().map(|it| &it.body));
            code.extend(function.contracts.iter().map(|it| &it.condition));
        }
        match decl {
            Decl::Mod(module) => calls_in_declarations(&module.decls, cursor, calls),
            Decl::Doctest(doctest) => code.push(&doctest.expr),
            Decl::Test(test) => {
                code.push(&test.body);
                code.extend(test.prop.iter().flat_map(|it| &it.when));
            }
            _ => {}
        }
        code.into_iter().for_each(|it| calls_in(it, cursor, calls));
    }
}

/// Adds the calls that hold the cursor, the outermost first.
fn calls_in(expr: &Expr, cursor: u32, calls: &mut Vec<Call>) {
    sno_budget::checkpoint();
    if !(expr.span.start..=expr.span.end).contains(&cursor) {
        return;
    }
    let call = match &expr.kind {
        ExprKind::Apply { function, args } => {
            let argument = args.iter().take_while(|it| it.span.end < cursor).count();
            let is_past_end = argument == args.len();
            callee(function)
                .filter(|_| !is_past_end)
                .map(|(name, given)| (name, given + argument))
        }
        ExprKind::Binary {
            op: BinaryOp::Pipe,
            right,
            ..
        } if right.span.start <= cursor => callee(right),
        _ => None,
    };
    calls.extend(call.map(|(name, argument)| (name.span.start, argument)));
    for part in expr.parts() {
        // After `f (g x)`, the cursor has left the call of `g`.
        let is_bracketed = part
            .parts()
            .last()
            .is_some_and(|it| it.span.end < part.span.end);
        if !is_bracketed || cursor < part.span.end {
            calls_in(part, cursor, calls);
        }
    }
}

/// The name that is applied, and how many arguments it has been given, as in `(f a) b`.
fn callee(expr: &Expr) -> Option<(&Ident, usize)> {
    match &expr.kind {
        ExprKind::Var(name)
        | ExprKind::Constructor(name)
        | ExprKind::Qualified { name, .. }
        | ExprKind::Field { label: name, .. } => Some((name, 0)),
        ExprKind::Apply { function, args } => {
            callee(function).map(|(name, given)| (name, given + args.len()))
        }
        _ => None,
    }
}

/// In a pattern that is yet to get its `=` or `->`, only the tokens show a constructor's fields.
fn constructor_pattern(text: &str, cursor: usize) -> Option<Call> {
    let code = Code::around(text, cursor)?;
    let index = code.token_at(cursor)?;
    let (first, _) = code.declaration(index);
    let is_equation = code.kind(first) == Kind::Lower && code.kind(first + 1) != Kind::COLON;
    if !is_equation || !code.kind(index).is_name() || (code.tokens[index].end as usize) < cursor {
        return None;
    }
    let line = code.line_start(index);
    let is_field = |it: &usize| code.kind(*it).ends_atom();
    let earlier: Vec<usize> = code.back(line, index).take_while(is_field).collect();
    let (&name, fields) = earlier.split_last()?;
    let starts_pattern =
        name == line || matches!(code.kind_before(name), Kind::OpenParen | Kind::Bar);
    (code.kind(name) == Kind::Upper && starts_pattern)
        .then(|| (code.tokens[name].start, fields.len()))
}

/// `None` for what takes no argument.
fn signature(name: &str, description: Description, argument: usize) -> Option<Signature> {
    let ty = description.ty.filter(|it| !it.contains(PLACEHOLDER));
    let ty = ty.as_deref().unwrap_or("_");
    let types = parameter_types(ty);
    let mut names = Vec::new();
    if description.kind != crate::Kind::Constructor {
        names = parameter_names(&description.parameters, types.len());
    }
    let (mut label, mut parameters) = (name.to_owned(), Vec::new());
    let mut add = |label: &mut String, text: &str, name: Option<&str>| {
        parameters.push(SignatureParameter {
            range: label.len()..label.len() + text.len(),
            name: name.map(str::to_owned),
        });
        label.push_str(text);
    };
    // An alias or an error may hide the arrows, and then the equation shows the parameters.
    if types.is_empty() {
        for name in &names {
            label.push(' ');
            add(&mut label, name.unwrap_or("_"), *name);
        }
    }
    label.push_str(" : ");
    let mut copied = 0;
    for (position, range) in types.into_iter().enumerate() {
        label.push_str(&ty[copied..range.start]);
        copied = range.end;
        let (written, name) = (&ty[range], names.get(position).copied().flatten());
        match name {
            Some(name) => {
                let named = format!("({name}: {})", without_brackets(written));
                add(&mut label, &named, Some(name));
            }
            None => add(&mut label, written, None),
        }
    }
    label.push_str(&ty[copied..]);
    if parameters.is_empty() {
        return None;
    }
    Some(Signature {
        label,
        active: (argument < parameters.len()).then_some(argument),
        parameters,
        doc: description.doc,
        contract: description.contract,
    })
}

/// What stands before each outermost arrow of a type.
fn parameter_types(ty: &str) -> Vec<Range<usize>> {
    let tokens = sno_syntax::lex(ty).tokens;
    let (mut ranges, mut first, mut index) = (Vec::new(), 0, 0);
    while let Some(token) = tokens.get(index) {
        // The linear arrow is two tokens: `-` and `o`.
        let length = match token.kind {
            Kind::Arrow => 1,
            Kind::MINUS => 2,
            _ => 0,
        };
        if length > 0 && index > first {
            ranges.push(tokens[first].start as usize..tokens[index - 1].end as usize);
            first = index + length;
        }
        index = index.max(token.partner.unwrap_or(0) as usize) + 1;
    }
    ranges
}

/// For each pattern of an equation, its name if it is nothing more.
fn parameter_names(patterns: &[String], arity: usize) -> Vec<Option<&str>> {
    let mut names = Vec::new();
    for pattern in patterns {
        // A constructor without brackets may take some of the patterns that follow it.
        if pattern.starts_with(char::is_uppercase) && patterns.len() != arity {
            break;
        }
        let is_name = pattern.chars().all(is_name_char)
            && !pattern.starts_with(char::is_numeric)
            && Kind::of_name(pattern) == Kind::Lower
            && pattern != PLACEHOLDER;
        names.push(is_name.then_some(&**pattern));
    }
    names
}
