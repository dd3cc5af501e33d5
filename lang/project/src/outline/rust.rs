//! The outline of a Rust file, through `syn`.

use proc_macro2::Span;
use syn::spanned::Spanned;
use syn::{Attribute, Ident, Visibility};

use super::rust_parse::parse;
use super::{Item, Kind, Outline, SIGNATURE_BYTES, broken_rust, first_paragraph};
use crate::source::{IndexedFile, one_line};

/// How many variants or fields a type's signature names.
const PARTS_NAMED: usize = 6;
/// Nothing can stop `syn` within an item, and its tree takes up to 250 times the size of the text. A longer file
/// is outlined by its lines.
const MAX_PARSED_BYTES: usize = 512 << 10;

pub(super) fn outline(source: &IndexedFile) -> Outline {
    let mut reader = Reader {
        source,
        outline: Outline::default(),
    };
    // The thread would otherwise keep the text of every file that it ever parsed.
    proc_macro2::extra::invalidate_current_thread_spans();
    let text = Some(source.text()).filter(|text| text.len() <= MAX_PARSED_BYTES);
    match text.map(parse) {
        Some(Ok(items)) => reader.items(&items, None),
        Some(Err(error)) => {
            let line = source.line_at(error.span().byte_range().start);
            reader.outline = broken_rust::outline(source);
            reader.outline.problem = Some(format!("line {line}: {error}"));
        }
        None => reader.outline = broken_rust::outline(source),
    }
    let comments = source.lines().take_while(|it| !it.ends_with(';'));
    let description = first_paragraph(comments.filter_map(|line| line.strip_prefix("//!")));
    Outline {
        description,
        ..reader.outline
    }
}

struct Reader<'a> {
    source: &'a IndexedFile,
    outline: Outline,
}

impl Reader<'_> {
    fn items(&mut self, items: &[syn::Item], parent: Option<usize>) {
        for item in items {
            self.item(item, parent);
        }
    }

    fn item(&mut self, item: &syn::Item, parent: Option<usize>) {
        // The declarations that are a visibility, a keyword, a name and then a head up to `$last`.
        macro_rules! declared {
            ($kind:ident, $it:ident . $keyword:ident, $last:expr, $end:expr) => {{
                let head = ($it.$keyword.span, $last);
                self.declared(Kind::$kind, &$it.ident, &$it.vis, head, $end)
            }};
        }
        let named = |name: &Ident, generics: &syn::Generics| {
            generics.gt_token.map_or(name.span(), |close| close.span)
        };
        let found = match item {
            syn::Item::Fn(it) => {
                let end = it.block.brace_token.span.close();
                self.function(&it.attrs, &it.vis, &it.sig, end)
            }
            syn::Item::Struct(it) => {
                let last = named(&it.ident, &it.generics);
                let public = it.fields.iter().filter(|field| is_public(&field.vis));
                let fields = public.filter_map(|field| field.ident.as_ref());
                with_parts(declared!(Type, it.struct_token, last, it.span()), fields)
            }
            syn::Item::Enum(it) => {
                let (last, end) = (named(&it.ident, &it.generics), it.brace_token.span.close());
                let variants = it.variants.iter().map(|variant| &variant.ident);
                with_parts(declared!(Type, it.enum_token, last, end), variants)
            }
            syn::Item::Union(it) => declared!(Type, it.union_token, it.ident.span(), it.span()),
            syn::Item::Type(it) => declared!(Type, it.type_token, it.ty.span(), it.semi_token.span),
            syn::Item::Const(it) => {
                declared!(Constant, it.const_token, it.ty.span(), it.semi_token.span)
            }
            syn::Item::Static(it) => {
                declared!(Constant, it.static_token, it.ty.span(), it.semi_token.span)
            }
            syn::Item::Trait(it) => {
                let last = it.supertraits.last().map(Spanned::span);
                let last = last.unwrap_or(named(&it.ident, &it.generics));
                declared!(Trait, it.trait_token, last, it.brace_token.span.close())
            }
            syn::Item::Mod(it) => {
                let end = it.content.as_ref().map(|(braces, _)| braces.span.close());
                let name = it.ident.span();
                declared!(Module, it.mod_token, name, end.unwrap_or(name))
            }
            syn::Item::Impl(it) => {
                let head = (it.impl_token.span, it.self_ty.span());
                let name = type_name(&it.self_ty);
                self.spanning(Kind::Impl, name, head, it.brace_token.span.close())
            }
            syn::Item::Macro(it) => {
                let Some(name) = &it.ident else { return };
                let head = (it.mac.path.span(), name.span());
                let end = it.mac.delimiter.span().close();
                Item {
                    is_public: has_attribute(&it.attrs, "macro_export"),
                    ..self.spanning(Kind::Macro, name.to_string(), head, end)
                }
            }
            syn::Item::Use(it) if is_public(&it.vis) => return self.uses(&it.tree, &[], parent),
            _ => return,
        };
        let place = self.outline.add(Item { parent, ..found });
        self.members(item, Some(place));
    }

    fn members(&mut self, block: &syn::Item, parent: Option<usize>) {
        match block {
            syn::Item::Mod(it) => {
                let items = it.content.as_ref().map_or(&[][..], |(_, items)| items);
                self.items(items, parent);
            }
            syn::Item::Impl(it) => {
                for member in &it.items {
                    let found = match member {
                        syn::ImplItem::Fn(it) => {
                            let end = it.block.brace_token.span.close();
                            self.function(&it.attrs, &it.vis, &it.sig, end)
                        }
                        syn::ImplItem::Const(it) => {
                            let head = (it.const_token.span, it.ty.span());
                            let end = it.semi_token.span;
                            self.declared(Kind::Constant, &it.ident, &it.vis, head, end)
                        }
                        _ => continue,
                    };
                    self.outline.add(Item { parent, ..found });
                }
            }
            syn::Item::Trait(it) => {
                for member in &it.items {
                    if let syn::TraitItem::Fn(method) = member {
                        let bare = &Visibility::Inherited;
                        self.outline.add(Item {
                            parent,
                            is_public: is_public(&it.vis),
                            ..self.function(&method.attrs, bare, &method.sig, method.span())
                        });
                    }
                }
            }
            _ => {}
        }
    }

    fn uses(&mut self, tree: &syn::UseTree, above: &[String], parent: Option<usize>) {
        let under = |name: &str| [above, &[name.to_owned()]].concat();
        let (last, name) = match tree {
            syn::UseTree::Path(it) => {
                return self.uses(&it.tree, &under(&it.ident.to_string()), parent);
            }
            syn::UseTree::Group(it) => {
                return it.items.iter().for_each(|it| self.uses(it, above, parent));
            }
            syn::UseTree::Name(it) => (it.ident.to_string(), None),
            syn::UseTree::Rename(it) => (it.ident.to_string(), Some(it.rename.to_string())),
            syn::UseTree::Glob(_) => ("*".to_owned(), None),
        };
        let target = if last == "self" {
            above.to_vec()
        } else {
            under(&last)
        };
        let renamed = name.as_ref().map(|name| format!(" as {name}"));
        let signature = format!(
            "pub use {}{}",
            target.join("::"),
            renamed.unwrap_or_default()
        );
        let line = self.source.line_at(tree.span().byte_range().start);
        self.outline.add(Item {
            kind: Kind::Reexport,
            name: name.or(target.last().cloned()).unwrap_or(last),
            signature: one_line(&signature, SIGNATURE_BYTES),
            line,
            end_line: line,
            is_public: true,
            parent,
            target,
            ..Item::default()
        });
    }

    fn function(
        &self,
        attrs: &[Attribute],
        vis: &Visibility,
        sig: &syn::Signature,
        end: Span,
    ) -> Item {
        let is_test = has_attribute(attrs, "test");
        let kind = if is_test { Kind::Test } else { Kind::Function };
        let head = sig.span();
        self.declared(kind, &sig.ident, vis, (head, head), end)
    }

    fn declared(
        &self,
        kind: Kind,
        name: &Ident,
        vis: &Visibility,
        head: (Span, Span),
        end: Span,
    ) -> Item {
        let first = match vis {
            Visibility::Inherited => head.0,
            written => written.span(),
        };
        Item {
            is_public: is_public(vis),
            ..self.spanning(kind, name.to_string(), (first, head.1), end)
        }
    }

    /// An item whose signature is the text from the first span of `head` to the second.
    fn spanning(&self, kind: Kind, name: String, head: (Span, Span), end: Span) -> Item {
        let start = head.0.byte_range().start;
        let written = self.source.text().get(start..head.1.byte_range().end);
        let line = self.source.line_at(start);
        let last_byte = end.byte_range().end.saturating_sub(1);
        Item {
            kind,
            name,
            signature: tidy(written.unwrap_or_default()),
            line,
            end_line: self.source.line_at(last_byte).max(line),
            ..Item::default()
        }
    }
}

/// A signature as it would be written on one line.
fn tidy(written: &str) -> String {
    let lines = written.lines();
    let code = lines.map(|line| line.split("//").next().unwrap_or_default().trim());
    let joined = code.collect::<Vec<_>>().join(" ");
    let joined = joined.replace("( ", "(").replace(", )", ")");
    one_line(joined.trim_end_matches(','), SIGNATURE_BYTES)
}

fn with_parts<'a>(mut item: Item, parts: impl Iterator<Item = &'a Ident>) -> Item {
    let mut names: Vec<String> = parts.take(PARTS_NAMED + 1).map(Ident::to_string).collect();
    if let Some(further) = names.get_mut(PARTS_NAMED) {
        *further = "…".to_owned();
    }
    if !names.is_empty() {
        let whole = format!("{} {{ {} }}", item.signature, names.join(", "));
        item.signature = one_line(&whole, SIGNATURE_BYTES);
    }
    item
}

fn type_name(ty: &syn::Type) -> String {
    match ty {
        syn::Type::Path(it) => it.path.segments.last().map(|last| last.ident.to_string()),
        syn::Type::Reference(it) => Some(type_name(&it.elem)),
        _ => None,
    }
    .unwrap_or_default()
}

fn is_public(vis: &Visibility) -> bool {
    matches!(vis, Visibility::Public(_))
}

/// Finds `#[tokio::test]` too, when asked for `test`.
fn has_attribute(attrs: &[Attribute], name: &str) -> bool {
    let mut lasts = attrs.iter().filter_map(|it| it.path().segments.last());
    lasts.any(|last| last.ident == name)
}
