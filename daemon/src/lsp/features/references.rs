//! Where a name is defined, and where it is used.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use sno_ide::{Found, Place, References, Role, Symbol};

use super::{Context, File, locations, warn};
use crate::lsp::files::Scope;
use crate::lsp::protocol::message::{Answer, Message, answer, no_result};
use crate::lsp::protocol::positions::Range;

const MAX_REFERENCES: usize = 100_000;

pub fn definition(context: &mut Context, message: &Message) -> Answer {
    let Some((file, found)) = context.symbol_at(message)? else {
        return no_result();
    };
    let mut places = file.snapshot.definitions(&found);
    places.truncate(MAX_REFERENCES);
    let spans: Vec<_> = places.iter().map(|it| (&it.document, it.span)).collect();
    answer(&locations(file.files, &spans)?)
}

fn defines(role: Role) -> bool {
    matches!(role, Role::Definition | Role::Equation)
}

pub fn references(context: &mut Context, message: &Message) -> Answer {
    #[derive(Deserialize)]
    struct Params {
        context: Option<Wanted>,
    }
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Wanted {
        include_declaration: Option<bool>,
    }
    let wanted = message.params::<Params>()?.context;
    let Some((file, found)) = context.symbol_at(message)? else {
        return no_result();
    };
    let mut references = file.snapshot.references(&found);
    if let Some(declared) = Declared::of(&file, &found) {
        declared.add_uses_elsewhere(context, &mut references);
    }
    if wanted.is_some_and(|it| it.include_declaration == Some(false)) {
        references.all.retain(|it| !defines(it.role));
    }
    if let Some(gap) = gap_in(&references) {
        warn(
            context.host,
            &format!("There may be more references. {gap}"),
        );
    }
    let all = references.all.iter().take(MAX_REFERENCES);
    let spans: Vec<_> = all.map(|it| (&it.place.document, it.place.span)).collect();
    answer(&locations(context.files, &spans)?)
}

fn gap_in(references: &References) -> Option<String> {
    if references.all.len() > MAX_REFERENCES {
        return Some(format!("Only the first {MAX_REFERENCES} are listed."));
    }
    if references.is_cut {
        return Some(
            "The project has too many files: add to .gitignore, or open a smaller folder.".into(),
        );
    }
    references.unreadable.first().map(ToString::to_string)
}

/// A declaration, by which the editor's other projects can find the same symbol.
pub struct Declared {
    place: Place,
    searched: Scope,
}

impl Declared {
    pub fn of(file: &File, found: &Found) -> Option<Declared> {
        if !matches!(found.symbol, Symbol::Declared(_)) {
            return None;
        }
        Some(Declared {
            place: file.snapshot.definitions(found).pop()?,
            searched: file.located.scope.clone(),
        })
    }

    /// A file of one workspace folder may import that of another.
    pub fn add_uses_elsewhere(&self, context: &mut Context, references: &mut References) {
        let key = |place: &Place| (place.document.address.clone(), place.span.start);
        for scope in context.files.scopes() {
            if scope == self.searched {
                continue;
            }
            let snapshot = context.projects.snapshot(&scope, context.files);
            let id = snapshot.open(&self.place.document.address).ok();
            let Some(found) = id.and_then(|id| snapshot.symbol_at(id, self.place.span.start))
            else {
                continue;
            };
            let mut more = snapshot.references(&found);
            let known: HashSet<_> = references.all.iter().map(|it| key(&it.place)).collect();
            more.all.retain(|it| !known.contains(&key(&it.place)));
            references.all.append(&mut more.all);
            references.is_cut |= more.is_cut;
            references.unreadable.append(&mut more.unreadable);
        }
    }
}

pub fn highlights(context: &mut Context, message: &Message) -> Answer {
    const READ: u8 = 2;
    const WRITE: u8 = 3;
    #[derive(Serialize)]
    struct Highlight {
        range: Range,
        kind: u8,
    }
    let Some((file, found)) = context.symbol_at(message)? else {
        return no_result();
    };
    let (all, lines) = (
        file.snapshot.references_in(file.id, &found.symbol),
        file.lines(),
    );
    let highlights = all.iter().take(MAX_REFERENCES).map(|it| Highlight {
        range: lines.range(it.place.span),
        kind: if defines(it.role) { WRITE } else { READ },
    });
    answer(&Vec::from_iter(highlights))
}
