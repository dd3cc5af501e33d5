//! What Java declares.

use tree_sitter::Node;

use super::tree::{Reader, children, field, fields};
use crate::outline::Kind;

pub(super) fn visit<'t>(reader: &mut Reader<'t>, node: Node<'t>) -> Option<()> {
    let kind = match node.kind() {
        "class_declaration" | "enum_declaration" | "record_declaration" => Kind::Type,
        "interface_declaration" | "annotation_type_declaration" => Kind::Trait,
        "method_declaration"
        | "constructor_declaration"
        | "compact_constructor_declaration"
        | "annotation_type_element_declaration" => Kind::Function,
        "field_declaration" | "constant_declaration" | "enum_constant" => Kind::Field,
        _ => return None,
    };
    let modifiers = node.child(0).filter(|it| it.kind() == "modifiers");
    let is_public = modifiers.is_some_and(|it| reader.text(it).contains("public"))
        || matches!(reader.parent_kind(), "interface_body" | "enum_body");
    let body = field(node, "body");
    let named = fields(node, "declarator").into_iter().chain([node]);
    for name in named.filter_map(|it| field(it, "name")) {
        let found = reader.add(kind, name, node, body);
        found.is_public = is_public;
        found.is_stub = kind == Kind::Function && body.is_none();
    }
    if node.kind() == "record_declaration" {
        for component in children(field(node, "parameters")?) {
            reader.add(Kind::Field, field(component, "name")?, component, None);
        }
    }
    Some(())
}
