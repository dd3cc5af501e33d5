//! Every request that `lang/ide` answers.

use sno_ide::{DocId, OutlineItem, Snapshot};
use sno_syntax::Span;
use sno_toolchain::Fixes;

/// Those about a whole file.
pub fn of_file(snapshot: &mut Snapshot, document: DocId) {
    snapshot.check(document, Fixes::NotSought);
    let file = snapshot.document(document).clone();
    let text = file.text();
    let whole = Span::new(Default::default(), 0, text.len() as u32);
    assert_nested(&snapshot.outline(document), whole);
    let mut end = 0;
    for token in snapshot.tokens(document) {
        let name = &text[token.span.range()];
        assert!(end <= token.span.start && !name.contains('\n'), "{token:?}");
        end = token.span.end;
    }
    for inlay in snapshot.inlay_types(document, 0..u32::MAX) {
        assert!(!text[inlay.span.range()].is_empty() && !inlay.ty.is_empty());
    }
    assert!(snapshot.search_symbols("a", 3).len() <= 3);
}

fn assert_nested(items: &[OutlineItem], outer: Span) {
    let holds = |outer: Span, inner: Span| outer.start <= inner.start && inner.end <= outer.end;
    for item in items {
        assert!(
            holds(outer, item.extent) && holds(item.extent, item.span),
            "{item:?}"
        );
        assert_nested(&item.children, item.extent);
    }
}

/// Those that an editor makes at a keystroke. Each costs a check, so callers choose where.
pub fn typing_at(snapshot: &Snapshot, document: DocId, offset: u32) {
    let completions = snapshot.completions(document, offset);
    let typed = snapshot
        .document(document)
        .text()
        .get(completions.span.range());
    assert!(typed.is_some_and(|it| !it.contains('\n')) && completions.span.end <= offset);
    let mut shown: Vec<String> = Vec::new();
    for item in completions.items {
        shown.extend([Some(item.name), item.ty].into_iter().flatten());
    }
    if let Some(signature) = snapshot.signature_at(document, offset) {
        assert!(
            signature
                .active
                .is_none_or(|it| it < signature.parameters.len())
        );
        for parameter in signature.parameters {
            assert!(!signature.label[parameter.range].is_empty());
        }
        shown.push(signature.label);
    }
    let placeholder = shown.iter().find(|it| it.contains("is_being_typed"));
    assert_eq!(placeholder, None);
}

/// Those about a place. Says whether a name is there.
pub fn at(snapshot: &mut Snapshot, document: DocId, offset: u32) -> bool {
    let Some(found) = snapshot.symbol_at(document, offset) else {
        return false;
    };
    assert!((found.span.start..=found.span.end).contains(&offset));
    // The others depend on the name alone.
    if offset == found.span.start {
        assert!(!snapshot.describe(&found).code().is_empty());
        let references = snapshot.references(&found).all;
        let is_library = snapshot.document(document).path().is_none();
        assert!(is_library || references.iter().any(|it| it.place.span == found.span));
        snapshot.definitions(&found);
    }
    true
}

/// A rename costs a check, so callers choose where to ask for one.
pub fn rename_at(snapshot: &mut Snapshot, document: DocId, offset: u32) {
    if let Some(found) = snapshot.symbol_at(document, offset) {
        for name in ["renamed", "Renamed"] {
            if let Err(refusal) = snapshot.rename(&found, name) {
                assert!(!refusal.to_string().is_empty() && !refusal.hint().is_empty());
            }
        }
    }
}
