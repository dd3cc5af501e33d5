//! Names that nothing defines: other languages' functions and types, and slips.

use sno_habits::{
    Clash, Code, foreign_definition, foreign_function, foreign_type, undefined_function,
};
use sno_syntax::ast::{BinaryOp, Expr, ExprKind};
use sno_syntax::{self as syntax, Diagnostic, Fix, Span};

use super::{Guess, Guesses, Proof};
use crate::tree::Tree;

/// `own` is the checker's fix for a near name, if it found one.
pub(crate) fn for_name(tree: &Tree, error: &Diagnostic, own: &[Fix]) -> Guesses {
    let Some(span) = error.span else {
        return Vec::new();
    };
    let written = tree.slice(span);
    let node = tree
        .at(span)
        .filter(|&node| is_name(tree.nodes[node].expr, span));
    let guess = match node {
        _ if error.code == syntax::Code::UnboundType => {
            foreign_type(written).map(|ours| rename(span, written, ours))
        }
        Some(node) => record_habit(tree, node, written).or_else(|| foreign(tree, node, span)),
        // A constructor in a pattern.
        None => foreign_function(written, &[], &|name| tree.clash(name))
            .map(|ours| rename(span, written, &ours.text)),
    };
    if let Some(guess) = guess {
        // `sortBy` may be ours in another spelling, or Haskell's.
        let first = node.and_then(|node| applied(tree, node).1.first());
        let is_respelt = |fix: &Fix| {
            fix.replacement.replace('_', "") == written.to_lowercase()
                && !first.is_some_and(|first| compares(tree, first))
        };
        let likelier = if own.iter().any(is_respelt) {
            Some(Guess::new(own.to_vec(), ""))
        } else {
            node.and_then(|node| printed_chars(tree, node, written))
        };
        return likelier
            .into_iter()
            .chain([guess])
            .map(|guess| vec![guess])
            .collect();
    }
    let rivals = node
        .map(|node| rivals(tree, node, written))
        .unwrap_or_default();
    if !rivals.is_empty() {
        return vec![rivals];
    }
    let is_misused = |fix: &Fix| {
        tree.arity_of(&fix.replacement)
            .is_some_and(|arity| arity > 0)
            && node.is_some_and(|node| !is_used_as_function(tree, node))
    };
    let is_well_known = sno_habits::is_foreign_function(written);
    if own.iter().any(is_misused) || is_well_known {
        return Vec::new();
    }
    vec![vec![Guess::new(own.to_vec(), "").proved_by(Proof::Local)]]
}

fn rivals(tree: &Tree, node: usize, name: &str) -> Vec<Guess> {
    let (call, args) = applied(tree, node);
    let args: Vec<Code> = args.iter().map(|arg| tree.code(arg)).collect();
    let guess = |code: &Code| {
        let guess = Guess::writing(
            tree,
            vec![tree.replace(call, code)],
            &format!("The library has no `{name}`."),
        );
        Guess {
            name: Some(String::new()),
            ..guess
        }
    };
    sno_habits::foreign_rivals(name, &args, &|name| tree.clash(name))
        .iter()
        .map(guess)
        .collect()
}

fn compares(tree: &Tree, function: &Expr) -> bool {
    let mut words = tree.slice(function.span).split([' ', '(', ')']);
    words.any(|word| ["cmp", "compare", "comparing"].contains(&word))
        || tree.arity(function) == Some(2)
        || matches!(function.kind, ExprKind::Operator(_))
        || matches!(&function.kind, ExprKind::Lambda { params, .. } if params.len() == 2)
}

/// Haskell's `putStrLn` or `putStr` of a list of Chars, which `print` would show in brackets.
fn printed_chars(tree: &Tree, node: usize, name: &str) -> Option<Guess> {
    let (call, [text]) = applied(tree, node) else {
        return None;
    };
    let ours = match name {
        "putStrLn" => "print",
        "putStr" => "write",
        _ => return None,
    };
    let text = tree.code(text);
    if sno_habits::is_plainly_text(&text) {
        return None;
    }
    let template = format!("{ours} (from_chars $1)");
    let fix = tree.replace(call, &sno_habits::fill(&template, &[text]));
    Some(Guess {
        name: Some(ours.to_owned()),
        ..Guess::writing(tree, vec![fix], &format!("The library has no `{name}`."))
    })
}

fn is_name(expr: &Expr, span: Span) -> bool {
    match &expr.kind {
        ExprKind::Var(name) | ExprKind::Constructor(name) => name.span == span,
        ExprKind::Qualified { module, .. } => module.span == span,
        _ => false,
    }
}

fn rename(span: Span, written: &str, ours: &str) -> Guess {
    let guess = Guess::new(
        vec![Fix::new(span, ours)],
        format!("Write `{ours}` in place of `{written}`."),
    );
    Guess {
        name: Some(ours.to_owned()),
        ..guess.proved_by(Proof::None)
    }
}

/// A word that is only shown, such as `size`, is more likely a forgotten variable than a function.
fn is_used_as_function(tree: &Tree, node: usize) -> bool {
    let span = tree.nodes[node].expr.span;
    match tree.parent(node).map(|(_, parent)| &parent.kind) {
        Some(ExprKind::Apply { function, args }) => {
            function.span == span
                || args.len() > 1
                || !["print", "show"].contains(&tree.slice(function.span))
                    && tree.arity(function) != Some(1)
        }
        Some(ExprKind::Binary {
            op: BinaryOp::Pipe,
            right,
            ..
        }) => right.span == span,
        Some(ExprKind::Binary {
            op: BinaryOp::Compose,
            ..
        }) => true,
        None => tree.nodes[node].owner != "main",
        _ => false,
    }
}

/// The application whose function is `node`, and its arguments. Without one, the node itself.
fn applied<'a>(tree: &Tree<'a>, node: usize) -> (usize, &'a [Expr]) {
    match tree.parent(node) {
        Some((
            call,
            Expr {
                kind: ExprKind::Apply { function, args },
                ..
            },
        )) if function.span == tree.nodes[node].expr.span => (call, args),
        _ => (node, &[]),
    }
}

fn foreign(tree: &Tree, mut node: usize, span: Span) -> Option<Guess> {
    // `math.sqrt` reads as a field of `math`.
    if let Some((
        field,
        Expr {
            kind: ExprKind::Field { .. },
            ..
        },
    )) = tree.parent(node)
    {
        node = field;
    }
    let whole = tree.nodes[node].expr.span;
    let name = tree.slice(whole).trim_matches(['(', ')', ' ']);
    let (call, args) = applied(tree, node);
    let codes: Vec<Code> = args.iter().map(|arg| tree.code(arg)).collect();
    // OCaml's `let () = ...` parses, but is still to be read, and the reader may do better.
    let lookup = match tree.nodes[node].owner {
        "let" => foreign_function,
        _ => undefined_function,
    };
    let translate = |args: &[Code]| lookup(name, args, &|name| tree.clash(name));
    let Some(alone) = translate(&[]) else {
        if !is_used_as_function(tree, node) {
            return None;
        }
        return definition(tree, span, name);
    };
    let is_word = alone.text.chars().all(|c| c.is_alphanumeric() || c == '_');
    let is_value = name.starts_with(char::is_uppercase)
        || name.contains('.')
        || tree.arity_of(&alone.text).unwrap_or(0) == 0 && is_word;
    if !is_value && !is_used_as_function(tree, node) {
        return None;
    }
    if is_word {
        return Some(rename(whole, name, &alone.text));
    }
    let fix = match tree.parent(node) {
        // `a div b` reads as a call of `a`.
        Some((
            outer,
            Expr {
                kind: ExprKind::Apply { function, args },
                ..
            },
        )) if ["div", "rem", "quot"].contains(&name)
            && args.len() == 2
            && args[0].span == whole
            && tree.arity(function).unwrap_or(0) == 0 =>
        {
            tree.replace(
                outer,
                &translate(&[tree.code(function), tree.code(&args[1])])?,
            )
        }
        _ => tree.replace(call, &translate(&codes)?),
    };
    let guess = Guess::writing(tree, vec![fix], &format!("The library has no `{name}`."));
    Some(Guess {
        name: Some(String::new()),
        ..guess.proved_by(Proof::None)
    })
}

fn definition(tree: &Tree, span: Span, name: &str) -> Option<Guess> {
    let definition = foreign_definition(name)?;
    // It must reach the library's functions, and not the program's of the same name.
    if definition
        .split([' ', '(', '\n'])
        .any(|word| tree.clash(word) == Clash::Function)
    {
        return None;
    }
    let end = tree.text.trim_end().len() as u32;
    let fix = match tree.is_snippet {
        true => Fix::new(Span::new(span.file, 0, 0), format!("{definition}\n")),
        false => Fix::new(Span::new(span.file, end, end), format!("\n\n{definition}")),
    };
    let hint = format!(
        "The library has no `{name}`. Define it: `{}`.",
        definition.replace('\n', "` and `")
    );
    Some(Guess {
        name: Some(String::new()),
        ..Guess::new(vec![fix], hint).proved_by(Proof::Local)
    })
}

/// `name person` for `person.name`, or a record type's name before its braces.
fn record_habit(tree: &Tree, node: usize, name: &str) -> Option<Guess> {
    let (call, args) = applied(tree, node);
    let code = match args {
        [
            record @ Expr {
                kind: ExprKind::Record(_),
                ..
            },
        ] if tree.aliases.contains(name) => tree.code(record),
        _ if !tree.labels.contains(name) || !is_used_as_function(tree, node) => return None,
        _ => sno_habits::fill(
            &format!("$1.{name}"),
            &args.iter().map(|arg| tree.code(arg)).collect::<Vec<_>>(),
        ),
    };
    let guess = Guess::writing(
        tree,
        vec![tree.replace(call, &code)],
        "A record has no constructor or accessor functions.",
    );
    Some(Guess {
        name: Some(String::new()),
        ..guess.proved_by(Proof::Local)
    })
}
