//! What JavaScript and TypeScript declare.

use tree_sitter::Node;

use super::Found;
use super::tree::{Reader, children, field, fields};
use crate::outline::Kind;

const WRAPPERS: &[&str] = &[
    "export_statement",
    "ambient_declaration",
    "lexical_declaration",
    "variable_declaration",
];
const FUNCTION_VALUES: &[&str] = &[
    "arrow_function",
    "function_expression",
    "generator_function",
];
const FUNCTIONS: &[&str] = &[
    "arrow_function",
    "function_expression",
    "generator_function",
    "function_declaration",
    "generator_function_declaration",
    "method_definition",
];

pub(super) fn visit<'t>(reader: &mut Reader<'t>, node: Node<'t>) -> Option<()> {
    match node.kind() {
        // A prop's `default` and `validator` say nothing without its name.
        "pair" | "method_definition" if is_props(reader, 3) => None,
        "pair" if is_props(reader, 1) => member(reader, node, Kind::Field, None).map(drop),
        "function_declaration" | "generator_function_declaration" | "function_signature" => {
            declaration(reader, node, Kind::Function)
        }
        "class_declaration" | "abstract_class_declaration" | "type_alias_declaration" => {
            declaration(reader, node, Kind::Type)
        }
        "interface_declaration" => declaration(reader, node, Kind::Trait),
        "internal_module" | "module" => declaration(reader, node, Kind::Module),
        "enum_declaration" => {
            for member in fields(field(node, "body")?, "name") {
                reader.add(Kind::Field, member, member, None);
            }
            declaration(reader, node, Kind::Type)
        }
        "method_definition" | "method_signature" | "abstract_method_signature" => {
            let body = field(node, "body");
            member(reader, node, Kind::Function, body)?.is_stub = body.is_none();
            Some(())
        }
        "field_definition" | "public_field_definition" | "enum_assignment" => {
            let (kind, body) = of_value(field(node, "value")).unwrap_or((Kind::Field, None));
            member(reader, node, kind, body).map(drop)
        }
        "property_signature" => {
            let owner = reader.ancestors().nth(1)?.kind();
            if !matches!(owner, "interface_declaration" | "type_alias_declaration") {
                return None;
            }
            member(reader, node, Kind::Field, None).map(drop)
        }
        // A callback among a call's options is no declaration.
        "pair" if reader.ancestors().nth(1)?.kind() != "arguments" => {
            let (kind, body) = of_value(field(node, "value"))?;
            member(reader, node, kind, body).map(drop)
        }
        "function_expression" | "class" if reader.parent_kind() != "variable_declarator" => {
            let (kind, body) = of_value(Some(node))?;
            let name = field(node, "name")?;
            let target = field(reader.ancestors().next()?, "left");
            if !target.is_some_and(|it| reader.text(it).ends_with(reader.text(name))) {
                reader.add(kind, name, node, body);
            }
            Some(())
        }
        "variable_declarator" => variable(reader, node),
        "assignment_expression" => assignment(reader, node),
        "export_specifier" | "namespace_export" => {
            let name = match node.kind() {
                "export_specifier" => field(node, "alias")?,
                _ => node.named_child(0)?,
            };
            reader.add(Kind::Reexport, name, node, None);
            Some(())
        }
        "call_expression" => test(reader, node),
        _ => None,
    }
}

/// Whether the node so far out, from 0, is the `props` among a Vue component's options.
fn is_props(reader: &Reader, out: usize) -> bool {
    let mut ancestors = reader.ancestors().skip(out);
    let key = ancestors.next().and_then(|it| field(it, "key"));
    let is_component = |holder: Node| match holder.kind() {
        "arguments" => {
            let call = reader.ancestors().nth(out + 3);
            let function = call.and_then(|it| field(it, "function"));
            function.is_some_and(|it| matches!(reader.text(it), "defineComponent" | "Vue.extend"))
        }
        kind => kind == "export_statement",
    };
    key.is_some_and(|it| reader.text(it) == "props") && ancestors.nth(1).is_some_and(is_component)
}

/// The kind and body of a value that is a function or a class.
fn of_value(value: Option<Node>) -> Option<(Kind, Option<Node>)> {
    let value = value?;
    match value.kind() {
        "class" => Some((Kind::Type, field(value, "body"))),
        kind if FUNCTION_VALUES.contains(&kind) => Some((Kind::Function, field(value, "body"))),
        _ => None,
    }
}

fn declaration<'t>(reader: &mut Reader<'t>, node: Node<'t>, kind: Kind) -> Option<()> {
    let whole = reader.wrapped(node, WRAPPERS);
    let is_ambient = reader.nearest(&["ambient_declaration"]).is_some();
    let fields = field(node, "value").filter(|it| it.kind() == "object_type");
    let body = field(node, "body").or(fields);
    let found = reader.add(kind, field(node, "name")?, whole, body);
    found.is_public = is_ambient || whole.kind() == "export_statement";
    found.is_stub = is_ambient || node.kind() == "function_signature";
    Some(())
}

fn member<'r>(
    reader: &'r mut Reader,
    node: Node,
    kind: Kind,
    body: Option<Node>,
) -> Option<&'r mut Found> {
    let name = ["name", "property", "key"]
        .into_iter()
        .find_map(|it| field(node, it))?;
    let is_private = reader.text(node).starts_with("private ");
    let found = reader.add(kind, name, node, body);
    found.is_public = !is_private && !found.name.starts_with(['#', '_']);
    found.name = found.name.trim_matches(['#', '"', '\'']).to_owned();
    Some(found)
}

fn variable<'t>(reader: &mut Reader<'t>, node: Node<'t>) -> Option<()> {
    let statement = reader.wrapped(node, WRAPPERS);
    let is_alone = reader.ancestors().next()?.named_child_count() == 1;
    let whole = if is_alone { statement } else { node };
    let value = field(node, "value");
    let (kind, body) = match of_value(value) {
        Some(function) => function,
        None if reader.nearest(FUNCTIONS).is_some() => return None,
        None if reader.nearest(&["for_statement"]).is_some() => return None,
        None => (Kind::Constant, None),
    };
    let value = value.map_or("", |it| reader.text(it));
    let is_import = value.starts_with("require(") || value.starts_with("await import(");
    let mut targets = vec![field(node, "name")?];
    while let Some(target) = targets.pop() {
        match target.kind() {
            "identifier" | "shorthand_property_identifier_pattern" if !is_import => {
                let found = reader.add(kind, target, whole, body);
                let object = value.strip_suffix(&found.name);
                found.is_public = statement.kind() == "export_statement";
                found.is_stub =
                    kind == Kind::Constant && object.is_some_and(|it| it.ends_with('.'));
            }
            "pair_pattern" => targets.extend(field(target, "value")),
            "assignment_pattern" | "object_assignment_pattern" => {
                targets.extend(field(target, "left"));
            }
            _ => targets.extend(children(target).into_iter().rev()),
        }
    }
    Some(())
}

/// As in `exports.name = value` and `Type.prototype.name = function () {}`.
fn assignment<'t>(reader: &mut Reader<'t>, node: Node<'t>) -> Option<()> {
    let (left, value) = (field(node, "left")?, field(node, "right")?);
    let (object, name) = (
        reader.text(field(left, "object")?),
        field(left, "property")?,
    );
    let is_export = matches!(object, "exports" | "module.exports");
    if reader.text(left) == "module.exports" {
        return None;
    }
    let (kind, body) = match of_value(Some(value)) {
        Some(function) => function,
        None if is_export && value.kind() == "identifier" => (Kind::Reexport, None),
        // A compiler's `exports.a = exports.b = void 0` only announces them.
        None if is_export && !reader.text(value).ends_with("void 0") => (Kind::Constant, None),
        None => return None,
    };
    let found = reader.add(kind, name, node, body);
    if !is_export {
        let owner = object.trim_end_matches(".prototype").rsplit('.').next();
        found.owner = owner.filter(|it| it.len() < 80)?.to_owned();
    }
    Some(())
}

/// The name keeps its quotes, so `describe("Lantern")` does not declare `Lantern`.
fn test<'t>(reader: &mut Reader<'t>, node: Node<'t>) -> Option<()> {
    let function = reader.text(field(node, "function")?);
    if !matches!(function, "describe" | "it" | "test") {
        return None;
    }
    let arguments = field(node, "arguments")?;
    let (title, callback) = (arguments.named_child(0)?, arguments.named_child(1)?);
    if title.kind().ends_with("string") {
        let found = reader.add(Kind::Test, title, node, Some(callback));
        found.is_public = false;
        found.shown = Some(format!("{function}({})", found.name));
    }
    Some(())
}
