//! Every request that `lang/ide` answers.

use sno_ide::{DocId, Snapshot};
use sno_toolchain::Fixes;

/// Those about a whole file.
pub fn of_file(snapshot: &mut Snapshot, document: DocId) {
    snapshot.check(document, Fixes::NotSought);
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
