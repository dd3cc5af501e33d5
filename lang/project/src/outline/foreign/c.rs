//! What C and C++ declare. Macros are not expanded.

use tree_sitter::Node;

use super::tree::{Reader, field, fields};
use crate::outline::Kind;
use crate::source::one_line;

const WRAPPERS: &[&str] = &["template_declaration"];

/// The text without the macros that have a line to themselves, such as `BEGIN_DECLS`, which the
/// parser would take for the type of what follows. Every other byte stays where it was.
pub(super) fn without_lone_macros(text: &str) -> String {
    let mut kept = String::with_capacity(text.len());
    let mut lines = text.split_inclusive('\n').peekable();
    let mut previous = "";
    while let Some(line) = lines.next() {
        sno_budget::checkpoint();
        let word = line.trim();
        let is_word = word
            .bytes()
            .all(|it| it.is_ascii_alphanumeric() || it == b'_');
        let is_set_apart = lines.peek().is_some_and(|next| next.trim().is_empty())
            || ["BEGIN_", "_BEGIN", "Q_OBJECT"]
                .iter()
                .any(|mark| word.contains(mark));
        if is_word
            && word.contains('_')
            && is_set_apart
            && !previous.ends_with([',', '\\', '(', '='])
        {
            kept.push_str(&line.replace(word, &" ".repeat(word.len())));
        } else {
            kept.push_str(line);
        }
        if !word.is_empty() {
            previous = word;
        }
    }
    kept
}

pub(super) fn visit<'t>(reader: &mut Reader<'t>, node: Node<'t>) -> Option<()> {
    let (kind, body) = match node.kind() {
        "function_definition" | "declaration" | "field_declaration" | "type_definition" => {
            return declaration(reader, node);
        }
        "struct_specifier" | "union_specifier" | "enum_specifier" | "class_specifier" => {
            (Kind::Type, Some(field(node, "body")?))
        }
        "namespace_definition" => (Kind::Module, field(node, "body")),
        "alias_declaration" | "concept_definition" => (Kind::Type, None),
        "preproc_def" | "preproc_function_def" => (Kind::Macro, None),
        "enumerator" => (Kind::Field, None),
        _ => return None,
    };
    let written = field(node, "name")?;
    let declared = Declarator::read(reader, written)?;
    let whole = reader.wrapped(node, WRAPPERS);
    let found = reader.add(kind, declared.name, whole, body);
    found.owner = declared.owner.to_owned();
    // A specialisation comes after its template.
    found.is_stub = written.kind() == "template_type";
    Some(())
}

fn declaration<'t>(reader: &mut Reader<'t>, node: Node<'t>) -> Option<()> {
    let (whole, body) = (reader.wrapped(node, WRAPPERS), field(node, "body"));
    let scope = reader.nearest(&[
        "function_definition",
        "lambda_expression",
        "friend_declaration",
    ]);
    let is_in_misread_block = scope.is_some_and(|it| misread_block(reader, it).is_some());
    if node.kind() == "declaration" && scope.is_some() && !is_in_misread_block {
        return None;
    }
    let text = reader.text(node);
    let ty = field(node, "type");
    for written in fields(node, "declarator") {
        let Some(declared) = Declarator::read(reader, written) else {
            continue;
        };
        let kind = match node.kind() {
            "type_definition" => Kind::Type,
            _ if declared.is_function => Kind::Function,
            "function_definition" => misread_block(reader, node)?,
            "field_declaration" => Kind::Field,
            _ if is_in_misread_block => Kind::Field,
            _ => Kind::Constant,
        };
        // As in `TEST(Suite, Name) {` and `list_for_each(item, list) {`.
        let is_call = ty.is_none() && declared.owner.is_empty() && !is_in_class(reader);
        if is_call && !is_in_misread_block || is_keyword(reader.text(declared.name)) {
            continue;
        }
        let type_body = ty.and_then(|it| field(it, "body"));
        let initialisers = body.and_then(|it| it.prev_named_sibling());
        let initialisers = initialisers.filter(|it| it.kind() == "field_initializer_list");
        let found = reader.add(kind, declared.name, whole, initialisers.or(body));
        found.owner = declared.owner.to_owned();
        found.is_public = !text.starts_with("static ") || node.kind() == "field_declaration";
        found.is_stub = match kind {
            Kind::Function => body.is_none(),
            Kind::Type => type_body.is_none() && text.starts_with("typedef struct"),
            _ => text.starts_with("extern "),
        };
        if kind == Kind::Function {
            // The result's type often has a line of its own.
            found.head.start = node.start_byte();
        } else if let Some(type_body) = type_body {
            let opening = text.get(..type_body.start_byte() - node.start_byte());
            let opening = one_line(opening.unwrap_or_default(), 80);
            // A type with a name of its own holds its fields itself.
            if ty.is_some_and(|it| field(it, "name").is_some()) {
                found.extent.start = type_body.end_byte();
            }
            found.shown = Some(format!("{opening} {{…}} {}", found.name));
        }
    }
    Some(())
}

fn is_in_class(reader: &Reader) -> bool {
    reader.nearest(&["field_declaration_list"]).is_some()
}

/// A branch of the preprocessor can make a statement look like a definition.
fn is_keyword(name: &str) -> bool {
    matches!(
        name,
        "if" | "for" | "while" | "switch" | "return" | "sizeof" | "void" | "int"
    )
}

/// A macro makes `class EXPORT Name {` and `BEGIN namespace name {` parse as functions.
fn misread_block(reader: &Reader, node: Node) -> Option<Kind> {
    let declarator = field(node, "declarator")?;
    if declarator.kind() != "identifier" {
        return None;
    }
    let ty = field(node, "type")?;
    if matches!(ty.kind(), "class_specifier" | "struct_specifier") {
        return Some(Kind::Type);
    }
    let head = reader
        .text(node)
        .get(..field(node, "body")?.start_byte() - node.start_byte())?;
    head.contains("namespace").then_some(Kind::Module)
}

struct Declarator<'t> {
    name: Node<'t>,
    /// The class or namespace that the name is qualified with.
    owner: &'t str,
    is_function: bool,
}

impl<'t> Declarator<'t> {
    /// Goes in through pointers, arrays and parameters to the name.
    fn read(reader: &Reader<'t>, mut node: Node<'t>) -> Option<Declarator<'t>> {
        let (mut owner, mut is_function) = ("", false);
        loop {
            sno_budget::checkpoint();
            node = match node.kind() {
                "qualified_identifier" => {
                    let scope = field(node, "scope").map_or("", |it| reader.text(it));
                    owner = scope.split('<').next()?;
                    field(node, "name")?
                }
                "template_type" | "template_function" | "template_method" => field(node, "name")?,
                "attributed_declarator" => node.named_child(0)?,
                "parenthesized_declarator"
                | "reference_declarator"
                | "nested_namespace_specifier" => {
                    node.named_child(node.named_child_count().checked_sub(1)? as u32)?
                }
                kind if kind.ends_with("declarator") => {
                    // What lies nearest to the name says what it is: `(*name)(int)` is a pointer.
                    is_function = kind == "function_declarator";
                    field(node, "declarator")?
                }
                _ => {
                    return Some(Declarator {
                        name: node,
                        owner,
                        is_function,
                    });
                }
            };
        }
    }
}
