//! What Python declares.

use tree_sitter::Node;

use super::tree::{Reader, children, field};
use crate::outline::Kind;

const SCOPES: &[&str] = &["function_definition", "class_definition"];

/// The grammar's scanner writes past its buffer from 384 levels of indentation on. Each level is
/// wider than the last, and a backslash carries the width over to the next line.
pub(super) fn is_indented_too_far(text: &str) -> bool {
    const MAX_WIDTH: usize = 380;
    let (mut width, mut is_continued) = (0, false);
    text.bytes().any(|byte| {
        match byte {
            b' ' => width += 1,
            b'\t' => width += 8,
            b'\\' => is_continued = true,
            b'\r' if is_continued => {}
            b'\n' if is_continued => is_continued = false,
            _ => (width, is_continued) = (0, false),
        }
        width > MAX_WIDTH
    })
}

pub(super) fn visit<'t>(reader: &mut Reader<'t>, node: Node<'t>) -> Option<()> {
    match node.kind() {
        "function_definition" => definition(reader, node, Kind::Function),
        "class_definition" => definition(reader, node, Kind::Type),
        "assignment" => assignment(reader, node),
        "type_alias_statement" => {
            let mut name = field(node, "left")?;
            while let Some(first) = name.named_child(0) {
                name = first;
            }
            reader.add(Kind::Type, name, node, None);
            Some(())
        }
        "aliased_import" if reader.nearest(SCOPES).is_none() => {
            let found = reader.add(Kind::Reexport, field(node, "alias")?, node, None);
            found.is_public = false;
            Some(())
        }
        _ => None,
    }
}

fn definition<'t>(reader: &mut Reader<'t>, node: Node<'t>, kind: Kind) -> Option<()> {
    let whole = reader.wrapped(node, &["decorated_definition"]);
    let body = field(node, "body");
    let is_overload =
        |it: &Node| it.kind() == "decorator" && reader.text(*it).ends_with("overload");
    let is_stub = children(whole).iter().any(is_overload)
        || kind == Kind::Function && body.is_some_and(|it| does_nothing(reader, it));
    let colon = node.children(&mut node.walk()).find(|it| it.kind() == ":");
    let found = reader.add(kind, field(node, "name")?, whole, colon.or(body));
    found.is_stub = is_stub;
    found.is_public = is_public(&found.name);
    Some(())
}

/// Whether a body is `...` or raises `NotImplementedError`, after a docstring at most.
fn does_nothing(reader: &Reader, body: Node) -> bool {
    if body.named_child_count() > 2 {
        return false;
    }
    let mut statements = children(body).into_iter().map(|it| reader.text(it));
    let first = statements.find(|it| !it.starts_with(['"', '\'', '#']));
    first.is_some_and(|it| it == "..." || it.starts_with("raise NotImplementedError"))
}

fn assignment<'t>(reader: &mut Reader<'t>, node: Node<'t>) -> Option<()> {
    let whole = reader.wrapped(node, &["assignment", "expression_statement"]);
    let left = field(node, "left")?;
    let kind = match reader.nearest(SCOPES) {
        None => Kind::Constant,
        Some(scope) if scope.kind() == "class_definition" => Kind::Field,
        Some(function) => {
            let is_own = reader.text(field(left, "object")?) == "self";
            if is_own && reader.text(field(function, "name")?) == "__init__" {
                reader.add(Kind::Field, field(left, "attribute")?, whole, None);
            }
            return Some(());
        }
    };
    let value = field(node, "right").map_or("", |it| reader.text(it));
    let mut targets = vec![left];
    while let Some(target) = targets.pop() {
        if target.kind().contains("pattern") {
            targets.extend(children(target).into_iter().rev());
        } else if target.kind() == "identifier" {
            let found = reader.add(kind, target, whole, None);
            let module = value.strip_suffix(&found.name);
            found.is_stub = value == "None" || module.is_some_and(|it| it.ends_with('.'));
            found.is_public = !found.name.starts_with('_');
        }
    }
    Some(())
}

fn is_public(name: &str) -> bool {
    !name.starts_with('_') || name == "__init__"
}
