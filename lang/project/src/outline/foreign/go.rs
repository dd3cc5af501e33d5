//! What Go declares.

use tree_sitter::Node;

use super::tree::{Reader, field, fields};
use crate::outline::Kind;

pub(super) fn visit<'t>(reader: &mut Reader<'t>, node: Node<'t>) -> Option<()> {
    let (kind, body) = match node.kind() {
        "function_declaration" | "method_declaration" | "method_elem" => {
            (Kind::Function, field(node, "body"))
        }
        "type_spec" | "type_alias" => {
            let ty = field(node, "type")?;
            match ty.kind() {
                "struct_type" => (Kind::Type, ty.child(1)),
                "interface_type" => (Kind::Trait, ty.child(1)),
                _ => (Kind::Type, None),
            }
        }
        "const_spec" | "var_spec" if reader.nearest(&["block"]).is_none() => (Kind::Constant, None),
        "field_declaration" if reader.ancestors().nth(2)?.kind() == "type_spec" => {
            (Kind::Field, None)
        }
        _ => return None,
    };
    // Outside a group in brackets, the keyword belongs to the declaration.
    let parent = reader.ancestors().next()?;
    let is_alone = parent.kind().ends_with("_declaration") && parent.child_count() == 2;
    let whole = if is_alone { parent } else { node };
    let owner = receiver(reader, node).unwrap_or_default();
    for name in fields(node, "name") {
        let found = reader.add(kind, name, whole, body);
        found.owner = owner.to_owned();
        found.is_public = found.name.starts_with(char::is_uppercase);
        found.is_stub = kind == Kind::Function && body.is_none();
    }
    Some(())
}

fn receiver<'t>(reader: &Reader<'t>, method: Node) -> Option<&'t str> {
    let ty = field(field(method, "receiver")?.named_child(0)?, "type")?;
    reader.text(ty).trim_start_matches('*').split('[').next()
}
